// Package shell drives one bash, and the shells that are started inside it: the handshake, the
// delivery of commands, their ends, checkpoints and stopping. A Shell is a state machine that
// reaches the system only through the interfaces here. It is not safe for concurrent use.
package shell

import (
	"syscall"
	"time"

	"dshell/arm"
	"dshell/histexpand"
	"dshell/markers"
	"dshell/proxy/inner"
	"dshell/proxy/output"
	"dshell/proxy/probe"
)

// A Terminal is the shell's standard streams. See inner.Streams.
type Terminal interface {
	Type(p []byte) (backlog int)
	EndInput()
	Renew()
	SetBulk(on bool)
	Modes() inner.Modes
	Foreground() (group int, pipe uint64)
	Paths() (input, output string)
}

// A Channel leads to the top shell alone. See inner.Channel.
type Channel interface {
	Paths() arm.Paths
	Send(p []byte)
	Empty() bool
	Clear()
	Records() arm.Records
	Thaw()
	Stash(text string) (path string)
	Close()
}

// Processes finds and signals processes. See probe.Target.
type Processes interface {
	Mark(probe.Target) probe.Mark
	Inspect(probe.Target) probe.JobState
	Started(probe.Target) []int
	ForegroundTargets(probe.Target) (targets []int, withShell bool)
	ExecID(pid int) string
	Arguments(pid int) []string
	Kill(target int, signal syscall.Signal) error
}

// Config describes a bash that has just been started.
type Config struct {
	PID   int
	Token string // for private signals
	Arm   bool   // turn history expansion off
	// Remote says that the shell is out of sight behind the program with that id, such as ssh. It is typed to.
	Remote bool
	Heavy  bool // see arm.Plan
	// PromptHook and Requests are as in arm.Shell.
	PromptHook string
	Requests   *arm.Requests

	Terminal    Terminal
	Processes   Processes
	OpenChannel func() (Channel, error)
	NewLog      func() *output.Log
	Now         func() time.Time
	// Prompt is shown to somebody who types keys, where the shell shows none of its own.
	Prompt string
	// Printed, if set, is shown the bytes that go to a log. They are only lent.
	Printed func(log *output.Log, p []byte, modes inner.Modes)
}

// A phase is what a Shell is doing as a whole.
type phase int

const (
	atTerminal phase = iota // it is an ordinary bash, and has no levels
	greeting                // a shell that reads the terminal is being set up; see handshake
	unanswered              // what reads the terminal has not answered the last greeting
	attached                // it takes commands
	releasing               // it is on its way back to its terminal
	abandoned               // dshell has killed it, and waits for its end
	dead
)

// A Shell is one bash.
type Shell struct {
	config  Config
	signals *markers.Scanner
	phase   phase

	levels     []*level // the shells that take commands, each started by the one before
	lastLevel  int
	generation int              // see Generation
	handshake  *handshake       // only in the phase greeting
	channel    *channelDelivery // nil until the top shell has been offered one
	command    *Command         // until it has ended
	lastID     int

	keyboard   keyboard
	background *output.Log // made when first needed
	bulk       bool        // the terminal has been switched to bulk
	checkpoint checkpoint
	copies     []int // see Copies
	tables     []arm.JobTable
	endedShell string // a nested shell whose end no command has told of
	death      death
}

// A level is one shell that takes commands.
type level struct {
	arm.Shell
	delivery  delivery
	pid       int
	execID    string
	arguments []string
	program   string
	options   arm.Options
	since     probe.Mark // taken before its last command

	busy           bool // with a command, or with the shell that one has started
	trapsInterrupt bool
	stopped        bool    // its last command was stopped
	last           Command // only that command's Kind, Plan and KeepsOptions
}

func (l *level) onChannel() bool { return l.Level == 0 }

// New returns a Shell.
func New(config Config) *Shell {
	return &Shell{config: config, signals: markers.NewScanner(config.Token), keyboard: keyboard{prompt: config.Prompt}}
}

// Output takes bytes from the terminal. They are only lent.
func (s *Shell) Output(p []byte) {
	if s.phase == atTerminal || s.phase == unanswered {
		s.keyboard.show(p)
		return
	}
	s.signals.Feed(p, s.printed, s.reported)
}

func (s *Shell) reported(text string) {
	report, ok := arm.ParseReport(text)
	switch {
	case !ok:
		if s.command != nil {
			s.command.prompted = true // by a new shell that has inherited dshell's prompt
		}
	case s.phase == greeting && s.handshake.expects(report):
		s.continueHandshake(report)
	case report.Kind != arm.Greeted:
		for i, l := range s.levels {
			if l.Level == report.Level {
				s.onReport(i, report)
				break
			}
		}
	}
	s.advance()
}

// advance does what has been waiting for the shell to be ready.
func (s *Shell) advance() {
	if s.phase == greeting || s.phase >= abandoned {
		return
	}
	s.passKeys()
	s.releaseIfWanted()
	switch c := s.command; {
	case c == nil || c.stage != queued || s.phase == releasing:
	case s.phase == unanswered:
		s.conclude(Ending{Cause: NotAShell})
		s.endHandshake()
	case s.phase == atTerminal:
		s.Attach()
	default:
		s.deliver()
	}
}

// Tick does what depends on time. It returns when to call it next, for as long as somebody waits.
func (s *Shell) Tick() time.Duration {
	next := EagerInterval
	switch c := s.command; {
	case c != nil && c.stage == over:
		s.concludeIfSettled()
	case s.Dead():
	case c != nil && c.stop.active() && s.continueStop():
	case s.phase == greeting:
		s.watchHandshake()
	case c != nil:
		next = s.watchCommand()
	case len(s.levels) > 0 && !s.top().delivery.ready():
		s.repair()
	}
	s.advance()
	return next
}

func (s *Shell) top() *level { return s.levels[len(s.levels)-1] }

// setPhase changes the phase, unless the shell is on its way out.
func (s *Shell) setPhase(next phase) {
	if s.phase < abandoned || next == dead {
		s.phase = next
	}
	if next != greeting {
		s.handshake = nil
	}
}

// Generation changes whenever the top shell has been set up anew, and so may have lost what dshell had defined there.
func (s *Shell) Generation() int { return s.generation }

// Top returns what is said to the top shell, if that takes commands on the channel now. Else it returns nil.
func (s *Shell) Top() *arm.Shell {
	if s.phase != attached || !s.top().onChannel() {
		return nil
	}
	return &s.top().Shell
}

// PID returns the id of the innermost shell.
func (s *Shell) PID() int {
	if len(s.levels) == 0 {
		return s.config.PID
	}
	return s.top().pid
}

// Nested returns the name of the nested shell that takes commands, or "".
func (s *Shell) Nested() string {
	if s.PID() == s.config.PID {
		return ""
	}
	return s.top().program
}

// Ready reports whether the shell is set up, and waits for a command.
func (s *Shell) Ready() bool {
	return s.phase == attached && s.command == nil && s.top().delivery.ready()
}

// History returns what decides whether the shell would expand history.
func (s *Shell) History() histexpand.Shell {
	if len(s.levels) == 0 {
		return histexpand.Shell{}
	}
	l := s.top()
	return histexpand.Shell{Version: l.Version, Enabled: l.options.Histexpand(), Extglob: l.options.Extglob}
}

// Close releases what the Shell holds, but for its Background.
func (s *Shell) Close() {
	s.DropCheckpoint()
	if s.channel != nil {
		s.channel.pipes.Close()
		s.channel = nil
	}
}
