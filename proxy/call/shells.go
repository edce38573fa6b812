package call

import (
	"slices"
	"strings"
	"time"

	"dshell/arm"
	"dshell/histexpand"
	"dshell/markers"
	"dshell/proxy/host"
	"dshell/proxy/probe"
	"dshell/wrapper"
)

// greetingPatience is how long a program may sit waiting for input without answering the greeting.
const greetingPatience = 2 * time.Second

// A shell is one that takes calls.
type shell struct {
	arm.Shell
	pid       int
	image     string
	history   histexpand.Shell
	relayed   bool // its output may pass through a process
	prompting bool // its prompt is about to repeat its last report
	current   int  // the id of the command that it is running, or 0
}

// typed reports whether calls are typed to it, for want of a channel.
func (s *shell) typed() bool { return s.Level > 0 }

// A guest is a shell that is being greeted.
type guest struct {
	shell
	program  string
	answered bool
	from     state
	busyAt   time.Time // when it was last seen not to wait
}

func (g *guest) isSetUp(report arm.Report) bool {
	return g.answered && report.Level == g.Level && report.ID == 0
}

func (m *Machine) top() *shell { return m.shells[len(m.shells)-1] }

func (m *Machine) topPID() int {
	if len(m.shells) == 0 {
		return m.session.PID
	}
	return m.top().pid
}

// look returns the foreground job of the innermost shell that is still there.
func (m *Machine) look() probe.Sight {
	for _, s := range slices.Backward(m.shells) {
		if sight := m.host.Look(s.pid); !sight.Gone {
			return sight
		}
	}
	return m.host.Look(m.session.PID)
}

// isNewShell reports whether the job is a shell at its prompt, and not a known one in `read`.
func (m *Machine) isNewShell(sight probe.Sight) bool {
	if !sight.IsShell || sight.PID == m.command.notShell {
		return false
	}
	if markers.EndsInPrompt(m.output.recent.Bytes(), m.session.Prompt) || m.output.prompted {
		// No shell that takes calls shows a prompt.
		return true
	}
	line := strings.TrimRight(m.output.lastLine(), " ")
	image := m.host.Image(sight.PID)
	if image == "" {
		known := slices.ContainsFunc(m.shells, func(s *shell) bool { return s.pid == sight.PID })
		return !known && line != "" && (strings.Contains("$#%", line[len(line)-1:]) || line == strings.TrimRight(m.session.Prompt, " "))
	}
	// A question is more likely to come from its start-up file.
	asks := line != "" && strings.Contains("?:]", line[len(line)-1:])
	return sight.Waits == probe.Surely && !asks && !slices.ContainsFunc(m.shells, func(s *shell) bool { return s.image == image })
}

// greet asks the shell that reads the terminal who it is.
func (m *Machine) greet(sight probe.Sight, lead string) {
	m.guest = &guest{shell: shell{pid: m.session.PID}, program: sight.Program, from: m.state}
	if sight.IsShell {
		m.guest.pid = sight.PID
	}
	m.relay.Rest()
	m.host.Type([]byte(lead + arm.Hello(m.session.Token) + "\n"))
	m.enter(greeting)
	m.host.WakeAfter(host.EagerInterval)
}

// greetAtInit adds the greeting to the harness's init line. The prompt need not wait for the
// set-up, because the next input does.
func (m *Machine) greetAtInit() {
	m.greet(probe.Sight{}, "; ")
	m.host.Reply([]byte("\r\n"))
	m.prompt(0)
}

// setUp answers a guest's hello. The top shell gets the channel, unless it has tried that and says hello again.
func (m *Machine) setUp(hello arm.Report) {
	g := m.guest
	g.Shell = arm.Shell{Token: m.session.Token, Version: hello.Version}
	if len(m.shells) == 0 && hello.PID == m.session.PID && hello.Version.IsBash() && !g.answered {
		g.Blind = m.options.Blind
		typed, sent := g.Takeover(m.options.Arm && !m.tookOver)
		m.tookOver = true
		m.host.Type(typed)
		m.host.Send(sent)
	} else {
		m.lastLevel++
		g.Level = m.lastLevel
		m.host.Type(g.Setup(m.options.Arm))
	}
	g.answered, g.busyAt = true, time.Time{}
}

// admit makes the guest the shell that takes calls, and ends the call that started it.
func (m *Machine) admit(report arm.Report) {
	g := m.guest
	g.image = m.host.Image(g.pid)
	note := "the next calls go to this " + g.program + ", until `exit`."
	if i := slices.IndexFunc(m.shells, func(s *shell) bool { return s.pid == g.pid }); i >= 0 {
		m.shells, note = m.shells[:i], ""
	}
	m.shells, m.guest = append(m.shells, &g.shell), nil
	m.heard(m.top(), report)
	m.enter(idle)
	if m.command != nil {
		m.command = nil
		m.conclude(ending{note: note, goesOn: true})
	}
}

// heard takes in the state that a shell reports as it comes to rest.
func (m *Machine) heard(s *shell, report arm.Report) {
	if s.typed() && report.How != arm.Whole {
		return // a prompt knows only the status
	}
	s.Errexit = report.Errexit
	s.history = histexpand.Shell{Version: s.Version, Enabled: report.Histexpand, Extglob: report.Extglob}
	if s.typed() {
		m.host.Type(s.Fence())
		s.prompting = true
	}
}

// watchGuest gives up on a guest that has swallowed the greeting.
func (m *Machine) watchGuest() {
	g, now := m.guest, m.host.Now()
	if g.busyAt.IsZero() || m.look().Waits == probe.No {
		g.busyAt = now
	}
	if now.Sub(g.busyAt) < greetingPatience {
		m.host.WakeAfter(host.ProbeInterval(now.Sub(m.since), 0))
		return
	}
	m.guest = nil
	m.enter(g.from)
	if g.from != passing {
		m.command.notShell = g.pid
		m.watchCommand()
		return
	}
	for i, piece := range m.queue {
		m.queue[i] = wrapper.Piece{Kind: wrapper.Keys, Bytes: piece.Bytes}
	}
}
