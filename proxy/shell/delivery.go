package shell

import (
	"time"

	"dshell/arm"
)

// A delivery is the way by which commands reach one shell.
type delivery interface {
	ready() bool
	send(arm.Command)
	// heard takes each of the shell's reports.
	heard(arm.Report)
	// repeats reports whether the next report is one that has been heard before.
	repeats() bool
	close()
}

// A typedDelivery types commands, to a shell that cannot reach the channel.
type typedDelivery struct {
	shell     *arm.Shell
	terminal  Terminal
	nested    bool
	prompting bool
}

func (d *typedDelivery) ready() bool        { return true }
func (d *typedDelivery) send(c arm.Command) { d.terminal.Type(d.shell.Type(c, d.nested)) }
func (d *typedDelivery) repeats() bool      { return d.prompting }
func (d *typedDelivery) close()             {}

func (d *typedDelivery) heard(report arm.Report) {
	// After a whole call the prompt reports too.
	if d.prompting = report.How == arm.Whole; d.prompting {
		d.terminal.Type(d.shell.Fence())
	}
}

// A channelDelivery sends commands on the channel.
type channelDelivery struct {
	shell    *arm.Shell
	terminal Terminal
	channel  Channel

	waiting bool // the shell is reading the channel for a command
	lastID  int

	// For repair.
	starved  bool // the channel was empty at the last tick
	attempts int
	heardAt  time.Time // the first tick since the last report
}

func (d *channelDelivery) ready() bool   { return d.waiting }
func (d *channelDelivery) repeats() bool { return false }
func (d *channelDelivery) close()        { d.channel.Close() }

func (d *channelDelivery) send(c arm.Command) {
	stash := d.channel.Stash
	if c.ID == d.lastID {
		stash = func(string) string { return "" } // that may be what failed
	}
	d.terminal.Renew()
	c.Input, _ = d.terminal.Paths()
	d.waiting, d.lastID = false, c.ID
	d.channel.Send(d.shell.Send(c, stash))
}

func (d *channelDelivery) heard(report arm.Report) {
	d.starved, d.attempts, d.heardAt = false, 0, time.Time{}
	if d.waiting = report.Kind == arm.Ready; report.Kind == arm.Begun {
		d.channel.Send(d.shell.CallLine())
		d.channel.Stash("")
	} else if report.Kind == arm.Ended {
		d.channel.Expect()
	}
}
