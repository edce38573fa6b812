package doctor

import (
	"cmp"
	"regexp"
	"strings"

	"dshell/internal/client"
)

// A hazard is a few calls whose results are known.
type hazard struct {
	name  string
	calls []call
	env   []string
	flags []string // for dshell
	harm  string   // what a wrong result means, if there is more to say
}

// A call is a command, and a pattern for the end of its result without dshell's notes.
type call struct{ command, want string }

var (
	next       = call{"echo next", `next`}
	keep       = call{"kept=yes", ``}
	kept       = call{"echo $kept", `yes`}
	shortYield = []string{"--yield-after=2s"}
)

var hazards = []hazard{
	{name: "a ! after a single quote", calls: []call{{"echo 'hi!' there", `hi! there`}}},
	{name: "a tab in a here-document", calls: []call{{"od -An -c <<'EOF' | tr -d ' '\na\tb\nEOF", `a\\tb\\n`}}},
	{name: "non-ASCII text in the C locale", calls: []call{{"echo 'naïve 完成'", `naïve 完成`}}, env: []string{"LC_ALL=C"}},
	{name: "a pipeline that waits", calls: []call{{"sleep 0.5 | cat; echo after", `after`}}},
	{name: "a program asks a question", calls: []call{{`read -rp 'Go? ' answer; echo "got $answer"`, ``}, {"dshell_input yes", `got yes`}}},
	{name: "a program wants one key", calls: []call{
		{`read -rn1 -p 'Sure? ' key; read -rp 'Name: ' name; echo "$key [$name]"`, ``},
		{"dshell_keys y", ``},
		{"dshell_input Ada", `y \[Ada\]`},
	}},
	{name: "a command beside a running one", flags: shortYield, calls: []call{
		keep,
		{"until [ -e go ]; do sleep 0.1; done; echo ended >log", ``},
		{"touch go; until [ -s log ]; do sleep 0.1; done; echo $kept $(cat log)", `(?m:^yes ended$)(?s:.*)`},
	}},
	{name: "stop past an INT trap", flags: shortYield, calls: []call{
		keep,
		{"trap : INT", ``},
		{"while :; do sleep 1; done", ``},
		{"dshell_stop", `\[exit code: \d+\]`},
		kept,
	}},
	{name: "PROMPT_COMMAND replaced", calls: []call{{"PROMPT_COMMAND=:", ``}, next}},
	{name: "set -x", calls: []call{{"set -x", ``}, {"echo next", `\+ echo next\nnext`}}},
	{name: "exec 2>/dev/null", calls: []call{{"exec 2>/dev/null", ``}, next}},
	{name: "exec >log", calls: []call{{"exec 3>&1 >log", ``}, {"echo next >&3", `next`}}},
	{name: "a printf function", calls: []call{{"printf() { :; }", ``}, next}},
	{name: "an unfinished escape", calls: []call{{`printf 'a\033]0;title'`, `a`}}},
	{name: "cd nowhere || exit", calls: []call{keep, {"cd nowhere 2>/dev/null || exit 4; echo no", `^\[exit code: 4\]`}, kept}},
	{name: "set -e, then a failure", calls: []call{keep, {"set -e; false; echo no", `^\[exit code: 1\]`}, kept}},
	// Apple's bash exits here at once, with no ERR trap.
	{name: "set -e, then (exit 3)", calls: []call{keep, {"set -e; (exit 3)", `^\[exit code: 3\]`}, kept}},
	{name: "set -e, and a function fails", calls: []call{keep, {"f() { false; echo no; }; set -e; f; echo no", `^\[exit code: 1\]`}, kept}},
	{name: "a cleanup trap", calls: []call{
		{`set -e; trap 'echo "cleanup $?"' EXIT; false`, `^cleanup 1\n\[exit code: 1\]`},
		{"trap -p EXIT; echo next", `^next`},
	}},
	{name: "strict mode ends with its call", calls: []call{{"set -euo pipefail; echo start", `start`}, {`false; echo "[$unset]"`, `\[\]`}}},
	{name: "a syntax error's status", calls: []call{{"echo (a", `\[exit code: \d+\]`}}, harm: "reads as a success"},
	{name: "PIPESTATUS", calls: []call{{`false | true; echo "${PIPESTATUS[0]}"`, `1`}}},
	{name: "secrets in the history file", calls: []call{
		{"TOKEN=hunter2", ``},
		{"history -a; history -w; cat ~/.bash_history 2>&- | grep -c 'hunte[r]2'; :", `0`},
	}},
	{name: "long output", calls: []call{{"seq 5000; echo verdict", `verdict`}}},
	{name: "a line that is redrawn", harm: "every state is read", calls: []call{
		{`printf 'Receiving objects: %3d%%\r' $(seq 100); echo; echo done`, `^Receiving objects: 100%\ndone`},
	}},
}

// Passed is the outcome of a hazard that did no harm.
const Passed = "ok"

// shownChars is how much of a result the harness shows.
const shownChars = 16000

// note matches a line of dshell's own.
var note = regexp.MustCompile(`(?m)^dshell: .*\n?`)

// play runs the hazard's calls, and says in a few words how that went.
func (h hazard) play(session *client.Session) string {
	var result client.Result
	for _, c := range h.calls {
		result = session.Call(c.command)
		// A job has no status yet, so its call may come back with a note and no end marker.
		handedBack := result.Prompted && note.MatchString(result.Text)
		read := strings.TrimSpace(note.ReplaceAllString(result.String(), ""))
		switch {
		case result.Exited:
			return "the shell dies"
		case result.TimedOut:
			return "the call hangs"
		case !result.Ended && !result.Prompted:
			return "returns too early"
		case !result.Ended && !handedBack:
			return "the line is lost"
		case len(result.Text) > shownChars:
			return "the end is cut off"
		case !regexp.MustCompile(c.want + `$`).MatchString(read):
			return cmp.Or(h.harm, "wrong result")
		}
	}
	if !result.Prompted {
		return "3 s for each call"
	}
	return Passed
}
