package shell

import (
	"bytes"
	"syscall"

	"dshell/markers"
	"dshell/proxy/probe"
)

// maxCanonical is less than the longest line that any terminal takes in canonical mode.
const maxCanonical = 1000

// Begun reports whether the command has been taken by the shell.
func (c *Command) Begun() bool { return c.stage >= running }

// TypeLine types text and Enter at the command.
func (s *Shell) TypeLine(text string) {
	modes := s.config.Terminal.Modes()
	var keys []byte
	length := 0
	for _, c := range []byte(text) {
		// The terminal would cut a long line short, so the EOF key passes it on in parts.
		length++
		if c == '\n' || c == '\r' {
			length = 0
		} else if length > maxCanonical && modes.Terminal && !modes.Raw {
			keys, length = append(keys, modes.EOF), 1
		}
		keys = append(keys, c)
	}
	enter := byte('\n')
	if modes.Raw {
		enter = '\r'
	}
	s.noteInput()
	s.config.Terminal.Type(append(keys, enter))
}

func (s *Shell) noteInput() {
	c := s.command
	if c != nil {
		c.Verdict, c.lastInput = probe.Working, s.config.Now()
	}
}

var keySignals = map[byte]syscall.Signal{0x03: syscall.SIGINT, 0x1a: syscall.SIGTSTP, 0x1c: syscall.SIGQUIT}

// Press types keys. For pipes it does what a terminal does with Enter and the control keys.
func (s *Shell) Press(keys []byte) {
	terminal := s.config.Terminal
	s.noteInput()
	if terminal.Modes().Terminal {
		terminal.Type(keys)
		return
	}
	for len(keys) > 0 {
		n := bytes.IndexAny(keys, "\x03\x04\x1a\x1c")
		if n < 0 {
			n = len(keys)
		}
		terminal.Type(bytes.ReplaceAll(keys[:n], []byte("\r"), []byte("\n")))
		keys = keys[n:]
		if len(keys) == 0 {
			break
		}
		if signal, sends := keySignals[keys[0]]; sends {
			s.Signal(signal)
		} else {
			terminal.EndInput()
		}
		keys = keys[1:]
	}
}

// A keyboard is the state of somebody who types keys and not commands.
type keyboard struct {
	active      bool // output goes to shown
	shown, held []byte
	prompt      string
	skipsPrompt bool
	released    bool // the top shell has gone back to its terminal before, so its options are the user's
	midLine     bool
	waiting     []byte // keys that the shell is not ready for
	follow      bool
	typedAt     bool // the command has had keys, so those that it leaves unread are for the shell
	since       probe.Mark
}

func (k *keyboard) showPrompt(status int) { k.show(markers.Prompt(k.prompt, status)) }

// show passes output on, less a released shell's first prompt, which the keyboard has already had from dshell.
func (k *keyboard) show(p []byte) {
	if k.skipsPrompt {
		k.held = append(k.held, p...)
		rest, found := markers.AfterPrompt(k.held, k.prompt)
		p = k.held
		if found {
			p = rest
		} else if markers.MayStartPrompt(p) {
			return
		}
		k.skipsPrompt, k.held = false, nil
	}
	k.shown = append(k.shown, p...)
}

// eraseLine returns the key that undoes an unfinished line.
func (k *keyboard) eraseLine() string {
	if !k.midLine {
		return ""
	}
	k.midLine = false
	return "\x15"
}

// Keys passes keys on to the shell or its command, and from then on passes output on to Shown.
// With follow unset, a command's output stays in its log.
func (s *Shell) Keys(keys []byte, follow bool) (backlog int) {
	k := &s.keyboard
	if len(keys) == 0 || s.Dead() {
		return s.config.Terminal.Type(nil)
	}
	k.waiting, k.follow = append(k.waiting, keys...), follow
	s.advance()
	return len(k.waiting) + s.config.Terminal.Type(nil)
}

// passKeys types the keys that are waiting, once the terminal is what the shell or its command reads.
func (s *Shell) passKeys() {
	k := &s.keyboard
	begun := s.command != nil && s.command.stage >= sent
	switch {
	case len(k.waiting) == 0 || s.phase == releasing:
	case !begun && s.Top() != nil:
		s.setPhase(releasing)
		s.config.Terminal.Renew()
	default:
		k.active, k.typedAt = k.active || k.follow, k.typedAt || begun
		k.midLine = !bytes.ContainsAny(k.waiting[len(k.waiting)-1:], "\r\n\x03\x15")
		s.Press(k.waiting)
		k.waiting = nil
	}
}

// Shown returns the output that is meant for the keyboard, which is the caller's to keep.
func (s *Shell) Shown() []byte {
	shown := s.keyboard.shown
	s.keyboard.shown = nil
	return shown
}

// AtTerminal reports whether the shell is an ordinary bash, or about to be.
func (s *Shell) AtTerminal() bool {
	return s.phase == atTerminal || s.phase == unanswered || s.phase == releasing || s.Dead()
}

// Releasing reports whether the shell is on its way back to its terminal.
func (s *Shell) Releasing() bool { return s.phase == releasing }

// Followed reports whether output goes to Shown.
func (s *Shell) Followed() bool { return s.keyboard.active || s.AtTerminal() }

// MarkPrompt notes that a shell at its terminal is idle. Where that is a pipe, what runs now is then no foreground job.
func (s *Shell) MarkPrompt() { s.keyboard.since = s.config.Processes.Mark(s.Target()) }

func (s *Shell) tellKeyboardOfEnd(status int) {
	k := &s.keyboard
	if k.active {
		k.showPrompt(status)
	}
	if k.typedAt && s.Top() != nil {
		s.setPhase(releasing)
	}
	k.typedAt = false
}

func (s *Shell) releaseIfWanted() {
	if s.phase == releasing && !s.config.Remote && s.channel.waiting {
		input, _ := s.config.Terminal.Paths()
		s.channel.waiting = false
		s.channel.pipes.Send(s.top().Release(s.top().options, input))
	}
}

// released takes in that the top shell has left the channel.
func (s *Shell) released() {
	s.levels = nil
	s.setPhase(atTerminal)
	k := &s.keyboard
	k.released, k.active, k.skipsPrompt = true, true, !s.config.Remote
}

// Leave gives an idle remote shell its own prompt back. That goes to Shown, once the shell is no longer Releasing.
func (s *Shell) Leave() {
	if s.Ready() {
		s.setPhase(releasing)
		s.config.Terminal.Type(s.top().Leave())
	}
}
