package output

import "unicode/utf8"

// A history is the unread text that can no longer change. Of long text it keeps the start and the end.
type history struct {
	keep   int // bytes, at either end
	buffer []byte

	gapAt, gapBytes, gapLines int // what is missing from the middle

	needsBreak bool // the last line is over, though no line break was printed
	redrawn    bool
	redrawnAt  int // where the first line to be redrawn was, if there was one

	newsAt      int // where the text that News has not seen starts
	droppedNews int // how many lines of that text, not counting blank ones, went into the gap
}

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

func (h *history) markRedrawn() {
	if !h.redrawn {
		h.add(nil)
		h.redrawn, h.redrawnAt = true, len(h.buffer)
	}
}

func (h *history) dropMiddle() {
	if h.gapBytes == 0 {
		h.gapAt = characterStart(h.buffer, h.keep)
	}
	to := characterStart(h.buffer, len(h.buffer)-h.keep)
	h.gapBytes += to - h.gapAt
	h.gapLines += lines(h.buffer[h.gapAt:to])
	if h.newsAt < to {
		h.droppedNews += filledLines(h.buffer[max(h.newsAt, h.gapAt):to]) - 1
	}
	h.newsAt = max(h.newsAt-(to-h.gapAt), min(h.newsAt, h.gapAt))
	h.buffer = append(h.buffer[:h.gapAt], h.buffer[to:]...)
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

// characterStart returns the start of the character that holds text[i].
func characterStart(text []byte, i int) int {
	for i > 0 && i < len(text) && !utf8.RuneStart(text[i]) {
		i--
	}
	return i
}
