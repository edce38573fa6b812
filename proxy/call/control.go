package call

import (
	"fmt"

	"dshell/internal/findings"
)

// control answers the calls that act on a running command.
func (m *Machine) control(verb, command string) {
	text, err := parseControl(verb, command)
	feeds := verb == verbInput || verb == verbEOF
	switch {
	case err != nil:
		m.refuse(fmt.Sprintf("nothing was done, because %v.", err))
	case m.unsaid != nil:
		end := *m.unsaid
		if m.unsaid = nil; feeds {
			end.note = "the command had already ended, so it got no input."
		}
		m.answer(findings.Completed, end)
	case m.command == nil && feeds:
		m.refuse("nothing is running, so there is nothing to give input to. Send an ordinary command.")
	case m.command == nil:
		m.showEarlierOutput()
		m.answer(findings.Completed, ending{note: "nothing is running. Send an ordinary command."})
	case feeds && m.state == delivering:
		m.refuse("the command has not begun yet. Send dshell_wait.")
	default:
		m.await()
		switch verb {
		case verbInput:
			m.typeLine(text)
		case verbEOF:
			m.endInput()
		case verbStop:
			m.stop()
		case verbWait:
			m.command.watch.Doubted = true
		}
	}
}

// maxCanonical is less than the longest line that any terminal takes in canonical mode.
const maxCanonical = 1000

func (m *Machine) typeLine(text string) {
	modes := m.host.Modes()
	var keys []byte
	length := 0
	for _, c := range []byte(text) {
		// The terminal would cut a long line short, so the EOF key passes it on in parts.
		if length++; c == '\n' || c == '\r' {
			length = 0
		} else if length > maxCanonical && modes.Terminal && !modes.Raw {
			keys, length = append(keys, modes.EOF), 1
		}
		keys = append(keys, c)
	}
	enter := byte('\n')
	if modes.Raw {
		enter = '\r'
	}
	m.host.Type(append(keys, enter))
}

func (m *Machine) endInput() {
	if modes := m.host.Modes(); modes.Terminal {
		m.host.Type([]byte{modes.EOF})
	} else {
		m.host.EndInput()
	}
}
