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
	// shortestNote is less than any note with a path. To save less than that, no file is worth making.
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
	// Path is the Log's file, or "". The file is kept only if the note names it.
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
	t := &l.terminal
	t.catchUp()
	if running && t.isScreen() {
		d.screen, d.unchanged = t.readScreen()
	} else {
		t.flush(everyRow)
		t.dropBlankScreens()
	}
	d.history, d.changes, d.escaped = t.history.take(), t.changes, l.escaped
	d.verbatim, d.hasVerbatim = l.verbatim.take()
	t.changes, l.escaped, l.unread = changes{}, false, false
	l.hasNews, l.toldLines = false, nil

	view := View{Text: string(d.compose()), Cut: d.cut}
	if d.path != "" && strings.Contains(view.Text, d.path) {
		view.Saved = l.record.publish()
	}
	l.record.markRead()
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
	escaped   bool
	screen    string
	unchanged bool

	path string // as describe was told it
	cut  bool
}

func (d *draft) compose() []byte {
	var text []byte
	if d.screen != "" {
		text = d.withScreen()
	} else {
		text = d.withoutScreen()
	}
	if d.history.gapBytes == 0 && d.room.holds(text) {
		return text
	}
	// A screen is kept whole, if that leaves some room for the text.
	var screen []byte
	if d.screen != "" {
		screen = d.screenPart(Omission{})
		if !d.room.quarters(3).holds(screen) || len(d.history.buffer) == 0 {
			d.history.needsBreak, screen = true, nil
			d.history.add([]byte(d.screen))
		}
	}
	return d.cutToFit(screen)
}

func (d *draft) withoutScreen() []byte {
	collapsed := d.history.buffer
	if d.hasVerbatim && !d.painted && (d.lost || !d.moved) {
		text := d.withEscapeNote(d.verbatim)
		isShort := !d.moved || len(text) <= len(collapsed)+shortestNote
		if d.room.holds(text) && (isShort || Units(string(text)) <= Units(string(d.withRedrawNote(collapsed)))) {
			// Redraws cannot have made the history the longer of the two.
			d.history.gapBytes = 0
			return text
		}
	}
	switch {
	case d.history.gapBytes > 0:
		return nil
	case d.lost:
		return d.withRedrawNote(collapsed)
	}
	return d.withEscapeNote(collapsed)
}

// withRedrawNote puts the note before the first redrawn line, so that the text still starts and ends as it did.
func (d *draft) withRedrawNote(text []byte) []byte {
	at := bytes.LastIndexByte(text[:min(d.history.redrawnAt, len(text))], '\n') + 1
	return join(text[:at], d.note(Omission{Redrawn: true, Escaped: d.escaped}), text[at:])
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

func (d *draft) withScreen() []byte {
	omission := Omission{Redrawn: d.lost, Escaped: d.escaped}
	if len(bytes.TrimSpace(d.history.buffer)) == 0 && d.history.gapBytes == 0 {
		d.history.buffer = nil
	}
	switch {
	case len(d.history.buffer) > 0 || d.unchanged:
		return join(d.history.buffer, d.screenPart(omission), nil)
	case d.lost || d.escaped:
		return join([]byte(d.screen), d.note(omission), nil)
	}
	return []byte(d.screen)
}

// screenPart returns the screen under its note.
func (d *draft) screenPart(omission Omission) []byte {
	omission.Screen, omission.Unchanged = true, d.unchanged
	if d.unchanged {
		return d.note(omission)
	}
	return append(d.note(omission), d.screen...)
}

// cutToFit returns the start of the history, a note, the end of the history, and the screen.
func (d *draft) cutToFit(screen []byte) []byte {
	d.cut = true
	h := &d.history
	omission := Omission{Lines: h.gapLines + lines(h.buffer) + 1, Bytes: h.gapBytes + len(h.buffer), Redrawn: d.lost, Escaped: d.escaped}
	room := d.room.minus(sizeOf(screen)).minus(sizeOf(d.note(omission))).minus(size{reserve, 2})
	for ; ; room.units -= reserve {
		first := h.buffer
		if h.gapBytes > 0 {
			first = first[:h.gapAt]
		}
		start := head(first, room.quarters(2))
		end := tail(h.buffer[max(len(start), h.gapAt):], room.minus(sizeOf(start)))
		left := h.buffer[len(start) : len(h.buffer)-len(end)]
		omission.Lines, omission.Bytes = h.gapLines+lines(left), h.gapBytes+len(left)
		text := join(join(start, d.note(omission), end), screen, nil)
		if d.room.holds(text) {
			return text
		}
		if room.units <= 0 {
			// There is no room even for the note.
			return tail(join(h.buffer[h.gapAt:], []byte(d.screen), nil), d.room)
		}
	}
}

// note returns the line for an Omission, if it has one.
func (d *draft) note(omission Omission) []byte {
	d.record.save()
	omission.Path, omission.SavedBytes, omission.Err = d.record.state()
	d.path = omission.Path
	line := d.describe(omission)
	if line == "" {
		return nil
	}
	return []byte(strings.ToValidUTF8(line, "\ufffd") + "\n")
}

// join puts whole lines between two texts.
func join(start, middle, end []byte) []byte {
	if len(middle) == 0 || endsLine(start) {
		return slices.Concat(start, middle, end)
	}
	return slices.Concat(start, lineBreak, middle, end)
}
