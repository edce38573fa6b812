// Package arm holds everything that dshell says to a shell, and reads the shell's reports.
// It does no I/O. The shell's side is in channel.bash, typed.sh and guard.bash.
package arm

import (
	_ "embed"
	"strconv"
	"strings"

	"dshell/histexpand"
	"dshell/markers"
)

// Disarm turns history expansion off.
const Disarm = "set +o histexpand"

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
	return `command printf '\033` + markers.SignalIntro(token) + `hello;%s;%s\007' "$$" "${BASH_VERSION-}"`
}

// A Shell is one shell that dshell gives calls to.
type Shell struct {
	Token   string
	Level   int // tells its reports from those of other shells; 0 is the one on the channel
	Version histexpand.Version
	// Blind gives commands /dev/null as input, because nobody could tell that they wait for it.
	Blind bool

	// Errexit says that this is set, as it may be by a start-up file.
	Errexit bool

	guarded bool
}

// load returns a script with its blanks filled, less the comments, which would only slow it down.
func (s *Shell) load(script string) string {
	var kept strings.Builder
	for line := range strings.Lines(script) {
		if line = strings.TrimLeft(line, " "); line[0] != '#' && line[0] != '\n' {
			kept.WriteString(line)
		}
	}
	return strings.NewReplacer(
		"@INTRO@", markers.SignalIntro(s.Token), "@TOKEN@", s.Token, "@LEVEL@", strconv.Itoa(s.Level),
	).Replace(kept.String())
}

// mend returns the code that works around faults of this very version.
func (s *Shell) mend() string {
	if s.Version == (histexpand.Version{Major: 5, Minor: 0}) {
		return "IGNOREEOF=10\n" // else an unfinished `if` in eval counts as Ctrl-D, and ends the shell
	}
	return ""
}

// interruptible returns code that ends as a whole when one of its commands dies of SIGINT.
// Bash 3.2 does that only inside a loop.
func (s *Shell) interruptible(code string) string {
	if s.Version.Before(4, 0) {
		return `for _ in 1; do ` + code + `; done`
	}
	return code
}

// guard returns the script and the statement to run before command, if any. The guard shows in
// `type trap` and in $-, so a shell gets it only once a command could need it.
func (s *Shell) guard(command string) (script, errtrace string) {
	if !s.Version.IsBash() || !s.Errexit && !mayUseErrexit(command) {
		return "", ""
	}
	if !s.guarded {
		script, s.guarded = s.load(guardScript), true
	}
	// Without errtrace, the ERR trap is not called in functions.
	return script, `\builtin set -E; `
}
