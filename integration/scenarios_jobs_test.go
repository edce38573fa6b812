package integration

import "strings"

const (
	question    = `read -r -p 'Go? ' `
	httpServer  = "python3 -u -m http.server --bind 127.0.0.1 0"
	richState   = `f() { echo "f $1"; }; alias al='echo al'; a=(1 'b c'); v=$'x\ny "\\'; declare -i n=4; declare -r ro=1; export ex=1; unset TERM; shopt -s nullglob extglob; `
	richerState = richState + `umask 027; set -Cf -- p 'q r'; set +f; ulimit -Sn 200; trap 'echo usr' USR1; trap 'echo "it'\''s"' EXIT; mkdir 'd 1'; pushd 'd 1' >/dev/null; eval 'g() { echo @(x|y); }'`
	showState   = `f "${a[1]}"; al; n=n+1; echo "$v $2 $# $n ${TERM-unset}" no*match; umask; ulimit -n; sh -c 'echo $ex'; (ro=2) 2>&- || echo fixed; g; trap; dirs -p | wc -l | xargs; echo ${-//[^C]/}`
	shownState  = "f b c\nal\nx\ny \"\\ q r 2 5 unset\n0027\n200\n1\nfixed\n\ntrap -- 'echo \"it'\\''s\"' EXIT\ntrap -- 'echo usr' SIGUSR1\n2\nC"
)

func portOf(result string) string {
	return like(`listening on port (\d+)`).FindStringSubmatch(result)[1]
}

