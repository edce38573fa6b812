package output

import (
	"encoding/binary"
	"unicode/utf8"
)

const (
	esc      = 0x1b
	shiftOut = 0x0e
	shiftIn  = 0x0f
	// crlf is the control that stands for a CR and an LF.
	crlf = '\n'
	// maxNumber bounds a sequence's numbers.
	maxNumber = 1 << 16
)

// A sink takes what a decoder finds. It must not keep its arguments.
type sink interface {
	// text takes whole UTF-8 characters, with LFs and tabs.
	text(p []byte)
	// unprintable takes a NUL, or a byte that is not UTF-8.
	unprintable(c byte)
	// control takes CR, crlf, backspace, shiftOut or shiftIn.
	control(c byte)
	// sequence takes an escape sequence, unless it is a string, is malformed or only sets colours.
	sequence(s *sequence)
}

// A sequence is ESC, perhaps "[" and numbers, and a final byte.
type sequence struct {
	csi          bool
	private      byte // such as '?', or 0
	intermediate byte // such as '(', or 0
	final        byte
	numbers      [8]int // a missing number is 0
	last         int    // the index of the last number
}

// count returns the number at index i, or 1 in place of 0.
func (s *sequence) count(i int) int { return max(s.numbers[i], 1) }

func (s *sequence) savesCursor() bool { return s.csi && s.final == 's' || !s.csi && s.final == '7' }

func (s *sequence) restoresCursor() bool { return s.csi && s.final == 'u' || !s.csi && s.final == '8' }

// isAbsoluteMove reports whether the sequence sends the cursor to a row by its number.
func (s *sequence) isAbsoluteMove() bool {
	return s.csi && (s.final == 'H' || s.final == 'f' || s.final == 'd')
}

// target returns where an absolute move sends a cursor that is in column from.
func (s *sequence) target(from int) (x, y int) {
	if s.final == 'd' {
		return from, s.count(0) - 1
	}
	return s.count(1) - 1, s.count(0) - 1
}

// region returns the rows that the sequence chooses for scrolling, if they are valid.
func (s *sequence) region(height int) (rows region, ok bool) {
	rows = region{s.count(0) - 1, height - 1}
	if s.numbers[1] > 0 {
		rows.bottom = min(s.numbers[1], height) - 1
	}
	return rows, rows.top < rows.bottom
}

// leavesLine reports whether text that follows the sequence is apart from the text before it.
func (s *sequence) leavesLine() bool {
	if s.private != 0 || s.intermediate != 0 {
		return false
	}
	switch s.final {
	case 'A', 'B', 'E', 'F', 'H', 'd', 'f':
		return s.csi
	case 'G':
		return s.csi && s.count(0) == 1
	case 'J':
		return s.csi && s.numbers[0] == 2
	case 'c', 'M', '8':
		return !s.csi
	}
	return false
}

type decoderState uint8

const (
	inText decoderState = iota
	afterCR
	inCharacter
	afterEscape
	inCSI
	inString
	afterSequence
)

// A decoder follows a stream, however that is cut up. Unlike a terminal, it ends an unfinished sequence
// at the next line break, so that one stray ESC cannot hide all that follows. The zero value is ready.
type decoder struct {
	state     decoderState
	current   sequence
	malformed bool
	character []byte // the first bytes of an unfinished character
	shifts    bool   // a second character set was chosen, so shiftOut and shiftIn are controls
}

// special is 1 for each byte that is not plain ASCII text.
var special = func() (table [256]uint8) {
	for _, c := range []byte{0, '\a', '\b', '\r', shiftOut, shiftIn, esc} {
		table[c] = 1
	}
	for c := utf8.RuneSelf; c < len(table); c++ {
		table[c] = 1
	}
	return table
}()

// textLength returns how many of the first bytes are text.
func textLength(p []byte) int {
	n := 0
	for n < len(p) {
		for n+8 <= len(p) && isPlainWord(binary.LittleEndian.Uint64(p[n:])) {
			n += 8
		}
		for end := min(n+8, len(p)); n < end; {
			if special[p[n]] == 0 {
				n++
				continue
			}
			_, size := utf8.DecodeRune(p[n:])
			if size == 1 {
				return n
			}
			n += size
		}
	}
	return n
}

// isPlainWord reports whether eight bytes are all ASCII, with no control character but tab and LF.
func isPlainWord(word uint64) bool {
	tabsAndLFs := bytesBelow(word, '\n'+1) &^ bytesBelow(word, '\t')
	return word&highBits|bytesBelow(word, ' ')&^tabsAndLFs == 0
}

