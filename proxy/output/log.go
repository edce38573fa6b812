// Package output keeps what a command prints, and shows it as a person would have seen it, in bounded room.
//
// A Log sends each byte two ways. The record saves it in a file of the Store. The decoder splits it into
// text and controls for a terminal. There a flow lays out ordinary text, and vt10x draws the screens of
// full-screen programs. Rows pass into a history once they can no longer change.
// A View is that history, with a screen if one is showing, cut to fit.
//
// The package writes no English and starts no goroutines. A Log is not safe for concurrent use,
// but the Logs of one Store need not share a lock.
package output

import (
	"bytes"
	"math"
	"slices"
)

// Options describe a Log's reader and its command's terminal.
type Options struct {
	// Limit is the largest room that Read will get, in UTF-16 units.
	Limit int
	// MaxLines is the most lines of a View. 0 stands for 9900, or for no bound if Limit is above 1<<20.
	MaxLines int
	// Rows and Columns of 0 stand for the usual size.
	Rows, Columns int
}

// A Log is the output of one command. Its memory is bounded by its Options.
type Log struct {
	limit    int
	maxLines int
	record   record
	decoder  decoder
	terminal *terminal
	finder   finder

	addsCR  bool
	heldCR  bool // the last byte was a CR, which is the terminal's if an LF follows
	scratch []byte

	// These describe what came since the last Read.
	verbatim verbatim
	unread   bool
	escaped  bool

	shown picture // the screen at the last Read

	hasNews   bool           // text has come since the last News or Read
	toldLines map[string]int // the lines that the last News saw, and that could still change
}

// NewLog returns an empty Log, which touches the disk only once it has much to keep or a path to give.
func NewLog(store *Store, options Options) *Log {
	limit := max(options.Limit, 0)
	maxLines := options.MaxLines
	switch {
	case maxLines > 0:
	case limit > maxCountedLimit:
		maxLines = math.MaxInt32
	default:
		maxLines = defaultMaxLines
	}
	return &Log{
		maxLines: maxLines,
		limit:    limit,
		record:   record{store: store},
		terminal: newTerminal(options.Rows, options.Columns, limit),
		verbatim: verbatim{capacity: bytesPerUnit*limit + 1},
	}
}

// Write takes the next output. addsCR says that the terminal has put a CR before each LF.
// It returns the replies to any queries, for the caller to type.
func (l *Log) Write(p []byte, addsCR bool) (answers []byte) {
	if !addsCR {
		l.releaseCR()
	} else if l.heldCR || bytes.IndexByte(p, '\r') >= 0 {
		p = l.withoutAddedCRs(p)
	}
	l.addsCR = addsCR
	l.printed(p)
	if l.terminal.answers.Len() > 0 {
		answers = bytes.Clone(l.terminal.answers.Bytes())
		l.terminal.answers.Reset()
	}
	return answers
}

// Unread reports whether something other than white space has come since the last Read.
func (l *Log) Unread() bool { return l.unread }

// ApplicationKeys reports whether the command has asked for the cursor keys' other form, ESC O A.
func (l *Log) ApplicationKeys() bool { return l.terminal.applicationKeys }

// LastLine returns the visible text of the cursor's line.
func (l *Log) LastLine() string { return l.terminal.cursorLine() }

// IsScreen reports whether a full-screen program is showing.
func (l *Log) IsScreen() bool { return l.terminal.isScreen() }

// ForgetScreen makes the next Read give the whole screen, even if the reader has seen some or all of it.
func (l *Log) ForgetScreen() { l.shown = picture{} }

// Save brings the Log's file up to date and returns its path, or "" if there can be no file.
// A file grows only in Save, Read and Close, so a command that prints its own file comes to its end.
func (l *Log) Save() (path string) {
	l.record.save()
	return l.record.publish()
}

// Close ends the Log. Its file stays only if the path was given out.
func (l *Log) Close() {
	l.releaseCR()
	l.record.close()
	*l = Log{record: l.record, terminal: newTerminal(0, 0, 0)}
}

// releaseMemory drops the buffers and screens of a command that has ended and been read.
func (l *Log) releaseMemory() {
	l.terminal = newTerminal(l.terminal.height, l.terminal.width, l.limit)
	l.scratch, l.finder.line = nil, nil
	l.record.shrink()
}

// withoutAddedCRs turns each CRLF back into the LF that the command printed.
func (l *Log) withoutAddedCRs(p []byte) []byte {
	out := slices.Grow(l.scratch[:0], len(p)+1)[:len(p)+1]
	n, afterCR := 0, l.heldCR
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
	l.scratch, l.heldCR = out, afterCR
	return out[:n]
}

func (l *Log) releaseCR() {
	if l.heldCR {
		l.heldCR = false
		l.printed([]byte{'\r'})
	}
}

// printed takes bytes as the command wrote them.
func (l *Log) printed(p []byte) {
	l.record.write(p)
	l.decoder.feed(p, l)
}

func (l *Log) text(p []byte) {
	if !l.hasNews && !isBlank(p) {
		l.unread, l.hasNews = true, true
	}
	l.verbatim.text(p)
	if l.finder.pattern != nil {
		l.finder.text(p)
	}
	l.terminal.text(p, l.addsCR)
}

func (l *Log) unprintable(c byte) {
	switch {
	case !l.IsScreen():
		l.escaped = true
		l.text(hexEscape(c))
	case c != 0: // a NUL is padding, for a slow terminal
		l.text([]byte("\ufffd")) // which keeps the columns in line
	}
}

func (l *Log) control(c byte) {
	l.verbatim.control(c)
	if l.finder.pattern != nil {
		l.finder.control(c)
	}
	l.terminal.control(c)
}

func (l *Log) sequence(s *sequence) {
	l.verbatim.sequence(s)
	l.finder.sequence(s)
	l.terminal.sequence(s)
}
