// Package arm holds everything that dshell says to a shell, and reads the shell's reports and
// checkpoints. It does no I/O. The shell's side is in channel.bash, typed.sh and guard.bash, each
// of which starts with a table of its variables and descriptors.
package arm

import (
	"bytes"
	_ "embed"
	"strconv"
	"strings"
	"syscall"

	"dshell/histexpand"
	"dshell/markers"
)

// Disarm turns history expansion off.
const Disarm = "set +o histexpand"

// AbortSignal makes a bash drop the rest of its command, whatever that has done about SIGINT.
// Other programs ignore it.
const AbortSignal = syscall.SIGURG

var (
	//go:embed channel.bash
	channelScript string
	//go:embed typed.sh
	typedScript string
	//go:embed guard.bash
	guardScript string
)

// Hello returns a command that makes any POSIX shell report who it is.
func Hello(token string) string {
	return `{ command printf '\033` + markers.SignalIntro(token) + `hello;%s;%s;%s;%s;' "$$" "${BASH_VERSION-}" "$-" "${SHELLOPTS-}"; ` +
		`command ulimit -n; command printf '\007'; } 2>/dev/null`
}

// A Shell is one shell that dshell gives calls to.
type Shell struct {
	Token   string
	Level   int // tells its reports from those of other shells; 0 is the one on the channel
	Version histexpand.Version
	TTY     int // the descriptor of bash's own copy of its output
	Paths   Paths

	echoEnds bool // the next output starts with an echo's line break
}

// Paths lead to dshell's pipes.
type Paths struct {
	Channel, Checkpoints string
	Output               string // only where there is no terminal
}

// NewShell returns the shell that has sent hello.
func NewShell(token string, hello Report) Shell {
	return Shell{Token: token, Version: hello.Version, TTY: min(hello.MaxFiles, 256) - 1}
}

// A Command is what a shell is to run.
type Command struct {
	ID      int
	Text    string
	Options Options // to turn on for it
	Kind    CommandKind
	// AfterStop drops bash's notices of the jobs that were ended with the last command.
	AfterStop bool
	Input     string // where there is no terminal, the path of its input
}

// A CommandKind says what the guard does about a command.
type CommandKind int

// The kinds of Command.
const (
	Ordinary CommandKind = iota
	LastExit             // its exit is to end the shell
	Retire               // it is the shell's last, and EXIT actions of earlier calls are the successor's to run
)

// CleanUp returns a Retire command's text, which runs the EXIT action that the last command set.
func CleanUp(status int) string {
	return `{ \__dshell_clean_up ` + strconv.Itoa(status) + ` "$@"; } 19>&2 2>/dev/null`
}

// guardKind returns __dshell_guard's argument.
func (c Command) guardKind(nested bool) string {
	switch {
	case c.Kind == Retire:
		return "retire"
	case c.Kind == LastExit:
		return "none"
	case nested:
		return "errexit"
	}
	return "all"
}

// prelude returns the code that is to run before c, if there is any.
func (s *Shell) prelude(c Command) (code string) {
	if s.Version.IsBash() && strings.Contains(c.Options.Flags, "e") {
		// With no history, bash-preexec's DEBUG action fails, and errexit would stop the command before it starts.
		remember := `-s -- "$__dshell_command"`
		if s.Version.Before(4, 0) {
			remember = `-r /dev/stdin <<<"$__dshell_command"` // there -s needs a line to replace
		}
		code += `[[ ${__dshell_on_DEBUG--} == - ]] || \builtin history ` + remember + ";"
	}
	if c.AfterStop {
		code += `\command jobs >/dev/null;`
	}
	if c.Options.Pipefail {
		code += `\builtin set -o pipefail;`
	}
	return code
}

// traps returns the text of the guard's traps. The token in each tells it from the user's.
func (s *Shell) traps() (exit, err, abort string) {
	hidden := func(code string) string { return "{ " + code + "; } 19>&2 2>/dev/null" }
	// Only `case` comes before the user's ERR action, since it leaves $?, $_, PIPESTATUS and LINENO alone.
	// Bash runs no trap for an eval that began without one, so neither does the call's.
	action := `case ${__dshell_had_ERR-}$_ in "-${__dshell_command-}") ;; *) \builtin eval -- "$__dshell_on_ERR${__dshell_succeed-}" 2>&19 19>&-;; esac`
	return hidden(`\__dshell_dying "$?" "$BASH_COMMAND" ` + s.Token + ` "$@"`),
		hidden(`case $((__dshell_failure=$?)):${__dshell_on_ERR--}:$SHELLOPTS in $?:-:*errexit*) \__dshell_errexit "$@";; $?:-:*|` + s.Token + `) ;; ` +
			`*) ` + action + `; [[ ! -o errexit ]] || \__dshell_errexit "$@";; esac`),
		hidden(`\__dshell_abort ` + s.Token)
}

// succeed returns a last line for a user's action, so that errexit judges its commands and not the eval that runs them.
func (s *Shell) succeed() string { return "{ ((1)); } 2>/dev/null #" + s.Token }

// WithoutEchoes returns output less dshell's own text, where the shell has echoed that: the guard's
// traps under `set -v` or in the builtin's listing, and a fence on a terminal that echoes.
func (s *Shell) WithoutEchoes(output []byte) []byte {
	if s.echoEnds {
		output, s.echoEnds = bytes.TrimPrefix(bytes.TrimPrefix(output, []byte("\r")), []byte("\n")), false
	}
	if !bytes.Contains(output, []byte(s.Token)) {
		return output
	}
	exit, err, abort := s.traps()
	listed := func(text, name string) string { return "trap -- '" + text + "' " + name }
	for _, text := range []string{
		listed(exit, "EXIT"), listed(err, "ERR"), listed(abort, "URG"), listed(abort, "SIGURG"), exit, err, abort, s.succeed(), ":" + s.Token,
	} {
		s.echoEnds = s.echoEnds || bytes.HasSuffix(output, []byte(text))
		for _, end := range []string{"\r\n", "\n", ""} {
			output = bytes.ReplaceAll(output, []byte(text+end), nil)
		}
	}
	return output
}

// load returns a script with its blanks filled, less the comments, which would only slow it down.
func (s *Shell) load(script string) string {
	var kept strings.Builder
	for line := range strings.Lines(script) {
		if line = strings.TrimLeft(line, " "); line[0] != '#' && line[0] != '\n' {
			kept.WriteString(line)
		}
	}
	if s.Version == (histexpand.Version{Major: 5, Minor: 0}) {
		kept.WriteString("IGNOREEOF=10\n") // else an unfinished `if` in eval counts as Ctrl-D, and ends the shell
	}
	exit, err, abort := s.traps()
	return strings.NewReplacer(
		"@INTRO@", markers.SignalIntro(s.Token), "@TOKEN@", s.Token, "@LEVEL@", strconv.Itoa(s.Level), "@TTY@", strconv.Itoa(s.TTY),
		"@CHANNEL@", quote(s.Paths.Channel), "@CHECKPOINTS@", quote(s.Paths.Checkpoints), "@URG@", strconv.Itoa(int(AbortSignal)),
		"@EXIT_TRAP@", "'"+exit+"'", "@ERR_TRAP@", "'"+err+"'", "@URG_TRAP@", "'"+abort+"'", "@SUCCEED@", s.succeed(),
	).Replace(kept.String())
}

// interruptible returns code that ends as a whole when one of its commands dies of SIGINT.
// Bash 3.2 does that only inside a loop.
func (s *Shell) interruptible(code string) string {
	if s.Version.Before(4, 0) {
		return `for _ in 1; do ` + code + `; done`
	}
	return code
}
