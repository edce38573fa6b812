package output

import "unicode/utf8"

// charsets follow a terminal's two character sets, either of which may turn letters into the lines of a box.
type charsets struct {
	firstDraws, secondDraws bool
	shifted                 bool // the second is in use
}

func (c *charsets) choose(which, set byte) {
	switch which {
	case '(':
		c.firstDraws = set == '0'
	case ')':
		c.secondDraws = set == '0'
	}
}

func (c *charsets) drawsLines() bool { return c.shifted && c.secondDraws || !c.shifted && c.firstDraws }

// drawn is what the bytes from '`' to '~' stand for.
var drawn = []rune("◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·")

func lineDrawing(text []byte) (out []byte) {
	for _, c := range text {
		if c >= '`' && c <= '~' {
			out = utf8.AppendRune(out, drawn[c-'`'])
		} else {
			out = append(out, c)
		}
	}
	return out
}