var jobs = []scenario{
	{name: "server", needs: []string{"python3"}, traits: terminal, steps: []step{
		remember, {"echo body >f; " + httpServer, like(`dshell: job 1 [^\n]*listening on port \d+`)},
		{func(last string) string {
			return `python3 -c 'import urllib.request as u; print(u.urlopen("http://127.0.0.1:` + portOf(last) + `/f").read().decode(), end="")'`
		}, like(`^dshell: job 1 has printed:\ndshell: \| [^\n]*GET /f[^\n]*\nbody$`)},
		{"dshell_wait --until 'GET /f' && echo seen", like(`GET /f[^\n]*\ndshell: job 1 [^\n]*\nseen$`)},
		{"dshell_jobs", like(`^job 1: echo body >f; python3[^\n]*serving[^\n]*port \d+ \| output in /`)}, {"dshell_stop", like(`^\s*Keyboard interrupt received, exiting.(\n\[exit code: 130\])?$`)}, remembered,
	}},
	{name: "next-call-is-not-the-answer", traits: kernel, steps: []step{
		remember, {"cat > notes; touch rest", waiting}, {"echo next", "next"}, {"dshell_wait", waiting},
		{"dshell_stop", stopped}, {"ls; wc -c < notes", like(`^notes\n *0$`)}, remembered,
	}},
	{name: "state-carries-over", steps: []step{
		{richerState, ""}, {"mkdir app; cd app; own=1; " + question, waiting}, {showState, prints(shownState)}, {`echo "${PWD##*/} [$own]"; n=4`, "app [1]"},
		{question, waiting}, {showState, prints(shownState)}, {"dshell_stop --job 1", stopped}, {"dshell_stop", stopped}, {"echo $n", "5"},
	}},
	{name: "successor-can-die-too", steps: []step{
		{"set -e; f() { n=$((n + 1)); false; }; f", stoppedBy("", 1)}, {"set -e; f", stoppedBy("", 1)}, {question, waiting},
		{"set -e; f", stoppedBy("", 1)}, {"echo $n", "3"},
	}},
	{name: "options-carry-over", steps: []step{{"set -eu -o pipefail", ""}, {question, waiting}, {"false | true; echo no", stoppedBy("", 1)}}},
	{name: "descriptors-carry-over", traits: kernel, steps: []step{
		{"seq 3 >in; exec 3>&1 4<in 2>errors; read -u4 a", ""}, {"exec 5>log; read a", waiting},
		{"echo x >&5; echo y >&2; read -u4 a; echo $a >&3; cat log errors", "2\nx\ny"},
		{"set -e; exec 6>more; f() { false; }; f", stoppedBy("", 1)}, {"echo z >&6; cat more", "z"},
	}},
	{name: "lock-is-released-by-a-successor", traits: kernel, needs: []string{"flock"}, steps: []step{
		{"exec 9>lock; flock 9; sleep 60 9>&- &", jobStarted(1)}, {"flock -n lock true", "[exit code: 1]"}, {"exec 9>&-", ""}, {"flock -w 20 lock echo free", "free"},
	}},
	{name: "what-is-lost-is-named", traits: kernel, steps: []step{
		{"exec > >(cat)", ""}, {"read a", waiting}, {":", like(`Not carried over: redirections made with exec\.$`)},
	}},
	{name: "lost-descriptors-are-named", traits: portableOnly | terminal, steps: []step{
		{"exec 5>log 2>errors", ""}, {"printf 'Go? '; read a", waiting}, {":", like(`Not carried over: redirections made with exec, open descriptors \(5\)\.$`)},
	}},
	{name: "job-keeps-the-shell-if-alone", steps: []step{{"a=1; " + question + "b", waiting}, {"dshell_input 2", ""}, {"echo $a$b", "12"}}},
	{name: "list-goes-on", steps: []step{
		{"for i in 1 2; do " + question + "a; touch $a; done; touch c; false", waiting}, {"ls", prints("")},
		{"dshell_input a", waiting}, {"dshell_input b", "[exit code: 1]"}, {"echo *", "a b c"}, {"dshell_wait --job 1", like(`status 1.*\[exit code: 1\]$`)},
	}},
	{name: "two-jobs", steps: []step{
		{question + `a; echo "first $a"`, like(`job 1 `)}, {question + `b; echo "second $b"`, like(`job 2 `)}, {"dshell_jobs", like(`^job 1: read[^\n]*\njob 2: read[^\n]*$`)},
		{"dshell_input --job 3 x", refused}, {"dshell_input two", like(`^dshell: this input went to job 2[^\n]*\nsecond two$`)}, {"dshell_input lost", both(refused, like(`--job N: 1\.`))},
		{"dshell_input --job=1 '--job'", "first --job"}, {"dshell_jobs", like("no job is running")}, next,
	}},
	{name: "end-is-told-once", flags: shortYield, steps: []step{
		{"mkfifo go; shell=$$; cat go; echo crashed; (exit 7)", stillRunning},
		{"echo >go; while kill -0 $shell 2>&-; do sleep 0.01; done; echo next", like(`dshell: job 1 \(mkfifo[^\n]*status 7[^\n]*\n\ncrashed\n(dshell: [^\n]*\n)+next$`)}, next,
	}},
	{name: "job's-cleanup-runs-and-no-other", steps: []step{
		{"trap 'touch early' EXIT; echo $$ >.shell", ""}, {"trap 'touch own' EXIT; " + question, waiting}, {":", prints("")}, {"dshell_input", ""},
		isGone(".shell"), {"ls; trap", "own\ntrap -- 'touch early' EXIT"},
	}},
	{name: "job-that-execs", traits: terminal, steps: []step{remember, {`exec sh -c 'printf "Go? "; read a; exit 3'`, waiting}, {":", prints("")}, {"dshell_input", "[exit code: 3]"}, remembered}},
	{name: "wait-until", flags: shortYield, steps: []step{
		{"mkfifo go; cat go; echo ready now; sleep 60", stillRunning}, {"dshell_wait 0.05 && touch ran", stillRunning}, {"echo >go", prints("")},
		{"dshell_wait --job 1 --until 'rea.y' 20", like(`ready now\ndshell: job 1[^\n]*A line has matched`)}, {"dshell_wait --job 1 --until never 0.1", like("No line has matched")}, {"dshell_wait --until '('", refused}, {"dshell_wait soon", refused}, {"ls", "go"},
	}},
	{name: "waiting-does-not-redirect-input", flags: shortYield, traits: kernel, steps: []step{
		{"sleep 60", stillRunning}, {question + "a; echo got $a", waiting}, {"dshell_wait --job 1 0.1", stillRunning}, {"dshell_input x", "got x"}, {"dshell_stop", stopped},
	}},
	{name: "command-after-a-call", steps: []step{
		{question, waiting}, {"dshell_stop; echo next", like(`status 130\.\nnext$`)}, {question, waiting}, {"dshell_stop 2>&1 && echo next", like(`next$`)},
		{question + "a; " + question + "b; echo $a$b; false", waiting}, {"# answers\ndshell_input 1\ndshell_input 2 && echo no || cat <<E\nyes\nE", like(`12\n.*status 1\.\nyes$`)},
		{"true; dshell_wait || echo $?", like(`^dshell: nothing is running[^\n]*\n1$`)},
	}},
	{name: "busy-nested-shell-refuses", traits: terminal, steps: []step{
		{`inner=1 "$BASH" --norc`, nestedStarted("bash")}, {question, waiting}, {"touch ran", both(refused, like("nested bash"))}, {"dshell_stop", stopped}, {"ls; echo $inner", "1"},
	}},
	{name: "job-in-a-replaced-shell", traits: terminal, steps: []step{
		remember, execBash, {"a=1", ""}, {question, waiting}, {"echo $a $KEPT", prints("1 yes")}, {":; exit 3", "[exit code: 3]"},
	}},
}

