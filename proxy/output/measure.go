package output

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// bytesPerUnit is the most UTF-8 bytes that one UTF-16 unit can take.
const bytesPerUnit = 3

// blanks are the characters that show nothing.
const blanks = " \t\n\v\f"

var lineBreak = []byte{'\n'}

// Units returns text's length as the harness counts it, in UTF-16 units.
func Units(text string) int {
	n := 0
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

func lines(text []byte) int { return bytes.Count(text, lineBreak) }

func isBlank(text []byte) bool { return len(bytes.TrimLeft(text, blanks)) == 0 }

// Bulk output is scanned eight bytes at a time, as words. These have the lowest and the highest bit of each byte set.
const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// bytesBelow returns a word with the high bit set in each byte that is below an ASCII limit.
func bytesBelow(word uint64, limit byte) uint64 {
	return ^((word | highBits) - lowBits*uint64(limit) | word) & highBits
}

// blankLines counts the lines that hold only blanks. The first line does not count, since its start may be missing.
func blankLines(text []byte) (count int) {
	for i := 1; i < len(text); {
		// Only an LF that follows a blank can end such a line.
		for ; i+8 <= len(text); i += 8 {
			previous, word := binary.LittleEndian.Uint64(text[i-1:]), binary.LittleEndian.Uint64(text[i:])
			found := bytesBelow(previous, ' '+1) & bytesBelow(word^lowBits*'\n', 1)
			if found != 0 {
				i += bits.TrailingZeros64(found) / 8
				break
			}
		}
		if i < len(text) && text[i] == '\n' {
			before := i - 1
			for before > 0 && text[before] != '\n' && strings.IndexByte(blanks, text[before]) >= 0 {
				before--
			}
			if text[before] == '\n' {
				count++
			}
		}
		i++
	}
	return count
}

// asciiLength returns how many of the first bytes are printable ASCII.
func asciiLength(text []byte) (n int) {
	for n < len(text) && text[n] >= ' ' && text[n] <= '~' {
		n++
	}
	return n
}

// characterStart returns the start of the character that holds text[i].
func characterStart(text []byte, i int) int {
	for i > 0 && i < len(text) && !utf8.RuneStart(text[i]) {
		i--
	}
	return i
}

// endsLine reports whether what follows text starts a line.
func endsLine(text []byte) bool { return len(text) == 0 || text[len(text)-1] == '\n' }

// A size is what a text takes, or may take.
type size struct{ units, lines int }

func sizeOf(text []byte) size { return size{Units(string(text)), lines(text)} }

func (s size) minus(other size) size { return size{s.units - other.units, s.lines - other.lines} }

func (s size) quarters(n int) size { return size{s.units * n / 4, s.lines / 4 * n} }

// holds reports whether text fits. The harness drops the last line break before it counts.
func (s size) holds(text []byte) bool {
	text = bytes.TrimSuffix(text, lineBreak)
	if len(text) > bytesPerUnit*s.units || lines(text) >= s.lines {
		return false
	}
	return len(text) <= s.units || Units(string(text)) <= s.units
}

// head returns the longest start of text that fits. It has whole characters, and whole lines unless that would halve it.
func head(text []byte, room size) []byte {
	n := 0
	for n < len(text) && room.lines > 0 {
		r, width := utf8.DecodeRune(text[n:])
		room.units -= utf16.RuneLen(r)
		if room.units < 0 {
			break
		}
		if r == '\n' {
			room.lines--
		}
		n += width
	}
	end := bytes.LastIndexByte(text[:n], '\n') + 1
	if n < len(text) && end > n/2 {
		n = end
	}
	return text[:n]
}

// tail returns the longest end of text that fits, cut in the same way as by head.
func tail(text []byte, room size) []byte {
	from := len(text)
	for from > 0 && room.lines > 0 {
		r, width := utf8.DecodeLastRune(text[:from])
		room.units -= utf16.RuneLen(r)
		if room.units < 0 {
			break
		}
		if r == '\n' {
			room.lines--
		}
		from -= width
	}
	if from > 0 {
		i := bytes.IndexByte(text[from-1:], '\n')
		if i >= 0 && i < (len(text)-from)/2 {
			from += i
		}
	}
	return text[from:]
}
