package shell

import (
	"slices"
	"syscall"
	"time"

	"dshell/arm"
	"dshell/proxy/probe"
)

// The times of a stop, from its SIGINT on.
const (
	TermAfter    = 1500 * time.Millisecond
	KillAfter    = 2500 * time.Millisecond
	abandonAfter = 3500 * time.Millisecond
	// StopLimit is when a stop has tried everything.
	StopLimit = 5 * time.Second

	// startupTime is how long a command is left alone after its start. Until then the shell is mostly in dshell's
	// own code or between fork and exec, where a signal can be lost.
	startupTime = 30 * time.Millisecond
	// leftoverGrace is how long processes that outlast their command have between TERM and KILL.
	leftoverGrace = time.Second
)

// An interruption is what has been done to end a command early.
type interruption struct {
	signalled     syscall.Signal // the last that dshell sent it
	owesInterrupt bool           // the interrupt came too early to be sure of reaching it
	aborts        bool           // the shell is to drop the rest of the command
	stop          stop
}

type stop struct {
	began      time.Time
	toldShell  bool      // the shell has had its first signal
	leftoverAt time.Time // when what outlasted the command got TERM
}

func (s stop) active() bool { return !s.began.IsZero() }

// Interrupt does to the command what Ctrl-C would.
func (s *Shell) Interrupt() {
	switch c := s.command; {
	case c == nil || c.stage == over:
	case c.stage == queued:
		s.conclude(Ending{Status: 128 + int(syscall.SIGINT)})
	case c.stage == sent || s.config.Now().Sub(c.begunAt) < startupTime:
		c.owesInterrupt = true
	default:
		// A child that has not yet become its program loses the signal, and one that is about to be forked never gets it.
		isEarly := c.signalled == 0 && s.foregroundIsShell()
		c.signalled, c.owesInterrupt = syscall.SIGINT, isEarly
		s.Signal(syscall.SIGINT)
	}
}

// foregroundIsShell reports whether the shell runs the command itself, or a fork of it does.
func (s *Shell) foregroundIsShell() bool {
	targets, withShell := s.config.Processes.ForegroundTargets(s.Target())
	own := s.config.Processes.Arguments(s.PID())
	return withShell || len(own) > 0 && slices.ContainsFunc(targets, func(target int) bool {
		return slices.Equal(s.config.Processes.Arguments(max(target, -target)), own)
	})
}

func (s *Shell) followUpInterrupt() {
	c := s.command
	if c.aborts {
		s.kill([]int{s.PID()}, arm.AbortSignal)
	}
	switch {
	case !c.owesInterrupt:
	case c.signalled == 0:
		s.Interrupt()
	default:
		// The shell has had its signal, and a second could cut short its EXIT action.
		c.owesInterrupt = false
		targets, _ := s.config.Processes.ForegroundTargets(s.Target())
		s.kill(targets, syscall.SIGINT)
	}
}

// Kill does to the command what kill does to a job. A list is like a subshell, so a signal that would end one drops the rest of it.
func (s *Shell) Kill(signal syscall.Signal) {
	c := s.command
	if c == nil || c.stage != running {
		return
	}
	targets, withShell := s.config.Processes.ForegroundTargets(s.Target())
	isReplaced := c.level.execID != s.config.Processes.ExecID(c.level.pid)
	switch {
	case isReplaced:
		targets = append(targets, c.level.pid)
	case (withShell || c.Plan.Steps) && slices.Contains(fatalSignals, signal):
		c.signalled, c.aborts = signal, true
		s.kill([]int{s.PID()}, arm.AbortSignal)
	}
	s.kill(targets, signal)
}

var fatalSignals = []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGKILL, syscall.SIGTERM}

// Signal signals the foreground job, as a terminal would, and reports whether that includes the shell.
func (s *Shell) Signal(signal syscall.Signal) (withShell bool) {
	if s.Dead() {
		return false
	}
	targets, withShell := s.config.Processes.ForegroundTargets(s.Target())
	if withShell {
		targets = append([]int{s.PID()}, targets...)
	}
	s.kill(targets, signal)
	return withShell
}

