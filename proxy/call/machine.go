// Package call is enforce mode: a state machine that takes each wrapper line through the shell
// and answers it. dshell prints a call's markers and prompt itself; the shell only reports, by
// private signals, that the command has begun and ended. The package does no I/O of its own.
package call

import (
	"syscall"
	"time"

	"dshell/arm"
	"dshell/histexpand"
	"dshell/internal/check"
	"dshell/markers"
	"dshell/proxy/fit"
	"dshell/proxy/host"
	"dshell/proxy/relay"
	"dshell/wrapper"
)

// A state is what the current shell is doing. Whether the harness awaits an answer is apart
// from that: a command may run on after its call has been handed back.
type state int

const (
	passing    state = iota // it is an ordinary bash at its terminal; a wrapper line leads to greeting
	greeting                // it is being set up; its first report leads to idle
	idle                    // a command leads to delivering, other keys to releasing
	delivering              // "begun" leads to running
	running                 // "end" leads to idle, a new shell's prompt to greeting
	releasing               // it is going back to its terminal; its prompt leads to passing
)

// Options are the operator's settings.
type Options struct {
	Policy     check.Policy
	Arm        bool
	Tool       bool // answer histexpand_check
	MaxOutput  int
	YieldAfter time.Duration
	Store      *fit.Store
	Blind      bool // there is no way to tell that a command waits for input

	// Tests replace these, to see what a fault does.
	Parse func([]byte) (wrapper.Call, error)
	Judge func(wrapper.Call, histexpand.Shell) check.Result
}

// A Machine is the host.Handler for enforce mode.
type Machine struct {
	host    host.Host
	session host.Session
	options Options
	relay   *relay.Relay

	splitter wrapper.Splitter
	initLine arm.InitFinder
	signals  *markers.Scanner
	queue    []wrapper.Piece // input whose turn has not come
	keysAt   time.Time       // when the splitter last got any

	state   state
	since   time.Time // when the state was entered
	shells  []*shell  // each was started by the one before
	guest   *guest    // while greeting
	command *command  // while delivering or running
	frame   *frame    // while the harness awaits an answer
	unsaid  *ending   // of a command that ended with no call to tell it to
	output  *transcript
	held    []byte // output, while releasing

	// transparent passes output on as it comes, to somebody who types keys and not calls.
	transparent           bool
	tookOver              bool // the top shell has been set up before, so its options are the user's
	calls, ids, lastLevel int
}

// New returns a Machine for a shell that has just been started.
func New(h host.Host, session host.Session, options Options) *Machine {
	if options.Parse == nil {
		options.Parse = wrapper.Parse
	}
	if options.Judge == nil {
		options.Judge = options.Policy.Judge
	}
	m := &Machine{host: h, session: session, options: options, relay: relay.New(h, session), signals: markers.NewScanner(session.Token)}
	m.splitter.Parse = m.parse
	m.output = newTranscript(h, options)
	return m
}

// Input takes bytes from the harness.
func (m *Machine) Input(p []byte) {
	m.splitter.Feed(p, func(piece wrapper.Piece) {
		m.queue = append(m.queue, piece)
		m.advance()
	})
	if m.splitter.Undecided() {
		m.keysAt = m.host.Now()
		m.peekKeys()
	}
}

// Output takes bytes from the shell.
func (m *Machine) Output(p []byte) {
	if m.state == passing {
		m.relay.Output(p)
		return
	}
	m.signals.Feed(p, m.printed, m.reported)
	m.advance()
}

func (m *Machine) printed(p []byte) {
	switch {
	case m.state == releasing:
		m.awaitPrompt(p)
	case m.state == greeting, m.state == delivering && m.top().typed():
		// This is the echo of what dshell typed.
	case m.transparent, m.state == passing:
		m.relay.Output(p)
	default:
		m.output.feed(arm.WithoutEchoes(p, m.session.Token))
		if m.options.MaxOutput == 0 && m.frame != nil {
			m.frame.write(m.output.text.Drain())
		}
	}
}

func (m *Machine) reported(text string) {
	report, ok := arm.ParseReport(text)
	switch {
	case !ok:
		m.output.prompted = true // by a new shell that has inherited dshell's prompt
	case report.Kind == arm.Greeted && m.state == greeting:
		m.setUp(report)
	case report.Kind == arm.Begun && m.state == delivering && report.ID == m.top().current:
		m.begun()
	case report.Kind == arm.Ended && m.state == greeting && m.guest.isSetUp(report):
		m.admit(report)
	case report.Kind == arm.Ended:
		m.ended(report)
	}
}

// Signal takes a signal that the harness means for the foreground job.
func (m *Machine) Signal(signal syscall.Signal) {
	if signal == syscall.SIGINT {
		m.splitter.Interrupt()
	}
	if signal == syscall.SIGINT && m.state != passing && !m.transparent {
		m.interrupt()
	} else {
		m.host.Kill(m.topPID(), signal, host.Foreground)
	}
	m.advance()
}

// Tick does what depends on time.
func (m *Machine) Tick() {
	m.peekKeys()
	switch m.state {
	case passing:
		m.relay.Tick()
	case greeting:
		m.watchGuest()
	case releasing:
		m.awaitPrompt(nil)
	case delivering, running:
		m.watchCommand()
	case idle:
	}
	m.advance()
}

// Exit delivers what was held back.
func (m *Machine) Exit() {
	switch {
	case m.frame != nil:
		m.abandonFrame()
	case m.state == releasing:
		m.pass()
	case m.state != passing:
		m.showOutput()
	}
}

// showOutput writes what has been held, outside any call.
func (m *Machine) showOutput() {
	m.host.Reply(relay.WithCRs(m.output.finish(m.room())))
}

func (m *Machine) enter(next state) { m.state, m.since = next, m.host.Now() }
