package output

import "strings"

func everyRow(*row) bool { return true }

func isOrdinary(r *row) bool { return !r.status }

// flush moves the unread text of the chosen rows into the history.
func (f *flow) flush(chosen func(*row) bool) {
	f.settle()
	for _, r := range f.rows {
		if chosen(r) {
			f.flushRow(r)
		}
	}
}

func (f *flow) flushRow(r *row) {
	if text, ok := f.unreadText(r); ok {
		f.settle()
		f.history.needsBreak = f.history.needsBreak || r.status
		f.history.add(text)
		f.history.needsBreak = !r.wrapped
	} else if !r.wrapped {
		f.history.needsBreak = true
	}
	r.markRead()
}

// unreadText returns the unread part of a row, in a buffer that the next call reuses.
func (f *flow) unreadText(r *row) (text []byte, ok bool) {
	if !r.unread {
		return nil, false
	}
	if r.redrawn && !r.wrapped {
		// Spaces that only hide an earlier state are dropped. Those of a prompt, up to the cursor, stay.
		from := 0
		if f.y < len(f.rows) && f.rows[f.y] == r {
			from = f.x
		}
		r.trim(from)
	}
	f.scratch = r.appendText(f.scratch[:0], r.readTo)
	if (r.ended || r.status) && !r.wrapped {
		f.scratch = append(f.scratch, '\n')
	}
	return f.scratch, true
}

// settle moves into the history what is older than the rows: the last screen, and the last frame.
func (f *flow) settle() {
	if f.lastScreen != nil {
		if !f.lastScreen.isBlank() {
			f.lastScreen.flush()
		}
		f.lastScreen = nil
	}
	if f.history.frame == nil {
		return
	}
	var lines []string
	var line []byte
	for _, r := range f.rows {
		line = r.appendText(line, 0)
		if !r.wrapped {
			lines, line = append(lines, string(line)), line[:0]
		}
	}
	if f.history.settleFrame(lines) {
		f.lost = true
	}
}

// flushBeforeClear saves the unread text of rows that are about to be cleared or drawn over.
// Text between two clears may be one frame of many, so it waits to be compared with the next.
func (f *flow) flushBeforeClear(chosen func(*row) bool) {
	f.settle()
	if !f.cleared {
		for y := len(f.rows) - 1; y >= 0 && f.rows[y].isBlank(); y-- {
			f.rows[y].markRead()
		}
		f.flush(chosen)
		f.history.needsBreak = true
		return
	}
	var frame strings.Builder
	for _, r := range f.rows {
		if !chosen(r) {
			continue
		}
		if text, ok := f.unreadText(r); ok {
			frame.Write(text)
			if !r.wrapped && !endsLine(text) {
				frame.WriteByte('\n')
			}
		}
		r.markRead()
	}
	text := strings.TrimRight(frame.String(), "\n")
	if text != "" {
		f.history.frame = strings.Split(text, "\n")
	}
}

// clear blanks the terminal.
func (f *flow) clear() {
	f.flushBeforeClear(everyRow)
	f.rows, f.scrolled = f.rows[:0], f.height
	f.cleared, f.moved, f.inStatus, f.hasSaved = true, true, false, false
}

// restartAt drops the rows, which a screen has taken over or is to hand over, and goes to the start of a row.
func (f *flow) restartAt(y int) {
	f.rows, f.position, f.scrolled = f.rows[:0], position{0, y}, 0
	f.cleared, f.inStatus, f.backspaced = false, false, false
	f.history.needsBreak, f.positioned = true, true
}
