package integration

var scripts = []scenario{
	{name: "exit-ends-the-call", steps: []step{
		remember, {"sleep 30 &", jobStarted(1)}, {"also=1; cd nowhere 2>&- || exit 4; echo no", "[exit code: 4]"}, {"echo done; exit 0", "done"},
		{`die() { local v=1; echo "$1"; exit 2; }; for i in 1 2; do die why; done >&2`, "why\n[exit code: 2]"}, {"false; exit", "[exit code: 1]"},
		{"echo 'exit 300' >../lib; . ../lib; echo no", "[exit code: 44]"}, {":; exit x", like(`numeric.*\[exit code: (2|255)\]$`)},
		{`echo "$also [$v]"; jobs`, like(`^1 \[\]\n[^\n]*Running +sleep 30`)}, remembered,
	}},
	{name: "exit-in-a-subshell-is-real", steps: []step{
		{`(false; exit); echo $?; echo | exit 3; echo $?; x=$(exit 4; echo no); echo "$? [$x]"; (trap 'false; exit' EXIT; exit 5); echo $?`, like(`^1\n3\n4 \[\]\n[15]$`)},
		{`f() { exit 6; }; "$BASH" -c "$(declare -f); f; echo no"; echo $?`, "6"},
	}},
	{name: "cleanup-runs-once", steps: []step{
		{"trap 'echo early' EXIT", ""}, {`set -e; trap 'echo "cleanup $?"' EXIT; sh -c 'exit 3'; echo no`, stoppedBy("cleanup 3\n", 3)},
		{`f() { local v=x; trap 'echo "$v $?" >&2' EXIT; exit 5; }; f`, "x 5\n[exit code: 5]"}, {"trap 'exit 6' EXIT; exit 1", "[exit code: 6]"},
		{"trap 'echo early' EXIT; exit 1", "early\n[exit code: 1]"}, {"false || exit 1", "[exit code: 1]"}, {"trap -p EXIT", "trap -- 'echo early' EXIT"},
		{"set -e; trap 'cd nowhere 2>&-; echo no' EXIT; exit 0", prints("[exit code: 1]")},
	}},
	{name: "cleanup-after-a-failure-in-a-function", steps: []step{
		remember, {"set -- p; v=global", ""}, {`set -eu; trap 'echo "cleanup $?"' EXIT; trap 'echo err' ERR; a=1; main() { local v=own w=own; sh -c 'exit 3'; echo no; }; main q`, stoppedBy("cleanup 3\n", 3)},
		{`echo "$a $1 $v$w${-//[^eu]/}"; trap`, "1 p global\ntrap -- 'echo err' ERR"}, remembered,
	}},
	{name: "strict-mode-ends-with-its-call", steps: []step{
		{"set -euo pipefail; echo start", "start"}, {`grep -q zz /dev/null; echo "[$unset]"; false | true`, prints("[]")},
		{"set -u # from now on\nset -o pipefail", ""}, {"set +u; :", ""}, {"echo ${-//[^u]/}; false | true", "u\n[exit code: 1]"},
	}},
	{name: "words-change-nothing", steps: []step{
		{`echo "source map" errexit >/dev/null; . /dev/null`, ""}, {`trap 'echo failed' ERR; n=$(grep -c zz /dev/null; true); f() { false; echo "[$n]"; }; f`, "[0]"},
	}},
	{name: "err-trap-runs-as-in-plain-bash", steps: []step{{"trap 'echo err' ERR; false", "err\n[exit code: 1]"}, {"false; :", "err"}, {"trap - ERR; false", "[exit code: 1]"}}},
	{name: "err-trap-sees-the-failure", traits: newBash, steps: []step{
		{"set -E; trap 'echo $? $_ $LINENO $BASH_COMMAND $FUNCNAME $1 ${PIPESTATUS[*]}' ERR", ""},
		{`printf 'f() {\nfalse last\n:\n}; f own' >lib; . ./lib`, "1 last 2 false last f own 1"},
	}},
	{name: "cleanup-has-the-arguments", steps: []step{
		{"set -- a b", ""}, {`trap 'echo "$*"' EXIT; exit 3`, "a b\n[exit code: 3]"}, {`set -e -- c; trap 'echo "$*"' EXIT; false`, stoppedBy("c\n", 1)},
	}},
	{name: "cleanup-in-a-subshell-has-the-arguments", traits: newBash, steps: []step{{`f() (trap 'echo "$*"' EXIT; exit 3); f own`, "own\n[exit code: 3]"}}},
	{name: "cleanup-fails-or-exits", steps: []step{
		{"trap 'echo err' ERR; trap 'false; echo more' EXIT; exit 3", "err\nmore\n[exit code: 3]"},
		{"trap - ERR; set -e; trap 'exit 8' EXIT; f() { false; }; f", stoppedBy("", 8)},
	}},
	{name: "cleanup-in-posix-mode", traits: kernel, steps: []step{
		remember, {`set -eo posix; trap 'echo "cleanup $?"' EXIT; false`, like(`^cleanup 1\ndshell: .*\[exit code: 1\]$`)}, remembered,
	}},
	{name: "trap-and-exit-leave-no-trace", steps: []step{
		{"set -x; (exit 3); trap 'echo a' EXIT; exit 4", like(`^\++ exit 3\n\++ trap 'echo a' EXIT\n\++ exit 4\n\++ echo a\na\n\[exit code: 4\]$`)}, {"set +x", "+ eval -- 'set +x'\n++ set +x"},
		{"set -v; trap 'echo a' EXIT; exit 4", "echo a\na\n[exit code: 4]"}, {"set +v", "set +v"}, {"set -o posix; trap", lacks("''", "dshell")},
	}},
	{name: "trap-under-odd-options", steps: []step{
		{"trap -P", like(`^bash: trap: -P.*exit code: 2`)}, {"trap -p -x", like(`-x: invalid option.*exit code: 2`)},
		{"set -kf +B; IFS=-12; shopt -s nocasematch; trap 'echo a' INT EXIT; trap -p EXIT; trap - INT EXIT; trap", "trap -- 'echo a' EXIT"},
	}},
	{name: "debug-trap-that-reads-history", steps: []step{
		{`hook() { [[ $BASH_COMMAND != *eval* || $(history 1) ]]; }; trap hook DEBUG`, ""}, {"set -e", ""}, next,
	}},
	{name: "carries-from-a-successor-too", steps: []step{
		{"e() { echo exported; }; export -f e; trap 'seen=debug' DEBUG", ""}, {question + "a", waiting}, {"trap - DEBUG; seen=; echo [$seen]", prints("[]")},
		{"set -e; kept=1; f() { false; }; f", stoppedBy("", 1)}, {`echo $kept; "$BASH" -c e`, "1\nexported"},
	}},
	{name: "carries-odd-bytes", steps: []step{
		{`export e=$'a\1\177\n"'; readonly r=$e; v=$e`, ""}, {question + "a", waiting}, {`[[ $e$r == "$v$v" ]] && printenv e | wc -c | tr -d ' '`, prints("6")},
	}},
	{name: "carries-here-documents", steps: []step{
		{"a() { cat <<E | cat\nit's\nE\ntouch ran; }; b() { if cat <<E; then touch ran; fi\nx\nE\n}; c() { cat <<E\nkept\nE\n}", ""},
		{question + "a", waiting}, {"c; ls", prints("kept")},
	}},
	{name: "user's-names", steps: []step{
		{"readonly action=1 signal=2 text=3 own=4 others=5 REPLY=6 HISTFILE OPTIND", ""}, {"trap 'echo $action$text' EXIT; trap -p EXIT; exit 3", "trap -- 'echo $action$text' EXIT\n13\n[exit code: 3]"},
		{question + "a", waiting}, {"echo $own", prints("4")},
	}},
	{name: "state-files", steps: []step{
		remember, {"declare -p >../variables; declare -f >../functions", ""}, next, {". ../functions; . ../variables 2>&-; echo restored", "restored"}, remembered, {":; exit 2", "[exit code: 2]"},
	}},
	{name: "few-descriptors", steps: []step{{"ulimit -n 64", ""}, {"exec 3>&1 >log", ""}, {"echo a; exit 3", "[exit code: 3]"}, {"exec >&3; cat log", "a"}}},
	{name: "output-through-a-process", steps: []step{{"echo 'exec > >(cat)' >lib; . ./lib; echo a", "a"}, {"echo b", "b"}}},
	{name: "syntax-error-fails", steps: []step{{"echo (a", like(`exit code: [12]\]$`)}, {"if true; then echo a", like(`exit code: [12]\]$`)}, {"echo syntax error", "syntax error"}}},
	{name: "here-document-in-a-substitution", traits: oldBash, flags: []string{"--arm"}, steps: []step{
		{"echo \"$(cat <<'EOF'\ndon't\nEOF\n)\"", like(`dshell: bash 3.2[^\n]*read -r -d.*exit code`)},
		{"IFS= read -r -d '' text <<'EOF'\ndon't\nEOF\nprintf %s \"$text\"", "don't"},
	}},
	{name: "nested-shell-ends-aloud", traits: terminal, steps: []step{
		{"inner=1 sh", nestedStarted("sh")}, {"set -e; false", like(`dshell: the nested sh has ended[^\n]*\n\[exit code: 1\]$`)},
		{`"$BASH" --norc`, nestedStarted("bash")}, {"cd nowhere 2>&- || exit 3", like(`nested bash has ended[^\n]*\n\[exit code: 3\]$`)}, next,
	}},
}

