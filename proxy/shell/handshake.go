package shell

import (
	"slices"
	"time"

	"dshell/arm"
	"dshell/proxy/probe"
)

// How long a program may sit waiting for input without answering the greeting, by whether the kernel says that it does.
const (
	greetingPatience      = 2 * time.Second
	blindGreetingPatience = 10 * time.Second
)

// A handshake sets up a shell that reads the terminal.
type handshake struct {
	level  *level // has a delivery once the shell has said hello
	busyAt time.Time
}

func (h *handshake) expects(report arm.Report) bool {
	if report.Kind == arm.Greeted {
		return true
	}
	return h.level.delivery != nil && report.Level == h.level.Level && (report.Kind == arm.Ready || report.How == arm.Whole)
}

// Attach starts to set up a shell that is at its terminal, as the first command would.
func (s *Shell) Attach() {
	if s.phase == atTerminal {
		s.keyboard.active, s.keyboard.skipsPrompt, s.keyboard.held = false, false, nil
		s.greet(probe.JobState{PID: s.config.PID})
	}
}

// greet asks the shell that reads the terminal who it is.
func (s *Shell) greet(state probe.JobState) {
	s.setPhase(greeting)
	s.handshake = &handshake{level: &level{pid: state.PID, program: state.Program}}
	hello := arm.Hello(s.config.Token)
	if s.config.Remote {
		hello = arm.RemoteHello(s.config.Token)
	}
	s.config.Terminal.Type([]byte(s.keyboard.eraseLine() + " " + hello + "\n"))
}

// endHandshake returns to the phase that suits the levels.
func (s *Shell) endHandshake() {
	if len(s.levels) == 0 {
		s.setPhase(atTerminal)
	} else {
		s.setPhase(attached)
	}
}

func (s *Shell) continueHandshake(report arm.Report) {
	s.handshake.busyAt = time.Time{}
	if report.Kind == arm.Greeted {
		s.setUp(report)
	} else {
		s.admit(report)
	}
}

// setUp answers a hello. The top shell gets the channel, unless it has tried that and says hello again.
func (s *Shell) setUp(hello arm.Report) {
	l, terminal := s.handshake.level, s.config.Terminal
	if l.delivery == nil {
		if len(s.levels) == 0 && hello.PID != l.pid {
			// Keys have started a shell inside the top one.
			state := s.Inspect()
			if state.IsShell {
				l.pid, l.program = state.PID, state.Program
			}
		}
		l.Shell, l.options = arm.NewShell(s.config.Token, hello), *hello.Options
		l.PromptHook, l.Requests = s.config.PromptHook, s.config.Requests
		if s.config.Arm && (len(s.levels) > 0 || !s.keyboard.released) {
			l.options = l.options.WithoutHistexpand()
		}
		isTop := hello.PID == s.config.PID && !s.config.Remote
		if isTop && hello.Interactive && hello.Version.IsBash() && s.connect(l) {
			return
		}
	}
	s.lastLevel++
	l.Level, l.Paths = s.lastLevel, arm.Paths{}
	l.delivery = &typedDelivery{shell: &l.Shell, terminal: terminal, nested: l.pid != s.config.PID}
	terminal.Type(l.Setup())
}

// connect moves the top shell to the channel, and reports whether there can be one. A bash that
// replaces the shell gets the same pipes, because the placeholder of its jobs may still be reading one.
func (s *Shell) connect(l *level) bool {
	var pipes Channel
	if s.channel != nil {
		pipes = s.channel.pipes
		pipes.Clear()
	} else {
		var err error
		pipes, err = s.config.OpenChannel()
		if err != nil {
			return false
		}
	}
	l.Paths = pipes.Paths()
	_, l.Paths.Output = s.config.Terminal.Paths()
	s.channel = &channelDelivery{shell: &l.Shell, terminal: s.config.Terminal, pipes: pipes}
	l.delivery = s.channel
	typed, sent := l.Connect()
	s.config.Terminal.Type(typed)
	pipes.Send(sent)
	return true
}

// admit makes the new shell the one that takes commands, and ends the command that started it.
func (s *Shell) admit(report arm.Report) {
	l := s.handshake.level
	l.execID, l.options.Extglob = s.config.Processes.ExecID(l.pid), report.Extglob
	l.arguments = s.config.Processes.Arguments(l.pid)
	end := Ending{StartedShell: l.program}
	if i := slices.IndexFunc(s.levels, func(known *level) bool { return known.pid == l.pid }); i >= 0 {
		s.levels = s.levels[:i]
		end.StartedShell = ""
	}
	if len(s.levels) == 0 {
		s.death = death{}
		s.generation++
		if !l.onChannel() {
			s.DropCheckpoint()
		}
	}
	s.levels = append(s.levels, l)
	s.endHandshake()
	l.delivery.onReport(report)
	if report.Kind == arm.Ready {
		s.onReady(l)
	}
	if s.command != nil && s.command.stage == running {
		s.conclude(end)
	}
}

// watchHandshake gives up on a program that has swallowed the greeting.
func (s *Shell) watchHandshake() {
	h, now, waits := s.handshake, s.config.Now(), s.Inspect().Waits
	onChannel := h.level.delivery != nil && h.level.onChannel()
	if onChannel && s.sleepsByEmptyChannel() {
		s.channel.pipes.Send(h.level.CallLine()) // an interrupt or the prompt hook has taken the first
	}
	if h.busyAt.IsZero() || waits == probe.No && h.level.delivery == nil && !s.config.Remote {
		h.busyAt = now
	}
	patience := greetingPatience
	if waits < probe.InputOrEvent && !s.config.Remote || s.config.Remote && h.level.delivery != nil {
		patience = blindGreetingPatience
	}
	if now.Sub(h.busyAt) < patience {
		return
	}
	s.endHandshake()
	switch c := s.command; {
	case onChannel:
		s.Abandon()
	case c != nil && c.stage == running:
		c.notShell = h.level.pid
	default:
		s.setPhase(unanswered)
		s.advance()
	}
}

// Unanswered reports whether what reads the terminal has failed to answer the last greeting.
func (s *Shell) Unanswered() bool { return s.phase == unanswered }

// Greeting reports whether a shell is being set up, or is about to be.
func (s *Shell) Greeting() bool {
	return s.phase == greeting || s.command != nil && s.command.seenShell != 0
}
