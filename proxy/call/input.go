package call

import (
	"fmt"
	"time"

	"dshell/internal/findings"
	"dshell/markers"
	"dshell/proxy/probe"
	"dshell/wrapper"
)

const (
	// keysPatience is how long bytes that may begin a wrapper line are held, in a session of calls.
	keysPatience = time.Second
	// promptPatience is how long a released shell's prompt is awaited.
	promptPatience = 100 * time.Millisecond
)

// advance takes input from the queue for as long as the state allows.
func (m *Machine) advance() {
	for len(m.queue) > 0 && m.state != greeting && m.state != releasing {
		piece := m.queue[0]
		var taken bool
		switch piece.Kind {
		case wrapper.Wrapped:
			taken = m.takeCall(piece)
		case wrapper.Keys:
			taken = m.takeKeys(piece.Bytes)
		case wrapper.Reply:
			// During calls no query reaches the harness, so nobody awaits this.
			taken = m.state != passing && !m.transparent || m.takeKeys(piece.Bytes)
		}
		if !taken {
			return
		}
		m.queue[0] = wrapper.Piece{}
		m.queue = m.queue[1:]
	}
}

func (m *Machine) takeCall(piece wrapper.Piece) bool {
	switch {
	case m.frame != nil:
		return false
	case m.state == passing:
		sight := m.host.Look(m.session.PID)
		if sight.Waits >= probe.Perhaps && !sight.IsShell {
			// Keys have started a program, and it is that which reads the line.
			m.relay.Input(piece.Bytes[piece.Peeked:])
			return true
		}
		const eraseLine = "\x15" // whatever Peek gave out, or a terminal's reply left
		m.greet(sight, eraseLine+" ")
		return false
	case m.state == running && !m.transparent:
		// A shell may have come up since the command was handed back.
		if sight := m.look(); m.isNewShell(sight) {
			m.greet(sight, " ")
			return false
		}
	}
	m.open(piece)
	return true
}

func (m *Machine) takeKeys(keys []byte) bool {
	switch {
	case m.state == passing:
		end := m.initLine.Feed(keys)
		// With no prompt to show, this is a person's line.
		if end < 0 || m.session.Prompt == "" && !m.options.Arm {
			m.relay.Input(keys)
			return true
		}
		m.host.Type(keys[:end])
		m.greetAtInit()
		if m.queue[0].Bytes = keys[end+1:]; end+1 < len(keys) {
			return false
		}
	case m.state == delivering:
		return false
	case m.state == idle && !m.top().typed():
		m.release()
		return false
	default:
		if m.frame == nil && !m.transparent {
			m.transparent = true
			m.showOutput()
		}
		if m.command != nil {
			m.command.gotKeys = true
		}
		m.relay.Input(keys)
		m.relay.Rest()
	}
	return true
}

// peekKeys passes on bytes that may yet begin a wrapper line, since they may also be a person's.
func (m *Machine) peekKeys() {
	if !m.splitter.Undecided() {
		return
	}
	if wait := keysPatience - m.host.Now().Sub(m.keysAt); wait > 0 && m.state != passing && !m.transparent {
		m.host.WakeAfter(wait)
		return
	}
	m.queue = append(m.queue, wrapper.Piece{Kind: wrapper.Keys, Bytes: m.splitter.Peek()})
	m.advance()
}

// release gives the top shell its terminal back.
func (m *Machine) release() {
	m.showOutput()
	m.host.Send(m.top().Release())
	m.shells, m.unsaid, m.transparent = nil, nil, false
	m.enter(releasing)
	m.host.WakeAfter(promptPatience)
}

// awaitPrompt swallows a released shell's prompt, which the harness has already had from dshell.
func (m *Machine) awaitPrompt(p []byte) {
	m.held = append(m.held, p...)
	if rest, found := markers.AfterPrompt(m.held, m.session.Prompt); found {
		m.held = rest
	} else if wait := promptPatience - m.host.Now().Sub(m.since); wait > 0 {
		m.host.WakeAfter(wait)
		return
	}
	m.pass()
}

// pass lets the shell be an ordinary bash again.
func (m *Machine) pass() {
	m.relay.Output(m.held)
	m.held = nil
	m.enter(passing)
}

// parse decodes a line. If that panics, the line goes to bash as it came.
func (m *Machine) parse(line []byte) (call wrapper.Call, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			m.host.Record(findings.OfFault(fault, m.host.Now()))
			err = fmt.Errorf("%v", fault)
		}
	}()
	return m.options.Parse(line)
}
