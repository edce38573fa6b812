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
	if len(s.levels) == 0 && s.handshake == nil && !s.Dead() && !s.unanswered {
		s.keyboard.active, s.keyboard.skipsPrompt, s.keyboard.held = false, false, nil
		s.greet(probe.JobState{PID: s.config.PID})
	}
}

// greet asks the shell that reads the terminal who it is.
func (s *Shell) greet(state probe.JobState) {
	s.handshake = &handshake{level: &level{pid: state.PID, program: state.Program}}
	s.config.Terminal.Type([]byte(s.keyboard.eraseLine() + " " + arm.Hello(s.config.Token) + "\n"))
}

func (s *Shell) continueHandshake(report arm.Report) {
	if s.handshake.busyAt = (time.Time{}); report.Kind == arm.Greeted {
		s.setUp(report)
	} else {
		s.admit(report)
	}
}

// setUp answers a hello. The top shell gets the channel, unless it has tried that and says hello again.
func (s *Shell) setUp(hello arm.Report) {
	l, terminal := s.handshake.level, s.config.Terminal
	if l.delivery != nil {
		l.delivery.close()
	} else {
		if len(s.levels) == 0 && hello.PID != l.pid {
			// Keys have started a shell inside the top one.
			if state := s.Inspect(); state.IsShell {
				l.pid, l.program = state.PID, state.Program
			}
		}
		l.Shell, l.options = arm.NewShell(s.config.Token, hello), *hello.Options
		if s.config.Arm && (len(s.levels) > 0 || !s.keyboard.released) {
			l.options = l.options.Disarmed()
		}
		if hello.PID == s.config.PID && hello.Interactive && hello.Version.IsBash() && s.takeOver(l) {
			return
		}
	}
	s.lastLevel++
	l.Level, l.Paths = s.lastLevel, arm.Paths{}
	l.delivery = &typedDelivery{shell: &l.Shell, terminal: terminal, nested: l.pid != s.config.PID}
	terminal.Type(l.Setup())
}

func (s *Shell) takeOver(l *level) bool {
	channel, err := s.config.OpenChannel()
	if err != nil {
		return false
	}
	l.Paths = channel.Paths()
	_, l.Paths.Output = s.config.Terminal.Paths()
	l.delivery = &channelDelivery{shell: &l.Shell, terminal: s.config.Terminal, channel: channel}
	typed, sent := l.Takeover()
	s.config.Terminal.Type(typed)
	channel.Send(sent)
	channel.Expect()
	return true
}

// admit makes the new shell the one that takes commands, and ends the command that started it.
func (s *Shell) admit(report arm.Report) {
	l := s.handshake.level
	l.execID, l.options.Extglob = s.config.Processes.ExecID(l.pid), report.Extglob
	l.arguments = s.config.Processes.Arguments(l.pid)
	end := Ending{StartedShell: l.program}
	if i := slices.IndexFunc(s.levels, func(known *level) bool { return known.pid == l.pid }); i >= 0 {
		s.dropLevels(i)
		end.StartedShell = ""
	}
	if len(s.levels) == 0 {
		s.checkpoint, s.death = checkpoint{}, death{}
	}
	s.levels, s.handshake = append(s.levels, l), nil
	l.delivery.heard(report)
	if report.Kind == arm.Ready {
		s.rested(l)
	}
	if s.command != nil && s.command.stage == running {
		s.conclude(end)
	}
}

// watchHandshake gives up on a program that has swallowed the greeting.
func (s *Shell) watchHandshake() {
	h, now, waits := s.handshake, s.config.Now(), s.Inspect().Waits
	if d, onChannel := h.level.delivery.(*channelDelivery); onChannel && s.starves(d) {
		d.channel.Send(h.level.CallLine()) // an interrupt or the prompt hook has taken the first
	}
	if h.busyAt.IsZero() || waits == probe.No && h.level.delivery == nil {
		h.busyAt = now
	}
	patience := greetingPatience
	if waits < probe.InputOrEvent {
		patience = blindGreetingPatience
	}
	if now.Sub(h.busyAt) < patience {
		return
	}
	s.handshake = nil
	switch c := s.command; {
	case h.level.delivery != nil && h.level.Level == 0:
		h.level.delivery.close()
		s.Abandon()
	case c != nil && c.stage == running:
		c.notShell = h.level.pid
	default:
		s.unanswered = true
		s.advance()
	}
}

// Unanswered reports whether what reads the terminal has failed to answer the last greeting.
func (s *Shell) Unanswered() bool { return s.unanswered }

// Greeting reports whether a shell is being set up, or is about to be.
func (s *Shell) Greeting() bool {
	return s.handshake != nil || s.command != nil && s.command.seenShell != 0
}
