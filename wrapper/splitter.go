package wrapper

import "bytes"

// maxLine is the longest line that is held whole: a command at the limit, every byte escaped.
const maxLine = 2*MaxCommand + 2*maxEdge

// A Piece is a stretch of what the harness typed.
type Piece struct {
	Kind Kind
	// Bytes is the text as it came, less what Peek gave out. For a Wrapped piece it is the
	// whole line. The receiver may keep it.
	Bytes []byte

	Call      Call  // for a Wrapped piece
	Err       error // why Call's command must not run
	Peeked    int   // how much of the line Peek gave out
	Cancelled bool  // Interrupt was called while the line was arriving
}

// Kind says what a Piece is.
type Kind int

// The kinds of Piece.
const (
	Keys    Kind = iota // anything else
	Reply               // a terminal's answer to a query
	Wrapped             // a wrapper line
)

// A Splitter finds wrapper lines in a stream, however that is cut up. The zero value is ready.
type Splitter struct {
	held      []byte // the start of a line that is, or may become, a wrapper line or a reply
	peeked    int    // how much of held Peek gave out
	cut       int    // how much of held came before an interrupt
	committed bool   // held has a whole head
	oversize  bool   // held has lost its middle
	foreign   bool   // the current line is known to be something else
	afterCR   bool   // a wrapper line just ended, so an LF belongs to it
}

// Feed takes the next bytes and calls emit for each piece that they complete.
func (s *Splitter) Feed(p []byte, emit func(Piece)) {
	for len(p) > 0 {
		skip := s.afterCR && p[0] == '\n'
		s.afterCR = false
		switch {
		case skip:
			p = p[1:]
		case s.committed:
			p = s.feedBody(p, emit)
		case s.foreign:
			p = s.feedForeign(p, emit)
		default:
			p = s.feedStart(p, emit)
		}
	}
}

// Undecided reports whether there are bytes for Peek.
func (s *Splitter) Undecided() bool {
	return !s.committed && s.peeked < len(s.held)
}

// Idle reports whether nothing is held.
func (s *Splitter) Idle() bool { return len(s.held) == 0 }

// Peek gives out the bytes that may yet begin a wrapper line, so that a person sees keys act at once.
func (s *Splitter) Peek() []byte {
	if !s.Undecided() {
		return nil
	}
	fresh := bytes.Clone(s.held[s.peeked:])
	s.peeked = len(s.held)
	return fresh
}

// Interrupt notes a SIGINT. The sender may go on with the line or give it up; either is understood.
func (s *Splitter) Interrupt() {
	s.foreign = false
	s.cut = len(s.held)
}

func (s *Splitter) feedStart(p []byte, emit func(Piece)) []byte {
	before := len(s.held)
	n := min(len(p), maxEdge)
	i := bytes.IndexAny(p[:n], lineEnds)
	if i >= 0 {
		n = i
	}
	s.held = append(s.held, p[:n]...)
	head, possible := matchHead(s.held)
	reply, replying := matchReply(s.held)
	switch {
	case head > 0:
		s.committed = true
	case reply > 0:
		s.held = s.held[:reply]
		s.release(Reply, emit)
		return p[reply-before:]
	case (possible || replying) && n == len(p):
	case s.cut > 0:
		// The line was given up, and what came after the interrupt starts a new one.
		again := append(bytes.Clone(s.held[s.cut:]), p[n:]...)
		*s = Splitter{}
		return again
	default:
		s.held = s.held[:before]
		s.release(Keys, emit)
		s.foreign = true
		return p
	}
	return p[n:]
}

// lineEnds are the keys after which a new line starts: Enter, Ctrl-C, Ctrl-D, Ctrl-U and Ctrl-Z.
const lineEnds = "\r\n\x03\x04\x15\x1a"

func (s *Splitter) feedForeign(p []byte, emit func(Piece)) []byte {
	n := len(p)
	i := bytes.IndexAny(p, lineEnds)
	if i >= 0 {
		n, s.foreign = i+1, false
	}
	emit(Piece{Kind: Keys, Bytes: bytes.Clone(p[:n])})
	return p[n:]
}

func (s *Splitter) feedBody(p []byte, emit func(Piece)) []byte {
	n := len(p)
	for _, terminator := range []byte("\r\n") {
		i := bytes.IndexByte(p[:n], terminator)
		if i >= 0 {
			n = i
		}
	}
	s.hold(p[:n])
	if n == len(p) {
		return nil
	}
	s.held = append(s.held, p[n])
	s.finishLine(emit)
	return p[n+1:]
}

// hold adds to the line. Past the limit only its two edges are kept, which is enough to refuse it.
func (s *Splitter) hold(p []byte) {
	if len(s.held)+len(p) > cap(s.held) {
		s.held = append(make([]byte, 0, min(2*len(s.held), maxLine)+len(p)+1), s.held...)
	}
	s.held = append(s.held, p...)
	s.oversize = s.oversize || len(s.held) > maxLine
	if s.oversize && len(s.held) > 2*maxEdge {
		s.held = append(s.held[:maxEdge:maxEdge], s.held[len(s.held)-maxEdge:]...)
	}
}

func (s *Splitter) finishLine(emit func(Piece)) {
	line := s.held[:len(s.held)-1]
	piece := Piece{Kind: Wrapped, Bytes: s.held, Peeked: s.peeked, Cancelled: s.cut > 0}
	var err error
	if s.oversize {
		piece.Call, _, err = parseEdges(line)
		piece.Err = ErrTooLong
	} else {
		piece.Call, err = Parse(line)
	}
	switch {
	case err == nil:
		if piece.Err == nil {
			piece.Err = Check(piece.Call.Command)
		}
		*s = Splitter{afterCR: s.held[len(line)] == '\r'}
		emit(piece)
	case s.oversize:
		// Its middle is gone, and bash must not run the rest.
		*s = Splitter{}
	case s.cut > 0:
		again := s.held[s.cut:]
		*s = Splitter{}
		s.Feed(again, emit)
	default:
		s.release(Keys, emit)
	}
}

// release emits what is held, and starts afresh.
func (s *Splitter) release(kind Kind, emit func(Piece)) {
	fresh := s.held[s.peeked:]
	*s = Splitter{}
	if len(fresh) > 0 {
		emit(Piece{Kind: kind, Bytes: fresh})
	}
}

// matchReply is as matchHead, for a terminal's reply: a report in CSI form, an OSC or a DCS.
func matchReply(p []byte) (length int, possible bool) {
	if len(p) == 0 || p[0] != 0x1b {
		return 0, false
	}
	for i := 2; i < len(p); i++ {
		c := p[i]
		switch {
		case p[1] == '[' && c >= '@':
			if bytes.IndexByte([]byte("Rcntuy"), c) < 0 {
				return 0, false
			}
			return i + 1, true
		case (p[1] == ']' || p[1] == 'P') && (c == '\a' || c == '\\' && p[i-1] == 0x1b):
			return i + 1, true
		}
	}
	return 0, len(p) == 1 || len(p) < maxEdge && (p[1] == '[' || p[1] == ']' || p[1] == 'P')
}
