package output

import "slices"

func (f *flow) backspace() {
	f.catchUp()
	if f.x == 0 && f.y > 0 && f.rowAt(f.y-1).wrapped {
		f.x, f.y = f.width, f.y-1
	}
	f.moveTo(f.x-1, f.y)
	f.backspaced = true
}

func (f *flow) moveTo(x, y int) {
	f.x, f.y = max(0, min(x, f.width-1)), max(0, min(y, f.height-1))
	f.moved, f.backspaced = true, false
}

// sequence follows the sequences with which ordinary programs edit a line or redraw their last few lines.
func (f *flow) sequence(s *sequence) {
	if s.csi && s.final == 'K' && s.numbers[0] == 0 && len(f.held) == 0 && f.isAtEnd() {
		return // there is nothing to erase; grep and gcc send this with each colour, so it must be cheap
	}
	f.release(s.csi && (s.final == 'K' || s.final == 'J'))
	f.catchUp()
	switch {
	case s.savesCursor():
		f.saved, f.hasSaved = f.position, true
	case s.restoresCursor():
		f.position, f.moved, f.inStatus = f.saved, true, false
	case s.csi:
		f.move(s)
		f.edit(s)
	case s.final == 'D':
		f.moved = true
		f.index()
	case s.final == 'E':
		f.moveTo(0, f.y)
		f.lineFeed()
	case s.final == 'M' && f.y == f.top:
		f.scrollDown(f.top, 1)
	case s.final == 'M':
		f.moveTo(f.x, f.y-1)
	}
}

// move follows the sequences that move the cursor.
func (f *flow) move(s *sequence) {
	n := s.count(0)
	switch s.final {
	case 'A':
		f.moveTo(f.x, f.y-n)
	case 'B', 'e':
		f.moveTo(f.x, f.y+n)
	case 'C', 'a':
		f.moveTo(f.x+n, f.y)
	case 'D':
		f.moveTo(min(f.x, f.width-1)-n, f.y)
	case 'E':
		f.moveTo(0, f.y+n)
	case 'F':
		f.moveTo(0, f.y-n)
	case 'G', '`':
		f.moveTo(n-1, f.y)
	case 'I':
		f.moveTo((f.x/tabWidth+n)*tabWidth, f.y)
	case 'Z':
		f.moveTo(((f.x+tabWidth-1)/tabWidth-n)*tabWidth, f.y)
	case 'r':
		// A terminal also goes to the top left. Here that would only let a reset overwrite ordinary text.
		if rows, ok := s.region(f.height); ok {
			f.region = rows
		}
	}
}

// edit follows the sequences that change cells.
func (f *flow) edit(s *sequence) {
	n := min(s.count(0), maxSide)
	switch s.final {
	case 'J':
		f.eraseDisplay(s.numbers[0])
	case 'K':
		f.eraseLine(s.numbers[0])
	case 'X':
		f.erase(f.row(), f.x, f.x+n)
	case 'P':
		f.deleteCells(n)
	case '@':
		f.insertCells(n)
	case 'L':
		f.scrollDown(f.y, n)
	case 'M':
		for y := f.y; y < min(f.y+n, f.bottom+1); y++ {
			f.erase(f.rowAt(y), 0, f.width)
		}
		f.scrollUp(f.y, n)
	case 'S':
		f.moved = true
		f.scrollUp(f.top, n)
	case 'T':
		f.scrollDown(f.top, n)
	case 'b':
		for i := 0; i < n && f.previous != covered; i++ {
			f.put(f.previous, 1)
		}
		f.moved = true
	}
}

func (f *flow) eraseLine(part int) {
	switch part {
	case 0:
		f.erase(f.row(), f.x, f.width)
	case 1:
		f.erase(f.row(), 0, f.x+1)
	case 2:
		f.erase(f.row(), 0, f.width)
	}
}

func (f *flow) eraseDisplay(part int) {
	switch {
	case part == 2, part == 0 && f.inStatus && f.position == position{}:
		f.clear()
	case part == 0:
		f.eraseLine(0)
		for _, r := range f.rows[f.y+1:] {
			f.erase(r, 0, f.width)
			f.row().redrawn = f.row().redrawn || r.redrawn
		}
		f.rows, f.row().ended = f.rows[:f.y+1], false
	case part == 1:
		f.eraseLine(1)
		for _, r := range f.rows[:f.y] {
			f.erase(r, 0, f.width)
		}
	}
}

func (f *flow) erase(r *row, from, to int) {
	to = min(to, len(r.cells))
	if from >= to {
		return
	}
	f.moved = true
	f.replace(r, from, to)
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

func (f *flow) deleteCells(n int) {
	r := f.row()
	f.erase(r, f.x, f.x+n)
	if f.x+n < len(r.cells) {
		r.cells = slices.Delete(r.cells, f.x, f.x+n)
		r.newFrom = min(r.newFrom, f.x)
	}
}

func (f *flow) insertCells(n int) {
	r := f.row()
	f.erase(r, max(f.x, f.width-n), f.width)
	if f.x < len(r.cells) {
		f.moved = true
		r.split(f.x)
		r.changeAt(f.x)
		r.cells = slices.Insert(r.cells, f.x, slices.Repeat([]cell{blank}, n)...)
		if r.newUpTo > f.x {
			r.newUpTo += n
		}
	}
}

// scrollUp removes n rows, starting at row from, and adds as many at the bottom.
func (f *flow) scrollUp(from, n int) {
	if from < f.top || from > f.bottom {
		return
	}
	f.rowAt(f.bottom)
	f.scrolled = min(f.scrolled+n, f.height)
	rows := f.rows[from : f.bottom+1]
	for range min(n, len(rows)) {
		first := rows[0]
		f.flushRow(first)
		first.reset()
		copy(rows, rows[1:])
		rows[len(rows)-1] = first
	}
}

// scrollDown inserts n rows at row from, and removes as many at the bottom.
func (f *flow) scrollDown(from, n int) {
	if from < f.top || from > f.bottom {
		return
	}
	f.moved = true
	f.rowAt(f.bottom)
	rows := f.rows[from : f.bottom+1]
	for range min(n, len(rows)) {
		last := rows[len(rows)-1]
		f.replace(last, 0, f.width)
		last.reset()
		copy(rows[1:], rows)
		rows[0] = last
	}
}
