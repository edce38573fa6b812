package call

import (
	"strings"
	"time"

	"dshell/arm"
)

// After `exec > >(tee log)`, a shell's report overtakes its output. The call then stays open
// until that has been quiet for relayQuiet, but for at most relayLimit.
const (
	relayQuiet = 40 * time.Millisecond
	relayLimit = 400 * time.Millisecond
)

func mayRelayOutput(command string) bool {
	if !strings.Contains(command, ">(") {
		return false
	}
	for line := range strings.Lines(command) {
		if _, rest, found := strings.Cut(line, "exec "); found && strings.Contains(rest, ">(") {
			return true
		}
	}
	return false
}

// awaitsRelay reports whether the end of a command has to wait. The next tick then brings it up again.
func (m *Machine) awaitsRelay(s *shell, end arm.Report) bool {
	c, now := m.command, m.host.Now()
	if !s.relayed || m.frame == nil || c == nil || m.state != running {
		return false
	}
	if c.lateEnd == nil {
		c.lateEnd, c.endedAt = &end, now
	}
	quiet := min(now.Sub(c.endedAt), now.Sub(m.output.lastOutput))
	if quiet >= relayQuiet || now.Sub(c.endedAt) >= relayLimit {
		return false
	}
	m.host.WakeAfter(relayQuiet - quiet)
	return true
}
