// Package screen follows output as a terminal would, to show full-screen programs and to answer
// their queries. The emulator is slow, so it only runs when one of those needs it.
package screen

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/hinshun/vt10x"
	"golang.org/x/text/width"

	"dshell/proxy/escape"
)

const (
	// maxBacklog is how much output waits for the emulator. Older output is forgotten.
	maxBacklog = 128 << 10
	// maxSide bounds the screen's width and height, and with them every count in a sequence.
	maxSide = 500
	// filler takes the second cell of a wide character, to which the emulator gives one.
	filler = '\uf8ff'
)

// A Screen is one command's screen.
type Screen struct {
	rows, columns int
	backlog       []byte
	terminal      vt10x.Terminal

	alternate      bool
	linesLeft      int  // until what was last placed on the screen has scrolled off it
	charsetFollows bool // the next byte of text ends a three-byte sequence
}

// New returns a blank screen. A side of 0 stands for the usual size.
func New(rows, columns int) *Screen {
	if rows <= 0 || columns <= 0 {
		rows, columns = 24, 80
	}
	return &Screen{rows: min(rows, maxSide), columns: min(columns, maxSide)}
}

// Active reports whether the output is a screen and not a stream: it is on the alternate screen,
// or has placed the cursor and not printed a screenful since.
func (s *Screen) Active() bool { return s.alternate || s.linesLeft > 0 }

// Text takes output that has no escape sequences.
func (s *Screen) Text(p []byte) {
	if s.charsetFollows {
		p, s.charsetFollows = p[1:], false
	}
	if s.linesLeft > 0 {
		s.linesLeft -= bytes.Count(p, []byte{'\n'})
	}
	if len(s.backlog)+len(p) > maxBacklog {
		s.backlog = s.backlog[:copy(s.backlog, s.backlog[len(s.backlog)/2:])]
	}
	s.backlog = append(s.backlog, p...)
}

// Sequence takes an escape sequence. It returns the answer if that is a query, and whether it paints the screen.
// Only sequences that are known to be safe reach the emulator.
func (s *Screen) Sequence(p []byte) (answer []byte, paints bool) {
	s.charsetFollows = false
	if len(p) == 2 && p[0] == 0x1b && strings.IndexByte("78DEMc", p[1]) >= 0 {
		s.Text(p)
	}
	s.charsetFollows = string(p) == "\x1b(" || string(p) == "\x1b)"
	if escape.IsColour(p) {
		return nil, false
	}
	csi, ok := escape.ParseCSI(p)
	if !ok {
		return nil, false
	}
	numbers := csi.Numbers(1 << 16)
	switch {
	case csi.Final == 'n' && numbers[0] == 6:
		cursor := s.emulator().Cursor()
		return fmt.Appendf(nil, "\x1b[%d;%dR", cursor.Y+1, cursor.X+1), false
	case csi.Final == 'n' && numbers[0] == 5:
		return []byte("\x1b[0n"), false
	case csi.Final == 'c' && csi.Private == 0 && numbers[0] == 0:
		return []byte("\x1b[?1;2c"), false
	case csi.Private == '?' && (csi.Final == 'h' || csi.Final == 'l'):
		return nil, s.setModes(numbers, csi.Final)
	case csi.Private != 0 || strings.IndexByte("@ABCDEFGHJKLMPSTXdfrsu", csi.Final) < 0:
		return nil, false
	}
	first, second := min(numbers[0], maxSide), 0
	if len(numbers) > 1 {
		second = min(numbers[1], maxSide)
	}
	s.Text(rebuild(first, second, csi.Final))
	if paints = csi.Final == 'H' || csi.Final == 'f'; paints {
		s.linesLeft = s.rows
	}
	return nil, paints
}

func rebuild(first, second int, final byte) []byte {
	switch {
	case second > 0:
		return fmt.Appendf(nil, "\x1b[%d;%d%c", max(first, 1), second, final)
	case first > 0:
		return fmt.Appendf(nil, "\x1b[%d%c", first, final)
	}
	return []byte{0x1b, '[', final}
}

func (s *Screen) setModes(modes []int, final byte) (switched bool) {
	for _, mode := range modes {
		switch {
		case mode == 7:
			s.Text([]byte{0x1b, '[', '?', '7', final})
		case (mode == 47 || mode == 1047 || mode == 1049) && s.alternate != (final == 'h'):
			s.alternate, s.linesLeft, switched = final == 'h', 0, true
			s.Text([]byte("\x1b[r\x1b[H\x1b[2J"))
		}
	}
	return switched
}

// emulator brings the emulator up to date.
func (s *Screen) emulator() (terminal vt10x.Terminal) {
	blank := func() { s.terminal = vt10x.New(vt10x.WithSize(s.columns, s.rows)) }
	if s.terminal == nil {
		blank()
	}
	defer func() {
		if recover() != nil {
			blank()
		}
		terminal = s.terminal
	}()
	var text bytes.Buffer
	rest := s.backlog
	for utf8.FullRune(rest) {
		r, size := utf8.DecodeRune(rest)
		rest = rest[size:]
		text.WriteRune(r)
		if r == utf8.RuneError {
			text.Truncate(text.Len() - utf8.RuneLen(r))
			text.WriteByte('?') // the emulator would drop it
		} else if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			text.WriteRune(filler)
		}
	}
	s.backlog = s.backlog[:copy(s.backlog, rest)]
	_, _ = s.terminal.Write(text.Bytes()) // memory does not fail
	return s.terminal
}

// Render returns the screen as lines, with no blanks at their ends or under the last.
func (s *Screen) Render() []byte {
	var out []byte
	for line := range strings.Lines(s.emulator().String()) {
		out = append(out, strings.TrimRight(strings.ReplaceAll(line, string(filler), ""), " \n")...)
		out = append(out, '\n')
	}
	return append(bytes.TrimRight(out, "\n"), '\n')
}
