package output

import (
	"bytes"
	"fmt"
)

const (
	// maxSide bounds a terminal's width and height.
	maxSide = 500
	// maxAnswers stops a flood of queries from piling up replies within one Write.
	maxAnswers = 4096
)

// A terminal sends output to its flow, or to a screen while a program is drawing one.
type terminal struct {
	height, width int
	history       history
	flow          flow

	primary, alternate *screen // made when first needed
	active             *screen // takes the output, or is nil if the flow does
	inAlternate        bool

	applicationKeys bool
	noWrap          bool
	charsets        charsets
	answers         bytes.Buffer

	afterFormFeed bool // the last thing printed was a form feed
	blankRun      int  // how many spaces were printed last
	homePending   bool // the flow's cursor was sent to the top left, which takes the screen unless a clear follows
}

func newTerminal(height, width, limit int) *terminal {
	if height <= 0 || width <= 0 {
		height, width = 24, 80
	}
	t := &terminal{height: min(height, maxSide), width: min(max(width, 2), maxSide), history: newHistory(limit)}
	t.flow = flow{height: t.height, width: t.width, region: region{0, t.height - 1}, history: &t.history}
	return t
}

func (t *terminal) isScreen() bool {
	return t.active != nil || t.inAlternate || t.homePending || t.flow.inStatus
}

// currentScreen returns the screen that is showing, up to date, or nil if ordinary text is.
func (t *terminal) currentScreen() *screen {
	if t.inAlternate || t.homePending {
		t.takeScreen()
	}
	return t.active
}

// cursorLine returns the text of the cursor's line.
func (t *terminal) cursorLine() string {
	s := t.currentScreen()
	if s != nil {
		return s.cursorLine()
	}
	return t.flow.cursorLine()
}

func (t *terminal) print(p []byte, addsCR bool) {
	t.afterFormFeed = len(p) > 0 && p[len(p)-1] == '\f'
	if t.homePending {
		t.takeScreen()
	}
	for t.active != nil && len(p) > 0 {
		end := bytes.IndexAny(p, "\n\v\f")
		if end < 0 {
			end = len(p)
		}
		t.active.print(p[:end], t.charsets.drawsLines())
		switch {
		case end == len(p):
			return
		case p[end] == '\f' && !t.inAlternate:
			t.active.clear() // as vim does under TERM=dumb
			t.active.moveTo(0, 0)
		default:
			t.lineFeed(addsCR && p[end] == '\n')
		}
		p = p[end+1:]
	}
	t.flow.text(p)
}

func (t *terminal) control(c byte) {
	t.blankRun, t.afterFormFeed = 0, false
	switch {
	case c == crlf:
		t.print(lineBreak, true)
	case c == shiftOut || c == shiftIn:
		t.charsets.shifted = c == shiftOut
	case t.currentScreen() != nil:
		t.active.control(c)
	case c == '\r':
		t.flow.carriageReturn()
	default:
		t.flow.backspace()
	}
}

func (t *terminal) sequence(s *sequence) {
	afterFormFeed := t.afterFormFeed
	t.blankRun, t.afterFormFeed = 0, false
	switch {
	case s.intermediate != 0:
		t.charsets.choose(s.intermediate, s.final)
	case s.csi && (s.final == 'n' || s.final == 'c'):
		t.answer(s)
	case s.private == '?' && (s.final == 'h' || s.final == 'l'):
		for _, mode := range s.numbers[:s.last+1] {
			t.setMode(mode, s.final == 'h')
		}
	case s.private != 0, !s.csi && s.final == '\\': // the latter ends a string, such as a link
	case !s.csi && s.final == 'c':
		t.reset()
	case t.homePending && s.csi && s.final == 'J' && (s.numbers[0] == 0 || s.numbers[0] == 2):
		t.clearFlow()
	case t.currentScreen() != nil:
		t.screenSequence(s)
	default:
		t.flowSequence(s, afterFormFeed)
	}
}

func (t *terminal) answer(s *sequence) {
	switch {
	case t.answers.Len() > maxAnswers:
	case s.final == 'n' && s.numbers[0] == 6 && t.currentScreen() != nil:
		t.active.reportCursor()
	case s.final == 'n' && s.numbers[0] == 6:
		t.flow.catchUp()
		fmt.Fprintf(&t.answers, "\x1b[%d;%dR", t.flow.y+1, min(t.flow.x+1, t.width))
	case s.final == 'n' && s.numbers[0] == 5:
		t.answers.WriteString("\x1b[0n")
	case s.final == 'c' && s.private == 0 && s.numbers[0] == 0:
		t.answers.WriteString("\x1b[?1;2c")
	}
}

func (t *terminal) setMode(mode int, on bool) {
	switch mode {
	case 1:
		t.applicationKeys = on
	case 7:
		t.noWrap = !on
		if t.active != nil {
			t.active.setWrap(on)
		}
	case 47, 1047, 1049:
		t.setAlternate(on)
	}
}

func (t *terminal) reset() {
	t.setAlternate(false)
	t.noWrap, t.charsets = false, charsets{}
	t.clearFlow()
	t.flow.region = region{0, t.height - 1}
}

// flush moves all unread text into the history.
func (t *terminal) flush() {
	s := t.currentScreen()
	if s != nil {
		s.flush()
		return
	}
	t.flow.catchUp()
	t.flow.flush(everyRow)
}

// pendingText returns the unread text that is not yet in the history, and leaves it unread.
func (t *terminal) pendingText() (text []byte) {
	s := t.currentScreen()
	if s == nil {
		t.flow.catchUp()
		s = t.flow.lastScreen
	}
	if t.history.needsBreak {
		text = append(text, '\n')
	}
	if s != nil {
		for _, line := range s.unreadLines() {
			text = append(append(text, line...), '\n')
		}
	}
	for _, r := range t.flow.rows {
		line, _ := t.flow.unreadText(r)
		text = append(text, line...)
		if !r.wrapped && !endsLine(text) {
			text = append(text, '\n')
		}
	}
	return text
}

// redrawnLines returns the unread rows that were drawn in pieces, and so are whole only on the terminal.
func (t *terminal) redrawnLines() (lines []string) {
	s := t.currentScreen()
	if s != nil {
		return s.unreadLines()
	}
	if !t.flow.moved && len(t.flow.held) == 0 {
		return nil
	}
	t.flow.catchUp()
	for _, r := range t.flow.rows {
		if r.unread && r.readTo == 0 && r.redrawn && !r.wrapped && !r.isBlank() {
			lines = append(lines, string(bytes.TrimRight(r.appendText(nil, 0), blanks)))
		}
	}
	return lines
}
