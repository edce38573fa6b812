// Package escape splits terminal output into text and escape sequences, as the harness does
// when it cleans a result. It does no I/O.
package escape

import (
	"bytes"
	"strconv"
	"strings"
)

const (
	esc = 0x1b
	// maxSequence is the length from which a sequence is passed on in fragments.
	maxSequence = 256
)

// A Sink takes what a Lexer finds. The bytes are only lent.
type Sink interface {
	Text(p []byte)
	// Sequence takes a whole sequence, or a fragment of one that is overlong or unfinished.
	Sequence(p []byte)
}

// A Lexer follows a stream, however that is cut up. Unlike the harness, it ends an unfinished
// sequence at the next line break, so that one stray ESC cannot hide all that follows.
// The zero value is ready.
type Lexer struct {
	held []byte
	kind byte // esc just after an ESC, '[' or ']' inside such a sequence, else 0
	last byte
}

// Feed takes the next bytes.
func (l *Lexer) Feed(p []byte, sink Sink) {
	for len(p) > 0 {
		if l.kind == 0 {
			text, rest, found := bytes.Cut(p, []byte{esc})
			if len(text) > 0 {
				sink.Text(text)
			}
			if found {
				l.held, l.kind = append(l.held, esc), esc
			}
			p = rest
			continue
		}
		c := p[0]
		if c == '\n' || c == '\r' || l.kind == esc && c >= 0x80 {
			l.Flush(sink)
			continue
		}
		p, l.held = p[1:], append(l.held, c)
		switch {
		case l.kind == esc && (c == '[' || c == ']'):
			l.kind = c
		case l.kind == esc, l.kind == '[' && c >= '@' && c <= '~', l.kind == ']' && (c == '\a' || c == '\\' && l.last == esc):
			l.Flush(sink)
		case len(l.held) >= maxSequence:
			sink.Sequence(l.held)
			l.held = l.held[:0]
		}
		l.last = c
	}
}

// Flush ends the sequence in progress, if there is one.
func (l *Lexer) Flush(sink Sink) {
	if len(l.held) > 0 {
		sink.Sequence(l.held)
	}
	l.held, l.kind = l.held[:0], 0
}

// A CSI is a control sequence, ESC [ ….
type CSI struct {
	Private    byte // such as '?', or 0
	Parameters string
	Final      byte
}

// ParseCSI reads a sequence whose parameters are plain numbers.
func ParseCSI(sequence []byte) (csi CSI, ok bool) {
	body, found := bytes.CutPrefix(sequence, []byte("\x1b["))
	if !found || len(body) == 0 {
		return CSI{}, false
	}
	body, csi.Final = body[:len(body)-1], body[len(body)-1]
	if len(body) > 0 && body[0] >= '<' && body[0] <= '?' {
		csi.Private, body = body[0], body[1:]
	}
	if csi.Final < '@' || csi.Final > '~' || len(bytes.TrimLeft(body, "0123456789;")) > 0 {
		return CSI{}, false
	}
	csi.Parameters = string(body)
	return csi, true
}

// Numbers returns the parameters, none above limit. One that is left out is 0, so there is always one.
func (c CSI) Numbers(limit int) []int {
	var numbers []int
	for field := range strings.SplitSeq(c.Parameters, ";") {
		n, _ := strconv.Atoi(field) // 0 if empty, the largest int if too long
		numbers = append(numbers, min(n, limit))
	}
	return numbers
}

// IsColour reports, at little cost, whether a sequence only sets attributes.
func IsColour(sequence []byte) bool { return sequence[len(sequence)-1] == 'm' }

// Visible returns p as the harness shows it: with no sequences or BEL, and each CR a line break.
func Visible(p []byte) string {
	var text textOnly
	new(Lexer).Feed(p, &text)
	return lineBreaks.Replace(text.String())
}

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\a", "")

type textOnly struct{ strings.Builder }

func (t *textOnly) Text(p []byte) { t.Write(p) }
func (*textOnly) Sequence([]byte) {}
