package integration

import (
	"fmt"
	"strings"
)

// untilGo waits for a file, and so lets a later call decide when a job goes on.
const untilGo = "until [ -e go ]; do sleep 0.02; done"

// carried gives a scenario for each command, which sets v to "new" and then asks. The next call must see that.
func carried(commands ...string) (scenarios []scenario) {
	for _, command := range commands {
		scenarios = append(scenarios, scenario{name: fmt.Sprintf("carry %.50s", command), steps: []step{
			{`v=old; echo 'v=new' >lib; setter() { v=new; }; ask() { ` + question + `; }`, ""}, {command, waiting}, {`echo "$v"`, "new"},
		}})
	}
	return scenarios
}

var beside = append(carried(
	"v=new; ask", ". ./lib && ask", "setter; v=job ask", "v=new; (ask)", ". ./lib && (cd /; ask)", "v=new; ask | cat", "v=new; x=$(ask)", "eval 'v=new; ask'",
	`: "${w:=new}"; printf -v v %s $w; ask`, "true; v=a; true; v=new; true; ask", "for v in a new; do [ $v = a ] || ask; done",
	"for ((i = 0; i < 3000; i++)); do :; done; v=new; ask", "set -eu; v=new; if true; then ask; fi", "trap 'n=$((n + 1))' DEBUG; v=new; ask",
	"cat >f <<'E'\n"+strings.Repeat("some text\n", 9000)+"E\nv=new; ask",
), []scenario{
	{name: "state-of-the-same-call", steps: []step{
		{"mkdir -p a deep/b; ln -s deep/b link; cd a", ""}, {"cd ../link; f() { echo defined; }; set -f -- p; shopt -s nullglob; umask 027; " + question, waiting},
		{"echo ${PWD##*/} ${OLDPWD##*/} $1 ${-//[^fT]/}; f; umask; shopt -q nullglob", "link a p f\ndefined\n0027"},
	}},
	{name: "long-loop-is-named", steps: []step{
		{"kept=yes; for ((i = 0; i < 3000; i++)); do :; done; " + question, waiting}, {"echo $kept", like(`Not carried over: the variables that a long loop has set\.\nyes$`)},
	}},
	{name: "large-state", steps: []step{
		{"big=$(head -c 300000 /dev/zero | tr '\\0' x); alias al='echo al'", ""}, {"a=1", ""}, {"b=2; " + question, waiting},
		{"echo ${#big} $a $b; al; jobs | wc -l | xargs", "300000 1 2\nal\n1"}, {"c=3; sleep 60 &", jobStarted(2)}, {"echo ${#big} $c", "300000 3"},
	}},
	{name: "hostile-text-stays-data", steps: []step{
		{`t=$'\n[1]  1  2  3\n}\nf () \n{ \ntouch ran\n'"'"'; touch ran; $(touch ran) ` + "`touch ran`" + ` "\'; mkdir "$t"; cd "$t"; a=("$t"); set -- "$t"; alias al="$t"; trap -- "#${t//$'\n'/}" USR1`, ""},
		{"before=$(declare -p t a; alias; trap; pwd; echo \"$1\"); cat >/dev/null <<'E' && sleep 60 &\n[2]+  1 a  b\nE", jobStarted(1)}, {question, like(`job 2 `)},
		{`[ "$before" = "$(declare -p t a; alias; trap; pwd; echo "$1")" ] && find .. -name ran; jobs -p | wc -l | xargs`, like(`^[12]$`)},
	}},
	{name: "steps-leave-no-trace", steps: []step{
		{"x=1; false | true; echo \"${PIPESTATUS[*]}\"; y=2; : last; echo $_; (exit 3); z=$?; echo $z; [[ ab =~ a(b) ]]; env true; echo $BASH_REMATCH; trap", "1 0\nlast\n3\nab"},
		{"x=1; for ((i = 0; i < 300; i++)); do : word; [[ $_ == word ]] || echo lost; done; echo ${-//[^T]/}", ""},
		{"set -x; x=1; true | true >&2; set +x", like(`^(\++ (x=1|true|set \+x)\n?){4}$`)},
	}},
	{name: "steps-close-no-substitution", traits: newBash, steps: []step{
		{"x=1; eval cat <(echo a)", "a"}, {"x=1; for f in <(echo b); do cat $f | cat; done", "b"},
		{`x=1; f() { cat "$1"; }; f <(echo c); (cat <(echo d)) | cat; while read l; do env echo $l; done < <(echo e)`, "c\nd\ne"},
	}},
	{name: "true-status", steps: []step{
		{"(" + untilGo + "; echo a; exit 3) & first=$!; (" + untilGo + "; exit 4) | (cat; exit 5) &", like(`^\[1\] \d+\n\[2\] \d+$`)}, {question, like("job 3 ")},
		{"touch go; wait $!; echo $?; wait $first; echo $?", like(`^(a\n5|5\na)\n3$`)}, {"wait $first; echo $?; wait %1", like(`^3\n[^\n]*no such job\n\[exit code: 127\]$`)},
	}},
	{name: "status-of-a-job-that-ended-early", steps: []step{
		{"(exit 3) & p=$!; while kill -0 $p 2>&-; do sleep 0.01; done; sleep 0.01", like(`^\[1\] `)}, {question, like("job 1 ")}, {"wait $p; echo $?", "3"},
	}},
	{name: "newest-job-is-real", traits: kernel, steps: []step{
		{"sleep 60 & p=$!", jobStarted(1)}, {question, waiting}, {"f() { echo $!; }; [ $(f) = $p ] && ps -o comm= -p $!", "sleep"},
	}},
	{name: "newest-job-in-the-next-call", steps: []step{{"sleep 60 & p=$!", jobStarted(1)}, {"[ $! = $p ] && jobs", like(`Running`)}, {"kill $!; wait $!", like(`143\]$`)}}},
	{name: "no-newest-job", traits: kernel, steps: []step{{question, waiting}, {`echo "[$!]"`, "[]"}}},
	{name: "one-numbering", steps: []step{
		{"sleep 60 & echo $! >one", jobStarted(1)}, {`sleep 61 & sh -c 'echo $$ >three; printf "Go? "; read x'; touch rest`, like(`^\[2\] .*job 3 `)}, {"sleep 62 & jobs", like(`^\[4\] \d+\n` +
			`\[1\]   Running +sleep 60 &\n\[2\]   Running +sleep 61 &\n\[3\]-  Running +sleep 61 & sh[^\n]*\n\[4\]\+  Running +sleep 62 &$`)},
		{"kill %3; wait %3; echo $?", like(`143$`)}, isGone("three"), {"jobs -p | head -1 | cmp - one && kill -9 %4 && wait %?62; echo $?; echo *", prints("137\none three")},
		{"dshell_stop 2; kill -s HUP %+; wait %1", like(`129\]$`)}, {"sleep 60 & kill -9 %1; wait 2>&-; jobs", like(`^\[1\] \d+(\n[^\n]*Killed[^\n]*)?$`)},
	}},
	{name: "job-started-after-a-hand-back", steps: []step{{question + "; sleep 60 &", like("job 1 ")}, {"dshell_input", jobStarted(1)}, {"jobs", like(`^\[1\]\+  Running +sleep 60 &$`)}}},
	{name: "any-signal", steps: []step{
		{`sh -c 'trap "echo got" USR1; : >set; while :; do sleep 0.02; done' & until [ -e set ]; do :; done`, jobStarted(1)},
		{"kill -USR1 %1 && dshell_wait --until got >/dev/null 2>&1 && kill -STOP %1; until [[ $(jobs) == *Stopped* ]]; do :; done; bg; kill -NOSUCH %1", like(`^\[1\]\+ sh.*invalid signal.*1\]$`)},
		{"kill %9", like(`no such job.*1\]$`)}, {"kill %sh; wait %1", like(`143\]$`)},
	}},
	{name: "killed-launcher-leaves-no-job", steps: []step{
		{`sh -c 'sh -c "trap \"sleep 0.1; exit 1\" TERM; : >set; sleep 60 & wait"; :' & until [ -e set ]; do :; done`, jobStarted(1)},
		{"kill %1; wait %1; echo $?; jobs", like(`^(Terminated\n)?143$`)},
	}},
	{name: "bare-wait", steps: []step{
		{question, waiting}, {"(" + untilGo + "; echo earlier) &", jobStarted(2)}, {"(sleep 0.1; touch go own) & wait; ls own", like(`^\[3\] \d+\n.*earlier\n.*own$`)},
	}},
	{name: "wait-for-the-next", traits: newBash, steps: []step{{"sleep 60 & (" + untilGo + "; exit 4) &", like(`\[2\]`)}, {"touch go; wait -n; echo $?", prints("4")}}},
	{name: "fg-and-input", traits: terminal, steps: []step{
		{`sh -c '` + untilGo + `; printf "Go? "; read a; echo "got $a"; exit 3' &`, jobStarted(1)}, {"touch go; fg", both(waiting, like(`^sh -c[^\n]*\nGo\? `))},
		{"dshell_input x", "got x\n[exit code: 3]"}, {"head -1 &", jobStarted(1)}, {"dshell_input y", "y"},
	}},
	{name: "suspended-call", traits: terminal | kernel, steps: []step{
		{"head -1", waiting}, {"dshell_keys C-z", like(`Stopped.*148\]$`)}, {"jobs", like(`^\[1\]\+  Stopped +head -1$`)}, {"fg", waiting}, {"dshell_input y", "y"},
	}},
	{name: "disown", steps: []step{
		{"(" + untilGo + "; echo late; touch over) &", jobStarted(1)}, {"disown; sleep 60 & disown; jobs", like(`^\[2\] \d+$`)},
		{"touch go; until [ -e over ]; do sleep 0.01; done; jobs", ""}, {"echo next", like(`^dshell: background[^\n]*\nlate\n[^\n]*\nnext$`)},
	}},
	{name: "script-leaves-a-job", steps: []step{
		{"sh -c '(" + untilGo + "; echo late; touch over; sleep 60) & echo $! >pid'", ""}, {"touch go; until [ -e over ]; do sleep 0.01; done; echo own", prints("own")},
		{"wait; jobs", like(`\[1\]\+  Running +sh -c`)}, {"dshell_stop", like(`^late\n`)}, isGone("pid"),
	}},
	{name: "end-of-an-ampersand-is-told", steps: []step{
		{"(" + untilGo + "; echo crashed; exit 7) & echo $! >pid", jobStarted(1)}, {question, waiting},
		{"touch go; while kill -0 $(cat pid) 2>&-; do sleep 0.01; done; echo own", like(`^dshell: job 1 [^\n]*status 7[^\n]*\ncrashed\ndshell: [^\n]*\nown$`)}, next,
	}},
	{name: "calls-are-commands", flags: shortYield, steps: []step{
		{untilGo + "; echo one; echo two; " + question + "a; exit $a", stillRunning},
		{`want=two; touch go; until dshell_wait --until "$want" >>out 2>notes; do :; done; head -2 out; grep -c matched notes`, prints("one\ntwo\n1")},
		{`for n in 7; do text=$(dshell_input $n 2>&1); echo "$? $text"; done`, "7 dshell: job 1 has ended, with status 7."},
	}},
	{name: "last-wait-has-no-status", steps: []step{{"sleep 60 &", jobStarted(1)}, {"true && dshell_wait 0.05", stillRunning}, {"dshell_wait 0; echo $?", like(`\n124$`)}}},
	{name: "wait-in-the-same-call", steps: []step{{"(echo ready; sleep 60) & dshell_wait --until ready && echo up", like(`^(\[1\] \d+\n|ready\n){2}dshell: [^\n]*matched.\nup$`)}}},
	{name: "bash-gets-the-whole-list", steps: []step{
		{question + "; (exit 7)", waiting}, {"dshell_input && cat <<'E' >s\ntouch ran\nE\necho $? $LINENO-$LINENO | cut -d' ' -f1; ls", prints("7")},
		{question + "; false", waiting}, {"kept=1", ""}, {"dshell_input || exit 4", like(`4\]$`)}, {question, waiting}, {"dshell_stop; set -e", like(`status 130\.$`)},
		{"false; echo $kept", "1"},
	}},
}...)

