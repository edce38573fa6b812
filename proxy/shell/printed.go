package shell

import (
	"bytes"
	"slices"
	"strconv"

	"dshell/proxy/output"
)

const (
	// maxUnreadAnswers stops answers to queries that nobody reads from piling up.
	maxUnreadAnswers = 4096
	// bulkAfter is how much a command prints before its terminal is switched to bulk. See inner.Streams.SetBulk.
	bulkAfter = 16 << 10
)

// printed takes output that is not a report.
func (s *Shell) printed(p []byte) {
	if len(s.levels) > 0 {
		p = s.top().WithoutEchoes(p)
	}
	switch c := s.command; {
	case s.phase == greeting, s.phase == releasing && s.config.Remote, c != nil && c.stage == sent && s.top().Level > 0:
		// This is the echo of what dshell typed.
	case s.keyboard.active:
		s.keyboard.show(p)
	case c == nil || c.stage < running:
		s.write(s.Background(), p)
	case c.Divert != nil:
		c.Divert(p)
	default:
		c.printed(p, s.config.Now())
		s.write(c.Log, p)
		c.flowed += len(p)
		if c.flowed > bulkAfter && !s.bulk && !s.config.Remote && !c.Log.IsScreen() {
			s.setBulk(true)
		}
	}
}

func (s *Shell) setBulk(on bool) {
	s.bulk = on
	s.config.Terminal.SetBulk(on)
}

// endBulk switches the terminal back. A program or bash itself may have restored bulk modes that it had saved.
func (s *Shell) endBulk() {
	if s.command != nil {
		s.command.flowed = 0
	}
	if s.bulk || s.config.Terminal.Modes().Bulk {
		s.setBulk(false)
	}
}

func (s *Shell) write(log *output.Log, p []byte) {
	terminal := s.config.Terminal
	modes := terminal.Modes()
	if !modes.Terminal {
		p = withoutModesComplaint(p, s.PID())
	}
	if modes.Bulk && !modes.Raw && (log.IsScreen() || bytes.IndexByte(p, '\x1b') >= 0) {
		// On a screen a bare LF does not return the cursor, and the program expects the terminal to see to that.
		p, modes.AddsCR = bytes.ReplaceAll(p, []byte("\n"), []byte("\r\n")), true
	}
	if s.config.Printed != nil {
		s.config.Printed(log, p, modes)
	}
	answers := log.Write(p, modes.AddsCR)
	if len(answers) > 0 && modes.Terminal && terminal.Type(nil) < maxUnreadAnswers {
		terminal.Type(answers)
	}
}

// Background returns the log of what is printed between commands.
func (s *Shell) Background() *output.Log {
	if s.background == nil {
		s.background = s.config.NewLog()
	}
	return s.background
}

// withoutModesComplaint removes what the bash with the given id prints whenever a job dies of a
// signal and there is no terminal to restore: "bash: [PID: 1 (255)] tcsetattr: …".
func withoutModesComplaint(p []byte, pid int) []byte {
	before, after, found := bytes.Cut(p, []byte(": ["+strconv.Itoa(pid)+": "))
	complaint, rest, ended := bytes.Cut(after, []byte("\n"))
	name := bytes.LastIndex(before, []byte("bash"))
	if !found || !ended || name < 0 || bytes.ContainsAny(before[name:], " \n") || !bytes.Contains(complaint, []byte("] tcsetattr: ")) {
		return p
	}
	return slices.Concat(before[:name], withoutModesComplaint(rest, pid))
}
