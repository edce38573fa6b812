package proxy

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"dshell/internal/findings"
	"dshell/proxy/host"
	"dshell/proxy/inner"
	"dshell/proxy/probe"
)

// The methods here make the loop a host.Host.

func (*loop) Now() time.Time { return time.Now() }

func (l *loop) WakeAfter(d time.Duration) {
	if at := time.Now().Add(d); l.wakeAt.IsZero() || at.Before(l.wakeAt) {
		l.wakeAt = at
	}
}

func (l *loop) Reply(p []byte) { l.toHarness.add(p) }

// Mirror puts at descriptor 0 what the job has there, since some harness versions look.
func (l *loop) Mirror(state probe.Stdin) {
	l.mirror = state
	source := l.outer.in
	if state == probe.OnPipe {
		source = l.bell
	}
	_ = unix.Dup2(source, 0) // either serves to wait on
}

func (l *loop) Size() (rows, columns int) {
	columns, rows, _ = term.GetSize(l.outer.in) // 0 stands for unknown
	return rows, columns
}

func (l *loop) Type(p []byte) int {
	l.toInput.add(p)
	l.typed = l.typed || len(p) > 0
	return l.toInput.len()
}

func (l *loop) EndInput() {
	l.toInput.flush(l.shell.Input())
	l.shell.EndInput()
	l.typed = true
}

func (l *loop) ResetInput() {
	if l.typed {
		l.typed = false
		l.toInput.clear()
		l.shell.ResetInput()
	}
}

func (l *loop) Modes() inner.Modes { return l.shell.Modes() }

func (l *loop) Send(p []byte) {
	if l.toChannel.len() == 0 && len(p) > 0 {
		l.heldSince = time.Now()
	}
	l.toChannel.add(p)
}

func (l *loop) ChannelEmpty() bool { return l.toChannel.len() == 0 && l.shell.ChannelEmpty() }

func (l *loop) Stash(text string) (path string) {
	if l.stash != nil {
		_ = l.stash.Close()
	}
	if l.stash = nil; text != "" && !l.portable {
		l.stash, path = inner.Stash(text)
	}
	return path
}

func (l *loop) target(shell int) probe.Target {
	return probe.Target{PID: shell, Pipe: l.shell.Pipe(), Earlier: l.earlier, Portable: l.portable}
}

func (l *loop) MarkJobs(shell int) {
	if l.shell.Pipe() != 0 {
		l.earlier = l.target(shell).Children()
	}
}

func (l *loop) Look(shell int) probe.Sight { return l.target(shell).Look() }

func (l *loop) Image(pid int) string {
	if l.portable {
		return ""
	}
	return probe.Image(pid)
}

func (l *loop) Kill(shell int, signal syscall.Signal, reach host.Reach) bool {
	targets, withShell := l.target(shell).Foreground()
	// The shell goes first, so that it has the signal by the time that its job is over.
	if reach == host.JobAndShell || reach == host.Foreground && withShell {
		targets = append([]int{shell}, targets...)
	}
	for _, target := range targets {
		if unix.Kill(target, signal) == unix.EPERM && signal == unix.SIGINT && l.shell.Pipe() == 0 {
			l.Type([]byte{0x03}) // another user's job, as under sudo, still heeds its terminal
		}
	}
	return withShell
}

// Record waits with the record until the harness has had its answer.
func (l *loop) Record(record findings.Record) { l.records = append(l.records, record) }
