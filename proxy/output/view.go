package output

import (
	"bytes"
	"slices"
	"strings"
)

const (
	// defaultMaxLines is a little under the harness's scrollback, past which it drops a result's start.
	defaultMaxLines = 9900
	// maxCountedLimit is the largest Limit at which defaultMaxLines applies.
	maxCountedLimit = 1 << 20
	// reserve leaves room for the harness's status line, in text that had to be cut anyway.
	reserve = 40
	// shortestNote is shorter than any note with a path. Redraws are not collapsed to save less than this.
	shortestNote = 40
)

// A View is what a reader is shown.
type View struct {
	// Text is valid UTF-8 with no escape sequence, NUL, CR or BEL.
	Text string
	// Saved is the Log's file, if Text names it.
	Saved string
	// Cut says that lines were left out.
	Cut bool
}

// An Omission is how a View differs from what was printed.
type Omission struct {
	// Lines and Bytes were left out where the note stands.
	Lines, Bytes int
	// Redrawn says that what was redrawn shows only its last state.
	Redrawn bool
	// Escaped says that NULs, or bytes that are not UTF-8, are shown as \xNN.
	Escaped bool
	// Screen says that what follows the note is a screen. A screen that starts a View has no such note.
	Screen bool
	// Unchanged says that the screen is as it was last shown, and is not repeated.
	Unchanged bool
	// CursorRow and CursorColumn, from 1, say where the cursor of an unchanged screen has moved to. They are 0 if it has not.
	CursorRow, CursorColumn int
	// ChangedRows says that only the rows that have changed follow, each as its number, a "|" and its text.
	ChangedRows bool
	// Repeats is how many more times the screen has the row above the note.
	Repeats int
	// Dumb says that the screen above the note is incomplete, because its program cannot move the cursor under TERM=dumb.
	Dumb bool
	// Path is the Log's file, or "". A note about a screen has none. The file is kept only if the note names it.
	Path string
	// SavedBytes is the size of the file. If Err is not nil, the file stops short.
	SavedBytes int
	// Err is ErrCapped, or the system's error without its path.
	Err error
}

// Read returns what came since the last Read, in at most room units, not counting a line break at the very end.
// running says that the command goes on. describe returns a note as one line without its line break, or "" for none.
// It may be asked about notes that are not used.
func (l *Log) Read(room int, running bool, describe func(Omission) string) View {
	if !running {
		l.releaseCR()
		l.decoder.finish(l)
	}
	d := draft{record: &l.record, describe: describe, room: size{max(0, min(room, l.limit)), l.maxLines}}
	t := l.terminal
	var showing picture
	if running && t.isScreen() {
		t.takeScreen()
		showing = t.active.read()
	} else {
		t.flush()
	}
	d.history, d.changes, d.escaped = t.history.take(), t.flow.changes, l.escaped
	d.verbatim, d.hasVerbatim = l.verbatim.take()
	t.flow.changes = changes{positioned: t.active != nil}
	l.escaped, l.unread, l.hasNews, l.toldLines = false, false, false, nil

	if len(showing.lines) > 0 && d.history.gapBytes == 0 && isBlank(d.history.buffer) {
		d.history.buffer = nil
	}
	d.screen = []byte(showing.render(l.shown, len(d.history.buffer) > 0, d.line))
	view := View{Text: string(d.compose()), Cut: d.cut}
	l.shown = showing
	if d.screenCut {
		l.ForgetScreen()
	}
	if d.path != "" && strings.Contains(view.Text, d.path) {
		view.Saved = l.record.publish()
	}
	l.record.markRead()
	if !running {
		l.releaseMemory()
	}
	return view
}

// A draft is the parts of a View.
type draft struct {
	record   *record
	describe func(Omission) string
	room     size

	history     history
	verbatim    []byte
	hasVerbatim bool
	changes
	escaped bool
	screen  []byte // with its notes

	path      string // that describe was given
	cut       bool
	screenCut bool
}

