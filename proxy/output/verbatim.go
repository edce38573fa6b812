package output

// A verbatim is the unread text in the order it came, with each state of a redrawn line as a line of its own.
// It is kept only while it may fit in a View.
type verbatim struct {
	capacity int // in bytes
	buffer   []byte
	tooLong  bool
}

func (v *verbatim) text(p []byte) {
	v.tooLong = v.tooLong || len(v.buffer)+len(p) > v.capacity
	if !v.tooLong {
		v.buffer = append(v.buffer, p...)
	}
}

func (v *verbatim) control(c byte) {
	switch c {
	case '\r', crlf:
		v.text(lineBreak)
	case '\b':
		v.text([]byte{c})
	}
}

func (v *verbatim) sequence(s *sequence) {
	if !v.tooLong && s.leavesLine() && !endsLine(v.buffer) {
		v.text(lineBreak)
	}
}

// take returns the text, if it was all kept, and starts again.
func (v *verbatim) take() (text []byte, ok bool) {
	text, ok = v.buffer, !v.tooLong
	v.buffer, v.tooLong = nil, false
	return text, ok
}
