package terminal

import (
	"bytes"
	"time"

	"dshell/markers"
	"dshell/proxy/findings"
	"dshell/proxy/probe"
	"dshell/wrapper"
)

// A call is a wrapper line on its way through a plain bash.
type call struct {
	record     findings.Record
	command    string
	line       []byte
	start, end string // the markers

	preamble  []byte // what bash printed before the start marker
	started   bool
	rewritten bool
	seam      markers.Window
	printed   int
	stdin     probe.Stdin // at the last tick

	lastOutput, endAt, promptAt time.Time
}

func newCall(piece wrapper.Piece, now time.Time) *call {
	return &call{
		record:  findings.Begin(piece.Call.Command, now),
		command: piece.Call.Command, line: piece.Bytes[:len(piece.Bytes)-1], start: piece.Call.Start, end: piece.Call.End,
	}
}

// see takes the shell's next output.
func (c *call) see(p []byte, now time.Time) {
	c.lastOutput = now
	if !c.started {
		p = c.seePreamble(p)
	}
	if c.record.EndMarker {
		return
	}
	c.printed += len(p) - bytes.Count(p, []byte("\r"))
	// A marker may straddle two reads.
	const edge = 512
	c.seam.Add(p[:min(len(p), edge)])
	_, status, found := markers.FindEnd(c.seam.Bytes(), c.end)
	if len(p) > edge {
		if !found {
			_, status, found = markers.FindEnd(p, c.end)
		}
		c.seam.Add(p[edge:])
	}
	if found {
		c.record.EndMarker, c.record.Status, c.endAt = true, &status, now
		c.printed -= len(c.end) + 32
	}
}

// seePreamble looks for the start marker, and returns what follows it.
func (c *call) seePreamble(p []byte) []byte {
	from := max(0, len(c.preamble)-len(c.start)-2)
	if len(c.preamble) > 4*len(c.line)+4096 {
		c.preamble, from = c.preamble[from:], 0
	}
	c.preamble = append(c.preamble, p...)
	var rest []byte
	for _, ending := range []string{"\r\n", "\n"} {
		i := bytes.Index(c.preamble[from:], []byte(c.start+ending))
		if i >= 0 && !c.started {
			c.started, c.preamble, rest = true, c.preamble[:from+i], c.preamble[from+i:]
		}
	}
	if bytes.IndexByte(p, '\n') >= 0 && !c.rewritten {
		c.rewritten = c.showsRewrite()
	}
	return rest
}

// showsRewrite reports whether bash has printed an altered line, as it does after history expansion.
func (c *call) showsRewrite() bool {
	bang := bytes.IndexByte(c.line, '!')
	if bang < 0 {
		return false
	}
	head, _, _ := bytes.Cut(c.line, []byte("eval"))
	for line := range bytes.Lines(c.preamble) {
		text := bytes.TrimRight(line, "\r\n")
		// Readline's echo has CRs and backspaces, and does not begin a line.
		if len(text) < len(line) && bytes.HasPrefix(text, head) && !bytes.ContainsAny(text, "\r\b") && !bytes.Equal(text, c.line) {
			return true
		}
	}
	return false
}

// overdueSince returns when the call came to a halt short of its end, or the zero time.
func (c *call) overdueSince() time.Time {
	switch {
	case c.record.EndMarker:
		return c.endAt
	case c.rewritten && !c.started:
		return c.lastOutput
	}
	return c.promptAt
}

// conclude returns the call's record.
func (c *call) conclude(exited bool, now time.Time) findings.Record {
	outcome := findings.Unfinished
	switch {
	case c.rewritten:
		outcome = findings.Rewritten
	case c.record.EndMarker:
		outcome = findings.Completed
	case !c.started && !c.promptAt.IsZero() && bytes.Contains(c.line, []byte("!")) && bytes.Contains(c.preamble, []byte(": ")):
		outcome = findings.Dropped
	case exited:
		outcome = findings.ShellExited
	}
	if outcome == findings.Rewritten || outcome == findings.Dropped {
		c.record.Add(findings.History)
	}
	if !c.record.EndMarker && outcome != findings.ShellExited {
		c.record.Add(findings.NoEndMarker)
	}
	since := c.overdueSince()
	if !since.IsZero() {
		now = since
	}
	c.record.End(outcome, now)
	return c.record
}
