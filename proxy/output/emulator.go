package output

import (
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/hinshun/vt10x"

	"dshell/internal/printable"
)

// vt10x has one rune in each cell. So the right half of a wide character, and a character with its accents,
// are stored as runes from the last private-use plane.
const (
	rightHalf    rune = 0x100000
	firstCluster      = rightHalf + 1
	// maxClusters bounds the table of those characters. Once it is full, new accents are dropped.
	maxClusters     = 4096
	maxClusterBytes = 32
)

// wrapPending is vt10x's unexported flag in Cursor.State for a row that is full.
const wrapPending = 2

// An emulator is a vt10x terminal that knows wide characters and accents. It is only ever sent whole characters
// and sequences that are built here, since vt10x panics or stalls on some others.
type emulator struct {
	height, width int
	vt            vt10x.Terminal
	scratch       []byte

	clusters     []string
	clusterRunes map[string]rune
}

func newEmulator(height, width int, answers io.Writer) emulator {
	return emulator{height: height, width: width, vt: vt10x.New(vt10x.WithSize(width, height), vt10x.WithWriter(answers))}
}

func (e *emulator) write(p []byte) { _, _ = e.vt.Write(p) } // it reads from memory, and cannot fail

func (e *emulator) writeString(text string) {
	e.scratch = append(e.scratch[:0], text...)
	e.write(e.scratch)
}

// csi sends a control sequence.
func (e *emulator) csi(final byte, numbers ...int) {
	e.scratch = append(e.scratch[:0], esc, '[')
	for i, n := range numbers {
		if i > 0 {
			e.scratch = append(e.scratch, ';')
		}
		e.scratch = strconv.AppendInt(e.scratch, int64(min(max(n, 0), maxSide)), 10)
	}
	e.scratch = append(e.scratch, final)
	e.write(e.scratch)
}

func (e *emulator) moveTo(x, y int) { e.csi('H', y+1, x+1) }

func (e *emulator) reportCursor() { e.csi('n', 6) }

// cursor returns the cursor's position. Its x is the width once the row is full.
func (e *emulator) cursor() position {
	c := e.vt.Cursor()
	if c.State&wrapPending != 0 {
		return position{e.width, c.Y}
	}
	return position{c.X, c.Y}
}

func (e *emulator) wraps() bool { return e.vt.Mode()&vt10x.ModeWrap != 0 }

func (e *emulator) setWrap(on bool) {
	if on {
		e.writeString("\x1b[?7h")
	} else {
		e.writeString("\x1b[?7l")
	}
}

// putCharacter writes a character, with any accents, that takes one or two columns.
func (e *emulator) putCharacter(character string, columns int) {
	e.scratch = utf8.AppendRune(e.scratch[:0], e.encode(character))
	if columns == 2 {
		e.scratch = utf8.AppendRune(e.scratch, rightHalf)
	}
	e.write(e.scratch)
}

// putAccent adds a character that takes no column to the character before the cursor.
func (e *emulator) putAccent(accent rune) {
	at := e.cursor()
	x := at.x - 1
	if x > 0 && e.vt.Cell(x, at.y).Char == rightHalf {
		x--
	}
	if x < 0 {
		return
	}
	base := e.decode(e.vt.Cell(x, at.y).Char)
	if base != "" && len(base) < maxClusterBytes {
		e.moveTo(x, at.y)
		e.putCharacter(base+string(accent), at.x-x)
	}
}

// encode returns the rune that stands for a character in a cell.
func (e *emulator) encode(character string) rune {
	base, size := utf8.DecodeRuneInString(character)
	if size == len(character) && base < rightHalf {
		return base
	}
	if r, ok := e.clusterRunes[character]; ok {
		return r
	}
	switch {
	case len(e.clusters) == 0:
		e.clusterRunes = map[string]rune{}
	case len(e.clusters) == maxClusters && base < rightHalf:
		return base
	case len(e.clusters) == maxClusters:
		return utf8.RuneError
	}
	r := firstCluster + rune(len(e.clusters))
	e.clusters, e.clusterRunes[character] = append(e.clusters, character), r
	return r
}

// decode is the reverse of encode. The right half of a wide character gives "".
func (e *emulator) decode(r rune) string {
	switch {
	case r == rightHalf:
		return ""
	case r > rightHalf:
		return e.clusters[r-firstCluster]
	}
	return string(r)
}

// line returns the text of a row without its trailing spaces. What is left of a half overwritten wide character is a space.
// uncoloured says that some of the text has the default colour.
func (e *emulator) line(y int) (text string, uncoloured bool) {
	p := e.scratch[:0]
	for x := 0; x < e.width; x++ {
		glyph := e.vt.Cell(x, y)
		uncoloured = uncoloured || glyph.Char != ' ' && glyph.FG == vt10x.DefaultFG
		if glyph.Char < utf8.RuneSelf {
			p = append(p, byte(glyph.Char))
			continue
		}
		character := e.decode(glyph.Char)
		base, _ := utf8.DecodeRuneInString(character)
		switch {
		case character == "":
			character = " "
		case printable.RuneWidth(base) < 2:
		case x+1 < e.width && e.vt.Cell(x+1, y).Char == rightHalf:
			x++
		default:
			character = " "
		}
		p = append(p, character...)
	}
	e.scratch = p
	for len(p) > 0 && p[len(p)-1] == ' ' {
		p = p[:len(p)-1]
	}
	return string(p), uncoloured
}

// cursorLine returns the text of the cursor's row, with the spaces of a prompt that reach up to the cursor.
func (e *emulator) cursorLine() string {
	at := e.cursor()
	text, _ := e.line(at.y)
	if text == "" {
		return ""
	}
	return text + strings.Repeat(" ", max(at.x-printable.Width(text), 0))
}