func (d *decoder) feed(p []byte, to sink) {
	for len(p) > 0 {
		// A step that takes no bytes changes the state.
		var n int
		switch d.state {
		case inText:
			n = d.stepText(p, to)
		case afterCR:
			d.state = inText
			if p[0] == '\n' {
				to.control(crlf)
				n = 1
			} else {
				to.control('\r')
			}
		case inCharacter:
			n = d.stepCharacter(p[0], to)
		case afterEscape:
			n = d.stepEscape(p[0], to)
		case inCSI:
			n = d.stepCSI(p, to)
		case inString:
			n = d.stepString(p)
		case afterSequence:
			// Some terminals' code for plain text ends in shiftIn.
			if p[0] == shiftIn {
				to.control(shiftIn)
				n = 1
			}
			d.state = inText
		}
		p = p[n:]
	}
}

// finish gives up waiting for the rest of anything.
func (d *decoder) finish(to sink) {
	if d.state == afterCR {
		to.control('\r')
	}
	for _, c := range d.character {
		to.unprintable(c)
	}
	d.state, d.character = inText, d.character[:0]
}

func (d *decoder) stepText(p []byte, to sink) int {
	n := 0
	if p[0] != esc {
		n = textLength(p)
	}
	if n > 0 {
		to.text(p[:n])
	}
	if n == len(p) {
		return n
	}
	switch c := p[n]; c {
	case esc:
		d.state, d.current, d.malformed = afterEscape, sequence{}, false
	case '\r':
		d.state = afterCR
	case '\a':
	case '\b':
		to.control(c)
	case shiftOut, shiftIn:
		if d.shifts {
			to.control(c)
		} else {
			to.text(p[n : n+1])
		}
	default:
		if utf8.FullRune(p[n:]) {
			to.unprintable(c)
		} else {
			d.state, d.character = inCharacter, append(d.character, c)
		}
	}
	return n + 1
}

func (d *decoder) stepCharacter(c byte, to sink) int {
	d.character = append(d.character, c)
	switch {
	case !utf8.FullRune(d.character):
	case utf8.Valid(d.character):
		to.text(d.character)
		d.state, d.character = inText, d.character[:0]
	default:
		d.character = d.character[:len(d.character)-1]
		d.finish(to)
		return 0
	}
	return 1
}

func (d *decoder) stepEscape(c byte, to sink) int {
	s := &d.current
	switch {
	case c < ' ' || c > '~':
		d.state = inText
		return 0
	case c < '0':
		s.intermediate = c
	case s.intermediate == 0 && c == '[':
		d.state, s.csi = inCSI, true
	case s.intermediate == 0 && (c == ']' || c == 'P' || c == 'X' || c == '^' || c == '_' || c == 'k'):
		d.state = inString
	default:
		d.state, s.final = afterSequence, c
		d.shifts = d.shifts || s.intermediate == ')'
		to.sequence(s)
	}
	return 1
}

func (d *decoder) stepCSI(p []byte, to sink) int {
	s := &d.current
	for i, c := range p {
		switch {
		case c >= '0' && c <= '9':
			s.numbers[s.last] = min(s.numbers[s.last]*10+int(c-'0'), maxNumber)
		case c >= '@' && c <= '~':
			d.state, s.final = afterSequence, c
			if c != 'm' && !d.malformed {
				to.sequence(s)
			}
			return i + 1
		case c == ';' && s.last < len(s.numbers)-1:
			s.last++
		case c >= '<' && c <= '?':
			s.private = c
		case c < ' ' || c > '~':
			d.state = inText
			return i
		default:
			d.malformed = true
		}
	}
	return len(p)
}

// stepString skips a title, a picture or the like. Its usual end, ESC \, is a sequence of its own.
func (d *decoder) stepString(p []byte) int {
	for i, c := range p {
		if c == esc || c == '\a' || c == '\n' || c == '\r' {
			d.state = inText
			return i
		}
	}
	return len(p)
}

var hexEscapes = func() (table [256][4]byte) {
	const digits = "0123456789abcdef"
	for c := range table {
		table[c] = [4]byte{'\\', 'x', digits[c>>4], digits[c&15]}
	}
	return table
}()

// hexEscape returns c as \xNN.
func hexEscape(c byte) []byte { return hexEscapes[c][:] }
