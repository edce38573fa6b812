package printable

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// ellipsis marks a cut, and takes one column.
const ellipsis = "…"

// RuneWidth returns how many cells a terminal gives a character: 0, 1 or 2.
func RuneWidth(r rune) int {
	switch {
	case r < ' ' || r >= 0x7f && r < 0xa0:
		return 0
	case r < 0x300 || r >= 0x2500 && r < 0x25a0: // Latin letters, bars and boxes are too common to look up
		return 1
	case r >= 0x4e00 && r < 0xa000: // and so are Chinese characters
		return 2
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf), r >= 0x1160 && r < 0x1200: // the latter join a Korean syllable
		return 0
	}
	kind := width.LookupRune(r).Kind()
	if kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// columnsOf allows for terminals on which U+FE0F widens the character before it into an emoji.
func columnsOf(r rune) int {
	if r == '\ufe0f' {
		return 1
	}
	return RuneWidth(r)
}

// Width returns how many columns a printable line takes on a terminal.
func Width(line string) (columns int) {
	for _, r := range line {
		columns += columnsOf(r)
	}
	return columns
}

// start returns the longest start of line that fits.
func start(line string, columns int) string {
	for i, r := range line {
		columns -= columnsOf(r)
		if columns < 0 {
			return line[:i]
		}
	}
	return line
}

// CutEnd returns a printable line that fits in columns, with a mark in place of an end that does not.
func CutEnd(line string, columns int) string {
	if Width(line) <= columns {
		return line
	}
	return start(line, columns-1) + ellipsis
}

// CutStart is as CutEnd, but keeps the end, as suits a path.
func CutStart(line string, columns int) string { return reverse(CutEnd(reverse(line), columns)) }

func reverse(text string) string {
	runes := []rune(text)
	slices.Reverse(runes)
	return string(runes)
}

// Wrap breaks a printable line into at most limit that fit in columns, at spaces where it can. It cuts the last.
func Wrap(line string, columns, limit int) []string {
	var lines []string
	for len(lines) < limit-1 && Width(line) > columns {
		first := start(line, columns)
		space := strings.LastIndex(first, " ")
		if space > 0 && line[len(first)] != ' ' {
			first = first[:space]
		}
		lines, line = append(lines, first), strings.TrimLeft(line[len(first):], " ")
	}
	return append(lines, CutEnd(line, columns))
}
