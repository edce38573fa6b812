package proxy

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"dshell/internal/findings"
	"dshell/proxy/host"
	"dshell/proxy/inner"
	"dshell/proxy/probe"
)

const (
	// maxLastOutput bounds what is read after bash's end, when a background job may still be printing.
	maxLastOutput = 1 << 20
	// lingerFor is how long a harness that does not read is given to take the last output.
	lingerFor = 5 * time.Second
	// hangUpGrace is how long bash gets to end once the terminal has gone.
	hangUpGrace = time.Second
	// After a read of flowingRead bytes more is likely to be there. It is gathered up to about what a terminal takes at once.
	flowingRead, batch = 256, 12 << 10
)

// A loop waits for all descriptors on one thread, so that a call costs no hand-over between
// goroutines. It uses select, which unlike poll and kqueue works on macOS's terminals.
type loop struct {
	outer    *outer
	shell    *inner.Shell
	handler  host.Handler
	recorder findings.Recorder
	portable bool

	toHarness, toInput, toChannel queue
	records                       []findings.Record

	// Other goroutines write a signal's number to the bell, or 0 when bash has ended.
	bell, bellPull int
	ended          chan syscall.WaitStatus

	heldSince time.Time // when toChannel began to wait for the shell, or zero
	wakeAt    time.Time
	mirror    probe.Stdin
	earlier   []int
	active    bool // the last wait ended in an event
	typed     bool // since the input was last reset
	stash     *os.File
	hungUp    bool
	received  int
	buffer    [64 << 10]byte
}

func newLoop(o *outer) (*loop, error) {
	l := &loop{outer: o, ended: make(chan syscall.WaitStatus, 1)}
	var err error
	if l.bell, l.bellPull, err = inner.NewPipe(true, false); err != nil {
		return nil, err
	}
	// Bash starts with the default action for all that are caught here.
	signals := make(chan os.Signal, 16)
	signal.Notify(signals, unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGQUIT, unix.SIGTSTP, unix.SIGUSR1, unix.SIGUSR2, unix.SIGWINCH)
	go func() {
		for received := range signals {
			l.ring(byte(received.(syscall.Signal)))
		}
	}()
	return l, nil
}

func (l *loop) ring(event byte) { _, _ = unix.Write(l.bellPull, []byte{event}) }

func (l *loop) run() syscall.WaitStatus {
	go func() {
		l.ended <- inner.Wait(l.shell.PID)
		l.ring(0)
	}()
	for len(l.ended) == 0 {
		l.flush()
		l.step(l.wait())
	}
	for total := 0; total < maxLastOutput; {
		n := l.readOutput()
		if total += n; n == 0 {
			break
		}
	}
	l.handler.Exit()
	l.linger()
	return <-l.ended
}

func (l *loop) flush() {
	if !l.heldSince.IsZero() && l.shell.ChannelEmpty() {
		l.heldSince = time.Time{}
	}
	if l.heldSince.IsZero() {
		l.toChannel.flush(l.shell.Channel)
	}
	l.toInput.flush(l.shell.Input())
	l.toHarness.flush(l.outer.out)
	for _, record := range l.records {
		l.recorder.Record(record)
	}
	l.records = l.records[:0]
}

// step hands the handler its events. A panic there must not cost the shell.
func (l *loop) step(readable unix.FdSet) {
	defer func() {
		if fault := recover(); fault != nil {
			l.Record(findings.OfFault(fault, time.Now()))
		}
	}()
	if readable.IsSet(l.shell.Output()) {
		l.readOutput()
	}
	if readable.IsSet(l.bell) {
		l.answerBell()
	}
	if readable.IsSet(l.outer.in) {
		l.readInput()
	}
	if !l.wakeAt.IsZero() && !time.Now().Before(l.wakeAt) {
		l.wakeAt = time.Time{}
		l.handler.Tick()
	}
}

func (l *loop) readOutput() int {
	n := 0
	for last := flowingRead; last >= flowingRead && n < batch; n += max(last, 0) {
		last, _ = read(l.shell.Output(), l.buffer[n:])
	}
	if n == 0 {
		return 0
	}
	l.handler.Output(l.shell.Clean(l.buffer[:n]))
	return n
}

func (l *loop) readInput() {
	n, err := read(l.outer.in, l.buffer[:])
	switch {
	case n > 0:
		l.received += n
		l.handler.Input(l.buffer[:n])
	case err != unix.EAGAIN && err != unix.EINTR:
		l.hangUp()
	}
}

func (l *loop) answerBell() {
	var events [16]byte
	n, _ := read(l.bell, events[:])
	for _, event := range events[:max(n, 0)] {
		switch received := syscall.Signal(event); received {
		case 0:
		case unix.SIGWINCH:
			l.shell.Resize(l.outer.in)
		default:
			l.handler.Signal(received)
		}
	}
}

// hangUp passes on the loss of the terminal.
func (l *loop) hangUp() {
	l.hungUp = true
	l.Kill(l.shell.PID, unix.SIGHUP, host.JobAndShell)
	time.AfterFunc(hangUpGrace, func() { _ = unix.Kill(l.shell.PID, unix.SIGKILL) })
}

// linger writes the last output.
func (l *loop) linger() {
	if l.shell.Pipe() != 0 {
		// A terminal would do this as its session ends.
		_ = unix.Kill(-l.shell.PID, unix.SIGHUP)
	}
	for l.flush(); l.toHarness.len() > 0; l.flush() {
		var writable unix.FdSet
		writable.Set(l.outer.out)
		if n, err := unix.Select(l.outer.out+1, nil, &writable, nil, timeval(lingerFor)); n == 0 && err == nil {
			return
		}
	}
}
