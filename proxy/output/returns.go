package output

import (
	"bytes"
	"regexp"
	"unicode"
)

// A bare CR starts the next state of a progress line, but it also ends each line of an old Mac file
// or of some spreadsheets' exports. Only the text tells the two apart.
const (
	// maxComparisons and maxComparedBytes bound the work for one run of CRs.
	maxComparisons   = 16
	maxComparedBytes = 200
	maxUnitLength    = 3
)

var (
	thousands = regexp.MustCompile(`\d(,\d{3})+[ /]|[ /]\d{1,3}(,\d{3})+\b`)
	// fields matches CSV and its kin, JSON, and columns of plain numbers.
	fields        = regexp.MustCompile(`[^ ][,;][^ ]|\w\|\w|":|^[^ ]*\t[^ ]*$|^ *[-+.\d]*\d( +[-+.\d]*\d)+ *$`)
	progressMarks = regexp.MustCompile(`\d ?%|[\[(] *\d+/\d+[\])]`)
)

// separatesData reports whether the bare CRs in text end lines of data. The text starts with one, and first comes before it.
// If an erase follows the text, then its last part is known to be a redraw.
func separatesData(first, text []byte, eraseFollows bool) bool {
	if eraseFollows {
		text = text[:bytes.LastIndexByte(text, '\r')]
	}
	previous, compared, data := first, 0, 0
	for part := range bytes.SplitSeq(text, []byte{'\r'}) {
		if len(part) == 0 {
			continue
		}
		if len(previous) > 0 {
			compared++
			if !isNextState(previous, part) {
				data++
			}
		}
		previous = part
		if compared == maxComparisons {
			break
		}
	}
	// To hide data is worse than to show progress, so a third is enough.
	return data > 0 && 3*data >= compared
}

// isNextState reports whether a line looks like a later state of the line before it.
func isNextState(before, after []byte) bool {
	covers := len(after) >= len(before)
	before, after = before[:min(len(before), maxComparedBytes)], after[:min(len(after), maxComparedBytes)]
	if isBlank(before) || isBlank(after) {
		return true
	}
	if hasFields(before) && hasFields(after) {
		return false
	}
	wordsBefore, wordsAfter := words(before), words(after)
	firstBefore, _, _ := bytes.Cut(wordsBefore, []byte{' '})
	firstAfter, _, _ := bytes.Cut(wordsAfter, []byte{' '})
	return bytes.Equal(wordsBefore, wordsAfter) ||
		covers && bytes.Equal(firstBefore, firstAfter) ||
		progressMarks.Match(before) && progressMarks.Match(after)
}

func hasFields(line []byte) bool {
	return fields.Match(line) && fields.Match(thousands.ReplaceAll(line, []byte{'#'}))
}

// words returns a line's words, each followed by a space. Digits are left out, and so are units, as in 976k.
func words(line []byte) (text []byte) {
	for word := range bytes.FieldsFuncSeq(line, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		letters := bytes.Map(onlyLetters, word)
		isFigure := word[0] <= '9' && len(letters) <= maxUnitLength
		if !isFigure {
			text = append(append(text, letters...), ' ')
		}
	}
	return text
}

// carriageReturn takes a bare CR. The rest of its line is held back, until it shows what the CR is for.
func (f *flow) carriageReturn() {
	if len(f.held) == 0 || len(f.held) >= maxBacklog {
		f.catchUp()
	}
	f.held = append(f.held, '\r')
}

// hold adds the start of text to the held line, and returns the rest.
func (f *flow) hold(text []byte) (rest []byte) {
	line, _, _ := bytes.Cut(text, lineBreak)
	n := characterStart(line, min(len(line), max(maxBacklog-len(f.held), 0)))
	f.held = append(f.held, line[:n]...)
	if n < len(text) {
		f.release(false)
	}
	return text[n:]
}

// release takes the held line as lines of data, or draws its states over each other.
func (f *flow) release(eraseFollows bool) {
	held := f.held
	if len(held) == 0 {
		return
	}
	f.held = held[:0]
	var first []byte
	if f.row().unread && len(held) > 1 {
		first = f.lineAtCursor()
	}
	if separatesData(first, held, eraseFollows) {
		if len(f.row().cells) == 0 {
			held = held[1:]
		}
		f.queue(bytes.ReplaceAll(held, []byte{'\r'}, lineBreak))
		return
	}
	for state := range bytes.SplitSeq(held[1:], []byte{'\r'}) {
		f.moveTo(0, f.y)
		f.layOut(state)
	}
}
