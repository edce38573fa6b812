package shell

import (
	"bytes"
	"time"

	"dshell/arm"
	"dshell/markers"
	"dshell/proxy/output"
	"dshell/proxy/probe"
)

// A Command is one that a Shell is given.
type Command struct {
	Text         string // cleared once it has begun
	Kind         arm.CommandKind
	KeepsOptions bool // its changes to strict mode last
	Log          *output.Log

	// Ending is nil until the command is over.
	Ending *Ending
	// State and Verdict are as of the last tick.
	State   probe.JobState
	Verdict probe.Verdict

	id      int
	stage   stage
	dropped int
	level   *level
	since   probe.Mark

	watch      probe.Watch
	watchedAt  time.Time // when the present wait began
	lastOutput time.Time
	recent     *markers.Window
	prompted   bool // the last output was a prompt inherited from a typed shell
	complained bool // of a syntax error
	seenShell  int  // a process that looked like a new shell at the last tick
	notShell   int  // a process that did not answer a greeting

	interruption
	pending *Ending // reported, while output or processes are still awaited
	endedAt time.Time
}

type stage int

const (
	queued stage = iota // the shell is not ready for it
	sent
	running
	over // the shell has reported its end
)

// An Ending is how a command ended.
type Ending struct {
	Cause  Cause
	Status int
	// StartedShell and EndedShell name a nested shell that takes the next commands, or no longer does.
	StartedShell, EndedShell string
	// MayBeMalformed says that the shell is a bash whose eval gives no status for a syntax error, and that it may have met one.
	MayBeMalformed bool

	relayed bool
}

// A Cause is why a command ended.
type Cause int

// The causes.
const (
	Finished  Cause = iota // it ran to its end, or was interrupted, or started a shell
	Exit                   // it ran exit
	Errexit                // something failed under set -e
	Unknown                // the shell stopped answering, and took the status with it
	NotRun                 // the shell that it was meant for has gone
	NotAShell              // it was not run, because what reads the terminal did not answer
)

// After `exec > >(tee log)`, a shell's report overtakes its output. The command then stays open
// until that has been quiet for relayQuiet, but for at most relayLimit.
const (
	relayQuiet = 40 * time.Millisecond
	relayLimit = 400 * time.Millisecond
)

// maxDropped is how often a shell may lose one command on its way.
const maxDropped = 20

// SettleInterval is the pace of ticks for a command that is Settling.
const SettleInterval = 10 * time.Millisecond

// Run gives the shell a command. It must have none.
func (s *Shell) Run(c *Command) {
	s.lastID++
	s.command, c.id, s.keyboard.active = c, s.lastID, false
	s.Await(false)
	s.advance()
}

// Command returns the command that has not ended yet, or nil.
func (s *Shell) Command() *Command { return s.command }

// Settling reports whether the command is over, but needs ticks to end.
func (s *Shell) Settling() bool { return s.command != nil && s.command.stage == over }

func (s *Shell) deliver() {
	c, l := s.command, s.top()
	switch {
	case s.endedShell != "":
		s.conclude(Ending{Cause: NotRun})
	case l.delivery.ready():
		c.stage, c.level, l.keepsOptions = sent, l, c.KeepsOptions
		if l.Level > 0 {
			l.since = s.config.Processes.Mark(s.target(l))
		}
		c.since = l.since
		l.delivery.send(arm.Command{ID: c.id, Text: c.Text, Options: l.options, Kind: c.Kind, AfterStop: l.stopped})
	}
}

func (c *Command) printed(p []byte, now time.Time) {
	if c.recent == nil {
		c.recent = new(markers.Window)
	}
	c.recent.Add(p)
	c.lastOutput, c.prompted = now, false
	if c.level.Version.Before(4, 0) && !c.complained {
		c.complained = bytes.Contains(p, []byte("syntax error"))
	}
}

// heard takes a report from the shell at index i.
func (s *Shell) heard(i int, report arm.Report) {
	l, c := s.levels[i], s.command
	switch report.Kind {
	case arm.Released:
		s.released()
		return
	case arm.TrappedInterrupt, arm.UntrappedInterrupt:
		l.trapsInterrupt = report.Kind == arm.TrappedInterrupt
		return
	case arm.Dying:
		if i == 0 {
			s.dying(report)
		}
		return
	}
	awaited := c != nil && c.stage == sent && c.level == l
	if awaited && report.ID == c.id {
		c.stage, c.Text, l.busy = running, "", true
	}
	if report.Options != nil && report.Options.Restricted && l.Level == 0 {
		s.Abandon() // it will refuse the redirections of every call line
		return
	}
	if report.Kind != arm.Begun && l.busy {
		s.ended(i, report)
	} else if report.Kind == arm.Ended && report.How != arm.Whole && s.keyboard.active && !l.delivery.repeats() {
		s.keyboard.showPrompt(report.Status)
	}
	l.delivery.heard(report)
	switch {
	case report.Kind == arm.Begun && awaited && c.owesInterrupt:
		s.Interrupt()
	case report.Kind == arm.Ready:
		s.rested(l)
		if awaited && c.stage == sent {
			// A stray interrupt has made it drop the command.
			if c.stage, c.dropped = queued, c.dropped+1; c.dropped > maxDropped {
				s.Abandon()
			}
		}
	}
}

// ended takes the end of the command of the shell at index i. Any shells inside that are gone.
func (s *Shell) ended(i int, report arm.Report) {
	l, c := s.levels[i], s.command
	if i+1 < len(s.levels) {
		s.endedShell = s.levels[i+1].program
	}
	s.dropLevels(i + 1)
	l.busy, s.handshake, s.death.how = false, nil, ""
	l.takeOptions(report.Options)
	end := Ending{Status: report.Status, relayed: report.Relayed, Cause: causes[report.How]}
	switch {
	case c == nil || c.stage == over:
	case c.stage < running:
		s.conclude(Ending{Cause: NotRun})
	default:
		if c.signalled != 0 && report.How == arm.Cut {
			end.Status = 128 + int(c.signalled) // bash versions differ in what they make of it
		}
		end.MayBeMalformed = l.Version.Before(4, 0) && (c.complained || report.ErrorsHidden)
		l.stopped = c.stop.active()
		c.stage, c.pending, c.endedAt = over, &end, s.config.Now()
		s.concludeIfSettled()
	}
}

var causes = map[arm.How]Cause{arm.Exit: Exit, arm.Errexit: Errexit}

func (l *level) takeOptions(reported *arm.Options) {
	switch {
	case reported == nil:
	case l.keepsOptions:
		l.options = *reported
	default:
		l.options = reported.WithStrictModeOf(l.options)
	}
}

// concludeIfSettled ends a command that is over, unless something of it is still to come.
func (s *Shell) concludeIfSettled() {
	c, now := s.command, s.config.Now()
	if c.stop.active() && s.endLeftovers() {
		return
	}
	quiet := min(now.Sub(c.endedAt), now.Sub(c.lastOutput))
	if !c.pending.relayed || quiet >= relayQuiet || now.Sub(c.endedAt) >= relayLimit {
		s.conclude(*c.pending)
	}
}

func (s *Shell) conclude(end Ending) {
	c := s.command
	end.EndedShell, s.endedShell = s.endedShell, ""
	c.Ending, c.recent, s.command = &end, nil, nil
	s.keyboard.commandEnded(s, end.Status)
}
