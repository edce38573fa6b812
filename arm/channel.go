package arm

import (
	"fmt"
	"strconv"
	"strings"

	"dshell/markers"
)

// maxRead is the longest command that bash takes from the channel with `read`, a byte at a time.
// A longer one is fetched from a stash or, failing that, given to the parser, which is quick
// too but runs the prompt hook once more.
const maxRead = 2 << 10

// readEnd ends a statement that `read` takes, which would drop a single last character that is in IFS.
const readEnd = ";((1))\n"

// Connect returns the line to type that makes the top shell read the channel, and what to send there first.
// A shell that cannot open the pipes says hello again.
func (s *Shell) Connect() (typed, sent []byte) {
	// Its streams may have been redirected by keys, so they are set aside to be kept.
	in, out, err := s.TTY-3, s.TTY-2, s.TTY-1
	typed = fmt.Appendf(nil, ` \set +%s; [[ -p %s ]] && \exec %d<&0 %d>&1 %d>&2 <%s >>%[2]s 2>/dev/null && \set -m +o emacs +o vi || %[7]s`+"\n",
		parkedFlags, quote(s.Paths.Records), in, out, err, quote(s.Paths.Channel), Hello(s.Token))
	keep := fmt.Sprintf(`__dshell_keep <&%d 8>&%d 9>&%d; exec %[1]d<&- %[2]d>&- %[3]d>&-`, in, out, err)
	if s.Paths.Output != "" {
		keep = fmt.Sprintf("__dshell_own_input=%d; ", in) + keep
	}
	return typed, s.setUp(keep)
}

// Repair returns what to send on the channel to a shell that has lost dshell's functions.
func (s *Shell) Repair() []byte { return append([]byte("\n"), s.setUp("")...) }

func (s *Shell) setUp(then string) []byte {
	script := s.load(guardScript, checkpointScript, stepsScript, channelScript) + s.requestFunctions() + then
	return append(appendStatement(nil, `\builtin eval `, script, ";"), s.CallLine()...)
}

// CallLine returns the line that waits for a command, runs it and reports its end.
func (s *Shell) CallLine() []byte {
	tty := strconv.Itoa(s.TTY)
	streams := `<&"${__dshell_in-` + tty + `}" >&"${__dshell_out-` + tty + `}" 2>&"${__dshell_err-` + tty + `}"`
	// The command may have removed dshell's functions.
	bareReport := `\builtin printf '\033` + markers.SignalIntro(s.Token) + `end;0;0;;;%s;whole;;\a' "$__dshell_last" >&` + tty
	run := `{ ${__dshell_shadowed:+"builtin"} \eval -- "$__dshell_command";` +
		`{ __dshell_last[0]=$?;\__dshell_leave whole "$-"||` + bareReport + `;} &>/dev/null;` +
		`{ \__dshell_finish;} 8>&1 9>&2 &>/dev/null;} ` + streams
	return []byte(`\__dshell_cut "$?" "$-" "${PIPESTATUS[*]-}";\__dshell_next "$@"&&` + s.interruptible(run) + "\n")
}

// Send returns what to send to a shell that is ready. The next call line has to follow once the
// command has begun: any sooner, `read` or the parser might take what is meant for the other.
//
// Stash puts text where only a path leads to it, and returns that, or "".
func (s *Shell) Send(c Command, stash func(text string) string) []byte {
	// The shell reads this a byte at a time, so it is kept short.
	arguments := fmt.Sprintf("%d %s %s '%s' %s %s ",
		c.ID, c.guardKind(false), c.Options.flags(), c.Options.Editor, quote(s.reopen(c.Input)+s.prelude(c)), quote(c.Plan.arguments()))
	take, text := "__dshell "+arguments, c.Text
	if c.Plan.EndsInPipeline {
		text += "\n" + s.lastStepLine()
	}
	if len(text) > maxRead {
		// A substitution drops trailing newlines, so those still go by the channel.
		body := strings.TrimRight(text, "\n")
		path := stash(body)
		if path != "" {
			take, text = "__dshell_fetch "+arguments+path+" ", text[len(body):]
		}
	}
	out := make([]byte, 0, len(text)+len(text)/2+1024)
	if len(text) <= maxRead {
		return appendStatement(out, take, text, readEnd)
	}
	return append(appendStatement(append(out, '\n'), take, text, ";"), s.CallLine()...)
}

// Release returns what to send to a shell that is ready, to make it read its terminal again.
// Where there is none, it reads the pipe at the path input.
func (s *Shell) Release(options Options, input string) []byte {
	// Inside an eval, turning line editing on would change what the eval reads. __dshell_next does it.
	code := "__dshell_editor=" + options.Editor + ";" + s.reopen(input) + `\__dshell_release `
	return appendStatement(nil, code, s.prelude(Command{Options: Options{Pipefail: options.Pipefail}})+`\builtin set `+options.flags(), readEnd)
}

func (s *Shell) reopen(input string) string {
	if input == "" {
		return ""
	}
	return `\__dshell_reopen ` + quote(input) + " " + quote(s.Paths.Output) + ";"
}

// appendStatement appends a statement that ends in quoted text. If an interrupt makes bash drop
// its start, the rest is a syntax error and nothing of it runs: the last quote closes what would
// be an open string, and the brace has no partner. To eval, that last word is a comment.
func appendStatement(out []byte, code, text, end string) []byte {
	out = append(out, "{ "+code+"$'"...)
	out = appendEscaped(out, text)
	return append(out, `' \#\';}`+end...)
}
