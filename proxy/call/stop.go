package call

import (
	"syscall"
	"time"

	"dshell/proxy/host"
)

// stopSteps follow SIGINT, each at its time after the one before. The last one gives up.
var stopSteps = []struct {
	after  time.Duration
	signal syscall.Signal
}{
	{1500 * time.Millisecond, syscall.SIGTERM},
	{time.Second, syscall.SIGKILL},
	{250 * time.Millisecond, syscall.SIGKILL}, // for a job that the shell started meanwhile
	{2 * time.Second, 0},
}

// stopping is the progress of a dshell_stop.
type stopping struct {
	inShellGroup bool // the job has no group of its own
	step         int
	at           time.Time // of the last signal
}

func (s stopping) active() bool { return !s.at.IsZero() }

// stop signals the shell too, which makes it drop the rest of the command once the job is over.
func (m *Machine) stop() {
	m.command.signalled, m.command.stopping = syscall.SIGINT, stopping{at: m.host.Now()}
	m.command.owedSIGINT = m.host.Kill(m.topPID(), syscall.SIGINT, host.JobAndShell)
	m.command.stopping.inShellGroup = m.command.owedSIGINT
}

// keepStopping sends the next signal when that is due, and reports whether there is still hope.
func (m *Machine) keepStopping(now time.Time) bool {
	s := &m.command.stopping
	next := stopSteps[s.step]
	switch {
	case now.Sub(s.at) < next.after:
	case next.signal == 0:
		*s = stopping{}
		return false
	default:
		m.host.Kill(m.topPID(), next.signal, host.JobOnly)
		m.command.signalled, s.step, s.at = next.signal, s.step+1, now
	}
	return true
}
