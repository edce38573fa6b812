package output

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"dshell/internal/printable"
)

const (
	tabWidth = 8
	// maxBacklog is how much plain text waits to be laid out in rows.
	maxBacklog = 32 << 10
	// maxReach is how much of the backlog a later redraw can still change.
	maxReach = maxBacklog / 4
)

// A position is a cell of a terminal, counted from 0. A cursor's x is the width once its row is full.
type position struct{ x, y int }

// A region is the rows from top to bottom, inclusive.
type region struct{ top, bottom int }

// A flow lays ordinary text and progress displays out in rows, and knows which rows have been read. Unread rows
// that scroll away go into the history. So does most of a long run of plain text, which is never laid out.
type flow struct {
	height, width int
	history       *history
	rows          []*row // made as the cursor reaches them
	position             // of the cursor
	region               // that scrolls
	saved         position
	hasSaved      bool // the cursor was saved in the flow since the last clear
	previous      cell // the last character
	backspaced    bool // nothing was written since the last backspace
	inStatus      bool // the cursor was saved and sent to a status row, and has not come back
	cleared       bool // no row is left from before a clear

	backlog []byte // plain text that is not yet laid out
	held    []byte // the unfinished line from its first bare CR on; the backlog is empty meanwhile
	scratch []byte

	lastScreen *screen // the screen that the flow took over from, until its unread rows are in the history
	scrolled   int     // by how many rows the flow has scrolled since it took over, up to the height
	changes
}

// changes say how the rows have come to differ from the verbatim text since the last Read.
type changes struct {
	moved      bool // the cursor did more than follow the text
	positioned bool // text was put at absolute positions, and makes no sense in the order it came
	lost       bool // unread text was replaced
}

func (f *flow) row() *row { return f.rowAt(f.y) }

func (f *flow) rowAt(y int) *row {
	for len(f.rows) <= y {
		n := len(f.rows)
		f.rows = slices.Grow(f.rows, 1)[:n+1]
		if f.rows[n] == nil {
			f.rows[n] = new(row)
		}
		f.rows[n].reset() // it may be left from before a clear
	}
	return f.rows[y]
}

// text takes plain text. Each LF is a line break, with or without a CR: the text may have come through a pipe,
// or through a terminal whose output processing is off.
func (f *flow) text(p []byte) {
	if len(f.held) > 0 {
		p = f.hold(p)
	}
	f.queue(p)
}

// queue adds to the backlog, which fills up at the same byte however the output was split into writes.
func (f *flow) queue(p []byte) {
	for len(f.backlog)+len(p) > maxBacklog {
		n := characterStart(p, maxBacklog-len(f.backlog))
		f.backlog, p = append(f.backlog, p[:n]...), p[n:]
		f.backlog = f.backlog[:copy(f.backlog, f.skip(f.backlog))]
	}
	f.backlog = append(f.backlog, p...)
}

// catchUp lays out the text that is waiting.
func (f *flow) catchUp() {
	f.release(false)
	if len(f.backlog) > 0 {
		f.layOut(f.skip(f.backlog))
		f.backlog = f.backlog[:0]
	}
}

// skip sends the start of text, which would scroll away at once, straight to the history. It returns the rest.
func (f *flow) skip(text []byte) (rest []byte) {
	if len(text) <= f.height {
		return text
	}
	reach := characterStart(text, max(len(text)-maxReach, 0))
	from := len(text)
	for n := 0; n < f.height && from > reach; n++ {
		from = reach + max(bytes.LastIndexByte(text[reach:from], '\n'), 0)
	}
	if from > reach {
		from++
	}
	text, rest = text[:from], text[from:]
	for len(text) > 0 && !f.isAtEnd() {
		n := min(len(text), f.width*utf8.UTFMax)
		f.layOut(text[:characterStart(text, n)])
		text = text[characterStart(text, n):]
	}
	if len(text) > 0 {
		f.row().unread = true
		f.flush(everyRow)
		f.history.needsBreak = false
		f.history.add(text)
		f.rows, f.position, f.scrolled = f.rows[:0], position{}, f.height
		f.rowAt(0)
	}
	return rest
}

