// Package fit turns a command's output, of any length, into text that the harness shows whole.
// Memory is bounded by the limit; the whole output goes to a Store.
package fit

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"

	"dshell/proxy/escape"
)

const (
	// maxLines is a little under the harness's scrollback, past which it drops a result's start.
	maxLines = 9900
	// reserve leaves room for the harness's status line, in text that had to be cut anyway.
	reserve = 40
	// bytesPerUnit is the most UTF-8 bytes that one UTF-16 unit can take.
	bytesPerUnit = 3
)

// An Output collects what one command prints. It is an escape.Sink.
type Output struct {
	// AddsCR says that the terminal has put a CR before each LF.
	AddsCR bool

	limit    int
	record   record
	exact    []byte // the text as the harness would show it, while that may fit
	tooLong  bool
	page     page // the text with its redraws collapsed
	released int  // how many bytes, the same in exact and in page, have been given out

	terminalCR, printedCR bool // the last byte was a CR whose meaning depends on the next
	scratch               []byte
}

// New returns an Output for results of up to limit UTF-16 units.
func New(limit int, store *Store) *Output {
	return &Output{limit: limit, record: record{store: store}, page: page{keep: bytesPerUnit*limit + utf8.UTFMax, redrawnAt: -1}}
}

// Text takes output that has no escape sequences.
func (o *Output) Text(p []byte) {
	if o.AddsCR && (o.terminalCR || bytes.IndexByte(p, '\r') >= 0) {
		p = o.withoutAddedCRs(p)
	}
	o.printed(p)
}

// Sequence takes an escape sequence.
func (o *Output) Sequence(p []byte) {
	o.settleTerminalCR()
	o.record.write(p)
	if escape.IsColour(p) {
		return
	}
	if csi, ok := escape.ParseCSI(p); ok && csi.Private == 0 {
		o.page.move(csi)
	}
}

func (o *Output) withoutAddedCRs(p []byte) []byte {
	out := slices.Grow(o.scratch[:0], len(p)+1)[:len(p)+1]
	n, afterCR := 0, o.terminalCR
	if afterCR {
		out[0], n = '\r', 1
	}
	for _, c := range p {
		if afterCR && c == '\n' {
			n--
		}
		out[n], afterCR = c, c == '\r'
		n++
	}
	if afterCR {
		n--
	}
	o.scratch, o.terminalCR = out, afterCR
	return out[:n]
}

func (o *Output) settleTerminalCR() {
	if o.terminalCR {
		o.terminalCR = false
		o.printed([]byte{'\r'})
	}
}

// printed takes bytes as the command wrote them.
func (o *Output) printed(p []byte) {
	o.record.write(p)
	for len(p) > 0 {
		if o.printedCR && p[0] != '\n' {
			o.show([]byte{'\n'})
			o.page.carriageReturn()
		}
		var text []byte
		text, p, o.printedCR = bytes.Cut(p, []byte{'\r'})
		if bytes.IndexByte(text, '\a') >= 0 {
			text = bytes.ReplaceAll(text, []byte{'\a'}, nil)
		}
		o.show(text)
		o.page.write(text)
	}
}

func (o *Output) show(text []byte) {
	o.tooLong = o.tooLong || len(o.exact)+len(text) > bytesPerUnit*o.limit+1
	if !o.tooLong {
		o.exact = append(o.exact, text...)
	}
}

// Empty reports whether there has been nothing but white space.
func (o *Output) Empty() bool { return !o.tooLong && len(bytes.TrimSpace(o.exact)) == 0 }

// Peek returns the end of the text that has not been released, in at most room units.
func (o *Output) Peek(room int) []byte {
	return bytes.Clone(tail(o.page.buffer[max(o.released, o.page.gapAt):], room, maxLines/4))
}

// Release gives out text that will start the result whatever follows, up to a total of room units.
func (o *Output) Release(room int) []byte {
	text := o.page.settled()
	end := len(head(text, room, maxLines/4, o.released))
	if end <= o.released {
		return nil
	}
	text = text[o.released:end]
	o.released, o.page.floor = end, end
	return text
}

// Finish returns the rest of the result, which with what was released has at most room units.
// The Output is then spent.
func (o *Output) Finish(room int) []byte {
	o.settleTerminalCR()
	if o.printedCR {
		o.show([]byte{'\n'})
	}
	// The harness drops the last line break before it counts.
	if !o.tooLong && fits(bytes.TrimSuffix(o.exact, []byte{'\n'}), room) {
		o.record.discard()
		return o.exact[o.released:]
	}
	text, whole := o.page.text(), o.record.close()
	room -= reserve
	note := "dshell: lines that were redrawn show only their last state. " + whole + "\n"
	if at := max(o.page.redrawnAt, o.released); o.page.gapBytes == 0 && o.page.redrawnAt >= 0 && fits(text, room-len(note)-1) {
		return o.join(text[:at], note, text[at:])
	}

	const format = "dshell: %d lines (%d bytes) are left out here. %s\n"
	room = max(0, room-len(fmt.Sprintf(format, int64(1)<<50, int64(1)<<50, whole)))
	start := head(text, room/2, maxLines/2, o.released)
	end := tail(text[max(len(start), o.page.gapAt):], room-Units(start), maxLines/2)
	left := text[len(start) : len(text)-len(end)]
	return o.join(start, fmt.Sprintf(format, o.page.gapLines+lines(left), o.page.gapBytes+len(left), whole), end)
}

// Drain gives out all text so far, for results that have no bound.
func (o *Output) Drain() []byte {
	text, next := o.exact, New(o.limit, o.record.store)
	if o.tooLong {
		text = o.Finish(o.limit)
	} else {
		o.Discard()
		next.AddsCR, next.terminalCR, next.printedCR = o.AddsCR, o.terminalCR, o.printedCR
	}
	*o = *next
	return text
}

// Discard drops the output, and its file if it has one.
func (o *Output) Discard() { o.record.discard() }

// join puts a note on a line of its own between two texts, and leaves out what was released.
func (o *Output) join(start []byte, note string, end []byte) []byte {
	if len(start) > 0 && start[len(start)-1] != '\n' {
		note = "\n" + note
	}
	return slices.Concat(start[o.released:], []byte(note), end)
}
