package proxy

import (
	"os"
	"os/signal"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// An outer is the terminal that dshell was started on.
type outer struct {
	// in is a duplicate: the harness takes a wait on descriptor 0 for a command that wants input.
	in, out int

	modes *term.State
	group int // the foreground group before dshell took over, or -1
}

func openOuter() (*outer, error) {
	in, err := unix.FcntlInt(0, unix.F_DUPFD_CLOEXEC, 3)
	return &outer{in: in, out: 1, group: -1}, os.NewSyscallError("dup", err)
}

// take makes the terminal raw and dshell's own. It comes after bash's start, which must not inherit an ignored signal.
// Errors mean that the terminal has gone, which the first read will show.
func (o *outer) take() {
	if unix.Getpgrp() != unix.Getpid() {
		// Under bwrap the group is bwrap's, which the harness's SIGINT would kill.
		signal.Ignore(unix.SIGTTOU)
		if group, err := unix.IoctlGetInt(o.in, unix.TIOCGPGRP); err == nil && unix.Setpgid(0, 0) == nil {
			o.group = group
			_ = unix.IoctlSetPointerInt(o.in, unix.TIOCSPGRP, unix.Getpid())
		}
	}
	o.modes, _ = term.MakeRaw(o.in)
	o.setBlocking(false)
}

func (o *outer) setBlocking(blocking bool) {
	_ = unix.SetNonblock(o.in, !blocking)
	_ = unix.SetNonblock(o.out, !blocking)
}

func (o *outer) restore() {
	o.setBlocking(true)
	if o.modes != nil {
		_ = term.Restore(o.in, o.modes)
	}
	if o.group > 0 {
		_ = unix.IoctlSetPointerInt(o.in, unix.TIOCSPGRP, o.group)
	}
}
