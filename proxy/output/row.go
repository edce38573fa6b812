package output

import "math/bits"

// A cell holds the UTF-8 bytes of a character and of its accents, the first byte lowest.
type cell uint64

const (
	blank cell = ' '
	// covered is a cell that the wide character or the tab before it takes up.
	covered cell = 0
)

func cellOf(character []byte) (c cell) {
	for i, b := range character {
		c |= cell(b) << (8 * i)
	}
	return c
}

// with adds a character that takes no column, if there is space for it.
func (c cell) with(character []byte) (joined cell, ok bool) {
	used := (bits.Len64(uint64(c)) + 7) / 8
	return c | cellOf(character)<<(8*used), used+len(character) <= 8
}

func (c cell) isBlank() bool { return c == blank || c == covered || c == '\t' }

// A row is one row of a terminal. It is as long as what was put on it.
type row struct {
	cells   []cell
	ended   bool // a line break was printed on it
	wrapped bool // its line goes on in the next row
	status  bool // it was written at an absolute position, beside the ordinary text

	unread           bool // it has changed since it last went into the history or a View
	redrawn          bool // unread text on it was replaced
	readTo           int  // the cells before this one have been read, and are unchanged
	newFrom, newUpTo int  // the cells that were written since
}

func (r *row) reset() { *r = row{cells: r.cells[:0]} }

func (r *row) markRead() {
	r.unread, r.redrawn, r.readTo, r.newFrom, r.newUpTo = false, false, len(r.cells), 0, 0
}

// hasUnreadText reports whether any of a range of cells holds something that has not been read.
func (r *row) hasUnreadText(from, to int) bool {
	for x := max(from, r.newFrom); x < min(to, r.newUpTo, len(r.cells)); x++ {
		if !r.cells[x].isBlank() {
			return true
		}
	}
	return false
}

func (r *row) isBlank() bool {
	for _, c := range r.cells {
		if !c.isBlank() {
			return false
		}
	}
	return true
}

// open returns a range of cells, for the caller to fill.
func (r *row) open(from, to int) []cell {
	r.split(from)
	r.split(to)
	for len(r.cells) < to {
		r.cells = append(r.cells, blank)
	}
	if r.newUpTo == 0 || from < r.newFrom {
		r.newFrom = from
	}
	r.newUpTo = max(r.newUpTo, to)
	r.changeAt(from)
	return r.cells[from:to]
}

func (r *row) changeAt(x int) {
	r.unread = true
	if x < r.readTo {
		r.readTo = 0
	}
}

// split blanks a wide character or a tab that lies across the left edge of a cell.
func (r *row) split(x int) {
	if x >= len(r.cells) || r.cells[x] != covered {
		return
	}
	for x > 0 && r.cells[x] == covered {
		x--
	}
	r.cells[x] = blank
	for x++; x < len(r.cells) && r.cells[x] == covered; x++ {
		r.cells[x] = blank
	}
}

// appendText adds the text of the cells, starting at column from.
func (r *row) appendText(text []byte, from int) []byte {
	for _, c := range r.cells[min(from, len(r.cells)):] {
		for ; c != 0; c >>= 8 {
			text = append(text, byte(c))
		}
	}
	return text
}

// trim drops the blanks at the end, but none before column from.
func (r *row) trim(from int) {
	for len(r.cells) > from && r.cells[len(r.cells)-1] == blank {
		r.cells = r.cells[:len(r.cells)-1]
	}
}
