package output

import (
	"io"
	"maps"
	"unicode/utf8"

	"dshell/internal/printable"
)

// The emulator is sent none of a program's colours. That frees colour to mark text that came from the flow
// and has been read there, and the mark moves with the text when rows scroll.
const (
	readColour    = 31
	defaultColour = 39
)

// A screen is what a full-screen program draws. Unread rows that scroll away or are cleared go into the history.
type screen struct {
	emulator
	region
	history *history

	used      region         // the rows outside it are blank
	readLines map[string]int // how many rows with each text have been read
	showsAll  bool           // the rows that came from the flow are part of the program's screen
	dumb      bool           // curses is drawing without being able to move the cursor

	inserts            bool   // new text pushes the rest of its row to the right
	previous           []byte // the last character
	previousDrawsLines bool
	plainScrolls       int // how many line feeds have scrolled since the last control
}

func newScreen(height, width int, history *history, answers io.Writer) *screen {
	return &screen{emulator: newEmulator(height, width, answers), history: history, region: region{0, height - 1}, used: region{height, -1}}
}

// reset blanks the screen for a new program.
func (s *screen) reset() {
	s.erase()
	s.readLines = nil
	s.setRegion(region{0, s.height - 1})
	s.showsAll, s.inserts, s.plainScrolls = true, false, 0
}

func (s *screen) isBlank() bool { return s.used.top > s.used.bottom }

func (s *screen) markUsed(rows region) {
	s.used = region{min(s.used.top, rows.top), max(s.used.bottom, rows.bottom)}
}

// setRegion chooses the rows that scroll, and moves the cursor to the top left.
func (s *screen) setRegion(rows region) {
	s.region = rows
	s.csi('r', rows.top+1, rows.bottom+1)
}

// print puts text that has no line break at the cursor. drawsLines turns letters into the lines of a box.
func (s *screen) print(text []byte, drawsLines bool) {
	if len(text) == 0 {
		return
	}
	s.previousDrawsLines = drawsLines
	if drawsLines {
		s.writeString("\x1b(0")
		defer s.writeString("\x1b(B")
	}
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		switch columns := printable.RuneWidth(r); {
		case r == '\t' && s.cursor().x < s.width:
			s.write(text[:1])
		case r >= ' ' && r <= '~':
			size = s.printASCII(text)
		case columns > 0:
			s.makeRoom(columns)
			s.putCharacter(string(r), columns)
			s.previous = append(s.previous[:0], text[:size]...)
		case r >= 0xa0 && !s.isBlank(): // anything lower is a control
			s.markUsed(region{s.cursor().y, s.cursor().y})
			s.putAccent(r)
		}
		text = text[size:]
	}
}

// printASCII puts as much printable ASCII as the row takes, and returns how much that was.
func (s *screen) printASCII(text []byte) int {
	n := asciiLength(text[:min(len(text), s.width-s.cursor().x%s.width)])
	if !s.wraps() && s.cursor().x == s.width {
		n = 1
	}
	s.makeRoom(n)
	s.write(text[:n])
	s.previous = append(s.previous[:0], text[n-1])
	return n
}

// makeRoom prepares for text of some columns. It wraps here, so that no row scrolls away unnoticed.
func (s *screen) makeRoom(columns int) {
	switch at := s.cursor(); {
	case at.x+columns <= s.width:
	case s.wraps():
		s.lineFeed(true)
	default:
		s.moveTo(s.width-columns, at.y)
	}
	y := s.cursor().y
	s.markUsed(region{y, y})
	if s.inserts {
		s.csi('@', columns)
	}
}

// lineFeed goes down a row, and reports whether that scrolled. returns also goes to the first column.
func (s *screen) lineFeed(returns bool) (scrolled bool) {
	scrolled = s.cursor().y == s.bottom
	if scrolled {
		s.beforeScrollUp(1)
		s.plainScrolls++
	}
	if returns {
		s.writeString("\r\n")
	} else {
		s.writeString("\n")
	}
	return scrolled
}

// control takes a CR or a backspace.
func (s *screen) control(c byte) {
	s.plainScrolls = 0
	if s.dumb && c == '\r' {
		// Curses believes that it is on some other row, so what follows must not replace this one.
		text, _ := s.line(s.cursor().y)
		if text != "" {
			s.lineFeed(true)
		}
	}
	s.writeString(string(rune(c)))
}

// sequence passes on the sequences that affect text, with the defaults and bounds that vt10x lacks.
func (s *screen) sequence(q *sequence) {
	s.plainScrolls = 0
	if !q.csi {
		s.escape(q.final)
		return
	}
	n := q.count(0)
	switch q.final {
	case 'A', 'B', 'C', 'D', 'E', 'F', 'G', '`', 'a', 'd', 'e', 'X', 'P', '@', 's', 'u':
		s.csi(q.final, n)
	case 'I', 'Z':
		s.csi(q.final, min(n, s.width/tabWidth+1))
	case 'H', 'f':
		s.dumb = false
		s.csi('H', n, q.count(1))
	case 'K', 'g':
		s.csi(q.final, q.numbers[0])
	case 'J':
		s.eraseDisplay(q.numbers[0])
	case 'S':
		s.beforeScrollUp(n)
		s.csi('S', n)
	case 'L', 'M', 'T':
		s.beforeShift()
		s.csi(q.final, n)
	case 'r':
		if rows, ok := q.region(s.height); ok {
			s.setRegion(rows)
		}
	case 'b':
		s.repeat(n)
	case 'h', 'l':
		if q.numbers[0] == 4 {
			s.inserts = q.final == 'h'
		}
	}
}

