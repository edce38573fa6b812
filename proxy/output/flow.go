package output

import (
	"bytes"
	"unicode/utf8"
)

const (
	// maxSide bounds a terminal's width and height.
	maxSide  = 500
	tabWidth = 8
	// maxBacklog is how much plain text waits to be laid out in rows.
	maxBacklog = 32 << 10
	// maxReach is how much of that a later redraw can still change.
	maxReach = maxBacklog / 4
)

// A cursor is a place on a terminal. Its x is the width once a row is full.
type cursor struct {
	x, y int
	// painting says that it was put there by address, and that the terminal has not scrolled since.
	painting bool
}

// A terminal lays output out in rows, and knows which of them have been read. Rows that leave it unread
// go into its history. So does most of a long run of plain text, which is never laid out.
type terminal struct {
	height, width int
	rows          []*row // made as the cursor reaches them
	cursor
	saved           cursor
	top, bottom     int // the rows that scroll
	applicationKeys bool
	noWrap          bool
	charsets        charsets
	previous        cell // the last character
	backspaced      bool // nothing was written since the last backspace

	backlog []byte
	history history
	answers []byte
	scratch []byte

	alternate     bool
	primaryRows   []*row // set aside while the alternate screen shows
	primaryCursor cursor
	cleared       bool            // no row is left from before a clear
	lastFrame     []string        // the unread lines that the last clear removed
	shown         string          // the screen that was last read
	shownLines    map[string]bool // its lines
	changes
}

// changes say how the rows have come to differ from the verbatim text since the last Read.
type changes struct {
	moved   bool // the cursor did more than follow the text
	painted bool // text was placed by address, and makes no sense in the order it came
	lost    bool // unread text was replaced
}

func newTerminal(height, width, limit int) terminal {
	if height <= 0 || width <= 0 {
		height, width = 24, 80
	}
	height, width = min(height, maxSide), min(max(width, 2), maxSide)
	return terminal{height: height, width: width, bottom: height - 1, history: history{keep: bytesPerUnit*limit + 2*utf8.UTFMax}}
}

func (t *terminal) isScreen() bool { return t.alternate || t.painting }

func (t *terminal) row() *row { return t.rowAt(t.y) }

func (t *terminal) rowAt(y int) *row {
	for len(t.rows) <= y {
		t.rows = append(t.rows, new(row))
	}
	return t.rows[y]
}

// text takes plain text. addsCR says that its LFs also return the cursor.
func (t *terminal) text(p []byte, addsCR bool) {
	if !t.isScreen() && len(t.backlog)+len(p) <= maxBacklog {
		t.backlog = append(t.backlog, p...)
		return
	}
	if t.isScreen() && t.charsets.drawsLines() {
		p = lineDrawing(p)
	}
	// Off a screen, a lone LF is a line break: it came through a pipe, or its program forgot the CR.
	for len(p) > 0 && (t.painting && !t.alternate || t.alternate && !addsCR) {
		line, rest, found := bytes.Cut(p, lineBreak)
		t.catchUp()
		t.layOut(line)
		if found {
			t.lineFeed()
			if addsCR || !t.isScreen() {
				t.x = 0
			}
		}
		p = rest
	}
	t.queue(p)
}

// queue adds to the backlog, which fills at the same bytes however they are cut up.
func (t *terminal) queue(p []byte) {
	for len(t.backlog)+len(p) > maxBacklog {
		n := characterStart(p, maxBacklog-len(t.backlog))
		t.backlog, p = append(t.backlog, p[:n]...), p[n:]
		t.backlog = t.backlog[:copy(t.backlog, t.skip(t.backlog))]
	}
	t.backlog = append(t.backlog, p...)
}

// catchUp lays out the backlog.
func (t *terminal) catchUp() {
	if len(t.backlog) > 0 {
		t.layOut(t.skip(t.backlog))
		t.backlog = t.backlog[:0]
	}
}

// skip deals with the start of text, which would scroll away at once, and returns the rest.
func (t *terminal) skip(text []byte) (rest []byte) {
	if len(text) <= t.height {
		return text
	}
	reach := characterStart(text, max(len(text)-maxReach, 0))
	from := len(text)
	for n := 0; n < t.height && from > reach; n++ {
		from = reach + max(bytes.LastIndexByte(text[reach:from], '\n'), 0)
	}
	if from > reach {
		from++
	}
	text, rest = text[:from], text[from:]
	for len(text) > 0 && !t.isAtEnd() {
		n := min(len(text), t.width*utf8.UTFMax)
		t.layOut(text[:characterStart(text, n)])
		text = text[characterStart(text, n):]
	}
	if len(text) > 0 {
		t.row().unread = true
		t.flush(everyRow)
		t.history.needsBreak = false
		t.history.add(text)
		for _, r := range t.rows {
			r.reset()
		}
		t.rows, t.cursor = t.rows[:1], cursor{}
	}
	return rest
}

