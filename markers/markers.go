// Package markers builds and finds the markers that frame a call in a byte stream: the
// harness's start, end and prompt markers, and the private signals from a shell to dshell.
// It does no I/O.
package markers

import (
	"bytes"
	"fmt"
	"strconv"
)

// PromptIntro starts the harness's prompt marker. A status and BEL follow, then the prompt's text.
const PromptIntro = "\x1b]133;D;"

// PromptText is the published harness's prompt, and Rows and Columns its terminal's size.
const (
	PromptText = "dsh> "
	Rows       = 40
	Columns    = 160
)

// Start returns the line that opens a result.
func Start(marker string) []byte { return []byte(marker + "\r\n") }

// End returns the line that closes a result.
func End(marker string, status int) []byte { return fmt.Appendf(nil, "%s%d\r\n", marker, status) }

// Prompt returns what tells the harness that the shell is ready.
func Prompt(text string, status int) []byte {
	return fmt.Appendf(nil, "%s%d\a%s", PromptIntro, status, text)
}

// EndsInPrompt reports whether p ends with the prompt marker and, on the same line, text.
func EndsInPrompt(p []byte, text string) bool {
	if !bytes.HasSuffix(p, []byte(text)) {
		return false
	}
	i := bytes.LastIndex(p, []byte(PromptIntro))
	if i < 0 {
		return false
	}
	_, shown, _ := bytes.Cut(p[i:], []byte("\a"))
	between, ended := bytes.CutSuffix(shown, []byte(text))
	return len(shown) > 0 && ended && bytes.IndexByte(between, '\n') < 0
}

// EndsInAnyPrompt reports whether p's last line has the prompt marker and some text after it.
func EndsInAnyPrompt(p []byte) bool {
	_, marked, _ := bytes.Cut(p[bytes.LastIndexByte(p, '\n')+1:], []byte(PromptIntro))
	_, shown, _ := bytes.Cut(marked, []byte("\a"))
	return len(shown) > 0
}

// MayStartPrompt reports whether more bytes could make p a prompt.
func MayStartPrompt(p []byte) bool {
	return bytes.HasPrefix([]byte(PromptIntro), p[:min(len(p), len(PromptIntro))]) && bytes.IndexByte(p, '\n') < 0
}

// Arguments returns those that the harness gives its shell, with which bash reads no start-up file.
func Arguments() []string { return []string{"--noprofile", "--norc", "-i"} }

// Environment returns the variables that the harness gives its shell.
func Environment() []string {
	return []string{
		"TERM=dumb", "PAGER=cat", "GIT_PAGER=cat", "PS1=" + PromptText, "BASH_SILENCE_DEPRECATION_WARNING=1",
		`PROMPT_COMMAND=printf "\033]133;D;%s\007" "$?"; PS1='` + PromptText + `'`,
	}
}

// AfterPrompt returns what follows the first prompt in p.
func AfterPrompt(p []byte, text string) (after []byte, found bool) {
	_, after, _ = bytes.Cut(p, []byte(PromptIntro))
	_, after, _ = bytes.Cut(after, []byte("\a"))
	_, after, found = bytes.Cut(after, []byte(text))
	return after, found && text != ""
}

// FindEnd finds the last end marker that has its status and line end. An echo of the wrapper line has neither.
func FindEnd(p []byte, marker string) (at, status int, found bool) {
	// Searching forwards is many times faster, and mostly finds nothing.
	if !bytes.Contains(p, []byte(marker)) {
		return 0, 0, false
	}
	at = bytes.LastIndex(p, []byte(marker))
	digits, _, ended := bytes.Cut(p[at+len(marker):], []byte("\n"))
	value, err := strconv.ParseUint(string(bytes.TrimSuffix(digits, []byte("\r"))), 10, 16)
	return at, int(value), ended && err == nil
}

// A Window keeps the last bytes of a stream, in which to look for a marker that a read has cut in two.
type Window struct {
	bytes [2 * windowSize]byte
	n     int
}

const windowSize = 1024

// Add takes the next bytes.
func (w *Window) Add(p []byte) {
	p = p[max(0, len(p)-windowSize):]
	if w.n+len(p) > len(w.bytes) {
		w.n = copy(w.bytes[:], w.bytes[w.n-windowSize:w.n])
	}
	w.n += copy(w.bytes[w.n:], p)
}

// Bytes returns at least the last kilobyte, valid until the next Add.
func (w *Window) Bytes() []byte { return w.bytes[:w.n] }

// Reset empties the window.
func (w *Window) Reset() { w.n = 0 }
