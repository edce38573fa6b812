package call

import (
	"fmt"
	"slices"
	"syscall"
	"time"

	"dshell/arm"
	"dshell/internal/findings"
	"dshell/internal/printable"
	"dshell/proxy/host"
	"dshell/proxy/probe"
)

// A command is one that a shell has been given and has not finished.
type command struct {
	delivery
	interruption
	watch    probe.Watch
	lateEnd  *arm.Report // has come, perhaps ahead of the last output
	endedAt  time.Time
	gotKeys  bool // somebody typed at it other than by a call
	notShell int  // a process that did not answer a greeting
}

// An ending is how a command ended.
type ending struct {
	status int
	note   string
	hazard findings.Hazard
	goesOn bool // as the shell that now takes calls
}

// await starts to watch the command on behalf of the open call.
func (m *Machine) await() {
	m.command.watch = probe.Watch{}
	m.host.WakeAfter(host.EagerInterval)
}

// ended takes a report that a shell has come to rest. If that is an outer shell, those inside it are gone.
func (m *Machine) ended(report arm.Report) {
	i := slices.IndexFunc(m.shells, func(s *shell) bool { return s.Level == report.Level })
	if i < 0 {
		return
	}
	s, c := m.shells[i], m.command
	if s.current == 0 || report.ID != s.current && report.ID != arm.Forgotten {
		if m.state == delivering {
			c.missed = true
		} else if m.transparent && !s.prompting {
			m.prompt(report.Status)
		}
		s.prompting = false
		return
	}
	if m.awaitsRelay(s, report) {
		return
	}
	end := ending{status: report.Status}
	switch {
	case m.state == delivering && s != m.top():
		end = ending{status: statusRefused, note: "nothing was run, because the nested shell had just ended. Send the command again."}
	case c != nil && c.signalled != 0 && report.How == arm.Cut:
		// Bash versions differ in what they make of a status as they drop a line.
		end.status = 128 + int(c.signalled)
	case report.How == arm.Errexit && (c == nil || c.signalled == 0):
		end.note, end.hazard = "errexit stopped the command here. The shell lives on, with errexit still set; `set +e` turns it off.", findings.Errexit
	}
	if c != nil && c.stopping.inShellGroup {
		// Some bashes drop the line without waiting for a substitution that ignores the signal.
		m.host.Kill(s.pid, syscall.SIGKILL, host.JobOnly)
	}
	m.shells, m.command, m.guest, s.current = m.shells[:i+1], nil, nil, 0
	keepKeys := c != nil && c.gotKeys
	if !s.typed() && !keepKeys {
		m.host.ResetInput()
	}
	m.heard(s, report)
	m.enter(idle)
	m.conclude(end)
	if keepKeys && !s.typed() {
		m.release() // those that the command left unread are for the shell
	}
}

// conclude tells how the command ended, or keeps that for the next call.
func (m *Machine) conclude(end ending) {
	switch {
	case m.frame != nil:
		m.answer(findings.Completed, end)
	case m.transparent:
		m.prompt(end.status)
	default:
		m.unsaid = &end
	}
}

// watchCommand is the tick of a call that awaits a command.
func (m *Machine) watchCommand() {
	if m.frame == nil {
		return
	}
	c, began := m.command, m.host.Now()
	if c.lateEnd != nil {
		m.ended(*c.lateEnd)
		return
	}
	m.followUpInterrupt()
	m.feedChannel()
	sight := m.look()
	now := m.host.Now()
	age := now.Sub(m.frame.record.Time)
	switch {
	case c.stopping.active():
		if !m.keepStopping(now) {
			m.handBack("the command does not stop. Send dshell_stop to try again, or dshell_wait to keep waiting.", "")
			return
		}
	case m.state == running && m.isNewShell(sight):
		m.greet(sight, " ")
		return
	case m.state == running && c.watch.Waiting(sight, m.output.clues(), now):
		m.handBack(waitingNote(sight), findings.Input)
		return
	case m.options.YieldAfter > 0 && age >= m.options.YieldAfter:
		m.handBack(fmt.Sprintf("%s is still running after %s. %s", programOf(sight), age.Round(100*time.Millisecond), choices), "")
		return
	}
	m.stream()
	m.host.WakeAfter(host.ProbeInterval(min(age, c.watch.Suspected(now)), now.Sub(began)))
	if m.options.YieldAfter > age {
		m.host.WakeAfter(m.options.YieldAfter - age)
	}
}

func waitingNote(sight probe.Sight) string {
	verb := " is waiting for input. "
	if sight.Waits != probe.Surely {
		verb = " seems to be waiting for input. "
	}
	return programOf(sight) + verb + choices
}

func programOf(sight probe.Sight) string {
	if sight.Program == "" {
		return "the command"
	}
	return printable.Line(sight.Program)
}
