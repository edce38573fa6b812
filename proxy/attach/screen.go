package attach

import (
	"bytes"
	"io"
	"slices"
	"strings"
)

const (
	enterAlternate = "\x1b[?1049h"
	leaveAlternate = "\x1b[?1049l"
	// resetModes undoes what a job may have left on: colours, line-drawing characters, a hidden cursor, no wrapping,
	// application keys, mouse and focus reports, bracketed paste, and a scrolling region (which moves the cursor).
	resetModes = "\x1b[m\x1b(B\x1b[?25h\x1b[?7h\x1b[?1l\x1b>\x1b[?1000;1002;1003;1004;1006;2004l" + "\x1b7\x1b[r\x1b8"
	// cursorQuery has been answered by the job's own terminal. A second answer would reach the job as keys.
	cursorQuery = "\x1b[6n"
)

// A screen is the person's terminal, in raw mode. Errors in writing are left to show as the end of its input.
type screen struct {
	out         io.Writer
	midLine     bool
	inAlternate bool
	tail        []byte // the last output, in case a switch of screens is split between two writes
}

func (s *screen) write(text string) {
	if text != "" {
		_, _ = io.WriteString(s.out, text)
		s.midLine = text[len(text)-1] != '\n'
	}
}

func (s *screen) endLine() {
	if s.midLine {
		s.write("\r\n")
	}
}

// say prints dshell's own words on a line of their own.
func (s *screen) say(text string) {
	s.endLine()
	s.write("dshell: " + text + "\r\n")
}

// show passes on a job's output.
func (s *screen) show(output []byte) {
	recent := slices.Concat(s.tail, output)
	entered, left := bytes.LastIndex(recent, []byte(enterAlternate)), bytes.LastIndex(recent, []byte(leaveAlternate))
	if entered != left {
		s.inAlternate = entered > left
	}
	s.tail = bytes.Clone(recent[max(0, len(recent)-len(enterAlternate)):])
	s.write(strings.ReplaceAll(string(output), cursorQuery, ""))
}

// reset undoes the job's changes to the terminal.
func (s *screen) reset() {
	if s.inAlternate {
		s.write(leaveAlternate)
		s.midLine = false
	}
	_, _ = io.WriteString(s.out, resetModes)
}
