// Package arm holds everything that dshell says to a shell, and reads the shell's reports and records. It does
// no I/O. The shell's side is in the embedded scripts, each of which starts with a table of its variables.
package arm

import (
	"strings"
	"syscall"

	"dshell/histexpand"
	"dshell/markers"
)

// HistexpandOff turns history expansion off.
const HistexpandOff = "set +o histexpand"

// AbortSignal makes a bash drop the rest of its command, whatever that has done about SIGINT.
// Other programs ignore it.
const AbortSignal = syscall.SIGURG

// Hello returns a command that makes any POSIX shell report who it is.
func Hello(token string) string {
	return `{ command printf '\033` + markers.SignalIntro(token) + `hello;%s;%s;%s;%s;' "$$" "${BASH_VERSION-}" "$-" "${SHELLOPTS-}"; ` +
		`command ulimit -n; command printf '\007'; } 2>/dev/null`
}

// RemoteHello is as Hello, for a shell that has its own history file. Bash writes that after the line has run, if at all.
func RemoteHello(token string) string { return "HISTFILE=/dev/null; " + Hello(token) }

// A Shell is one shell that dshell gives calls to.
type Shell struct {
	Token   string
	Level   int // tells its reports from those of other shells; 0 is the one on the channel
	Version histexpand.Version
	TTY     int // the descriptor of bash's own copy of its output
	Paths   Paths
	// PromptHook is a value of PROMPT_COMMAND that is known to change nothing that matters.
	PromptHook string
	// Requests says how the shell's commands reach dshell. Without it they cannot.
	Requests *Requests

	echoEnds bool // the next output starts with an echo's line break
}

// Paths lead to dshell's pipes.
type Paths struct {
	Channel string // brings commands
	Records string // takes checkpoints and lists of jobs
	Thaw    string // a line there makes a frozen copy of the shell print its definitions
	Never   string // is never written to
	Output  string // only where there is no terminal
}

// Requests describes the program that takes a request from a shell's command to dshell.
type Requests struct {
	Program           string
	Variable, Address string   // the program is given this variable with this value
	Session           int      // the id of the top shell, which leads the session
	Calls             []string // the names of the commands to define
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
	Plan      Plan
	Input     string // where there is no terminal, the path of its input
}

// A CommandKind says what the guard does about a command.
type CommandKind int

// The kinds of Command.
const (
	Ordinary   CommandKind = iota
	LastExit               // its exit is to end the shell
	Chore                  // it is dshell's own
	Retirement             // it is dshell's own, and EXIT actions of earlier calls are now the successor's to run
)

// guardKind returns __dshell_guard's argument.
func (c Command) guardKind(nested bool) string {
	switch {
	case c.Kind == Retirement:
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
	if c.Plan.Heavy {
		code += "__dshell_heavy=1;"
	}
	if c.AfterStop {
		code += `\command jobs >/dev/null;`
	}
	if c.Options.Pipefail {
		code += `\builtin set -o pipefail;`
	}
	return code
}

// interruptible returns code that ends as a whole when one of its commands dies of SIGINT.
// Bash 3.2 does that only inside a loop.
func (s *Shell) interruptible(code string) string {
	if s.Version.Before(4, 0) {
		return `for _ in 1; do ` + code + `; done`
	}
	return code
}