// stoppable gives a scenario for each command, which is stopped after the set-up and must leave the shell as it was.
func stoppable(setUp string, commands ...string) (scenarios []scenario) {
	for _, command := range commands {
		scenarios = append(scenarios, scenario{name: "stop " + setUp + " " + command, flags: shortYield, steps: []step{
			remember, {setUp + "; (sleep 60 & echo $! >earlier)", ""}, {"shell=$$; own=1; " + command + "; touch ran", like(`dshell: job \d`)},
			{"dshell_stop", like(`\[exit code: \d+\]$`)}, {`kill -0 $(cat earlier) && echo $KEPT $own same=$(($$ == shell)) *`, like("yes 1 same=1 earlier$")},
		}})
	}
	return scenarios
}

var stopping = append(append(append(
	stoppable("trap 'echo bye' INT TERM", "while :; do sleep 1; done", "while :; do :; done", "read a", "sleep 60", "sleep 60 & wait", "a=$(sleep 60)"),
	stoppable("trap '' INT", "sleep 60", "while :; do :; done")...),
	stoppable("trap 'exit 1' INT", "sleep 60", "f() { read a; }; f")...),
	scenario{name: "stop-spares-the-logger", steps: []step{
		remember, {"exec > >(tee -i log) 2>&1", ""}, {question, waiting}, {"dshell_stop", stopped}, {"echo next", like("next$")}, {"echo $KEPT", like("yes$")},
	}},
	scenario{name: "stop-ends-all-that-it-started", flags: shortYield, steps: []step{
		{strings.Join([]string{`sleep 60 & echo $! >a`, `(sleep 60 & echo $! >b)`, `sh -c 'trap "" INT TERM; echo $$ >c; exec sleep 60' &`, "sleep 60"}, "\n"), stillRunning},
		{"dshell_stop", stopped}, {"cat a b c | while read -r p; do ps -o stat= -p $p; done | grep -v Z; :", prints("")},
	}},
	scenario{name: "stop-after-fg", traits: terminal, flags: shortYield, steps: []step{
		{`own=1; sh -c 'trap "" INT; : >set; exec sleep 60' & until [ -e set ]; do :; done`, jobStarted(1)}, {"fg", stillRunning}, {"dshell_stop", both(lacks("dshell: "), like(`143\]$`))},
	}},
	scenario{name: "stop-runs-the-cleanup", steps: []step{{"trap 'echo cleanup' EXIT; " + question, waiting}, {"dshell_stop", like(`cleanup\n\[exit code: 130\]$`)}, {"trap", ""}}},
	scenario{name: "stop-without-the-guard", flags: shortYield, steps: []step{
		remember, {"trap '' INT URG; while :; do :; done", stillRunning}, {"dshell_stop", like(`stopped answering.*\[exit code: 137\]$`)}, remembered,
	}},
)

