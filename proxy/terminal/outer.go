package terminal

import (
	"os"
	"os/signal"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"dshell/proxy/inner"
)

const (
	// maxUnwritten is how much output may wait for the harness before the shell's is no longer read.
	maxUnwritten = 64 << 10
	// lingerFor is how long a harness that does not read is given to take the last output.
	lingerFor = 5 * time.Second
)

// An outer is the terminal that dshell was started on.
type outer struct {
	// These are duplicates: the harness takes a wait on descriptor 0 for a command that wants input.
	in, out int
	reader  *inner.Reader
	writer  *inner.Writer

	modes *term.State
	group int // the foreground group before dshell took over, or -1
}

func openOuter() (o *outer, err error) {
	o = &outer{group: -1}
	o.in, err = inner.Duplicate(0)
	if err == nil {
		o.out, err = inner.Duplicate(1)
	}
	return o, err
}

// take makes the terminal raw and dshell's own. Errors mean that it has gone, which the first read will show.
func (o *outer) take() {
	if unix.Getpgrp() != unix.Getpid() {
		// Under bwrap the group is bwrap's, which the harness's SIGINT would kill.
		if group, err := unix.IoctlGetInt(o.in, unix.TIOCGPGRP); err == nil && unix.Setpgid(0, 0) == nil {
			o.group = group
			o.setForeground(unix.Getpid())
		}
	}
	o.modes, _ = term.MakeRaw(o.in)
	o.reader, o.writer = inner.NewReader(inner.Pollable(o.in)), inner.NewWriter(inner.Pollable(o.out))
}

func (o *outer) setForeground(group int) {
	signal.Ignore(unix.SIGTTOU)
	_ = unix.IoctlSetPointerInt(o.in, unix.TIOCSPGRP, group)
	signal.Notify(make(chan os.Signal, 1), unix.SIGTTOU) // else later shells would inherit it as ignored
}

func (o *outer) restore() {
	_, _ = unix.SetNonblock(o.in, false), unix.SetNonblock(o.out, false)
	if o.modes != nil {
		_ = term.Restore(o.in, o.modes)
	}
	if o.group > 0 {
		o.setForeground(o.group)
	}
}

// size returns 0 for unknown.
func (o *outer) size() (rows, columns int) {
	columns, rows, _ = term.GetSize(o.in)
	return rows, columns
}

func (o *outer) write(p []byte) { o.writer.Send(p) }

// linger waits until the last output is written.
func (o *outer) linger() {
	select {
	case <-o.writer.Flushed():
	case <-time.After(lingerFor):
	}
}
