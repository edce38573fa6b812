package markers

import "bytes"

// maxSignal bounds a signal's length.
const maxSignal = 1024

// SignalIntro returns the start of a private signal, less its first byte, which is ESC. The
// signal's text and BEL follow. The token is random, so that output cannot imitate it.
func SignalIntro(token string) string { return "]7770;" + token + ";" }

// A Scanner separates private signals from a shell's output, however that is cut up.
type Scanner struct {
	intro []byte
	held  []byte // may be the start of a signal
}

// NewScanner returns a Scanner for signals that carry token.
func NewScanner(token string) *Scanner {
	return &Scanner{intro: []byte("\x1b" + SignalIntro(token))}
}

// Feed takes the next bytes, and passes on output and signals in order. Output is only lent.
func (s *Scanner) Feed(p []byte, output func([]byte), signal func(string)) {
	if len(s.held) > 0 {
		p, s.held = append(s.held, p...), nil
	}
	for len(p) > 0 {
		at := s.find(p)
		if at > 0 {
			output(p[:at])
		}
		p = p[at:]
		text, _, ended := bytes.Cut(p[min(len(p), len(s.intro)):min(len(p), maxSignal)], []byte("\a"))
		switch {
		case ended:
			signal(string(text))
			p = p[len(s.intro)+len(text)+1:]
		case len(p) < maxSignal:
			s.held = append(s.held, p...)
			return
		default:
			p = p[len(s.intro):]
		}
	}
}

// find returns where the first signal starts or may start, or else len(p).
func (s *Scanner) find(p []byte) int {
	at := bytes.Index(p, s.intro)
	if at >= 0 {
		return at
	}
	from := max(0, len(p)-len(s.intro))
	i := bytes.LastIndexByte(p[from:], 0x1b)
	if i >= 0 && bytes.HasPrefix(s.intro, p[from+i:]) {
		return from + i
	}
	return len(p)
}
