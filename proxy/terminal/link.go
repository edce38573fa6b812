package terminal

import (
	"bytes"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"dshell/internal/heap"
	"dshell/markers"
	"dshell/proxy"
	"dshell/proxy/inner"
	"dshell/proxy/probe"
	"dshell/proxy/shell"
)

// maxUnreadInput is how many keys may wait for the shell before the harness's are no longer read.
const maxUnreadInput = 96 << 20

// A link joins the harness's terminal to the session, and passes bytes between them as if nothing
// stood there. Since the harness cannot see the inner job, the link shows it when that waits on descriptor 0.
type link struct {
	outer   *outer
	session *proxy.Session
	prompt  string
	harness bool // the environment has a harness's prompt hook
	hasCR   bool // the inner side is a terminal, and ends lines as one

	lock     sync.Mutex // is held for each event
	mode     mode
	recent   markers.Window
	backlog  int
	busy     bool // there have been keys since the last prompt
	since    time.Time
	probing  *time.Timer
	stdin    probe.Stdin // what the harness was last shown
	unblock  func()      // ends that
	lastSeen probe.Stdin // at the last look
}

// listen takes the harness's bytes. The channel is closed when its terminal has gone.
func (l *link) listen() <-chan struct{} {
	return l.outer.reader.Start(func(p []byte) {
		heap.ReleaseWhenIdle()
		l.lock.Lock()
		l.mode.input(p)
		backlog := l.backlog
		l.lock.Unlock()
		for ; backlog > maxUnreadInput; backlog = l.session.Keys(nil, false) {
			time.Sleep(shell.EagerInterval)
		}
	})
}

// show takes the session's output for the keyboard.
func (l *link) show(p []byte) {
	l.lock.Lock()
	l.mode.output(p)
	l.lock.Unlock()
	if l.outer.writer.Send(nil) > maxUnwritten {
		select {
		case <-l.outer.writer.Flushed():
		case <-l.session.Done():
		}
	}
}

// signal takes a signal that the harness means for the foreground job.
func (l *link) signal(received syscall.Signal) {
	l.outer.reader.Drain() // the signal may have overtaken the call that it is meant for
	l.lock.Lock()
	defer l.lock.Unlock()
	switch received {
	case syscall.SIGWINCH:
		l.session.Resize(l.outer.size())
	case syscall.SIGINT:
		l.mode.interrupt()
	default:
		l.session.Signal(received)
	}
}

// after calls event as one of the link's.
func (l *link) after(wait time.Duration, event func()) *time.Timer {
	return time.AfterFunc(wait, func() {
		l.lock.Lock()
		defer l.lock.Unlock()
		event()
	})
}

// passKeys types keys at the shell.
func (l *link) passKeys(keys []byte, follow bool) {
	if len(keys) == 0 {
		return
	}
	l.rest()
	l.backlog = l.session.Keys(keys, follow)
	l.busy, l.since = l.harness && follow, time.Now()
	if l.busy {
		l.probing = l.after(shell.EagerInterval, l.probe)
	}
}

// passOutput writes the shell's output.
func (l *link) passOutput(p []byte) {
	if l.hasCR {
		l.outer.write(p)
	} else {
		l.outer.write(withCRs(p))
	}
	l.recent.Add(p)
	if l.busy && l.atPrompt() {
		l.rest()
		l.session.Prompted()
	}
}

// withCRs returns text with its lines ended as a terminal ends them.
func withCRs(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")) }

// atPrompt reports whether the last output was the harness's prompt.
func (l *link) atPrompt() bool { return markers.EndsInPrompt(l.recent.Bytes(), l.prompt) }

// rest stops looking at the job until the next keys.
func (l *link) rest() {
	l.busy = false
	if l.probing != nil {
		l.probing.Stop()
	}
	l.lastSeen = probe.NotOnStdin
	l.mirror(probe.NotOnStdin)
}

func (l *link) probe() {
	if !l.busy {
		return
	}
	began := time.Now()
	state := l.session.Inspect()
	// At the first look, the keys may not have reached the shell yet.
	if state.Stdin == l.lastSeen || state.Stdin == probe.NotOnStdin {
		l.mirror(state.Stdin)
	}
	// A shell at a prompt of its own stays there.
	l.lastSeen = state.Stdin
	l.busy = !state.IsShell || state.Waits != probe.OnlyInput || l.stdin != state.Stdin
	if l.busy {
		l.probing.Reset(shell.ProbeInterval(time.Since(l.since), time.Since(began)))
	}
}

// mirror makes a thread of dshell's wait on descriptor 0 as the job does, with the same kind of file there, since some harness versions look.
func (l *link) mirror(state probe.Stdin) {
	if state == l.stdin {
		return
	}
	l.stdin = state
	if l.unblock != nil {
		l.unblock()
		l.unblock = nil
	}
	if state == probe.NotOnStdin {
		return
	}
	ends, err := inner.Pipe()
	if err != nil {
		return
	}
	source := l.outer.in
	if state == probe.OnPipe {
		source = ends[0]
	}
	_ = unix.Dup2(source, 0) // either serves to wait on
	l.unblock = func() { _ = unix.Close(ends[1]) }
	go func() {
		defer unix.Close(ends[0])
		for err := error(unix.EINTR); err == unix.EINTR; {
			var readable unix.FdSet
			readable.Set(0)
			readable.Set(ends[0])
			_, err = unix.Select(ends[0]+1, &readable, nil, nil, nil)
		}
	}()
}
