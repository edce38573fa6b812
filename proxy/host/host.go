// Package host is the boundary between the proxy's logic, which does no I/O, and its event loop, which does it all.
package host

import (
	"syscall"
	"time"

	"dshell/internal/findings"
	"dshell/proxy/inner"
	"dshell/proxy/probe"
)

// A Handler takes the events of a session, one at a time. Bytes are only lent.
type Handler interface {
	// Input takes bytes from the harness.
	Input(p []byte)
	// Output takes bytes from the shell.
	Output(p []byte)
	// Signal takes a signal that was sent to dshell.
	Signal(signal syscall.Signal)
	// Tick is called when WakeAfter's time has come.
	Tick()
	// Exit is called once the shell has ended, after its last output.
	Exit()
}

// A Host carries out what a Handler decides. None of its methods waits.
type Host interface {
	Now() time.Time
	// WakeAfter asks for a Tick, unless an earlier one is due.
	WakeAfter(d time.Duration)

	// Reply writes to the harness.
	Reply(p []byte)
	// Mirror makes dshell look, to the harness, blocked on descriptor 0 as the job is.
	Mirror(state probe.Stdin)
	Size() (rows, columns int)

	// Type writes to the commands' input, and returns how much is waiting to be written there.
	Type(p []byte) (backlog int)
	EndInput()
	ResetInput()
	Modes() inner.Modes

	// Send writes to the top shell's channel, once the shell has read what was there.
	// Any sooner, its parser would read ahead into what is meant for `read`.
	Send(p []byte)
	ChannelEmpty() bool
	// Stash holds text in memory in place of the last, and returns a path that leads to it, or "".
	Stash(text string) (path string)

	// MarkJobs notes that what the shell is running now does not belong to its next command.
	MarkJobs(shell int)
	Look(shell int) probe.Sight
	Image(pid int) string
	// Kill signals the shell's foreground job, and reports whether that is the shell itself.
	Kill(shell int, signal syscall.Signal, reach Reach) (wasShell bool)

	Record(record findings.Record)
}

// Reach says whether a signal goes to the shell as well as to its job.
type Reach int

// The values of Reach.
const (
	Foreground Reach = iota // if it is in the foreground, as from a terminal
	JobOnly
	JobAndShell
)

// Session is what a Handler knows from the start.
type Session struct {
	PID    int    // the top shell's
	Token  string // for private signals
	Prompt string
	// Harness says that the environment has a harness's prompt hook.
	Harness bool
}

// The pace of probing. The first makes a question come back quickly; the second keeps a long command cheap.
const (
	EagerInterval = 40 * time.Millisecond
	eagerFor      = time.Second
	lazyInterval  = 100 * time.Millisecond
	// costShare stretches the interval where probing is dear, to keep it under 1% of a core.
	costShare = 160
)

// ProbeInterval returns when to look again at a command of the given age, if looking took cost.
func ProbeInterval(age, cost time.Duration) time.Duration {
	if age < eagerFor {
		return EagerInterval
	}
	return min(max(lazyInterval, costShare*cost), 2*time.Second)
}
