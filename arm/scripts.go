package arm

import (
	"bytes"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"dshell/histexpand"
	"dshell/markers"
)

var (
	//go:embed channel.bash
	channelScript string
	//go:embed checkpoint.bash
	checkpointScript string
	//go:embed guard.bash
	guardScript string
	//go:embed jobs.bash
	jobsScript string
	//go:embed requests.bash
	requestsScript string
	//go:embed steps.bash
	stepsScript string
	//go:embed typed.sh
	typedScript string
)

// load returns scripts with their blanks filled, less the comments, which would only slow them down.
func (s *Shell) load(scripts ...string) string {
	var kept strings.Builder
	for line := range strings.Lines(strings.Join(scripts, "")) {
		line = strings.TrimLeft(line, " ")
		if line[0] != '#' && line[0] != '\n' {
			kept.WriteString(line)
		}
	}
	if s.Version == (histexpand.Version{Major: 5, Minor: 0}) {
		kept.WriteString("IGNOREEOF=10\n") // else an unfinished `if` in eval counts as Ctrl-D, and ends the shell
	}
	var requests Requests
	if s.Requests != nil {
		requests = *s.Requests
	}
	exit, err, abort := s.traps()
	return strings.NewReplacer(
		"@INTRO@", markers.SignalIntro(s.Token), "@TOKEN@", s.Token, "@LEVEL@", strconv.Itoa(s.Level), "@TTY@", strconv.Itoa(s.TTY),
		"@CHANNEL@", quote(s.Paths.Channel), "@RECORDS@", quote(s.Paths.Records), "@THAW@", quote(s.Paths.Thaw), "@NEVER@", quote(s.Paths.Never),
		"@URG@", strconv.Itoa(int(AbortSignal)), "@SUCCESS_LINE@", s.successLine(), "@PROMPT_HOOK@", quote(s.PromptHook),
		"@EXIT_TRAP@", "'"+exit+"'", "@ERR_TRAP@", "'"+err+"'", "@URG_TRAP@", "'"+abort+"'", "@STEP_TRAP@", "'"+s.stepTrap()+"'",
		"@SUBSHELL_TRAP@", `'{ \__dshell_record_pipeline "" "$?" "${#PIPESTATUS[@]}" "${PIPESTATUS[@]}";} 2>/dev/null'`,
		"@STREAM_DESCRIPTORS@", joinNumbers(StreamDescriptors), "@CHANGING_BUILTINS@", strings.Join(ChangingBuiltins, "|"),
		"@OWN_FUNCTIONS@", strings.Join(slices.Concat(builtinFunctions, requests.Calls), "|"),
		"@CALLS@", strings.Join(requests.Calls, " "), "@SESSION@", strconv.Itoa(requests.Session),
		"@REQUEST_ENV@", requests.Variable+"="+quote(requests.Address), "@REQUEST_PROGRAM@", quote(requests.Program),
	).Replace(kept.String())
}

func (s *Shell) requestFunctions() string {
	if s.Requests == nil {
		return ""
	}
	return s.load(requestsScript)
}

func joinNumbers(numbers []int) string { return strings.Trim(fmt.Sprint(numbers), "[]") }

// traps returns the text of the guard's traps. The token in each tells it from the user's.
func (s *Shell) traps() (exit, err, abort string) {
	hidden := func(code string) string { return "{ " + code + "; } 19>&2 2>/dev/null" }
	// Only `case` comes before the user's ERR action, since it leaves $?, $_, PIPESTATUS and LINENO alone.
	// Bash runs no trap for an eval that began without one, so neither does the call's.
	action := `case ${__dshell_had_ERR-}$_ in "-${__dshell_command-}") ;; *) \builtin eval -- "$__dshell_on_ERR${__dshell_success_line-}" 2>&19 19>&-;; esac`
	return hidden(`\__dshell_dying "$?" "$BASH_COMMAND" ` + s.Token + ` "$@"`),
		hidden(`case $((__dshell_failure=$?)):${__dshell_on_ERR--}:$SHELLOPTS in $?:-:*errexit*) \__dshell_errexit "$@";; $?:-:*|` + s.Token + `) ;; ` +
			`*) ` + action + `; [[ ! -o errexit ]] || \__dshell_errexit "$@";; esac`),
		hidden(`\__dshell_abort ` + s.Token)
}

// stepTrap returns the step hook's DEBUG action. See steps.bash.
func (s *Shell) stepTrap() string {
	step := `\__dshell_step "$_" "$?" "${#PIPESTATUS[@]}" "${PIPESTATUS[@]}" "$@" "$_"||` +
		`{ \builtin trap -- "${__dshell_on_DEBUG--}" DEBUG;\builtin : "${__dshell_underscore-}";}`
	if s.Version.Before(4, 0) {
		// There, any command in a trap but `case` replaces PIPESTATUS. After a pipeline that fails, the hook also runs in the ERR trap.
		step = `case $?:${#PIPESTATUS[@]}:$BASH_COMMAND${__dshell_on_ERR-} in [1-9]:[2-9]:*|[1-9][0-9]:[2-9]:*|[12][0-9][0-9]:[2-9]:*) ;; *PIPESTATUS*) case $((__dshell_unsaved=1)) in esac;; *) ` + step + `;; esac`
	}
	return "{ " + step + ";} 2>/dev/null #" + s.Token
}

// successLine returns a last line for a user's action, so that errexit judges its commands and not the eval that runs them.
func (s *Shell) successLine() string { return "{ ((1)); } 2>/dev/null #" + s.Token }

// WithoutEchoes returns output less dshell's own text, where the shell has echoed that: the
// traps under `set -v` or in the builtin's listing, and a fence on a terminal that echoes.
func (s *Shell) WithoutEchoes(output []byte) []byte {
	if s.echoEnds {
		output, s.echoEnds = bytes.TrimPrefix(bytes.TrimPrefix(output, []byte("\r")), []byte("\n")), false
	}
	if !bytes.Contains(output, []byte(s.Token)) {
		return output
	}
	exit, err, abort := s.traps()
	step := s.stepTrap()
	listed := func(text, name string) string { return "trap -- '" + text + "' " + name }
	for _, text := range []string{
		listed(exit, "EXIT"), listed(err, "ERR"), listed(abort, "URG"), listed(abort, "SIGURG"), listed(step, "DEBUG"),
		exit, err, abort, step, s.successLine(), s.lastStepLine(), ":" + s.Token,
	} {
		s.echoEnds = s.echoEnds || bytes.HasSuffix(output, []byte(text))
		for _, end := range []string{"\r\n", "\n", ""} {
			output = bytes.ReplaceAll(output, []byte(text+end), nil)
		}
	}
	return output
}
