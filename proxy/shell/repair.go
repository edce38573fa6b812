package shell

import (
	"syscall"
	"time"

	"dshell/proxy/probe"
)

// stallLimit is how long a shell between commands may go without a word and without a child.
const stallLimit = 3 * time.Second

// repair makes up for what an interrupt or a command has made the top shell lose. Each time that
// the shell has read all and said nothing, it tries something stronger. It reports whether the shell was given up.
func (s *Shell) repair() (abandoned bool) {
	l := s.top()
	d, onChannel := l.delivery.(*channelDelivery)
	if !onChannel || d.waiting {
		return false
	}
	if !s.starves(d) {
		abandoned = (!l.busy || d.attempts > 0) && s.stalled(d)
	} else {
		switch d.attempts++; d.attempts {
		case 1, 3, 5:
			d.channel.Send(l.CallLine())
		case 2:
			d.channel.Send(l.Repair())
		case 4:
			// Half a line may have left its parser inside a quote.
			_ = s.config.Processes.Kill(l.pid, syscall.SIGINT)
		default:
			abandoned = true
		}
	}
	if abandoned {
		s.Abandon()
	}
	return abandoned
}

// starves reports whether the shell has been asleep by an empty channel for two ticks.
func (s *Shell) starves(d *channelDelivery) bool {
	if !d.channel.Empty() || s.Inspect().Running {
		d.starved = false
		return false
	}
	d.starved = !d.starved
	return !d.starved
}

// stalled reports whether a shell that has no command will never read the channel again. A slow
// prompt hook has children, and a long command keeps the parser running.
func (s *Shell) stalled(d *channelDelivery) bool {
	now := s.config.Now()
	state := s.Inspect()
	if d.heardAt.IsZero() || state.Running && d.attempts == 0 || state.PID != s.PID() && state.Waits < probe.InputOrEvent {
		d.heardAt = now
	}
	if state.Waits == probe.OnlyInput {
		return now.Sub(d.heardAt) >= 2*EagerInterval
	}
	return now.Sub(d.heardAt) >= stallLimit
}
