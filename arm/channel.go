package arm

import (
	"strconv"
	"strings"
)

// ChannelFD is the descriptor on which the top shell inherits the channel.
const ChannelFD = 229

// maxRead is the longest command that bash takes from the channel with `read`, a byte at a time.
// A longer one is fetched from a stash or, failing that, given to the parser, which is quick
// too but runs the prompt hook once more.
const maxRead = 2 << 10

// Takeover returns the line to type that makes the top shell read the channel, and what to send there first.
// A shell that has no channel says hello again.
func (s *Shell) Takeover(disarm bool) (typed, sent []byte) {
	line := ` \exec 231<&0 232>&1 233>&2 <&229 229<&- &>/dev/null && \set -m +o emacs +o vi`
	if disarm {
		line += ` && \` + Disarm
	}
	line += " || " + Hello(s.Token) + "\n"
	script := s.load(channelScript) + s.mend()
	if s.Blind {
		script += "exec 227</dev/null 228<&231\n"
	}
	script += "__dshell_keep <&231 248>&232 249>&233; builtin set +aeutvxH; __dshell_report"
	return []byte(line), append(appendStatement(nil, `\builtin eval `, script, "\n"), s.CallLine()...)
}

// CallLine returns the line that waits for a command, runs it and reports its end. One is always waiting on the channel.
func (s *Shell) CallLine() string {
	const (
		next = `\__dshell_next "$?" "$-" "${PIPESTATUS[*]-}";`
		run  = `{ ${__dshell_shadowed:+"builtin"} \eval -- "$__dshell_command";{ \__dshell_leave "$?" whole "$-";} &>/dev/null;` +
			`{ \__dshell_keep;} 249>&2 2>/dev/null 248>&1 >&2;} ` +
			`<&"${__dshell_in-255}" >&"${__dshell_out-255}" 2>&"${__dshell_err-255}"`
	)
	return next + s.interruptible(run) + "\n"
}

// Send returns what to send on the channel to run command: first at once, and then when it has begun.
// The parser reads ahead, so it must not be given the next call line too early. Ids must rise.
//
// Stash puts text where only a path leads to it, and returns that, or "".
func (s *Shell) Send(id int, command string, stash func(text string) string) (first, then []byte) {
	script, errtrace := s.guard(command)
	code := s.chooseInput(strings.Contains(command, "exec ")) + errtrace
	take := "__dshell " + strconv.Itoa(id) + " "
	if len(command) > maxRead {
		// A substitution drops trailing newlines, so those still go by the channel.
		body := strings.TrimRight(command, "\n")
		if path := stash(body); path != "" {
			take, command = "__dshell_fetch "+strconv.Itoa(id)+" "+path+" ", command[len(body):]
		}
	}
	out := make([]byte, 0, len(command)+len(command)/2+1024)
	if script == "" && len(command) <= maxRead {
		return append(appendStatement(out, code+take, command, "\n"), s.CallLine()...), nil
	}
	out = append(out, '\n')
	if script != "" {
		out = appendStatement(out, `\builtin eval `, script, "\n")
	}
	return append(appendStatement(out, code+take, command, ";"), s.CallLine()...), []byte(s.CallLine())
}

// chooseInput returns the code that sets a blind shell's next input. Only a new shell gets the real one.
func (s *Shell) chooseInput(forShell bool) string {
	switch {
	case !s.Blind:
		return ""
	case forShell:
		return "__dshell_in=228; "
	}
	return "__dshell_in=227; "
}

// Release returns what to send on the channel to make the top shell read its terminal again.
func (s *Shell) Release() []byte { return []byte("\n" + s.chooseInput(true) + "\\__dshell_release\n") }

// appendStatement appends a statement that ends in quoted text. If an interrupt makes bash drop
// its start, the rest is a syntax error and nothing of it runs: the last quote closes what would
// be an open string, and the brace has no partner. To eval, that last word is a comment.
func appendStatement(out []byte, code, text, end string) []byte {
	out = append(out, "{ "+code+"$'"...)
	out = appendEscaped(out, text)
	return append(out, `' \#\';}`+end...)
}
