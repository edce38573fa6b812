package shell

import (
	"syscall"
	"time"

	"dshell/proxy/probe"
)

// stallLimit is how long a shell between commands may go without a report and without a child.
const stallLimit = 3 * time.Second

// repair makes up for what an interrupt or a command has made the top shell lose. Each time that the
// shell has read all and reported nothing, it tries something stronger. It reports whether the shell was abandoned.
func (s *Shell) repair() (gaveUp bool) {
	l, d := s.top(), s.channel
	if !l.onChannel() || d.waiting {
		return false
	}
	if s.sleepsByEmptyChannel() {
		d.attempts++
		switch d.attempts {
		case 1, 3, 5:
			d.pipes.Send(l.CallLine())
		case 2:
			d.pipes.Send(l.Repair())
			s.generation++
		case 4:
			// Half a line may have left its parser inside a quote.
			_ = s.config.Processes.Kill(l.pid, syscall.SIGINT)
		default:
			gaveUp = true
		}
	} else {
		gaveUp = (!l.busy || d.attempts > 0) && s.stalled()
	}
	if gaveUp {
		s.Abandon()
	}
	return gaveUp
}

// sleepsByEmptyChannel reports whether the shell has been asleep with nothing to read for two ticks in a row.
func (s *Shell) sleepsByEmptyChannel() bool {
	d := s.channel
	if !d.pipes.Empty() || s.Inspect().Running {
		d.sleptAtLastTick = false
		return false
	}
	d.sleptAtLastTick = !d.sleptAtLastTick
	return !d.sleptAtLastTick
}

// stalled reports whether a shell that has no command will never read the channel again. A slow
// prompt hook has children, and a long command or a large checkpoint keeps the shell running.
func (s *Shell) stalled() bool {
	d, now, state := s.channel, s.config.Now(), s.Inspect()
	if d.activeAt.IsZero() || state.Running && d.attempts == 0 || state.PID != s.PID() && state.Waits < probe.InputOrEvent {
		d.activeAt = now
	}
	if state.Waits == probe.OnlyInput {
		return now.Sub(d.activeAt) >= 2*EagerInterval
	}
	return now.Sub(d.activeAt) >= stallLimit
}