var keys = []scenario{
	{name: "one-key", traits: terminal, steps: []step{
		{`read -n1 -p "Sure? " a; read -p "Name: " b; echo "$a [$b]"`, both(waiting, like("dshell_keys"))}, {"dshell_keys y", both(waiting, lacks("dshell_stop"))},
		{"dshell_keys", refused}, {"dshell_input Ada", like(`y \[Ada\]$`)},
	}},
	{name: "named-keys", traits: terminal, needs: []string{"python3"}, steps: []step{
		{"k() { python3 -c 'import os, tty; tty.setraw(0); os.write(1, b\"> \"); b = b\"\"\nwhile not b.endswith(b\"\\r\"): b += os.read(0, 9)\nprint(b)'; }; k", waiting},
		{"dshell_keys Down Space ab C-a M-x Escape F5 C-Up 'Enter key' Enter", like(`\\x1b\[B ab\\x01\\x1bx\\x1b\\x1b\[15~\\x1b\[1;5AEnter key\\r`)},
		{`printf '\033[?1h'; k`, waiting}, {"dshell_keys Up Enter", like(`\\x1bOA\\r`)},
	}},
	{name: "interrupt-keeps-the-repl", traits: terminal, needs: []string{"python3"}, steps: []step{
		{"python3 -q", waiting}, {"dshell_input 'x = 42; import time'", waiting}, {`dshell_input 'input("Go? "); time.sleep(60)'`, waiting},
		{"dshell_keys C-c", like(`KeyboardInterrupt\n>>> `)}, {"dshell_input x", like(`^.{0,9}42\n>>> \n[^\n]{0,70}$`)},
	}},
	{name: "control-keys", steps: []step{{"printf 'Go? '; wc -c", waiting}, {"dshell_keys a Enter C-d", like(`^ *2$`)}, {"printf 'Go? '; cat", waiting}, {"dshell_keys C-c", stopped}}},
}

const setNonblocking = `python3 -c 'import os, time; os.set_blocking(0, False); os.set_blocking(1, False); open("set", "w"); time.sleep(60)' & until [ -e set ]; do sleep 0.01; done`

var withoutTerminal = []scenario{
	{name: "modes-do-not-reach-later-calls", traits: noTerminal, needs: []string{"python3"}, steps: []step{
		{setNonblocking, jobStarted(1)}, {"seq 200000 >big; cat big", like(`\n200000$`)}, {question + "a; echo $a", waiting}, {"dshell_input x", "x"},
	}},
	{name: "answer-is-not-stolen", traits: noTerminal, steps: []step{{"cat >stolen <&0 &", jobStarted(1)}, {question + "a; echo $a", waiting}, {"dshell_input word", like("word$")}}},
	{name: "says-why", traits: noTerminal, steps: []step{{"sort", like(`no terminal.*dshell lend.*dshell_eof`)}, {"dshell_eof", ""}, {"find /dev/null -exec echo {} +", "/dev/null"}}},
	{name: "complaint-lookalike", traits: noTerminal, steps: []step{{"echo 'bash: [1: 1 (255)] tcsetattr: x'", "bash: [1: 1 (255)] tcsetattr: x"}}},
	{name: "exec-bash-on-a-pipe", traits: noTerminal, steps: []step{remember, {`exec "$BASH"`, lacks("job")}, remembered, failing}},
}
