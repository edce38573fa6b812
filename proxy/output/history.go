package output

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A history is the unread text that can no longer change. Of long text it keeps the start and the end.
type history struct {
	keep   int // bytes, at either end
	buffer []byte

	gapAt, gapBytes, gapLines int // what is missing from the middle

	needsBreak bool     // the last line is over, though no line break was printed
	frame      []string // the unread lines that the last clear removed, until settleFrame

	newsAt      int // where the text that News has not seen starts
	droppedNews int // how many lines of that text, not counting blank ones, went into the gap
}

// newHistory returns a history that can fill a View of limit units from either end.
func newHistory(limit int) history { return history{keep: bytesPerUnit*limit + 2*utf8.UTFMax} }

func (h *history) add(text []byte) {
	if h.needsBreak && !endsLine(h.buffer) {
		h.buffer = append(h.buffer, '\n')
	}
	h.needsBreak = false
	h.buffer = append(h.buffer, text...)
	if len(h.buffer) > 4*h.keep {
		h.dropMiddle()
	}
}

// addLine adds text as a line of its own.
func (h *history) addLine(line string) {
	h.needsBreak = true
	h.add([]byte(line + "\n"))
}

func (h *history) dropMiddle() {
	if h.gapBytes == 0 {
		h.gapAt = characterStart(h.buffer, h.keep)
	}
	to := characterStart(h.buffer, len(h.buffer)-h.keep)
	dropped := h.buffer[h.gapAt:to]
	lineCount := lines(dropped)
	h.gapBytes += len(dropped)
	h.gapLines += lineCount
	if h.newsAt < to {
		from := max(h.newsAt, h.gapAt)
		h.droppedNews += lineCount - lines(h.buffer[h.gapAt:from]) - blankLines(h.buffer[from:to])
	}
	h.newsAt = max(h.newsAt-len(dropped), min(h.newsAt, h.gapAt))
	h.buffer = append(h.buffer[:h.gapAt], h.buffer[to:]...)
}

// trimSpaces removes the spaces at the end.
func (h *history) trimSpaces() {
	h.buffer = h.buffer[:h.gapAt+len(bytes.TrimRight(h.buffer[h.gapAt:], " "))]
	h.newsAt = min(h.newsAt, len(h.buffer))
}

// settleFrame adds the lines of the last frame, but for those that the next frame repeats with other figures.
// It reports whether there were any such repeats.
func (h *history) settleFrame(next []string) (repeats bool) {
	frame := h.frame
	if frame == nil {
		return false
	}
	h.frame = nil
	shapes := make(map[string]bool, len(next))
	for _, line := range next {
		shapes[shape(line)] = true
	}
	isRepeated := func(line string) bool { return strings.TrimSpace(line) != "" && shapes[shape(line)] }
	repeats = slices.ContainsFunc(frame, isRepeated)
	for _, line := range frame {
		if !repeats || line != "" && !isRepeated(line) {
			h.addLine(line)
		}
	}
	return repeats
}

// shape returns what stays the same in a line whose figures change.
func shape(line string) string {
	letters := strings.Map(onlyLetters, line)
	if letters == "" && strings.TrimSpace(line) != "" {
		return "0"
	}
	return letters
}

func onlyLetters(r rune) rune {
	if unicode.IsLetter(r) {
		return r
	}
	return -1
}

// takeNews returns the text that was added since the last call, and how many lines of it are missing.
func (h *history) takeNews() (text []byte, dropped int) {
	text, dropped = h.buffer[h.newsAt:], h.droppedNews
	h.newsAt, h.droppedNews = len(h.buffer), 0
	return text, dropped
}

// take returns the history and starts again.
func (h *history) take() history {
	taken := *h
	*h = history{keep: h.keep}
	return taken
}