func (s *Shell) kill(targets []int, signal syscall.Signal) {
	denied := false
	for _, target := range targets {
		denied = s.config.Processes.Kill(target, signal) == syscall.EPERM || denied
	}
	if denied && signal == syscall.SIGINT && s.config.Terminal.Modes().Terminal {
		s.config.Terminal.Type([]byte{0x03}) // another user's job, as under sudo, still heeds its terminal
	}
}

// Stop starts to end the command and all that it has started. Ticks carry that on, for up to StopLimit.
func (s *Shell) Stop() {
	switch c := s.command; {
	case c == nil:
	case c.stage == queued:
		// The shell is stuck on its way to the command.
		s.Interrupt()
		if len(s.levels) > 0 {
			s.Abandon()
		}
	default:
		c.stop, c.signalled, c.Verdict = stop{began: s.config.Now()}, 0, probe.Working
		s.continueStop()
	}
}

// continueStop sends the signal that is due. It reports whether that has ended the shell.
func (s *Shell) continueStop() (abandoned bool) {
	c := s.command
	age, due := s.config.Now().Sub(c.stop.began), syscall.SIGINT
	switch {
	case age >= StopLimit:
		c.stop = stop{}
		return false
	case age >= abandonAfter && s.config.Remote:
		return false
	case age >= abandonAfter && s.Nested() == "":
		s.Abandon()
		return true
	case age >= abandonAfter:
		s.kill([]int{s.PID()}, syscall.SIGKILL)
		return true
	case c.stage != running:
		return false
	case age >= KillAfter:
		due = syscall.SIGKILL
	case age >= TermAfter:
		due = syscall.SIGTERM
	}
	// The shell goes first, so that it drops the rest of the command when its job is over. It gets one
	// signal at a time, since a second could cut short its report.
	l, started := c.level, s.started(s.Target())
	if c.signalled == 0 && !l.trapsInterrupt {
		s.kill([]int{l.pid}, syscall.SIGINT)
	} else {
		s.kill([]int{l.pid}, arm.AbortSignal)
	}
	if l.trapsInterrupt && !c.stop.toldShell {
		// The rest get their signal a tick later, since bash's `wait` loses a child that ends just as a trapped signal comes.
		c.stop.toldShell = true
		return false
	}
	if len(started) == 0 {
		started, _ = s.config.Processes.ForegroundTargets(s.Target()) // an earlier job, after fg
	}
	if due != c.signalled && l.execID != s.config.Processes.ExecID(l.pid) {
		started = append(started, l.pid) // a program has taken the shell's place
	}
	if due != c.signalled || due == syscall.SIGKILL {
		s.killAll(started, due)
		c.signalled, c.owesInterrupt = due, due == syscall.SIGINT && len(started) == 0
	}
	return false
}

// started returns the processes that a command has started. The frozen copy is not one of those.
func (s *Shell) started(target probe.Target) []int {
	return slices.DeleteFunc(s.config.Processes.Started(target), func(pid int) bool { return slices.Contains(s.copies, pid) })
}

func (s *Shell) killAll(processes []int, signal syscall.Signal) {
	s.kill(processes, signal)
	s.kill(processes, syscall.SIGCONT) // a stopped process heeds nothing else
}

// endLeftovers signals what has outlasted a command that is being stopped. It returns false once there is nothing, or no use.
func (s *Shell) endLeftovers() bool {
	c, now := s.command, s.config.Now()
	leftovers := s.started(s.target(&level{pid: c.level.pid, since: c.since}))
	switch {
	case len(leftovers) == 0, now.Sub(c.stop.began) >= StopLimit:
		return false
	case c.stop.leftoverAt.IsZero():
		c.stop.leftoverAt = now
		s.killAll(leftovers, syscall.SIGTERM)
	case now.Sub(c.stop.leftoverAt) >= leftoverGrace:
		s.kill(leftovers, syscall.SIGKILL)
	}
	return true
}
