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
	Plan         arm.Plan
	Log          *output.Log
	// Divert, if set, takes the output in place of Log.
	Divert func([]byte)

	// Ending is nil until the command is over.
	Ending *Ending
	// State and Verdict are as of the last tick.
	State   probe.JobState
	Verdict probe.Verdict
	// Pipelines have hidden a failure.
	Pipelines []arm.Pipeline

	id      int
	stage   stage
	dropped int
	level   *level
	since   probe.Mark

	begunAt    time.Time
	watch      probe.Watch
	watchedAt  time.Time // when the present wait began
	lastOutput time.Time
	lastInput  time.Time
	flowed     int // bytes since the output last paused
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
	Unreaped               // it was not a child of a shell that could be asked for its status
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
		c.stage, c.level = sent, l
		if !l.onChannel() {
			l.since = s.config.Processes.Mark(s.target(l))
		}
		c.since = l.since
		options, plan := l.options, c.Plan
		switch {
		case c.isChore():
			options = arm.Options{}
		case options.Has("vT"):
			plan = arm.Plan{Changes: true} // the hook would show, or reach into functions
		case options.Has("x"):
			plan.EndsInPipeline = false // the trace of eval would show the extra line
		}
		plan.Heavy = s.config.Heavy && l.onChannel()
		if s.checkpoint.isBare {
			plan.Names = nil // to look them up would cost a small call a tenth of its time
		}
		l.last = Command{Kind: c.Kind, Plan: plan, KeepsOptions: c.KeepsOptions}
		l.delivery.send(arm.Command{ID: c.id, Text: c.Text, Options: options, Kind: c.Kind, Plan: plan, AfterStop: l.stopped})
	}
}

func (c *Command) isChore() bool { return c.Kind == arm.Chore || c.Kind == arm.Retirement }

// Since returns the moment before the command.
func (c *Command) Since() probe.Mark { return c.since }

func (c *Command) printed(p []byte, now time.Time) {
	if c.recent == nil {
		c.recent = new(markers.Window)
	}
	c.recent.Add(p)
	c.lastOutput, c.prompted = now, false
	if c.Verdict == probe.Serves {
		c.Verdict = probe.Working // it may be at the start of a rebuild
	}
	if c.level.Version.Before(4, 0) && !c.complained {
		c.complained = bytes.Contains(p, []byte("syntax error"))
	}
}

// onReport takes a report from the shell at index i.
func (s *Shell) onReport(i int, report arm.Report) {
	l, c := s.levels[i], s.command
	switch report.Kind {
	case arm.Released:
		s.released()
		return
	case arm.TrappedInterrupt, arm.UntrappedInterrupt:
		l.trapsInterrupt = report.Kind == arm.TrappedInterrupt
		return
	case arm.Recorded:
		s.TakeRecords()
		return
	case arm.Dying:
		if i == 0 {
			s.dying(report)
		}
		return
	}
	awaited := c != nil && c.stage == sent && c.level == l
	if awaited && report.ID == c.id {
		c.stage, c.Text, c.begunAt, l.busy = running, "", s.config.Now(), true
	}
	if report.Options != nil && report.Options.Restricted && l.onChannel() {
		s.Abandon() // it will refuse the redirections of every call line
		return
	}
	if report.Kind != arm.Begun && l.busy {
		s.ended(i, report)
	} else if report.Kind == arm.Ended && report.How != arm.Whole && s.keyboard.active && !l.delivery.expectsRepeat() {
		s.keyboard.showPrompt(report.Status)
	}
	l.delivery.onReport(report)
	if report.Kind != arm.Ready {
		return
	}
	s.onReady(l)
	if awaited && c.stage == sent {
		// A stray interrupt has made the shell drop the command.
		c.stage = queued
		c.dropped++
		if c.dropped > maxDropped {
			s.Abandon()
		}
	}
}

// onReady takes in that the top shell is idle.
func (s *Shell) onReady(l *level) {
	s.TakeRecords()
	s.checkpoint.options = l.options
	l.since = s.config.Processes.Mark(s.target(l))
}

// ended takes the end of the command of the shell at index i. Any shells inside that are gone.
func (s *Shell) ended(i int, report arm.Report) {
	l, c := s.levels[i], s.command
	if i+1 < len(s.levels) {
		s.endedShell = s.levels[i+1].program
	}
	s.levels = s.levels[:i+1]
	l.busy, s.death.how = false, ""
	if s.phase == greeting {
		s.endHandshake()
	}
	if l.last.Plan.Pipelines {
		s.TakeRecords()
	}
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
	case reported == nil, l.last.isChore():
	case l.last.KeepsOptions:
		l.options = *reported
	case l.last.Plan.Subshell:
		l.options = reported.WithStrictModeOf(l.options).WithoutTracing()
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
	s.endBulk()
	s.tellKeyboardOfEnd(end.Status)
}