var telling = []scenario{
	{name: "failure-behind-a-filter", steps: []step{
		{"sh -c 'echo built; exit 101' 2>&1 | tail -5", "built\ndshell: before a pipe, sh failed with status 101."},
		{"env false | cat && sh -c 'exit 2' | cat | cat; echo $?", "0\ndshell: before a pipe, false failed with status 1, and sh failed with status 2."},
		{"sh -c 'exit 2' | grep x", "[exit code: 1]"}, {"set -o pipefail; sh -c 'exit 2' | cat", "[exit code: 2]"},
		{"yes | head -1; grep x /dev/null | cat; if false | cat; then :; fi; while false | true; do break; done", "y"},
		{"true | cat <<E\nend\nE", "end"}, {"true | echo a\\", like(`^a\\?$`)},
	}},
	{name: "news", steps: []step{
		{"(" + untilGo + "; seq 500; echo SyntaxError; touch over; sleep 60) &", jobStarted(1)},
		{"touch go; until [ -e over ]; do sleep 0.01; done; echo own", like(`^dshell: job 1 has printed 501 new lines[^\n]*\n(dshell: \| \d+\n)+dshell: \| SyntaxError\nown$`)},
		next, {"dshell_wait 0", like(`^1\n2\n.*SyntaxError\n`)},
	}},
	{name: "wait-ends-when-a-watcher-rests", traits: kernel, steps: []step{
		{": >log; tail -f log", like("watching")}, {"echo rebuilt >>log && dshell_wait", like(`^rebuilt\ndshell: job 1 is watching[^\n]*$`)},
	}},
	{name: "filter-is-blamed", flags: shortYield, steps: []step{{"sh -c 'echo up; sleep 60' | tail", like(`still running[^\n]*because tail holds`)}}},
	{name: "answer-sent-as-a-command", steps: []step{
		remember, {"y", lacks("dshell")}, {question + "a; echo got $a", waiting}, {"y", like(`not found\ndshell: [^\n]*dshell_input 'y'`)}, {"C-c", like(`dshell_keys 'C-c'`)},
		{"yes", both(refused, like("dshell_input 'yes'"))}, {"exit", both(refused, like("dshell_input 'exit'"))}, remembered, {"dshell_input x", "got x"},
	}},
	{name: "exit-is-held-back-once", traits: ends, steps: []step{{question, waiting}, {"exit", refused}, {"exit", like("shell exited")}}},
	{name: "secret", traits: terminal | kernel, steps: []step{
		{"read -rsp 'Word? ' a; " + question, like("dshell attach")}, {"dshell_wait 0.3", like(`^dshell: job 1 is[^\n]*attach[^\n]*$`)}, {"dshell_input x", both(waiting, lacks("attach"))},
	}},
}
