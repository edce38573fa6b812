package call

import (
	"syscall"
	"time"

	"dshell/proxy/host"
)

const (
	statusInterrupted = 128 + int(syscall.SIGINT)
	// flowing is the age up to which output counts as still coming.
	flowing = 50 * time.Millisecond
)

// An interruption is what has been done to end a command early.
type interruption struct {
	signalled  syscall.Signal // the last that dshell sent it
	owedSIGINT bool           // the interrupt came too early to be sure of reaching it
	owedOutput bool           // the harness has yet to get what was held back
	stopping   stopping
}

// interrupt takes the harness's SIGINT. A reset may follow at once, so what was held back goes out first.
func (m *Machine) interrupt() {
	c := m.command
	switch {
	case c == nil && m.state == greeting && len(m.queue) > 0:
		m.queue[0].Cancelled = true
		m.host.Kill(m.topPID(), syscall.SIGINT, host.JobOnly)
	case c == nil:
		m.host.Reply([]byte("\r\n"))
		m.prompt(statusInterrupted)
	case m.state == delivering:
		c.owedSIGINT = true
	default:
		// Output that is still flowing is likely to end now, and is better cut once.
		if c.owedOutput = true; m.host.Now().Sub(m.output.lastOutput) > flowing {
			m.deliverHeldOutput()
		}
		// If the shell was about to start a job, it now waits for one that has had no signal.
		c.signalled, c.owedSIGINT = syscall.SIGINT, m.host.Kill(m.topPID(), syscall.SIGINT, host.Foreground)
	}
}

// deliverHeldOutput leaves a little room for what the command prints as it ends.
func (m *Machine) deliverHeldOutput() {
	if m.frame != nil && m.command.owedOutput {
		m.frame.write(m.output.finish(m.room() * 7 / 8))
		m.frame.used, m.frame.released = m.frame.used+m.frame.released, 0
	}
	m.command.owedOutput = false
}

// followUpInterrupt does at the next tick what could not be done at once.
func (m *Machine) followUpInterrupt() {
	m.deliverHeldOutput()
	if m.command.owedSIGINT && m.state == running {
		m.command.owedSIGINT = false
		m.host.Kill(m.topPID(), syscall.SIGINT, host.JobOnly)
	}
}
