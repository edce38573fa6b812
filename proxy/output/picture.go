package output

import (
	"fmt"
	"slices"
	"strings"
)

// A picture is a screen as it was at one Read.
type picture struct {
	lines  []string // the rows, without trailing spaces, down to the last that is not blank
	cursor position
	dumb   bool
}

func (p picture) line(y int) string {
	if y >= len(p.lines) {
		return ""
	}
	return p.lines[y]
}

// render returns the text for a reader who last saw an earlier picture. note returns a whole line, or "".
// afterText says that ordinary text comes before the screen.
func (p picture) render(earlier picture, afterText bool, note func(Omission) string) string {
	if len(p.lines) == 0 {
		return ""
	}
	if slices.Equal(p.lines, earlier.lines) {
		omission := Omission{Screen: true, Unchanged: true}
		if p.cursor != earlier.cursor && p.cursor.y >= 0 {
			omission.CursorRow, omission.CursorColumn = p.cursor.y+1, p.cursor.x+1
		}
		return note(omission)
	}
	whole := p.folded(note)
	if len(earlier.lines) > 0 {
		heading := note(Omission{Screen: true, ChangedRows: true})
		changes := heading + p.changedRows(earlier)
		if heading != "" && len(changes) <= len(whole)/2 {
			return changes
		}
	}
	if afterText {
		whole = note(Omission{Screen: true}) + whole
	}
	if p.dumb && !earlier.dumb {
		whole += note(Omission{Dumb: true})
	}
	return whole
}

// folded returns all rows, with a note in place of the repeats of a row wherever that is shorter.
// Blank rows stay, since they cost next to nothing.
func (p picture) folded(note func(Omission) string) string {
	var text strings.Builder
	for y := 0; y < len(p.lines); y++ {
		line, repeats := p.lines[y], 0
		text.WriteString(line + "\n")
		for line != "" && p.line(y+repeats+1) == line {
			repeats++
		}
		if repeats < minRepeats {
			continue
		}
		fold := note(Omission{Repeats: repeats})
		if fold != "" && len(fold) < repeats*(len(line)+1) {
			text.WriteString(fold)
			y += repeats
		}
	}
	return text.String()
}

// minRepeats keeps a few equal rows, such as the sides of a box, as they are.
const minRepeats = 3

// changedRows returns the rows that differ from an earlier picture, each after its number.
func (p picture) changedRows(earlier picture) string {
	var text strings.Builder
	for y := range max(len(p.lines), len(earlier.lines)) {
		if p.line(y) != earlier.line(y) {
			fmt.Fprintf(&text, "%d|%s\n", y+1, p.line(y))
		}
	}
	return text.String()
}