// outlived gives a scenario for each command that costs the shell. The call must end as want, and the state must last.
func outlived(want string, commands ...string) (scenarios []scenario) {
	for _, command := range commands {
		scenarios = append(scenarios, scenario{name: "outlive " + command, steps: []step{
			remember, {command, like(want)}, {`echo "$KEPT ${PWD##*/}"`, like("yes sub$")}, failing, next,
		}})
	}
	return scenarios
}

var lastResort = append(append(append(
	outlived(`dshell: [^\n]*\n\[exit code: 3\]$`,
		":; builtin exit 3", ":; command exit 3", "set -e; f() { sh -c 'exit 3'; }; f", "echo 'set -e; sh -c \"exit 3\"' >lib; X=1 . ./lib",
		"set -e; builtin trap - ERR; sh -c 'exit 3'", "set -e; command sh -c 'exit 3'"),
	outlived(``,
		`for n in $(seq 3 300); do eval "exec $n>&-"; done`, "exec 255>&-", "unset() { :; }; builtin() { :; }", "enable -n enable printf", "set -r",
		"PROMPT_COMMAND='cat >/dev/null'", "PROMPT_COMMAND='read a </dev/tty'", "set -t", `bind '"\C-j": abort' '"\C-m": abort'; sh -c 'kill -INT $$'`)...),
	scenario{name: "crash", traits: kernel, steps: []step{remember, {"ulimit -c 0; a=1; kill -SEGV $$", like(`dshell: the shell exited.*139\]$`)}, remembered}}),
	scenario{name: "death-without-a-trap", traits: kernel, steps: []step{remember, {"builtin trap - EXIT", ""}, {"builtin exit $((a = 3)) && :", like(`dshell: the shell exited.*3\]$`)}, remembered}},
)