func (d *draft) compose() []byte {
	text := join(d.ordinaryText(), d.screen, nil)
	if d.history.gapBytes == 0 && d.room.holds(text) {
		return text
	}
	// A screen is kept whole, if that leaves some room for the text.
	if len(d.screen) > 0 && (!d.room.quarters(3).holds(d.screen) || len(d.history.buffer) == 0) {
		d.history.needsBreak, d.screenCut = true, true
		d.history.add(d.screen)
		d.screen = nil
	}
	return d.cutToFit()
}

// ordinaryText returns what comes before any screen, with its notes. It returns nil for text that is far too long.
func (d *draft) ordinaryText() []byte {
	collapsed := d.history.buffer
	if d.hasVerbatim && !d.positioned && (d.lost || !d.moved) {
		text := d.withEscapeNote(d.verbatim)
		isShort := !d.moved || len(text) <= len(collapsed)+shortestNote
		if d.room.holds(text) && (isShort || Units(string(text)) <= Units(string(d.withRedrawNote(collapsed)))) {
			// Redraws cannot have made the history the longer of the two.
			d.history.gapBytes = 0
			return text
		}
	}
	switch {
	case d.history.gapBytes > 0, len(collapsed) == 0 && len(d.screen) > 0:
		return nil
	case d.lost:
		return d.withRedrawNote(collapsed)
	}
	return d.withEscapeNote(collapsed)
}

// withRedrawNote puts the note after the text, where it does not come between lines that belong together.
func (d *draft) withRedrawNote(text []byte) []byte {
	return join(text, d.note(Omission{Redrawn: true, Escaped: d.escaped}), nil)
}

// withEscapeNote puts the note, if one is due, after the first line that it may be about.
func (d *draft) withEscapeNote(text []byte) []byte {
	if !d.escaped {
		return text
	}
	at := max(bytes.Index(text, []byte(`\x`)), 0)
	line, _, _ := bytes.Cut(text[at:], lineBreak)
	at = min(at+len(line)+1, len(text))
	return join(text[:at], d.note(Omission{Escaped: true}), text[at:])
}

// cutToFit returns the start of the history, a note, the end of the history, and the screen.
func (d *draft) cutToFit() []byte {
	d.cut = true
	h := &d.history
	omission := Omission{Lines: h.gapLines + lines(h.buffer) + 1, Bytes: h.gapBytes + len(h.buffer), Redrawn: d.lost, Escaped: d.escaped}
	room := d.room.minus(sizeOf(d.screen)).minus(sizeOf(d.note(omission))).minus(size{reserve, 2})
	for ; ; room.units -= reserve {
		first := h.buffer
		if h.gapBytes > 0 {
			first = first[:h.gapAt]
		}
		start := head(first, room.quarters(2))
		end := tail(h.buffer[max(len(start), h.gapAt):], room.minus(sizeOf(start)))
		left := h.buffer[len(start) : len(h.buffer)-len(end)]
		omission.Lines, omission.Bytes = h.gapLines+lines(left), h.gapBytes+len(left)
		text := join(join(start, d.note(omission), end), d.screen, nil)
		if d.room.holds(text) {
			return text
		}
		if room.units <= 0 {
			// There is no room even for the note.
			d.screenCut = true
			return tail(join(h.buffer[h.gapAt:], d.screen, nil), d.room)
		}
	}
}

// note saves the output, and returns the line for an Omission that names the file.
func (d *draft) note(omission Omission) []byte {
	d.record.save()
	omission.Path, omission.SavedBytes, omission.Err = d.record.state()
	d.path = omission.Path
	return []byte(d.line(omission))
}

// line returns the words for an Omission with a line break, or "" if there are none.
func (d *draft) line(omission Omission) string {
	words := d.describe(omission)
	if words == "" {
		return ""
	}
	return strings.ToValidUTF8(words, "\ufffd") + "\n"
}

// join puts whole lines between two texts.
func join(start, middle, end []byte) []byte {
	if len(middle) == 0 || endsLine(start) {
		return slices.Concat(start, middle, end)
	}
	return slices.Concat(start, lineBreak, middle, end)
}
