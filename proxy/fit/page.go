package fit

import (
	"bytes"
	"unicode/utf8"

	"dshell/proxy/escape"
)

// maxClimb is how many lines a redraw can reach back.
const maxClimb = 200

// A page is text in which a line that is drawn again replaces the old one.
// Of long text it keeps the start and the end.
type page struct {
	keep      int // bytes, at either end
	buffer    []byte
	lineStart int      // of the cursor's line
	floor     int      // what is before it can no longer change
	below     [][]byte // the lines under the cursor, nearest last
	overwrite bool     // the next text replaces the cursor's line

	redrawnAt                 int // the first line to be redrawn, or -1
	gapAt, gapBytes, gapLines int // what is missing from the middle
}

func (p *page) write(text []byte) {
	for len(text) > 0 {
		switch {
		case text[0] == '\b':
			p.backspace()
			text = text[1:]
		case text[0] == '\n' && (p.overwrite || len(p.below) > 0):
			p.down()
			text = text[1:]
		default:
			run, _, _ := bytes.Cut(text[:min(len(text), 4096)], []byte{'\b'})
			if len(p.below) > 0 {
				run, _, _ = bytes.Cut(run, []byte{'\n'})
			}
			if p.overwrite {
				p.truncate(p.lineStart)
			}
			p.add(run)
			text = text[len(run):]
		}
	}
}

func (p *page) add(text []byte) {
	p.overwrite = false
	// Searching forwards is many times faster.
	if bytes.IndexByte(text, '\n') >= 0 {
		p.lineStart = len(p.buffer) + bytes.LastIndexByte(text, '\n') + 1
	}
	p.buffer = append(p.buffer, text...)
	if len(p.buffer) > 4*p.keep {
		p.dropMiddle()
	}
}

func (p *page) dropMiddle() {
	from, to := p.keep, len(p.buffer)-p.keep
	for n := 1; n < utf8.UTFMax && !utf8.RuneStart(p.buffer[to]); n++ {
		to++
	}
	p.gapAt, p.floor = from, from
	p.gapBytes += to - from
	p.gapLines += lines(p.buffer[from:to])
	p.buffer = append(p.buffer[:from], p.buffer[to:]...)
	p.lineStart = max(from, p.lineStart-(to-from))
}

// truncate drops the text from an offset on, as far as that can still change.
func (p *page) truncate(at int) {
	if at = max(at, p.floor); at == len(p.buffer) {
		return
	}
	p.buffer = p.buffer[:at]
	if p.redrawnAt < 0 || p.lineStart < p.redrawnAt {
		p.redrawnAt = min(p.lineStart, at)
	}
}

func (p *page) carriageReturn() {
	p.mark()
	if p.lineStart < p.floor {
		p.add([]byte{'\n'})
	}
	p.overwrite = true
}

// mark notes that from the cursor's line on, the page may differ from the exact text.
func (p *page) mark() {
	if p.redrawnAt < 0 {
		p.redrawnAt = p.lineStart
	}
}

func (p *page) backspace() {
	p.mark()
	_, size := utf8.DecodeLastRune(p.buffer[p.lineStart:])
	p.truncate(len(p.buffer) - size)
}

func (p *page) up() {
	if p.lineStart <= p.floor || len(p.below) >= maxClimb {
		return
	}
	previous := p.floor + bytes.LastIndexByte(p.buffer[p.floor:p.lineStart-1], '\n') + 1
	if len(p.buffer)-previous > 1024 {
		return // no progress display has such lines, and moving them would be slow
	}
	p.below = append(p.below, bytes.Clone(p.buffer[p.lineStart:]))
	end := p.lineStart - 1
	p.lineStart, p.overwrite = previous, true
	p.truncate(end)
}

func (p *page) down() {
	p.add([]byte{'\n'})
	if last := len(p.below) - 1; last >= 0 {
		line := p.below[last]
		p.below = p.below[:last]
		p.add(line)
		p.overwrite = true
	}
}

// move follows the sequences that progress displays use.
func (p *page) move(csi escape.CSI) {
	n := csi.Numbers(maxClimb)[0]
	switch csi.Final {
	case 'A', 'F':
		for range max(n, 1) {
			p.up()
		}
	case 'B', 'E':
		for range min(max(n, 1), len(p.below)) {
			p.down()
		}
	case 'G':
		if n <= 1 {
			p.carriageReturn()
		}
	case 'J':
		p.below = nil
	}
}

// settled returns the start of the text that is the same as the exact one.
func (p *page) settled() []byte {
	if p.redrawnAt >= 0 {
		return p.buffer[:max(p.redrawnAt, min(p.floor, len(p.buffer)))]
	}
	return p.buffer
}

// text returns all that is kept.
func (p *page) text() []byte {
	for len(p.below) > 0 {
		p.down()
	}
	return p.buffer
}
