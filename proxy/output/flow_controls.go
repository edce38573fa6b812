package output

import (
	"fmt"
	"slices"
)

// maxAnswers stops a flood of queries from piling up replies within one Write.
const maxAnswers = 4096

func (t *terminal) control(c byte) {
	switch c {
	case crlf:
		t.text(lineBreak, true)
	case '\r':
		t.catchUp()
		t.moveTo(0, t.y)
	case '\b':
		t.catchUp()
		t.backspace()
	case shiftOut, shiftIn:
		t.charsets.shifted = c == shiftOut
	}
}

func (t *terminal) backspace() {
	if t.x == 0 && t.y > 0 && t.rowAt(t.y-1).wrapped {
		t.x, t.y = t.width, t.y-1
	}
	x := t.x - 1
	if t.isScreen() {
		x = min(x, t.width-2)
	}
	t.moveTo(x, t.y)
	t.backspaced = true
}

func (t *terminal) moveTo(x, y int) {
	t.x, t.y = max(0, min(x, t.width-1)), max(0, min(y, t.height-1))
	t.moved, t.backspaced = true, false
}

// address moves the cursor as only full-screen programs do.
func (t *terminal) address(x, y int) {
	t.moveTo(x, y)
	t.painting = true
	t.flowIfBlank()
}

// flowIfBlank takes what follows a plain `clear` for ordinary text.
func (t *terminal) flowIfBlank() {
	if t.x == 0 && t.y == 0 && len(t.rows) == 0 {
		t.painting = false
	}
}

func (t *terminal) sequence(s *sequence) {
	switch {
	case s.intermediate != 0:
		t.charsets.choose(s.intermediate, s.final)
	case !s.csi:
		t.escape(s.final)
	case s.final == 'n' || s.final == 'c':
		t.answer(s)
	case s.private == '?' && (s.final == 'h' || s.final == 'l'):
		for _, mode := range s.numbers[:s.last+1] {
			t.setMode(mode, s.final == 'h')
		}
	case s.private != 0:
	case s.final == 'K' && s.numbers[0] == 0 && !t.isScreen() && t.isAtEnd():
		// There is nothing to erase. Grep and gcc send this with each colour, so it must be cheap.
	default:
		t.catchUp()
		t.move(s)
		t.edit(s)
	}
}

func (t *terminal) escape(final byte) {
	if final == '\\' {
		return // the end of a string, such as a link
	}
	t.catchUp()
	switch final {
	case '7':
		t.saved = t.cursor
	case '8':
		t.cursor, t.moved = t.saved, true
	case 'D':
		t.moved = true
		t.index()
	case 'E':
		t.moveTo(0, t.y)
		t.lineFeed()
	case 'M':
		if t.y == t.top {
			t.scrollDown(t.top, 1)
		} else {
			t.moveTo(t.x, t.y-1)
		}
	case 'c':
		t.setAlternate(false)
		t.clear()
		t.cursor, t.top, t.bottom, t.noWrap, t.charsets = cursor{}, 0, t.height-1, false, charsets{}
	}
}

func (t *terminal) answer(s *sequence) {
	switch {
	case len(t.answers) > maxAnswers:
	case s.final == 'n' && s.numbers[0] == 6:
		t.catchUp()
		t.answers = fmt.Appendf(t.answers, "\x1b[%d;%dR", t.y+1, min(t.x+1, t.width))
	case s.final == 'n' && s.numbers[0] == 5:
		t.answers = append(t.answers, "\x1b[0n"...)
	case s.final == 'c' && s.private == 0 && s.numbers[0] == 0:
		t.answers = append(t.answers, "\x1b[?1;2c"...)
	}
}

func (t *terminal) setMode(mode int, on bool) {
	switch mode {
	case 1:
		t.applicationKeys = on
	case 7:
		t.catchUp()
		t.noWrap = !on
	case 47, 1047, 1049:
		t.catchUp()
		t.setAlternate(on)
	}
}

// move follows the sequences that move the cursor.
func (t *terminal) move(s *sequence) {
	n := s.count(0)
	switch s.final {
	case 'A':
		t.moveTo(t.x, t.y-n)
	case 'B', 'e':
		t.moveTo(t.x, t.y+n)
	case 'C', 'a':
		t.moveTo(t.x+n, t.y)
	case 'D':
		t.moveTo(min(t.x, t.width-1)-n, t.y)
	case 'E':
		t.moveTo(0, t.y+n)
	case 'F':
		t.moveTo(0, t.y-n)
	case 'G', '`':
		t.moveTo(n-1, t.y)
	case 'I':
		t.moveTo((t.x/tabWidth+n)*tabWidth, t.y)
	case 'Z':
		t.moveTo(((t.x+tabWidth-1)/tabWidth-n)*tabWidth, t.y)
	case 'H', 'f':
		t.address(s.count(1)-1, n-1)
	case 'd':
		t.address(t.x, n-1)
	case 's':
		t.escape('7')
	case 'u':
		t.escape('8')
	case 'r':
		bottom := t.height
		if s.numbers[1] > 0 {
			bottom = min(s.numbers[1], t.height)
		}
		if n < bottom {
			t.top, t.bottom = n-1, bottom-1
			// A terminal also goes home. Off a screen that would only let a reset overwrite ordinary text.
			if t.isScreen() {
				t.moveTo(0, 0)
			}
		}
	}
}

