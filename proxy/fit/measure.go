package fit

import (
	"bytes"
	"unicode/utf16"
	"unicode/utf8"
)

// Units returns text's length as the harness counts it, in UTF-16 units.
func Units(text []byte) int {
	n := 0
	for _, r := range string(text) {
		n += utf16.RuneLen(r)
	}
	return n
}

func lines(text []byte) int { return bytes.Count(text, []byte{'\n'}) }

func fits(text []byte, room int) bool {
	return (len(text) <= room || Units(text) <= room) && lines(text) < maxLines
}

// head returns the longest start of text that has at most room units and lineRoom lines, but at
// least atLeast bytes. It has whole characters, and whole lines unless that would halve it.
func head(text []byte, room, lineRoom, atLeast int) []byte {
	n := 0
	for n < len(text) && lineRoom > 0 && utf8.FullRune(text[n:]) {
		r, size := utf8.DecodeRune(text[n:])
		if room -= utf16.RuneLen(r); room < 0 {
			break
		}
		if r == '\n' {
			lineRoom--
		}
		n += size
	}
	if end := bytes.LastIndexByte(text[:n], '\n') + 1; n < len(text) && end > n/2 {
		n = end
	}
	return text[:max(n, atLeast)]
}

// tail is as head, for the end of text.
func tail(text []byte, room, lineRoom int) []byte {
	from := len(text)
	for from > 0 && lineRoom > 0 {
		r, size := utf8.DecodeLastRune(text[:from])
		if room -= utf16.RuneLen(r); room < 0 {
			break
		}
		if r == '\n' {
			lineRoom--
		}
		from -= size
	}
	if from > 0 {
		if i := bytes.IndexByte(text[from-1:], '\n'); i >= 0 && i < (len(text)-from)/2 {
			from += i
		}
	}
	return text[from:]
}