// isAtEnd reports whether plain text would only be added to what there is, and scroll it all.
func (t *terminal) isAtEnd() bool {
	r := t.row()
	return t.y == len(t.rows)-1 && t.x == len(r.cells) && !r.ended && t.top == 0 && t.bottom == t.height-1
}

// layOut puts plain text at the cursor.
func (t *terminal) layOut(text []byte) {
	for len(text) > 0 {
		n := 1
		switch c := text[0]; {
		case c == '\n':
			t.lineFeed()
			t.x = 0
		case c == '\t':
			t.tab()
		case c >= ' ' && c <= '~' && !t.backspaced && !t.isScreen():
			n = t.putASCII(text)
		default:
			var r rune
			r, n = utf8.DecodeRune(text)
			if columns := columnsOf(r); columns > 0 || !t.combine(text[:n]) {
				t.put(cellOf(text[:n]), max(columns, 1))
			}
		}
		text = text[n:]
	}
}

// putASCII puts as much printable ASCII as the row takes, and returns how much that was.
func (t *terminal) putASCII(text []byte) int {
	t.wrapFor(1)
	n, most := 1, min(len(text), t.width-t.x)
	for n < most && text[n] >= ' ' && text[n] <= '~' {
		n++
	}
	r := t.row()
	t.replace(r, t.x, t.x+n)
	cells := t.open(r, n)
	for i, c := range text[:n] {
		cells[i] = cell(c)
	}
	t.previous = cells[n-1]
	return n
}

func (t *terminal) put(c cell, columns int) {
	t.wrapFor(columns)
	r := t.row()
	if t.x < len(r.cells) {
		// Manual pages strike a letter twice for bold, and over "_" to underline it. Screens repaint what is there.
		old := r.cells[t.x]
		harmless := t.backspaced && (old == c || old == '_') || t.isScreen() && old == c
		if !harmless {
			t.replace(r, t.x, t.x+columns)
		}
	}
	cells := t.open(r, columns)
	clear(cells)
	cells[0], t.previous, t.backspaced = c, c, false
}

// open returns n cells at the cursor, and moves it past them.
func (t *terminal) open(r *row, n int) []cell {
	r.painted = t.isScreen()
	t.painted = t.painted || r.painted
	t.x += n
	return r.open(t.x-n, t.x)
}

// combine adds a character to the one before the cursor, if it can.
func (t *terminal) combine(character []byte) bool {
	r, x := t.row(), t.x-1
	if x < 0 || x >= len(r.cells) {
		return false
	}
	for x > 0 && r.cells[x] == covered {
		x--
	}
	joined, ok := r.cells[x].with(character)
	if !ok || x < r.readTo {
		return false
	}
	r.cells[x], r.unread = joined, true
	return true
}

func (t *terminal) tab() {
	if t.isScreen() || t.x < len(t.row().cells) {
		t.x = max(t.x, min(t.x+tabWidth-t.x%tabWidth, t.width-1))
		return
	}
	t.wrapFor(1)
	t.put('\t', min(tabWidth-t.x%tabWidth, t.width-t.x))
}

// wrapFor goes to the next row if this one has fewer than n cells left.
func (t *terminal) wrapFor(n int) {
	switch {
	case t.x+n <= t.width:
	case t.noWrap && t.isScreen():
		t.x = t.width - n
	default:
		t.row().wrapped = true
		t.index()
		t.x = 0
	}
}

func (t *terminal) lineFeed() {
	r := t.row()
	if !r.ended && !t.isScreen() {
		r.ended, r.unread = true, true
	}
	r.wrapped = false
	t.index()
}

// index goes down a row, scrolling if it must.
func (t *terminal) index() {
	if t.y != t.bottom {
		t.y = min(t.y+1, t.height-1)
		return
	}
	t.scrollUp(t.top, 1)
	if t.top == 0 {
		t.painting = false
	}
}

// replace is called before a range of cells is overwritten or erased.
func (t *terminal) replace(r *row, from, to int) {
	switch {
	case !r.hasUnreadText(from, to):
	case t.painting && !r.painted:
		// A screen is being painted over ordinary text, which is no earlier state of it.
		t.retire(func(r *row) bool { return !r.painted })
	default:
		r.redrawn, t.lost = true, true
	}
}

// cursorLine returns the text of the cursor's row, and of the rows that wrap into it.
func (t *terminal) cursorLine() string {
	t.catchUp()
	first := t.y
	for first > 0 && t.rowAt(first-1).wrapped && !t.rows[first-1].isBlank() {
		first--
	}
	var text []byte
	for y := first; y <= t.y; y++ {
		text = t.rowAt(y).appendText(text, 0)
	}
	return string(text)
}
