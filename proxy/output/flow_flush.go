package output

import (
	"slices"
	"strings"
	"unicode"
)

func everyRow(*row) bool { return true }

// flush moves the unread text of the chosen rows into the history.
func (t *terminal) flush(chosen func(*row) bool) {
	t.settleLastFrame()
	for _, r := range t.rows {
		if chosen(r) {
			t.flushRow(r)
		}
	}
}

func (t *terminal) flushRow(r *row) {
	t.settleLastFrame()
	if r.redrawn {
		t.history.markRedrawn()
	}
	if text, ok := t.unreadText(r); ok {
		t.history.add(text)
		t.history.needsBreak = r.painted || !r.wrapped
	} else if !r.wrapped {
		t.history.needsBreak = true
	}
	r.markRead()
}

// unreadText returns what a row has to tell, in a buffer that is only lent.
func (t *terminal) unreadText(r *row) (text []byte, ok bool) {
	if !r.unread {
		return nil, false
	}
	if r.painted {
		line := r.screenLine()
		return []byte(squeeze(line) + "\n"), line != "" && !t.shownLines[line]
	}
	if r.redrawn && !r.wrapped {
		// Blanks that only hide an earlier state go. Those of a prompt stay.
		from := 0
		if t.y < len(t.rows) && t.rows[t.y] == r {
			from = t.x
		}
		r.trim(from)
	}
	t.scratch = r.appendText(t.scratch[:0], r.readTo)
	if r.ended && !r.wrapped {
		t.scratch = append(t.scratch, '\n')
	}
	return t.scratch, true
}

// retire saves the unread text of rows that are about to be cleared or painted over.
// Text between two clears may be one frame of many, so it waits to be compared with the next.
func (t *terminal) retire(chosen func(*row) bool) {
	t.settleLastFrame()
	if !t.cleared {
		for y := len(t.rows) - 1; y >= 0 && t.rows[y].isBlank(); y-- {
			t.rows[y].markRead()
		}
		t.flush(chosen)
		t.history.needsBreak = true
		return
	}
	var frame strings.Builder
	for _, r := range t.rows {
		if !chosen(r) {
			continue
		}
		if text, ok := t.unreadText(r); ok {
			frame.Write(text)
			if !r.wrapped && !endsLine(text) {
				frame.WriteByte('\n')
			}
		}
		r.markRead()
	}
	if text := strings.TrimRight(frame.String(), "\n"); text != "" {
		t.lastFrame = strings.Split(text, "\n")
	}
}

// settleLastFrame moves the lines of the last frame into the history, but for those that the rows now repeat.
func (t *terminal) settleLastFrame() {
	if t.lastFrame == nil {
		return
	}
	current := make(map[string]bool, len(t.rows))
	var line []byte
	for _, r := range t.rows {
		line = r.appendText(line, 0)
		if !r.wrapped || r.painted {
			current[shape(string(line))], line = true, line[:0]
		}
	}
	repeated := func(line string) bool { return strings.TrimSpace(line) != "" && current[shape(line)] }
	frame := t.lastFrame
	t.lastFrame, t.history.needsBreak = nil, true
	if slices.ContainsFunc(frame, repeated) {
		t.lost = true
		t.history.markRedrawn()
		frame = slices.DeleteFunc(frame, func(line string) bool { return line == "" || repeated(line) })
	}
	for _, line := range frame {
		t.history.add([]byte(line + "\n"))
	}
}

// shape returns what stays the same in a line whose figures change.
func shape(line string) string {
	letters := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return r
		}
		return -1
	}, line)
	if letters == "" && strings.TrimSpace(line) != "" {
		return "0"
	}
	return letters
}

// clear blanks the terminal.
func (t *terminal) clear() {
	t.retire(everyRow)
	t.rows, t.cleared, t.moved = t.rows[:0], true, true
}

func (t *terminal) setAlternate(on bool) {
	if on == t.alternate {
		return
	}
	t.retire(everyRow)
	t.settleFrameAlone()
	if on {
		t.primaryRows, t.primaryCursor = t.rows, t.cursor
		t.rows, t.cursor = nil, cursor{}
	} else {
		t.rows, t.cursor, t.primaryRows = t.primaryRows, t.primaryCursor, nil
		t.shown, t.shownLines = "", nil
	}
	t.alternate, t.moved, t.top, t.bottom = on, true, 0, t.height-1
}

// settleFrameAlone keeps all of the last frame, which no other follows.
func (t *terminal) settleFrameAlone() {
	rows := t.rows
	t.rows = nil
	t.settleLastFrame()
	t.rows = rows
}
