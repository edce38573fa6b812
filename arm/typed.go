package arm

import "strconv"

// typedChunk is how many bytes of text go on one typed line. Escaped, they stay within the
// 1,024 bytes that a terminal in canonical mode takes on macOS.
const typedChunk = 200

// Setup returns what to type to make a shell ready for Type.
func (s *Shell) Setup(disarm bool) []byte {
	var out []byte
	if s.Version.IsBash() {
		// Readline is slow, and history would store each line. Job control is off where there is no terminal.
		out = append(out, ` \set +o emacs +o vi +o history; [[ $- != *i* ]] || \set -m`...)
		if disarm {
			out = append(out, `; \`+Disarm...)
		}
		out = append(out, '\n')
	}
	out = s.appendAssignment(out, s.load(typedScript)+s.mend())
	return append(out, `; \eval "$__dshell_command"; \__dshell_end 0 "$-"`+"\n"...)
}

// Type returns what to type to run command.
func (s *Shell) Type(id int, command string) []byte {
	out := []byte(` \__dshell_park "$-";`)
	script, errtrace := s.guard(command)
	if script != "" {
		out = append(s.appendAssignment(out, script), `; \builtin eval "$__dshell_command";`...)
	}
	out = append(out, errtrace...)
	run := `\eval "$__dshell_command"`
	if s.Version.IsBash() {
		run = `\eval -- "$__dshell_command"`
	}
	run = s.interruptible(`\__dshell_begin ` + strconv.Itoa(id) + "; " + run + `; { \__dshell_end "$?" "$-"; } 2>/dev/null`)
	return append(s.appendAssignment(out, command), "; "+run+"\n"...)
}

// Fence returns what to type after a whole call. The shell discards what it reads up to there.
func (s *Shell) Fence() []byte { return []byte("\n: " + s.Token + "\n") }

// appendAssignment appends code that sets __dshell_command to text.
func (s *Shell) appendAssignment(out []byte, text string) []byte {
	start, quote, end := ` __dshell_command=`, `$'`, ``
	if !s.Version.IsBash() {
		// With no $'…', printf decodes. The dots protect a leading dash and trailing newlines.
		start, quote = start+`$(command printf .`, `'`
		end = `.); __dshell_command=${__dshell_command#.}; __dshell_command=${__dshell_command%.}`
	}
	out = append(out, start...)
	for ; len(text) > 0; text = text[min(len(text), typedChunk):] {
		out = appendEscaped(append(out, quote...), text[:min(len(text), typedChunk)])
		out = append(out, "'\\\n"...)
	}
	return append(out, `''`+end...)
}
