package call

import (
	"fmt"

	"dshell/internal/findings"
	"dshell/markers"
	"dshell/proxy/fit"
	"dshell/proxy/host"
	"dshell/proxy/relay"
)

// unboundedRoom stands in for --max-output 0 where output has to be held.
const unboundedRoom = 256 << 10

// A frame is the answer to one call, from its start marker to its prompt.
type frame struct {
	host       host.Host
	start, end string // the markers; start is cleared once it is written
	used       int    // units that are not the current transcript's
	released   int    // units that are
	midLine    bool
	record     findings.Record
}

// write adds text to the result.
func (f *frame) write(text []byte) {
	f.used += fit.Units(text)
	f.send(text)
}

func (f *frame) send(text []byte) {
	if f.start != "" {
		f.host.Reply(markers.Start(f.start))
		f.start = ""
	}
	if len(text) > 0 {
		f.host.Reply(relay.WithCRs(text))
		f.midLine = text[len(text)-1] != '\n'
	}
}

func (f *frame) endLine() {
	if f.midLine {
		f.write([]byte("\n"))
	}
}

// note adds a line of dshell's own.
func (f *frame) note(text string) {
	f.endLine()
	f.write([]byte("dshell: " + text + "\n"))
}

// room returns how many units the result has left for the current transcript.
func (m *Machine) room() int {
	switch {
	case m.options.MaxOutput == 0:
		return unboundedRoom
	case m.frame == nil:
		return m.options.MaxOutput
	}
	return max(0, m.options.MaxOutput-m.frame.used)
}

// stream sends the start of a slow command's output as it comes.
func (m *Machine) stream() {
	text := m.output.release(m.room() / 3)
	m.frame.released += fit.Units(text)
	m.frame.send(text)
}

// showEarlierOutput starts a result with what was printed since the last one.
func (m *Machine) showEarlierOutput() {
	label, share := "background jobs printed this since the last call:", 8
	if m.unsaid != nil {
		label, share = fmt.Sprintf("the earlier command has ended, with status %d.", m.unsaid.status), 3
		if m.unsaid.goesOn {
			label = "the earlier command has started a shell, which takes this call and the next."
		}
	} else if m.output.text.Empty() || m.top().typed() && !m.output.endedLine {
		m.output.reset() // at most a prompt
		return
	}
	m.frame.note(label)
	if !m.output.text.Empty() {
		m.frame.write(m.output.finish(m.room() / share))
		m.frame.note("this call's output follows.")
	}
	m.unsaid = nil
	m.output.reset()
}

// answer ends the call with the command's output.
func (m *Machine) answer(outcome findings.Outcome, end ending) {
	room := m.room()
	if end.note != "" {
		room -= len("\ndshell: ") + fit.Units([]byte(end.note))
	}
	if m.command != nil {
		m.frame.write(m.output.show(room))
	} else {
		m.frame.write(m.output.finish(room))
		m.output.reset()
	}
	if end.note != "" {
		m.frame.note(end.note)
	}
	if end.hazard != "" {
		m.frame.record.Add(end.hazard)
	}
	m.closeFrame(outcome, end.status)
}

// handBack ends the call while its command runs on. The harness shows nothing for status 0.
func (m *Machine) handBack(note string, hazard findings.Hazard) {
	m.answer(findings.HandedBack, ending{note: note, hazard: hazard})
}

// say ends the call with dshell's own text.
func (m *Machine) say(outcome findings.Outcome, status int, text string) {
	if m.options.MaxOutput > 0 && len(text) > max(m.room(), m.options.Policy.MaxReasonChars) {
		long := fit.New(m.room(), m.options.Store)
		long.Text([]byte(text))
		text = string(long.Finish(m.room()))
	}
	m.frame.write([]byte(text))
	m.frame.endLine()
	m.closeFrame(outcome, status)
}

func (m *Machine) closeFrame(outcome findings.Outcome, status int) {
	m.host.Reply(markers.End(m.frame.end, status))
	m.prompt(status)
	if m.frame.record.EndMarker = true; outcome != findings.HandedBack {
		m.frame.record.Status = &status
	}
	m.recordFrame(outcome)
}

// prompt tells the harness that the shell is ready.
func (m *Machine) prompt(status int) { m.host.Reply(markers.Prompt(m.session.Prompt, status)) }

// abandonFrame ends a call whose shell has died. With no end marker, the harness reports the death.
func (m *Machine) abandonFrame() {
	m.frame.write(m.output.finish(m.room()))
	m.recordFrame(findings.ShellExited)
}

func (m *Machine) recordFrame(outcome findings.Outcome) {
	m.frame.record.End(outcome, m.host.Now())
	m.host.Record(m.frame.record)
	m.frame = nil
}
