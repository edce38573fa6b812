package doctor

import (
	"strings"

	"dshell/internal/client"
)

// A hazard is a few calls, the last of which must give a known result.
type hazard struct {
	name  string
	calls []string
	want  string // the end of that result
	env   []string
}

var hazards = []hazard{
	{name: "a ! after a single quote", calls: []string{"echo 'hi!' there"}, want: "hi! there"},
	{name: "a tab in a here-document", calls: []string{"od -An -c <<'EOF' | tr -d ' '\na\tb\nEOF"}, want: `a\tb\n`},
	{name: "non-ASCII text in the C locale", calls: []string{"echo 'naïve 完成'"}, want: "naïve 完成", env: []string{"LC_ALL=C"}},
	{name: "a pipeline that waits", calls: []string{"sleep 0.5 | cat; echo after"}, want: "after"},
	{name: "a program asks a question", calls: []string{"read -r answer; echo \"got $answer\"", "dshell_input yes"}, want: "got yes"},
	{name: "PROMPT_COMMAND replaced", calls: []string{"PROMPT_COMMAND=:", "echo next"}, want: "next"},
	{name: "set -x", calls: []string{"set -x", "echo next"}, want: "+ echo next\nnext"},
	{name: "exec 2>/dev/null", calls: []string{"exec 2>/dev/null", "echo next"}, want: "next"},
	{name: "exec >log", calls: []string{"exec 3>&1 >log", "echo next >&3"}, want: "next"},
	{name: "a printf function", calls: []string{"printf() { :; }", "echo next"}, want: "next"},
	{name: "an unfinished escape", calls: []string{`printf 'a\033]0;title'`}, want: "a"},
	{name: "set -e, then a failure", calls: []string{"kept=yes; set -e; false", "echo $kept"}, want: "yes"},
	{name: "PIPESTATUS", calls: []string{`false | true; echo "${PIPESTATUS[0]}"`}, want: "1"},
	{name: "secrets in the history file", calls: []string{"TOKEN=hunter2", "history -a; history -w; cat ~/.bash_history 2>&- | grep -c 'hunte[r]2'; :"}, want: "0"},
	{name: "long output", calls: []string{"seq 5000; echo verdict"}, want: "verdict"},
}

// Passed is the outcome of a hazard that did no harm.
const Passed = "ok"

// shownChars is how much of a result the harness shows.
const shownChars = 16000

// play runs the hazard's calls, and says in a few words how that went.
func (h hazard) play(session *client.Session) string {
	var result client.Result
	for _, command := range h.calls {
		switch result = session.Call(command); {
		case result.Exited:
			return "the shell dies"
		case result.TimedOut:
			return "the call hangs"
		case !result.Ended && result.Prompted:
			return "the line is lost"
		case !result.Ended:
			return "returns too early"
		}
	}
	switch {
	case len(result.Text) > shownChars:
		return "the end is cut off"
	case !strings.HasSuffix(result.String(), h.want):
		return "wrong result"
	case !result.Prompted:
		return "3 s for each call"
	}
	return Passed
}
