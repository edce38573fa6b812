package output

import (
	"bytes"
	"regexp"
	"strings"
)

// maxIndent is the widest margin that a screen keeps. A wider one only centres it.
const maxIndent = 8

// padding is a run of blanks too long to be an indent or the gap between two columns.
var padding = regexp.MustCompile(`^ {48,}|([^ ]) {24,}`)

func squeeze(line string) string {
	if !strings.Contains(line, "                        ") {
		return line
	}
	return padding.ReplaceAllString(line, "$1    ")
}

func (r *row) screenLine() string { return strings.TrimRight(string(r.appendText(nil, 0)), " \t") }

// isOnScreen reports whether a row is part of the screen, and not ordinary text that it was painted beside.
func (t *terminal) isOnScreen(r *row) bool { return t.alternate || t.cleared || r.painted }

// screenLines returns the screen's rows, with one blank line for each run of them between two others.
func (t *terminal) screenLines() (lines []string) {
	gap := false
	for _, r := range t.rows {
		line := r.screenLine()
		if line == "" || !t.isOnScreen(r) {
			gap = len(lines) > 0
			continue
		}
		if gap {
			lines = append(lines, "")
		}
		lines, gap = append(lines, line), false
	}
	return lines
}

// readScreen returns the screen without its padding, and whether it is as it was last read.
// Unread text that is no part of it goes into the history.
func (t *terminal) readScreen() (screen string, unchanged bool) {
	t.flush(func(r *row) bool { return !t.isOnScreen(r) })
	for _, r := range t.rows {
		r.markRead()
	}
	lines, margin := t.screenLines(), t.width
	t.shownLines = make(map[string]bool, len(lines))
	for _, line := range lines {
		if line != "" {
			t.shownLines[line] = true
			margin = min(margin, len(line)-len(strings.TrimLeft(line, " ")))
		}
	}
	if margin <= maxIndent {
		margin = 0
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(squeeze(line[min(margin, len(line)):]))
		text.WriteByte('\n')
	}
	unchanged = text.Len() > 0 && text.String() == t.shown
	t.shown = text.String()
	return t.shown, unchanged
}

// dropBlankScreens takes each screenful of blanks out of the history. That is how curses clears a dumb terminal.
func (t *terminal) dropBlankScreens() {
	h, area := &t.history, t.height*t.width-1
	if len(h.buffer) < area || h.gapBytes > 0 {
		return
	}
	screenful := bytes.Repeat([]byte{' '}, area)
	var kept []byte
	for rest := h.buffer; len(rest) > 0; {
		before, after, found := bytes.Cut(rest, screenful)
		kept = append(kept, before...)
		if !found {
			break
		}
		rest = bytes.TrimLeft(after, " ")
		if extra := len(after) - len(rest); extra > t.width {
			kept = append(append(kept, screenful...), after[:extra]...)
			continue
		}
		if !endsLine(kept) {
			kept = append(kept, '\n')
		}
		if !h.redrawn || h.redrawnAt > len(kept) {
			h.redrawn, h.redrawnAt = true, len(kept)
		}
		t.moved, t.lost = true, true
	}
	h.buffer = kept
}
