package call

import (
	"fmt"
	"slices"
	"syscall"
	"time"

	"dshell/arm"
	"dshell/internal/findings"
	"dshell/internal/printable"
	"dshell/markers"
	"dshell/proxy/host"
	"dshell/proxy/probe"
)

const (
	statusInterrupted = 128 + int(syscall.SIGINT)
	flowing           = 50 * time.Millisecond // output that is newer still flows
	maxSpares         = 4
)

// A command is one that a shell has been given and has not finished.
type command struct {
	text   string // kept until it has begun
	sequel []byte // to send then
	watch  probe.Watch

	spares  int  // how often the channel has been fed
	starved bool // the channel was empty at the last tick
	missed  bool // the shell has reported without having seen it
	gotKeys bool // somebody typed at it other than by a call

	signalled  syscall.Signal // the last that dshell sent it
	owedSIGINT bool           // the interrupt came too early to be sure of reaching it
	owedOutput bool
	stopping   stopping
	notShell   int // a process that did not answer a greeting
}

// An ending is how a command ended.
type ending struct {
	status int
	note   string
	hazard findings.Hazard
	goesOn bool // as the shell that now takes calls
}

// deliver gives a command to the current shell.
func (m *Machine) deliver(text string) {
	m.showEarlierOutput()
	m.ids++
	s := m.top()
	s.current, m.command = m.ids, &command{text: text}
	m.host.MarkJobs(s.pid)
	if s.typed() {
		m.host.Type(s.Type(s.current, text))
	} else {
		m.send(m.host.Stash)
	}
	m.enter(delivering)
	m.await()
}

func (m *Machine) send(stash func(string) string) {
	var first []byte
	first, m.command.sequel = m.top().Send(m.top().current, m.command.text, stash)
	m.host.Send(first)
}

// await starts to watch the command on behalf of the open call.
func (m *Machine) await() {
	m.command.watch = probe.Watch{}
	m.host.WakeAfter(host.ProbeInterval(0, 0))
}

func (m *Machine) begun() {
	m.enter(running)
	m.host.Send(m.command.sequel)
	m.host.Stash("")
	m.command.text, m.command.sequel = "", nil
	if m.command.owedSIGINT {
		m.interrupt()
	}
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
		} else if m.transparent {
			m.host.Reply(markers.Prompt(m.session.Prompt, report.Status))
		}
		return
	}
	end := ending{status: report.Status}
	switch {
	case m.state == delivering && s != m.top():
		end = ending{status: statusRefused, note: "nothing was run, because the nested shell had just ended. Send the command again."}
	case c != nil && c.signalled != 0 && report.How != arm.Whole:
		// Bash versions differ in what they make of a status as they drop a line.
		end.status = 128 + int(c.signalled)
	case report.How == arm.Errexit:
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
		m.host.Reply(markers.Prompt(m.session.Prompt, end.status))
	default:
		m.unsaid = &end
	}
}

// interrupt takes the harness's SIGINT. A reset may follow at once, so what was held back goes out first.
func (m *Machine) interrupt() {
	c := m.command
	switch {
	case c == nil && m.state == greeting && len(m.queue) > 0:
		m.queue[0].Cancelled = true
		m.host.Kill(m.topPID(), syscall.SIGINT, host.JobOnly)
	case c == nil:
		m.host.Reply(append([]byte("\r\n"), markers.Prompt(m.session.Prompt, statusInterrupted)...))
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

// watchCommand is the tick of a call that awaits a command.
func (m *Machine) watchCommand() {
	if m.frame == nil {
		return
	}
	c, began := m.command, m.host.Now()
	m.deliverHeldOutput()
	m.feedChannel()
	sight := m.look()
	now := m.host.Now()
	age := now.Sub(m.frame.record.Time)
	if c.owedSIGINT && m.state == running {
		c.owedSIGINT = false
		m.host.Kill(m.topPID(), syscall.SIGINT, host.JobOnly)
	}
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
	m.host.WakeAfter(host.ProbeInterval(age, now.Sub(began)))
	if m.options.YieldAfter > age {
		m.host.WakeAfter(m.options.YieldAfter - age)
	}
}

// feedChannel makes up for what a stray interrupt made the top shell drop: the call line that
// should be waiting, or the command itself. The shell ignores either if it comes twice.
func (m *Machine) feedChannel() {
	c, s := m.command, m.top()
	wasStarved := c.starved
	if c.starved = !s.typed() && m.host.ChannelEmpty(); !c.starved || !wasStarved {
		return
	}
	switch c.spares++; {
	case c.missed && m.state == delivering:
		m.send(func(string) string { return "" }) // the stash may be what failed
	case c.spares%maxSpares == 0:
		// It reads on and says nothing, so half a line has left its parser inside a quote.
		m.host.Kill(s.pid, syscall.SIGINT, host.JobAndShell)
	default:
		m.host.Send([]byte(s.CallLine()))
	}
	c.starved, c.missed = false, false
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
