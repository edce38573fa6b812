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
	Modes() inner.Modes
	Foreground() (group int, pipe uint64)
	Paths() (input, output string)
}

// A Channel leads to the top shell alone. See inner.Channel.
type Channel interface {
	Paths() arm.Paths
	Send(p []byte)
	Empty() bool
	Expect()
	Printed(spent []byte) []byte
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

	Terminal    Terminal
	Processes   Processes
	OpenChannel func() (Channel, error)
	NewLog      func() *output.Log
	Now         func() time.Time
	// Prompt is shown to somebody who types keys, where the shell shows none of its own.
	Prompt string
}

// A Shell is one bash. With no levels and no handshake it is an ordinary one, at its terminal.
type Shell struct {
	config  Config
	signals *markers.Scanner

	levels     []*level // the shells that take commands, each started by the one before
	lastLevel  int
	handshake  *handshake // while a shell is being set up
	unanswered bool
	command    *Command // until it has ended
	lastID     int

	keyboard   keyboard
	background *output.Log // what has been printed between commands, or nil
	checkpoint checkpoint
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
	stopped        bool // its last command was
	keepsOptions   bool // that command may change strict mode for good
}

// New returns a Shell.
func New(config Config) *Shell {
	return &Shell{config: config, signals: markers.NewScanner(config.Token), keyboard: keyboard{prompt: config.Prompt}}
}

// Output takes bytes from the terminal. They are only lent.
func (s *Shell) Output(p []byte) {
	if len(s.levels) == 0 && s.handshake == nil && !s.Dead() {
		s.keyboard.show(p)
		return
	}
	s.signals.Feed(p, s.printed, s.reported)
}

func (s *Shell) printed(p []byte) {
	if len(s.levels) > 0 {
		p = s.top().WithoutEchoes(p)
	}
	switch c := s.command; {
	case s.handshake != nil, c != nil && c.stage == sent && s.top().Level > 0:
		// This is the echo of what dshell typed.
	case s.keyboard.active:
		s.keyboard.show(p)
	case c != nil && c.stage >= running:
		c.printed(p, s.config.Now())
		s.write(c.Log, p)
	default:
		if s.background == nil {
			s.background = s.config.NewLog()
		}
		s.write(s.background, p)
	}
}

// maxUnreadAnswers stops answers to queries that nobody reads from piling up.
const maxUnreadAnswers = 4096

func (s *Shell) write(log *output.Log, p []byte) {
	terminal := s.config.Terminal
	modes := terminal.Modes()
	answers := log.Write(withoutModesComplaint(p, modes, s.PID()), modes.AddsCR)
	if len(answers) > 0 && modes.Terminal && terminal.Type(nil) < maxUnreadAnswers {
		terminal.Type(answers)
	}
}

func (s *Shell) reported(text string) {
	report, ok := arm.ParseReport(text)
	switch {
	case !ok:
		if s.command != nil {
			s.command.prompted = true // by a new shell that has inherited dshell's prompt
		}
	case s.handshake != nil && s.handshake.expects(report):
		s.continueHandshake(report)
	case report.Kind != arm.Greeted:
		for i, l := range s.levels {
			if l.Level == report.Level {
				s.heard(i, report)
				break
			}
		}
	}
	s.advance()
}

// advance does what has been waiting for the shell to be ready.
func (s *Shell) advance() {
	if s.handshake != nil || s.Dead() || s.death.Abandoned {
		return
	}
	s.passKeys()
	s.releaseIfWanted()
	switch c := s.command; {
	case c == nil || c.stage != queued || s.keyboard.wantsRelease:
	case s.unanswered:
		s.conclude(Ending{Cause: NotAShell})
		s.unanswered = false
	case len(s.levels) == 0:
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
	case s.handshake != nil:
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

// dropLevels forgets the shells from index i on.
func (s *Shell) dropLevels(i int) {
	for _, l := range s.levels[i:] {
		l.delivery.close()
	}
	s.levels = s.levels[:i]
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
	return s.handshake == nil && s.command == nil && len(s.levels) > 0 && s.top().delivery.ready() && !s.keyboard.wantsRelease
}

// History returns what decides whether the shell would expand history.
func (s *Shell) History() histexpand.Shell {
	if len(s.levels) == 0 {
		return histexpand.Shell{}
	}
	l := s.top()
	return histexpand.Shell{Version: l.Version, Enabled: l.options.Histexpand(), Extglob: l.options.Extglob}
}

// Background returns the log of what has been printed outside commands since the last time, or nil. The caller closes it.
func (s *Shell) Background() (log *output.Log) {
	log, s.background = s.background, nil
	return log
}
