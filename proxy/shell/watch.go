package shell

import (
	"slices"
	"strings"
	"time"

	"dshell/arm"
	"dshell/markers"
	"dshell/proxy/probe"
)

// The pace of probing. The first makes a question come back quickly; the second keeps a long command cheap.
const (
	EagerInterval = 40 * time.Millisecond
	eagerFor      = time.Second
	lazyInterval  = 100 * time.Millisecond
	// costShare stretches the interval where probing is dear, to keep it under 1% of a core.
	costShare = 160
)

// slowestRelay is how long the reply to input may take over a relay such as ssh.
const slowestRelay = 1500 * time.Millisecond

// ProbeInterval returns when to look again at a command of the given age, if looking took cost.
func ProbeInterval(age, cost time.Duration) time.Duration {
	if age < eagerFor {
		return EagerInterval
	}
	return min(max(lazyInterval, costShare*cost), 2*time.Second)
}

// Await starts afresh on a verdict for the command. Doubted makes that slower to say that it asks.
func (s *Shell) Await(doubted bool) {
	c := s.command
	if c != nil {
		c.watch, c.Verdict, c.watchedAt = probe.Watch{Doubted: doubted, HasServed: c.watch.HasServed}, probe.Working, s.config.Now()
		s.keyboard.active = false
	}
}

func (s *Shell) watchCommand() time.Duration {
	c, began := s.command, s.config.Now()
	if len(s.levels) == 0 || s.repair() || c.stage != running {
		return EagerInterval
	}
	if began.Sub(c.lastOutput) >= EagerInterval && !s.config.Terminal.Modes().Raw {
		s.endBulk()
	}
	s.followUpInterrupt()
	if c.Divert != nil {
		return lazyInterval // another Shell watches what it relays
	}
	c.State = s.Inspect()
	now := s.config.Now()
	if c.stop.active() {
		return EagerInterval
	}
	// A shell that is only between two commands looks the same for a moment.
	if !c.State.Running && s.isNewShell(c.State) {
		if c.seenShell == c.State.PID {
			c.seenShell = 0
			s.greet(c.State)
		} else {
			c.seenShell = c.State.PID
		}
		return EagerInterval / 2
	}
	c.seenShell = 0
	c.Verdict = c.watch.Observe(c.State, probe.Clues{
		LastLine: c.Log.LastLine(), LastOutput: c.lastOutput, Raw: s.config.Terminal.Modes().Raw, Screen: c.Log.IsScreen(),
	}, now)
	if c.State.Relays && c.lastOutput.Before(c.lastInput) && now.Sub(c.lastInput) < slowestRelay {
		c.Verdict = probe.Working // the prompt is from before the input, whose reply may be on its way
	}
	if s.config.Remote && c.Kind == arm.LastExit && c.Verdict != probe.Working {
		s.Exited(0, false) // the relay goes on, with the shell that had started this one
	}
	return ProbeInterval(min(now.Sub(c.watchedAt), c.watch.Suspected(now)), now.Sub(began))
}

// Target returns the innermost shell, for questions about its command.
func (s *Shell) Target() probe.Target {
	if len(s.levels) == 0 {
		return s.target(&level{pid: s.config.PID, since: s.keyboard.since})
	}
	return s.target(s.top())
}

func (s *Shell) target(l *level) probe.Target {
	group, pipe := s.config.Terminal.Foreground()
	return probe.Target{PID: l.pid, ForegroundGroup: group, Pipe: pipe, Since: l.since}
}

// Inspect returns the foreground job of the innermost shell that is still there.
func (s *Shell) Inspect() probe.JobState {
	for _, l := range slices.Backward(s.levels) {
		state := s.config.Processes.Inspect(s.target(l))
		if !state.Gone {
			return state
		}
	}
	return s.config.Processes.Inspect(s.Target())
}

// isNewShell reports whether the job is a shell at its prompt, and not a known one in `read`.
func (s *Shell) isNewShell(state probe.JobState) bool {
	c := s.command
	if !state.IsShell || state.PID == c.notShell {
		return false
	}
	if c.prompted || c.recent != nil && markers.EndsInAnyPrompt(c.recent.Bytes()) {
		return true // no shell that takes commands shows one
	}
	line := strings.TrimRight(c.Log.LastLine(), " ")
	endsIn := func(characters string) bool { return line != "" && strings.Contains(characters, line[len(line)-1:]) }
	execID := s.config.Processes.ExecID(state.PID)
	if execID == "" {
		arguments := s.config.Processes.Arguments(state.PID)
		// A subshell has its shell's arguments too.
		known := slices.ContainsFunc(s.levels, func(l *level) bool { return (l.pid == state.PID || line == "") && slices.Equal(l.arguments, arguments) })
		return !known && (endsIn("$#%>") || line == "" && state.Unprompted)
	}
	// A question is more likely to come from its start-up file.
	return state.Waits == probe.OnlyInput && !endsIn("?:]") && !slices.ContainsFunc(s.levels, func(l *level) bool { return l.execID == execID })
}
