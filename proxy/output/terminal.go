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
//
// A program takes the screen by switching to the alternate screen, by moving the cursor to an absolute position,
// or by clearing as curses does under TERM=dumb. The flow takes over again when the program leaves the alternate screen,
// when a line break scrolls the primary screen, or when that screen is cleared and the cursor is at its top left.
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
	savedInFlow   bool // the cursor was saved in the flow, and has not been restored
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
	if s := t.currentScreen(); s != nil {
		return s.cursorLine()
	}
	return t.flow.cursorLine()
}

// text takes plain text. addsCR says that its LFs also return the cursor.
func (t *terminal) text(p []byte, addsCR bool) {
	// Under TERM=dumb, curses clears by printing a screenful of spaces. The text is taken in pieces
	// that are shorter than that, so that only their ends need be looked at.
	screenful := t.height*t.width - 1
	for len(p) > 0 {
		piece := p[:characterStart(p, min(len(p), max(screenful, minPiece)))]
		p = p[len(piece):]
		rest := bytes.TrimLeft(piece, " ")
		spaces := len(piece) - len(rest)
		t.blankRun += spaces
		if len(rest) > 0 && t.blankRun >= screenful && t.blankRun <= screenful+t.width && screenful >= minPiece && !t.inAlternate {
			t.print(piece[:spaces], addsCR)
			t.startDumbScreen()
			piece = rest
		}
		t.print(piece, addsCR)
		if len(rest) > 0 {
			t.blankRun = len(rest) - len(bytes.TrimRight(rest, " "))
		}
	}
}

// minPiece is the area of the smallest terminal on which a run of spaces is taken for a clear.
const minPiece = 64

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

// lineFeed goes down a row of the active screen, and leaves the screen if ordinary text seems to follow.
func (t *terminal) lineFeed(returns bool) {
	s := t.active
	scrolled := s.lineFeed(returns || s.dumb) && s.top == 0
	switch {
	case t.inAlternate:
		// Only bulk output scrolls for this long, and the flow is far faster. The result still shows as a screen.
		if returns && s.plainScrolls > t.height {
			t.leaveScreen()
		}
	case scrolled, s.dumb && returns:
		t.leaveScreen()
	}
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

// flowSequence follows a sequence in ordinary text, where it may take the screen.
func (t *terminal) flowSequence(s *sequence, afterFormFeed bool) {
	f := &t.flow
	switch {
	case s.savesCursor():
		t.savedInFlow = true
	case s.restoresCursor(), s.csi && s.final == 'J' && s.numbers[0] == 2:
		t.savedInFlow = false
	}
	if !s.isAbsoluteMove() {
		f.sequence(s)
		return
	}
	if afterFormFeed {
		// That is how vim clears under TERM=dumb.
		f.backlog = bytes.TrimSuffix(f.backlog, []byte{'\f'})
		t.clearFlow()
		t.takeScreen()
		t.active.sequence(s)
		return
	}
	f.catchUp()
	x, y := s.target(f.x)
	switch {
	case x == 0 && y == 0 && len(f.rows) == 0: // what follows a plain `clear` is ordinary text
		f.moveTo(0, 0)
	case t.savedInFlow: // a status row, such as apt's progress bar
		f.moveTo(x, y)
		f.inStatus = true
	case x == 0 && y == 0:
		t.homePending = true
	default:
		t.takeScreen()
		t.active.sequence(s)
	}
}

// screenSequence follows a sequence on the active screen, where it may give way to ordinary text.
func (t *terminal) screenSequence(s *sequence) {
	screen := t.active
	if s.restoresCursor() && t.savedInFlow && !t.inAlternate {
		t.savedInFlow = false
		screen.moveTo(0, t.flow.saved.y)
		t.leaveScreen()
		return
	}
	t.savedInFlow = t.savedInFlow && !s.savesCursor()
	screen.sequence(s)
	clearsOrMoves := s.isAbsoluteMove() || s.csi && s.final == 'J'
	if clearsOrMoves && !t.inAlternate && screen.isBlank() && screen.cursor() == (position{}) {
		t.leaveScreen()
		t.flow.cleared = true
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

// clearFlow blanks the flow and sends its cursor to the top left.
func (t *terminal) clearFlow() {
	t.flow.catchUp()
	t.flow.clear()
	t.flow.position, t.homePending, t.savedInFlow = position{}, false, false
}

// setAlternate switches to the alternate screen, or to ordinary text. The flow keeps its rows meanwhile.
func (t *terminal) setAlternate(on bool) {
	f := &t.flow
	switch {
	case on && t.inAlternate:
		return
	case t.inAlternate:
		t.currentScreen().flush()
		t.active = nil
	case t.active != nil:
		t.leaveScreen()
	}
	t.inAlternate, t.homePending = on, false
	if !on {
		return
	}
	f.catchUp()
	f.flushBeforeClear(everyRow)
	t.history.settleFrame(nil)
	if t.alternate == nil {
		t.alternate = newScreen(t.height, t.width, &t.history, &t.answers)
	}
	t.alternate.reset()
	t.alternate.setWrap(!t.noWrap)
	f.region, f.inStatus, f.positioned = t.alternate.region, false, true
	t.active = t.alternate
}

// takeScreen sends later output to a screen, which starts with what the flow shows.
func (t *terminal) takeScreen() {
	if t.active != nil {
		return
	}
	s, f := t.alternate, &t.flow
	if !t.inAlternate {
		if t.primary == nil {
			t.primary = newScreen(t.height, t.width, &t.history, &t.answers)
		}
		s = t.primary
	}
	f.catchUp()
	s.showsAll = s.showsAll || f.cleared
	if !s.showsAll && f.lastScreen == nil {
		f.flushBeforeClear(isOrdinary)
	}
	if f.scrolled == t.height && f.lastScreen != nil {
		f.lastScreen.flush()
	}
	s.setRegion(f.region)
	s.setWrap(!t.noWrap)
	s.overlay(f.scrolled, f.rows)
	if t.homePending {
		f.position, t.homePending = position{}, false
	}
	s.moveTo(f.x, f.y)
	f.restartAt(0)
	f.lastScreen, f.positioned = nil, true
	t.active, s.dumb, s.plainScrolls = s, false, 0
}

// leaveScreen sends later output to the flow. The screen keeps its rows, in case the program comes back to it.
func (t *terminal) leaveScreen() {
	s, f := t.active, &t.flow
	f.restartAt(s.cursor().y)
	f.region, f.lastScreen, t.active = s.region, s, nil
}

// startDumbScreen takes back the spaces with which curses has cleared the terminal, and takes the screen.
func (t *terminal) startDumbScreen() {
	if t.active == nil {
		t.flush()
		t.history.trimSpaces()
		t.clearFlow()
		t.takeScreen()
	}
	t.active.clear()
	t.active.moveTo(0, 0)
	t.active.dumb = true
}

// flush moves all unread text into the history.
func (t *terminal) flush() {
	if s := t.currentScreen(); s != nil {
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
	if s := t.currentScreen(); s != nil {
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
