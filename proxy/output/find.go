package output

import (
	"bytes"
	"regexp"
	"slices"
	"unicode/utf8"
)

const (
	// maxFindLine is how much of one line is matched at a time.
	maxFindLine = 64 << 10
	// maxFindBack is how much earlier output Find reads back from the file.
	maxFindBack = 8 << 20
)

// Find looks for a visible line that matches, in what is unread and in all later output. A nil pattern ends the search.
// Each state of a redrawn line counts, and so does an unfinished line.
func (l *Log) Find(pattern *regexp.Regexp) {
	l.finder = finder{pattern: pattern}
	if pattern == nil {
		return
	}
	unread, whole := l.record.unread(maxFindBack)
	if !whole {
		// The history and the rows have both ends of what the file lacks.
		pending, h := l.terminal.pendingText(), &l.terminal.history
		l.finder.text(h.buffer[:h.gapAt])
		l.finder.endLine()
		l.finder.text(h.buffer[h.gapAt:])
		l.finder.text(pending)
	}
	if len(unread) > 0 {
		l.finder.endLine()
		new(decoder).feed(unread, &l.finder)
	}
}

// Found reports whether a line has matched since Find.
func (l *Log) Found() bool {
	f := &l.finder
	if f.pattern == nil || f.found {
		return f.found
	}
	if len(f.line) > 0 && f.pattern.Match(f.line) {
		f.found = true
	} else if l.unread {
		f.found = slices.ContainsFunc(l.terminal.redrawnLines(), f.pattern.MatchString)
	}
	return f.found
}

// A finder is a sink that matches each line.
type finder struct {
	pattern *regexp.Regexp
	found   bool
	line    []byte // the unfinished line
}

func (f *finder) text(p []byte) {
	for f.pattern != nil && !f.found && len(p) > 0 {
		line, rest, ended := bytes.Cut(p, lineBreak)
		f.line, p = append(f.line, line...), rest
		if ended {
			f.found, f.line = f.pattern.Match(f.line), f.line[:0]
		} else if len(f.line) > maxFindLine {
			f.found = f.pattern.Match(f.line)
			f.line = f.line[:copy(f.line, f.line[len(f.line)-maxFindLine/16:])]
		}
	}
}

func (f *finder) endLine() {
	if len(f.line) > 0 {
		f.text(lineBreak)
	}
}

func (f *finder) unprintable(c byte) { f.text(hexEscape(c)) }

func (f *finder) control(c byte) {
	switch {
	case c == crlf:
		f.text(lineBreak)
	case c == '\r':
		f.endLine()
	case c == '\b' && len(f.line) > 0:
		_, n := utf8.DecodeLastRune(f.line)
		f.line = f.line[:len(f.line)-n]
	}
}

func (f *finder) sequence(s *sequence) {
	if len(f.line) > 0 && s.leavesLine() {
		f.endLine()
	}
}
