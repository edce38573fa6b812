package shell

import (
	"time"

	"dshell/arm"
)

// A delivery is the way by which commands reach one shell.
type delivery interface {
	// ready reports whether the shell can be sent a command.
	ready() bool
	send(arm.Command)
	// onReport takes each of the shell's reports.
	onReport(arm.Report)
	// expectsRepeat reports whether the shell's next report will only repeat its last.
	expectsRepeat() bool
}

// A typedDelivery types commands, to a shell that cannot reach the channel.
type typedDelivery struct {
	shell       *arm.Shell
	terminal    Terminal
	nested      bool
	promptIsDue bool // after a whole call, the prompt reports too
}

func (d *typedDelivery) ready() bool         { return true }
func (d *typedDelivery) send(c arm.Command)  { d.terminal.Type(d.shell.Type(c, d.nested)) }
func (d *typedDelivery) expectsRepeat() bool { return d.promptIsDue }

func (d *typedDelivery) onReport(report arm.Report) {
	d.promptIsDue = report.How == arm.Whole
	if d.promptIsDue {
		d.terminal.Type(d.shell.Fence())
	}
}

// A channelDelivery sends commands on the channel.
type channelDelivery struct {
	shell    *arm.Shell
	terminal Terminal
	pipes    Channel

	waiting bool // the shell is reading the channel for a command
	lastID  int

	// These serve repair, and each report resets them.
	sleptAtLastTick bool
	attempts        int
	activeAt        time.Time // when the shell was last seen to work
}

func (d *channelDelivery) ready() bool         { return d.waiting }
func (d *channelDelivery) expectsRepeat() bool { return false }

func (d *channelDelivery) send(c arm.Command) {
	stash := d.pipes.Stash
	if c.ID == d.lastID {
		stash = func(string) string { return "" } // the stash may be why the first try failed
	}
	d.terminal.Renew()
	c.Input, _ = d.terminal.Paths()
	d.waiting, d.lastID = false, c.ID
	d.pipes.Send(d.shell.Send(c, stash))
}

func (d *channelDelivery) onReport(report arm.Report) {
	d.sleptAtLastTick, d.attempts, d.activeAt = false, 0, time.Time{}
	d.waiting = report.Kind == arm.Ready
	if report.Kind == arm.Begun {
		d.pipes.Send(d.shell.CallLine())
		d.pipes.Stash("")
	}
}