// isAtEnd reports whether plain text would only be added to what there is, and scroll it all.
func (f *flow) isAtEnd() bool {
	r := f.row()
	return f.y == len(f.rows)-1 && f.x == len(r.cells) && !r.ended && f.top == 0 && f.bottom == f.height-1
}

// layOut puts plain text at the cursor.
func (f *flow) layOut(text []byte) {
	for len(text) > 0 {
		n := 1
		switch c := text[0]; {
		case c == '\n':
			f.lineFeed()
			f.x = 0
		case c == '\t':
			f.tab()
		case c >= ' ' && c <= '~' && !f.backspaced:
			n = f.putASCII(text)
		default:
			var r rune
			r, n = utf8.DecodeRune(text)
			columns := printable.RuneWidth(r)
			if columns > 0 || !f.combine(text[:n]) {
				f.put(cellOf(text[:n]), max(columns, 1))
			}
		}
		text = text[n:]
	}
}

// putASCII puts as much printable ASCII as the row takes, and returns how much that was.
func (f *flow) putASCII(text []byte) int {
	f.wrapFor(1)
	n := asciiLength(text[:min(len(text), f.width-f.x)])
	r := f.row()
	f.replace(r, f.x, f.x+n)
	cells := f.open(r, n)
	for i, c := range text[:n] {
		cells[i] = cell(c)
	}
	f.previous = cells[n-1]
	return n
}

func (f *flow) put(c cell, columns int) {
	f.wrapFor(columns)
	r := f.row()
	if f.x < len(r.cells) {
		// Manual pages strike a letter twice for bold, and over "_" to underline it.
		old := r.cells[f.x]
		harmless := f.backspaced && (old == c || old == '_')
		if !harmless {
			f.replace(r, f.x, f.x+columns)
		}
	}
	cells := f.open(r, columns)
	clear(cells)
	cells[0], f.previous, f.backspaced = c, c, false
}

// open returns n cells at the cursor, and moves it past them.
func (f *flow) open(r *row, n int) []cell {
	r.status = f.inStatus
	f.positioned = f.positioned || r.status
	f.x += n
	return r.open(f.x-n, f.x)
}

// combine adds a character to the one before the cursor, if it can.
func (f *flow) combine(character []byte) bool {
	r, x := f.row(), f.x-1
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

func (f *flow) tab() {
	if f.x < len(f.row().cells) {
		f.x = max(f.x, min(f.x+tabWidth-f.x%tabWidth, f.width-1))
		return
	}
	f.wrapFor(1)
	f.put('\t', min(tabWidth-f.x%tabWidth, f.width-f.x))
}

// wrapFor goes to the next row if this one has fewer than n cells left.
func (f *flow) wrapFor(n int) {
	if f.x+n > f.width {
		f.row().wrapped = true
		f.index()
		f.x = 0
	}
}

func (f *flow) lineFeed() {
	r := f.row()
	if !r.ended {
		r.ended, r.unread = true, true
	}
	r.wrapped = false
	f.index()
}

// index goes down a row, scrolling if it must.
func (f *flow) index() {
	if f.y != f.bottom {
		f.y = min(f.y+1, f.height-1)
		return
	}
	f.scrollUp(f.top, 1)
	f.inStatus = false
}

// replace is called before a range of cells is overwritten or erased.
func (f *flow) replace(r *row, from, to int) {
	switch {
	case !r.hasUnreadText(from, to):
	case f.inStatus && !r.status:
		// A status row is being drawn over ordinary text, which is no earlier state of it.
		f.flushBeforeClear(isOrdinary)
	default:
		r.redrawn, f.lost = true, true
	}
}

func (f *flow) cursorLine() string {
	f.catchUp()
	return string(f.lineAtCursor())
}

// lineAtCursor returns the text of the cursor's row, and of the rows that wrap into it.
func (f *flow) lineAtCursor() (text []byte) {
	first := f.y
	for first > 0 && f.rowAt(first-1).wrapped && !f.rows[first-1].isBlank() {
		first--
	}
	for y := first; y <= f.y; y++ {
		text = f.rowAt(y).appendText(text, 0)
	}
	return text
}