func (s *screen) escape(final byte) {
	switch final {
	case 'D', 'E':
		s.lineFeed(final == 'E')
	case 'M':
		if s.cursor().y == s.top {
			s.beforeShift()
		}
		s.writeString("\x1bM")
	case '7', '8', 'H':
		s.write([]byte{esc, final})
	}
}

// repeat prints the last character n more times, as far as the row goes.
func (s *screen) repeat(n int) {
	var text []byte
	for range min(n, s.width-s.cursor().x) {
		text = append(text, s.previous...)
	}
	s.print(text, s.previousDrawsLines)
}

func (s *screen) eraseDisplay(part int) {
	at := s.cursor()
	switch {
	case part == 2, part == 0 && at == position{}:
		s.clear()
	case part == 1 && at.y == 1: // vt10x would leave the first row
		s.moveTo(0, 0)
		s.csi('K', 2)
		s.moveTo(at.x, at.y)
		s.csi('K', 1)
	default:
		s.csi('J', part)
	}
}

// beforeScrollUp saves the n rows that are about to scroll away, if they are unread.
func (s *screen) beforeScrollUp(n int) {
	if s.isBlank() {
		return
	}
	for y := max(s.top, s.used.top); y <= min(s.top+n-1, s.bottom, s.used.bottom); y++ {
		if text, ok := s.unreadLine(y, s.readLines); ok {
			s.settleFrame()
			s.history.addLine(text)
		}
	}
	s.used.top = min(s.used.top, max(s.used.top-n, s.top))
}

// beforeShift notes that rows are about to be inserted or deleted. A program that does so, such as less -X,
// treats the text that it printed earlier as part of its screen.
func (s *screen) beforeShift() {
	s.showsAll = true
	if !s.isBlank() {
		s.markUsed(s.region)
	}
}

// clear blanks the screen. Its unread rows wait in the history, to be compared with the next frame.
func (s *screen) clear() {
	s.settleFrame()
	s.history.frame = s.unreadLines()
	s.erase()
	s.showsAll = true
}

func (s *screen) erase() {
	if !s.isBlank() {
		s.csi('J', 2)
	}
	s.used = region{s.height, -1}
}

// overlay catches up with the flow, which has scrolled by some rows and then shows the given ones.
func (s *screen) overlay(scrolled int, rows []*row) {
	if scrolled >= s.height {
		s.erase()
		s.readLines = nil
	} else if scrolled > 0 {
		s.beforeScrollUp(scrolled)
		s.csi('S', scrolled)
	}
	s.inserts = false
	for y, r := range rows {
		if r.isBlank() {
			continue
		}
		if !r.unread {
			s.csi('m', readColour)
		}
		s.moveTo(0, y)
		s.print(r.appendText(nil, 0), false)
		s.csi('m', defaultColour)
	}
}

// lines returns the text of every row.
func (s *screen) lines() []string {
	lines := make([]string, s.height)
	for y := s.used.top; y <= s.used.bottom; y++ {
		lines[y], _ = s.line(y)
	}
	return lines
}

// unreadLine returns a row's text if that is unread. Otherwise it takes the row off the counts in readLines.
func (s *screen) unreadLine(y int, readLines map[string]int) (text string, ok bool) {
	text, drawnHere := s.line(y)
	if drawnHere && readLines[text] > 0 {
		readLines[text]--
		return "", false
	}
	return text, drawnHere
}

// unreadLines returns the rows that are unread and not blank. A row that has only moved is not unread.
func (s *screen) unreadLines() (lines []string) {
	readLines := maps.Clone(s.readLines)
	for y := s.used.top; y <= s.used.bottom; y++ {
		if text, ok := s.unreadLine(y, readLines); ok {
			lines = append(lines, text)
		}
	}
	return lines
}

func (s *screen) settleFrame() {
	if s.history.frame != nil {
		s.history.settleFrame(s.lines())
	}
}

// flush moves the unread rows into the history.
func (s *screen) flush() {
	s.settleFrame()
	for _, line := range s.unreadLines() {
		s.history.addLine(line)
	}
	s.markRead()
}

func (s *screen) markRead() {
	s.readLines = map[string]int{}
	for y := s.used.top; y <= s.used.bottom; y++ {
		text, drawnHere := s.line(y)
		if drawnHere {
			s.readLines[text]++
		}
	}
}

// read returns what the program shows, and marks it as read.
func (s *screen) read() picture {
	s.settleFrame()
	s.markRead()
	lines := make([]string, s.height)
	first, end := 0, 0
	for y := s.used.top; y <= s.used.bottom; y++ {
		text, drawnHere := s.line(y)
		lines[y] = text
		switch {
		case text == "":
		case drawnHere || s.showsAll:
			end = y + 1
		case end == 0: // earlier text above the program's
			first = y + 1
		}
	}
	at := s.cursor()
	return picture{lines: lines[min(first, end):end], cursor: position{min(at.x, s.width-1), at.y - first}, dumb: s.dumb}
}
