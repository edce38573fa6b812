package histexpand

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// A scanner reads a line as the expander of bash 3.2 was measured to. That reads it twice, by
// slightly different rules: once to see whether there is anything to do, and once to do it.
type scanner struct {
	line    string
	extglob bool
	// The last closing brackets, so that looking ahead for one takes no time.
	lastSquare, lastBrace, lastParen int
}

func newScanner(line string, extglob bool) scanner {
	return scanner{
		line: line, extglob: extglob,
		lastSquare: strings.LastIndexByte(line, ']'),
		lastBrace:  strings.LastIndexByte(line, '}'),
		lastParen:  strings.LastIndexByte(line, ')'),
	}
}

// designators yields each ! that the first reading finds. There, a backslash protects only a
// few characters, and a ! that belongs to shell syntax is passed over.
func (s scanner) designators() iter.Seq[int] {
	protects := func(next byte, inDouble bool) bool {
		return next == '\'' || next == '!' || next == '"' && inDouble
	}
	return func(yield func(int) bool) {
		doubled := -1
		for at := range s.exposed(protects) {
			if s.line[at] != '!' || at == doubled || s.isSyntax(at) {
				continue
			}
			doubled = at + 1
			if !yield(at) {
				return
			}
		}
	}
}

// fate returns what the second reading does. There, a backslash protects anything.
func (s scanner) fate() Fate {
	fate, doubled := Intact, -1
	for at := range s.exposed(func(next byte, _ bool) bool { return next < utf8.RuneSelf }) {
		switch {
		case s.line[at] != '!':
			// In a UTF-8 locale the line is cut short here; in others it is not.
			return Lost
		case at != doubled:
			fate = fateOf(s.line[at+1:])
			if fate != Rewritten {
				return fate
			}
			doubled = at + 1
		}
	}
	return fate
}

// exposed yields what matters outside single quotes and comments: each ! that has something
// to name after it, and each byte beyond ASCII.
func (s scanner) exposed(protects func(next byte, inDouble bool) bool) iter.Seq[int] {
	return func(yield func(int) bool) {
		inDouble := false
		for i := 0; i < len(s.line)-1; i++ {
			switch next := s.line[i+1]; s.line[i] {
			case '\\':
				if protects(next, inDouble) {
					i++
				}
			case '"':
				inDouble = !inDouble
			case '\'':
				if inDouble {
					continue
				}
				length := strings.IndexByte(s.line[i+1:], '\'')
				if length < 0 {
					return
				}
				i += 1 + length
			case '#':
				if i == 0 || strings.IndexByte(" \t;&()|<>", s.line[i-1]) >= 0 {
					return
				}
			case '!':
				if strings.IndexByte(" \t=", next) < 0 && !yield(i) {
					return
				}
			default:
				if s.line[i] >= utf8.RuneSelf && !yield(i) {
					return
				}
			}
		}
	}
}

// isSyntax reports whether the ! at the offset is that of [!…], ${!…} or !(…).
func (s scanner) isSyntax(at int) bool {
	before := s.line[:at]
	return strings.HasSuffix(before, "[") && s.lastSquare > at ||
		strings.HasSuffix(before, "${") && s.lastBrace > at ||
		s.extglob && s.line[at+1] == '(' && s.lastParen > at+1
}

// fateOf says what the designator whose text follows the ! does to the line.
func fateOf(event string) Fate {
	switch {
	case strings.IndexByte("!$^*", event[0]) >= 0 && strings.IndexByte(":^$*%-", event[1]) < 0:
		return Rewritten
	case isLetter(event[0]) && !mayStartEarlierLine(event):
		return Dropped
	}
	return Lost
}

// mayStartEarlierLine reports whether the event's name could match a line that the harness typed.
func mayStartEarlierLine(event string) bool {
	n := 0
	for n < len(event) && isLetter(event[n]) {
		n++
	}
	return strings.HasPrefix("printf", event[:n]) || strings.HasPrefix("stty", event[:n])
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
