package output

// charsets follow a terminal's two character sets, either of which may turn letters into the lines of a box.
// vt10x knows only the first.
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