// edit follows the sequences that change cells.
func (t *terminal) edit(s *sequence) {
	n := min(s.count(0), maxSide)
	switch s.final {
	case 'J':
		t.eraseDisplay(s.numbers[0])
	case 'K':
		t.eraseLine(s.numbers[0])
	case 'X':
		t.erase(t.row(), t.x, t.x+n)
	case 'P':
		t.deleteCells(n)
	case '@':
		t.insertCells(n)
	case 'L':
		t.scrollDown(t.y, n)
	case 'M':
		for y := t.y; y < min(t.y+n, t.bottom+1); y++ {
			t.erase(t.rowAt(y), 0, t.width)
		}
		t.scrollUp(t.y, n)
	case 'S':
		t.moved = true
		t.scrollUp(t.top, n)
	case 'T':
		t.scrollDown(t.top, n)
	case 'b':
		for i := 0; i < n && t.previous != covered; i++ {
			t.put(t.previous, 1)
		}
		t.moved = true
	}
}

func (t *terminal) eraseLine(part int) {
	switch part {
	case 0:
		t.erase(t.row(), t.x, t.width)
	case 1:
		t.erase(t.row(), 0, t.x+1)
	case 2:
		t.erase(t.row(), 0, t.width)
	}
}

func (t *terminal) eraseDisplay(part int) {
	switch {
	case part == 2, part == 0 && t.x == 0 && t.y == 0 && t.painting:
		t.clear()
		t.flowIfBlank()
	case part == 0:
		t.eraseLine(0)
		for _, r := range t.rows[t.y+1:] {
			t.erase(r, 0, t.width)
			t.row().redrawn = t.row().redrawn || r.redrawn
		}
		t.rows, t.row().ended = t.rows[:t.y+1], false
	case part == 1:
		t.eraseLine(1)
		for _, r := range t.rows[:t.y] {
			t.erase(r, 0, t.width)
		}
	}
}

func (t *terminal) erase(r *row, from, to int) {
	to = min(to, len(r.cells))
	if from >= to {
		return
	}
	t.moved = true
	t.replace(r, from, to)
	r.split(from)
	r.split(to)
	r.changeAt(from)
	switch {
	case to < len(r.cells):
		for x := from; x < to; x++ {
			r.cells[x] = blank
		}
	case from > 0:
		r.cells, r.wrapped = r.cells[:from], false
	default:
		*r = row{cells: r.cells[:0], redrawn: r.redrawn}
	}
}

func (t *terminal) deleteCells(n int) {
	r := t.row()
	t.erase(r, t.x, t.x+n)
	if t.x+n < len(r.cells) {
		r.cells = slices.Delete(r.cells, t.x, t.x+n)
		r.newFrom = min(r.newFrom, t.x)
	}
}

func (t *terminal) insertCells(n int) {
	r := t.row()
	t.erase(r, max(t.x, t.width-n), t.width)
	if t.x < len(r.cells) {
		t.moved = true
		r.split(t.x)
		r.changeAt(t.x)
		r.cells = slices.Insert(r.cells, t.x, slices.Repeat([]cell{blank}, n)...)
		if r.newUpTo > t.x {
			r.newUpTo += n
		}
	}
}

// scrollUp takes n rows away from one on, and adds as many at the bottom.
func (t *terminal) scrollUp(from, n int) {
	if from < t.top || from > t.bottom {
		return
	}
	t.rowAt(t.bottom)
	rows := t.rows[from : t.bottom+1]
	for range min(n, len(rows)) {
		first := rows[0]
		t.flushRow(first)
		first.reset()
		copy(rows, rows[1:])
		rows[len(rows)-1] = first
	}
}

// scrollDown adds n rows at one, and takes as many away from the bottom.
func (t *terminal) scrollDown(from, n int) {
	if from < t.top || from > t.bottom {
		return
	}
	t.moved = true
	t.rowAt(t.bottom)
	rows := t.rows[from : t.bottom+1]
	for range min(n, len(rows)) {
		last := rows[len(rows)-1]
		t.replace(last, 0, t.width)
		last.reset()
		copy(rows[1:], rows)
		rows[0] = last
	}
}
