package output

import (
	"bytes"
	"slices"
	"strings"
)

const (
	// maxNewsLines and maxNewsLineUnits keep News to a glance.
	maxNewsLines     = 5
	maxNewsLineUnits = 200
	// newsCandidates is how far back News looks for the line that heads a stack trace.
	newsCandidates = 60
)

// News is a summary of recent output.
type News struct {
	// Lines counts the new lines that are not blank. On a screen, it counts the changed rows.
	Lines int
	// Last has the last few of those lines, in order and without line breaks. Long ones are clipped.
	Last []string
}

// News returns what was printed since the last News or Read, and leaves it unread.
// Last takes at most room units, counting a line break after each line.
func (l *Log) News(room int) News {
	if !l.hasNews {
		return News{}
	}
	l.hasNews = false
	pending := l.terminal.pendingText()
	settled, dropped := l.terminal.history.takeNews()

	// Lines that were still pending at the last News come by again, and are not new.
	told := l.toldLines
	l.toldLines = countLines(pending)
	var fresh [][]byte
	for line := range bytes.Lines(slices.Concat(settled, pending)) {
		line = bytes.TrimRight(line, blanks)
		switch {
		case len(line) == 0:
		case told[string(line)] > 0:
			told[string(line)]--
		default:
			fresh = append(fresh, line)
		}
	}
	for _, count := range told {
		dropped = max(dropped-count, 0)
	}
	return News{Lines: dropped + len(fresh), Last: lastLines(fresh[max(len(fresh)-newsCandidates, 0):], room)}
}

// countLines returns how often each line occurs, without its trailing blanks. Blank lines are left out.
func countLines(text []byte) map[string]int {
	counts := map[string]int{}
	for line := range bytes.Lines(text) {
		counts[string(bytes.TrimRight(line, blanks))]++
	}
	delete(counts, "")
	return counts
}

// lastLines chooses the last lines that fit in room. Unindented lines go first, since those name the error in a stack trace.
func lastLines(lines [][]byte, room int) []string {
	chosen, count := make([]string, len(lines)), 0
	longest := min(maxNewsLineUnits, room-1)
	for _, wantIndented := range []bool{false, true} {
		for i, line := range slices.Backward(lines) {
			indented := line[0] == ' ' || line[0] == '\t'
			if indented != wantIndented {
				continue
			}
			text := clip(line, longest)
			if text == "" || count == maxNewsLines || Units(text) >= room {
				break
			}
			chosen[i], count, room = text, count+1, room-Units(text)-1
		}
	}
	if count == 0 {
		return nil
	}
	return slices.DeleteFunc(chosen, func(line string) bool { return line == "" })
}

// clip returns a line in at most some units, with a mark in place of an end that does not fit.
func clip(line []byte, units int) string {
	switch {
	case units < 2:
		return ""
	case (size{units, 1}).holds(line):
		return string(line)
	}
	return strings.TrimRight(string(head(line, size{units - 1, 1})), blanks) + "…"
}
