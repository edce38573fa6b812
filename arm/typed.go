package arm

import "strconv"

// typedChunk is how many bytes of text go on one typed line. Escaped, they stay within the
// 1,024 bytes that a terminal in canonical mode takes on macOS.
const typedChunk = 200

const typedEnd = `{ \__dshell_end "$?" "$-" "${SHELLOPTS-}"; } 2>/dev/null`

// Setup returns what to type to make a shell ready for Type.
func (s *Shell) Setup() []byte {
	out := []byte(` \set +aeuvx` + "\n")
	script := s.load(typedScript)
	if s.Version.IsBash() {
		// Readline is slow, and history would store each line. Job control is off where there is no terminal.
		out = append(out, ` \set +H +o emacs +o vi +o history; [[ $- != *i* ]] || \set -m`+"\n"...)
		script = s.load(guardScript) + s.requestFunctions() + script
	}
	return append(s.appendAssignment(out, script), `; \eval "$__dshell_command"; `+typedEnd+"\n"...)
}

// Type returns what to type to run c. A nested shell is one that `exit` leaves.
func (s *Shell) Type(c Command, nested bool) []byte {
	run := `\set ` + c.Options.flags() + `; \eval "$__dshell_command"`
	if s.Version.IsBash() {
		run = `\__dshell_guard ` + c.guardKind(nested) + `; \builtin set ` + c.Options.flags() + `; \eval -- "$__dshell_command"`
	} else {
		c.Options.Pipefail = false // it has not been turned off
	}
	run = s.interruptible(`\__dshell_begin ` + strconv.Itoa(c.ID) + "; " + s.prelude(c) + run + "; " + typedEnd)
	return append(s.appendAssignment([]byte(` \__dshell_options_off;`), c.Text), "; "+run+"\n"...)
}

// Leave returns what to type to give the shell its own prompt back. It then reports that it is released.
func (s *Shell) Leave() []byte { return []byte(" \\__dshell_restore_prompt\n") }

// Fence returns what to type after a whole call. The shell discards what it reads up to there.
func (s *Shell) Fence() []byte { return []byte(":" + s.Token + "\n") }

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
