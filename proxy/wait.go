package proxy

import (
	"math"
	"runtime/debug"
	"time"

	"golang.org/x/sys/unix"

	"dshell/proxy/probe"
)

const (
	// Past these amounts waiting to be written, their source is no longer read.
	// Input has far more room, because a typed command waits there whole.
	maxUnwrittenOutput, maxUnwrittenInput = 64 << 10, 96 << 20
	briefWait                             = time.Millisecond
	// After this much input and then this much quiet, memory goes back to the system.
	trimAfterBytes = 1 << 20
	trimAfter      = 500 * time.Millisecond
)

// wait blocks until there is something to do, and returns the descriptors that can be read.
func (l *loop) wait() (readable unix.FdSet) {
	var writable unix.FdSet
	count := 0
	watch := func(set *unix.FdSet, fd int, wanted bool) {
		if wanted && fd >= 0 {
			set.Set(fd)
			count = max(count, fd+1)
		}
	}
	listening := !l.hungUp && l.toInput.len() < maxUnwrittenInput
	watch(&readable, l.bell, true)
	watch(&readable, l.outer.in, listening)
	watch(&readable, 0, listening && l.mirror != probe.NotOnStdin)
	watch(&readable, l.shell.Output(), l.toHarness.len() < maxUnwrittenOutput)
	watch(&writable, l.outer.out, l.toHarness.len() > 0)
	watch(&writable, l.shell.Input(), l.toInput.len() > 0)
	watch(&writable, l.shell.Channel, l.toChannel.len() > 0 && l.heldSince.IsZero())

	var n int
	var err error
	switch limit, limited := l.timeLimit(); {
	case l.active || limited && limit <= briefWait:
		// After one event the next is seldom far, so the first wait is of the cheap kind.
		n, err = selectBriefly(count, &readable, &writable, timeval(min(limit, briefWait)))
	case limited:
		n, err = unix.Select(count, &readable, &writable, nil, timeval(limit))
	case l.received > trimAfterBytes:
		if n, err = unix.Select(count, &readable, &writable, nil, timeval(trimAfter)); n == 0 {
			l.received = 0
			debug.FreeOSMemory()
		}
	default:
		n, err = unix.Select(count, &readable, &writable, nil, nil)
	}
	if l.active = n > 0; err != nil {
		readable.Zero()
	}
	return readable
}

// timeLimit returns how long the next wait may take.
func (l *loop) timeLimit() (limit time.Duration, limited bool) {
	limit = math.MaxInt64
	if !l.wakeAt.IsZero() {
		limit = max(0, time.Until(l.wakeAt))
	}
	if !l.heldSince.IsZero() {
		// Nothing signals an empty channel. It is a matter of microseconds, unless the prompt hook is slow.
		limit = min(limit, time.Since(l.heldSince)/8)
	}
	return limit, limit < math.MaxInt64
}

func timeval(d time.Duration) *unix.Timeval { return new(unix.NsecToTimeval(int64(d))) }
