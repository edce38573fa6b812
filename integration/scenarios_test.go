package integration

import (
	"fmt"
	"strings"
)

// Plain bash passes these. A proxy must not break them.
var same = []scenario{
	{name: "state", steps: []step{
		remember, {`f() { echo "f $1"; }; declare d=1; alias g=f; set -- p q; umask 027; REPLY=r; shopt -s nullglob`, ""},
		remembered, {"g $d$2$REPLY; umask; echo none*", "f 1qr\n0027\n"},
	}},
	{name: "status", steps: []step{{"false", "[exit code: 1]"}, {"echo $?; (exit 42)", "0\n[exit code: 42]"}, {"(exit 130)", "[exit code: 130]"}, {"true", ""}}},
	{name: "text", steps: []step{
		{"printf abc", "abc"}, {"echo o; echo e >&2; echo o", "o\ne\no"}, {`echo "it's" 'a\nb' # note`, `it's a\nb`},
		{`printf "a\rb"`, "a\nb"}, {`printf '\033[31mred\033[0m\a\n\n'`, "red\n"}, {"-x", like("not found")}, {"# only a comment", ""},
	}},
	{name: "syntax-error", steps: []step{
		{`echo "open`, like("unexpected EOF")}, next, {"if true; then", like("syntax error")}, next, {"echo $(", like("EOF")}, next,
		{"cat <<EOF\nunfinished", like("unfinished")}, next, {"echo a\\", like("^a")}, next,
	}},
	{name: "expansion-error", steps: []step{{"echo ${x?gone}", like(`gone\n\[exit code: \d+\]$`)}, next, {"shift 1 2; echo no", like(`too many.*exit code`)}, next}},
	{name: "exit", traits: ends, steps: []step{remember, {"exit 3", like(`shell exited: code 3`)}, {`echo "[$KEPT]"`, prints("[]")}}},
	{name: "exit-trap", traits: ends, steps: []step{{`trap 'echo "bye $?"' EXIT`, ""}, {"false || exit 2", "[exit code: 2]"}, {"exit 4 # done", like(`bye 4\n.*code 4`)}}},
	{name: "no-plumbing-in-sight", steps: []step{{"trap; alias; env | grep -ci '^__dsh'; history | wc -l; echo ${-//[^ET]/}", like(`^0\n *0\n$`)}}},
	{name: "exec-program", traits: ends, steps: []step{{"exec echo over", like(`^over\n\[shell exited: code 0`)}, {"echo next", prints("next")}}},
	{name: "kill-self", steps: []step{{"kill $$; echo alive", "alive"}, next, {"kill -STOP $$; echo alive", "alive"}}},
	{name: "no-ignored-signals", traits: linux, steps: []step{{"grep -E 'Sig(Ign|Blk)' /proc/self/status", like(`^SigBlk:\s+0+\nSigIgn:\s+0+$`)}}},
	// The harness itself leaks its other terminals to each shell.
	{name: "no-extra-descriptors", traits: linux | terminal, steps: []step{{`ls -l /proc/self/fd | grep -v ptmx | awk '/->/ {print $(NF - 2)}' | xargs`, "0 1 2 3"}}},
	{name: "terminal", traits: terminal | opensTerminal, steps: []step{{"[ -t 0 ] && [ -t 1 ] && stty size", "40 160"}, {`echo "$TERM $PAGER"`, "dumb cat"}, {"echo direct >/dev/tty", "direct"}}},
	{name: "terminal-settings", traits: terminal, steps: []step{{"stty sane", ""}, next, {"stty raw", ""}, next, {"stty sane -opost eof a", ""}, next}},
	{name: "job", steps: []step{{"sleep 30 &", like(`^\[1\] \d+$`)}, {"jobs", like(`Running +sleep 30`)}, {"kill -0 $! && echo alive", "alive"}, {"kill %1; wait $!", like(`143\]$`)}}},
	{name: "killed-job", steps: []step{{"yes | head -1", "y"}, {"sh -c 'kill -9 $$'", like(`^Killed[^\n]*\n\[exit code: 137\]$`)}}},
	{name: "own-descriptors", steps: []step{{"exec 3>a 9>b 63>c 200>d", ""}, {"for n in 3 9 63 200; do echo $n >&$n; done; cat a b c d", "3\n9\n63\n200"}}},
	{name: "descriptor-ten", traits: newBash, steps: []step{{"exec 10>a {n}>b", ""}, {"echo x >&10; echo y >&$n; cat a b", "x\ny"}}},
	{name: "quiet-command", steps: []step{{"sleep 1.3; echo late", "late"}, {"printf 'Compiling... '; sleep 0.6; echo done", "Compiling... done"}}},
	{name: "deleted-folder", steps: []step{{"mkdir gone; cd gone; rmdir ../gone", ""}, next, {"seq 9000", like(`dshell: .*9000$`)}}},
}

var history = []scenario{
	{name: "bangs-that-work", flags: asOldBash, steps: []step{
		{`echo "hi!"`, "hi!"}, {`echo "!" 'a'`, "! a"}, {"[ 'a' != 'b' ] && echo differ", "differ"}, {"v=w; w=1; echo 'is' ${!v}", "is 1"},
	}},
	{name: "refusal", flags: asOldBash, steps: []step{
		remember, {"touch ran\necho 'hi!x'", both(refusedForHistory, like(`would drop this.*line 2, column 9: !x\n`))}, {"ls", ""}, remembered,
		{"touch ran\necho 'hi x'", "hi x"}, {"ls", "ran"},
	}},
	{name: "substitution", flags: asOldBash, steps: []step{{"echo 'again:' !!", both(refusedForHistory, like("would rewrite"))}, {"echo 'last:' !$", refusedForHistory}}},
	{name: "advice-works", flags: asOldBash, steps: []step{
		{"echo 'hi!'", refusedForHistory}, {"set +o histexpand", ""}, {"echo 'hi!'", "hi!"}, {"set -H", ""}, {"echo 'hi!'", refusedForHistory},
		{"f() { set +H; }; f", ""}, {"echo 'hi!'", "hi!"}, {"(set -H)", ""}, {"echo 'hi!'", "hi!"},
	}},
	{name: "history-off", flags: asOldBash, steps: []step{{"set +o history", ""}, {"echo 'hi!'", "hi!"}}},
	{name: "histchars", flags: asOldBash, steps: []step{{"histchars='_@#'", ""}, {"echo 'hi!'", "hi!"}, stored(strings.Repeat("_a @b\n", 999))}},
	{name: "extglob", flags: asOldBash, steps: []step{{"echo 'a' !(x)", refusedForHistory}, {"shopt -s extglob; touch x y", ""}, {"echo 'a' !(x)", "a y"}}},
	{name: "replaced-shell-is-followed", flags: asOldBash, steps: []step{
		{"set +H", ""}, execBash, {"echo 'hi!'", refusedForHistory}, {"set +H", ""}, {"echo 'hi!'", "hi!"},
	}},
	{name: "this-old-bash", traits: oldBash | typed, steps: []step{{"echo 'hi!'", refusedForHistory}}},
	{name: "this-new-bash", traits: newBash, steps: []step{{"echo 'hi!' !!", "hi! !!"}}},
	{name: "as-new-bash", flags: []string{"--as-bash=5.2"}, steps: []step{{"echo 'hi!'", "hi!"}}},
	{name: "arm", flags: []string{"--as-bash=3.2", "--arm"}, steps: []step{
		{"set -o | grep histexpand", like(`^histexpand\s+off$`)}, {"echo 'hi!' !!", "hi! !!"}, execBash, {"echo 'hi!'", "hi!"},
	}},
	{name: "exempt", flags: []string{"--as-bash=3.2", "--exempt", "trusted", "--exempt=known"}, steps: []step{
		{"echo 'trusted!'", "trusted!"}, {"echo 'known!'", "known!"}, {"echo 'other!'", refusedForHistory},
	}},
	{name: "bounded-reason", flags: []string{"--as-bash=3.2", "--max-designators=999", "--max-reason-chars=300"}, steps: []step{
		{"echo 'a' " + strings.Repeat("!word ", 2000), both(refusedForHistory, like(`^.{250,300}\n\[exit code: 125\]$`))},
	}},
	{name: "designators", flags: []string{"--as-bash=3.2", "--max-designators=2"}, steps: []step{{"echo 'a' !b !c !d !e", like(`!b\n[^\n]*!c\n  and 2 more\n`)}}},
	{name: "check", flags: asOldBash, steps: []step{
		{"histexpand_check touch ran; echo 'hi!'", like(`^dshell: would be refused.*\$'touch ran; echo \\'hi!\\''.*\[exit code: 1\]$`)},
		{"histexpand_check\ntouch ran", like(`^dshell: would run.*\$'touch ran'.*"$`)}, {"ls", ""},
		{"set +H", ""}, {"histexpand_check echo 'hi!'", like("would run: history expansion is off")},
		{"histexpand_check", like(`needs a command.*\[exit code: 2\]$`)}, {"histexpand_check " + strings.Repeat("long ", 9000), fits},
	}},
	{name: "check-off", flags: []string{"--tool=false"}, steps: []step{{"histexpand_check ls", like(`not found\n\[exit code: 127\]$`)}}},
}

func byteRange(from, to int) string {
	var text []byte
	for c := from; c <= to; c++ {
		text = append(text, byte(c))
	}
	return string(text)
}

var exact = []scenario{
	{name: "makefile", needs: []string{"make"}, steps: []step{{"cat > Makefile <<'EOF'\nall:\n\t@echo built\nEOF\nmake -s", "built"}}},
	{name: "tabs", steps: []step{{"touch alpha also", ""}, stored("func f() {\n\tif a {\n\t\tal\t\n\t}\n}"), {"cat <<-EOF\n\tindented\n\tEOF", "indented"}}},
	{name: "control-bytes", steps: []step{stored(byteRange(2, 31)), stored("a\x1b[1mb\x1b[0m\x1b[6n"), stored(strings.Repeat(byteRange(2, 31), 200)), next}},
	{name: "bash's-own-escape-bytes", traits: newBash, steps: []step{stored("\x01a\x7fb"), stored(strings.Repeat("\x01a\x7fb", 2000))}},
	{name: "invalid-utf8", traits: rawBytes, steps: []step{stored(byteRange(128, 255)), stored(strings.Repeat("\xe4\xb8\\\xff\n", 2000))}},
	{name: "c-locale", env: []string{"LC_ALL=C"}, steps: []step{stored("中文 naïve 😀\t."), {"echo 完成", "完成"}}},
	{name: "everything-armed", flags: []string{"--arm"}, steps: []step{stored("#!/bin/sh\n\tprintf '%s\\n' \"!!\" '!$' \\! $'x'\r\n^a^b\n")}},
	{name: "large", steps: []step{stored(strings.Repeat("\tx := 'é' // \\n and \\\\ stay as typed\n", 20_000)), next}},
	{name: "trailing-newlines", steps: []step{
		{"wc -l <<EOF 2>&-\n" + strings.Repeat("x", 5000) + "\n\n\n", like(` ?3$`)}, {"wc -l <<EOF 2>&-\nx" + strings.Repeat("\n", 5000), like(`5000$`)},
	}},
	{name: "large-keeps-options", steps: []step{{"set -uf", ""}, stored(strings.Repeat("x", 70_000)), {"echo ${-//[^uf]/}", "fu"}}},
	{name: "nul", steps: []step{{"touch ran; echo a\x00b", both(refused, like("NUL"))}, {"ls", ""}}},
	{name: "editing-modes", steps: []step{
		{"set -o vi; echo on", "on"}, stored("a\x1bb\tc"), {"set -o | grep -w vi", like(`on$`)},
		{`set -o emacs; bind '"e": "X"'; bind '"\C-j": abort'`, ""}, next, stored("eee"),
	}},
	{name: "no-history-file", steps: []step{
		{"TOKEN=hunter2", ""}, {`history -a; history -w; cat ~/.bash_history 2>/dev/null | grep -c "hunte[r]2"`, like(`^0\n`)},
	}},
	{name: "allexport", steps: []step{{"set -a; a=1", ""}, stored(strings.Repeat("x", 200_000)), {"b=2; env | grep -e '^[ab]=' -e '^__d' | sort", "a=1\nb=2"}}},
}

// afterEach gives a scenario for each command, after which calls must still end, and truly.
func afterEach(commands ...string) (scenarios []scenario) {
	for i, command := range commands {
		scenarios = append(scenarios, scenario{name: fmt.Sprint("after-", i, "-", strings.Fields(command)[0]), steps: []step{
			{command, ""}, {"/bin/echo next", both(noPlumbing, like(`(^|\n)next$`))}, {"/bin/sh -c 'exit 3'", both(noPlumbing, like(`\[exit code: 3\]$`))},
			{"/bin/sh -c 'kill -INT $$'", both(lacks("dsh> ", "__dshell"), like(`\[exit code: 130\]$`))}, {"/bin/echo next", like(`(^|\n)next$`)},
		}})
	}
	return scenarios
}

var endings = append(afterEach(
	`PROMPT_COMMAND=:; PS1="$ "`, "unset PROMPT_COMMAND PS1 PS2", `PROMPT_COMMAND='echo noise; false'; PS0=zero`, "readonly PS1 PROMPT_COMMAND IFS",
	"set -x", "set -v", "set -u", "set -Cfk", "set -o posix", "set +m", "shopt -u interactive_comments promptvars",
	"IFS=0123456789e-; PATH=/nowhere", "TMOUT=100", "shopt -s nocasematch extglob",
	"printf() { :; }; read() { :; }; eval() { :; }; set() { :; }; command() { :; }; builtin() { :; }; exec() { :; }; history() { :; }",
	"alias eval=: builtin=: printf=: read=: set=: exec=:", "unset -v $(compgen -v __) 2>/dev/null; :", "unset -f $(compgen -A function) 2>/dev/null; :",
	"exec 2>/dev/null", "exec 2>&-", "exec </dev/null", "exec <&-", "exec 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-", "ulimit -n 20",
	"enable -n printf read", "exec 3>trace; BASH_XTRACEFD=3; set -x", "BASH_XTRACEFD=1; set -x",
), []scenario{
	{name: "pipeline", steps: []step{{"sleep 0.6 | cat; echo after", "after"}, {"(sleep 0.6; echo x) | tail -1", "x"}, next}},
	{name: "pipestatus", steps: []step{{`false | true; echo "${PIPESTATUS[*]}"`, "1 0"}, {`set -e; set +e; true | false; echo "${PIPESTATUS[*]}"`, "0 1"}}},
	{name: "prompt-hook-runs-once-a-call", steps: []step{{`n=0; PROMPT_COMMAND='PS1="% "; n=$((n + 1))'`, ""}, {"echo $n", "1"}, {"echo $n", "2"}}},
	{name: "slow-prompt-hook", steps: []step{{"PROMPT_COMMAND='sleep 0.2; seen=$((seen + 1))'", ""}, {"echo $seen", "1"}, stored(strings.Repeat("x", 9000))}},
	{name: "xtrace", steps: []step{{"set -x", ""}, {"echo b", "+ eval -- 'echo b'\n++ echo b\nb"}, {"set +x", "+ eval -- 'set +x'\n++ set +x"}, next}},
	{name: "debug-trap", steps: []step{{`trap 'echo step' DEBUG`, ""}, {"echo a", "step\nstep\na"}, {"trap - DEBUG", like(`^(step\n)+step$`)}, next}},
	{name: "stdout-redirected", steps: []step{{"exec 3>&1 >log", ""}, {"echo logged; false", "[exit code: 1]"}, {"exec >&3; cat -v log", "logged"}, next}},
	{name: "stdin-redirected", steps: []step{{"seq 2 > f; exec < f", ""}, {"read a; echo $a", "1"}, {"read a; echo $a", "2"}, {"read a", "[exit code: 1]"}}},
	{name: "all-descriptors-closed", traits: terminal, steps: []step{
		remember, {`for n in $(seq 3 300); do eval "exec $n>&-"; done`, prints("")}, remembered, failing, next,
	}},
	{name: "prompt-lookalike", steps: []step{{`printf '\033]133;D;0\007dsh> '; sleep 0.5; echo end`, "dsh> end"}, next}},
	{name: "signal-lookalike", steps: []step{{`printf '\033]7770;AAAAAAAAAAAAAAAA;end;0;1;0;whole;;;\007'; sleep 0.2; echo end; false`, "end\n[exit code: 1]"}}},
	{name: "open-escape", steps: []step{
		{`printf 'a\033]0;title'; false`, "a\n[exit code: 1]"}, {`printf 'b\033'`, "b"}, {`printf 'c\033[3'`, "c"}, {`printf 'd\033]x\nkept\n'`, "d\nkept"}, next,
	}},
	{name: "interrupted", steps: []step{
		remember, {"sh -c 'kill -INT $$'; echo after", stoppedSilently}, remembered,
		{`PROMPT_COMMAND=:; PS1='% '; sh -c 'kill -INT $$'; echo after`, stoppedSilently}, remembered,
	}},
	{name: "interrupted-at-rest", steps: []step{
		{"shell=$$; (" + untilGo + "; exit 3) &", jobStarted(1)}, {"kill -INT $shell; for i in 1 2 3 4 5 6 7 8; do kill -WINCH $shell; done", ""},
		{"touch go; wait %1; echo $?", "3"},
	}},
	{name: "background-chatter", steps: []step{
		{"(for i in $(seq 900); do echo tick; sleep 0.02; done) &", chatterStarted}, {"echo next", prints("next")}, {"false", prints("[exit code: 1]")},
	}},
}...)

var survival = []scenario{
	{name: "errexit", steps: []step{
		remember, {"sleep 30 & job=$!", jobStarted(1)}, {"set -euo pipefail; echo one; grep -q zz /dev/null | cat; echo two", stoppedBy("one\n", 1)},
		remembered, {"jobs; kill -0 $! $job", like(`^[^\n]*Running +sleep 30 &$`)}, {"false; echo yes", "yes"},
	}},
	{name: "errexit-with-traps", steps: []step{
		{`set -Eeu; trap 'echo "failed $?"' ERR; trap 'echo cleanup' EXIT INT; f() { sh -c 'exit 7'; }; f; echo no`, stoppedBy("failed 7\ncleanup\n", 7)},
		{"set -eu; trap 'echo again' EXIT; echo $nope", stoppedBy(".*unbound variable\nagain\n", 1)},
		{"trap", "trap -- 'echo cleanup' SIGINT\ntrap -- 'echo \"failed $?\"' ERR"},
		{"set -e; trap - ERR EXIT INT; trap -p; false", stoppedBy("", 1)}, {"set -e; trap '' ERR; trap 0; false", stoppedBy("", 1)},
	}},
	{name: "errexit-posix", steps: []step{remember, {"set -o posix", ""}, {"set -e; false; echo no", stoppedBy("", 1)}, {"echo a; exit 3", prints("a\nexit\n[exit code: 3]")}, remembered}},
	{name: "errexit-later", steps: []step{
		remember, {"set -e", ""}, {"f() { local v=1; sh -c 'exit 2'; echo no; }; g() { f; }; g > out", stoppedBy("", 2)}, {`echo "[$v]"; cat out`, "[]"},
		{"false || echo handled; if false; then :; fi; ! true; f && echo ran; echo end", "handled\nno\nran\nend"}, remembered,
		{"echo $BASH_COMMAND; f() { false; return; }; f || echo $?", "echo $BASH_COMMAND\n1"},
	}},
	{name: "errexit-expansion", steps: []step{
		remember, {"set -eu; echo $nope\necho no", stoppedBy(".*unbound variable\n", 1)}, remembered,
		{"set -e; f() { : ${q:?needed}; }; f\necho no", stoppedBy(".*needed\n", 1)},
		{"set -e; readonly r=1; r=2\necho no", stoppedBy(".*readonly variable\n", 1)}, remembered,
	}},
	{name: "errexit-expansion-again", steps: []step{
		{"a=1; set -eu; echo $nope", stoppedBy(".*variable\n", 1)}, {`b=2; set -eu; trap 'echo "bye $?"' EXIT; echo $nope`, stoppedBy(".*variable\nbye 1\n", 1)},
		{"c=3; set -eu; echo $nope", stoppedBy(".*variable\n", 1)}, {"echo $a$b$c", "123"},
	}},
	{name: "errexit-subshells", steps: []step{
		{`set -e; (false; echo yes) || echo "sub $?"; x=$(false; echo in); echo "$x"`, "yes\nin"},
		{`set +e; (set -e; trap 'echo cleanup' EXIT; false; echo no); echo $?`, "cleanup\n1"},
	}},
	{name: "errexit-sourced", steps: []step{{`printf 'set\t-\145\nfalse\necho no\n' > lib`, ""}, {". ./lib; echo no", stoppedBy("", 1)}, next}},
	{name: "errexit-spellings", steps: []step{{"set -o errexit; false; echo no", stoppedBy("", 1)}, {"shopt -so errexit; false", stoppedBy("", 1)}}},
	{name: "errtrace-is-not-errexit", steps: []step{
		{"shopt -s nocasematch; set -e; set +e; false; echo on", "on"}, execBash, {"shopt -s nocasematch; set -e; set +e", ""}, {"false; echo on", "on"},
	}},
	{name: "errexit-from-the-start", flags: []string{"--norc", "-ei"}, traits: terminal | typed, steps: []step{{"f() { false; echo no; }; f", stoppedBy("", 1)}, next}},
	{name: "errexit-after-traps", steps: []step{
		{"trap 'echo failed' ERR; trap 'echo bye' EXIT", ""}, {"set -e; false; echo no", stoppedBy("failed\n", 1)}, {"trap -p EXIT", "trap -- 'echo bye' EXIT"},
	}},
	{name: "errexit-long-output", steps: []step{{"set -e; seq 9000; false", both(fits, stoppedBy(".*9000\n", 1))}}},
	{name: "errexit-xtrace", steps: []step{{"set -ex; false; echo no", stoppedBy(`\+\+ false\n`, 1)}, {"trap : USR1", "+ eval -- 'trap : USR1'\n++ trap : USR1"}}},
	{name: "errexit-verbose", steps: []step{{"set -ev; false; echo no", both(noPlumbing, like(`exit code: 1\]$`))}}},
	{name: "err-trap-sees-only-the-command", steps: []step{{"set -E; n=0; trap 'n=$((n + 1))' ERR", ""}, next, {"echo $n", "0"}, execBash,
		{"set -E; n=0; trap 'n=$((n + 1))' ERR", ""}, next, {"echo $n", "0"}}},
	{name: "err-trap-not-in-functions", steps: []step{{`trap 'echo err' ERR; f() { false; true; }; f; false; true`, "err"}}},
	{name: "trap-as-before", steps: []step{
		{"set -e; set +e", ""}, {`trap 'echo err' ERR; f() { true; }; f; false; true`, "err"}, {"trap - ERR; trap nonsense NOSUCH", like(`invalid signal.*1\]$`)},
		{`g() { trap 'echo ret; trap - RETURN' RETURN; echo body; }; g; f`, "body\nret"}, {"trap -l | head -1", like("SIGHUP")},
		{"trap 'echo usr' USR1; kill -USR1 $$; trap USR1; trap", "usr"},
	}},
}

var interaction = []scenario{
	{name: "question", traits: terminal, steps: []step{
		{`read -r -p "Name? " n; echo "hello $n"`, both(waiting, like(`^Name\? \ndshell: job 1 \(bash\)`))}, {"dshell_input 'Ada L'", "hello Ada L"}, next,
	}},
	{name: "quoting", traits: kernel, steps: []step{
		{"cat", waiting}, {`dshell_input "a  \"b\"" c\ d $'e\tf' ''  # note`, like("^a  \"b\" c d e\tf \n")}, {"dshell_input", like("^\ndshell: job 1 is")},
		{"v=a; dshell_input $v$v | tr a b", prints("bb")}, {"dshell_input 'open", like(`unexpected EOF.*exit code`)}, {"dshell_stop now", refused}, {":; dshell_stop now", refused},
		{"dshell_input " + strings.Repeat("x", 9000), like(`^x+\n`)}, {"dshell_eof", ""},
	}},
	{name: "long-answer", traits: kernel, steps: []step{{"head -1 | wc -c", waiting}, {"dshell_input " + strings.Repeat("x", 9000), like(`^ *9001$`)}}},
	{name: "end-of-input", traits: kernel, steps: []step{
		{"wc -l", waiting}, {"dshell_input one", waiting}, {"dshell_eof", like(`^ *1$`)}, {"read -r a; echo $a", waiting}, {"dshell_input again", "again"},
	}},
	{name: "unread-input-is-dropped", traits: kernel, steps: []step{{"read -r a", waiting}, {`dshell_input $'one\ntouch ran'`, ""}, {"read -r b", waiting}, {"dshell_stop", stoppedSilently}, {"ls", ""}}},
	{name: "nothing-running", steps: []step{
		{"dshell_wait", like("^dshell: nothing is running")}, {"dshell_stop", like("^dshell: nothing is running")}, {"dshell_eof", refused}, {"dshell_input x", refused},
	}},
	{name: "select", traits: terminal, steps: []step{{"select x in a b; do echo $x; break; done", waiting}, {"dshell_input 2", "b"}}},
	{name: "subshell-read", traits: terminal, steps: []step{{`(read -p "> " a; echo "[$a]")`, waiting}, {"dshell_input x", "[x]"}}},
	{name: "piped-script-read", traits: terminal, steps: []step{{`echo 'read -p "> " a </dev/tty; echo "[$a]"' | "$BASH"`, waiting}, {"dshell_input x", "[x]"}}},
	{name: "timed-read", traits: terminal, steps: []step{{`read -t 9 -p "Go? " a; echo "[$a]"`, waiting}, {"dshell_input y", "[y]"}}},
	{name: "question-amid-chatter", traits: kernel, steps: []step{
		{"(while sleep 0.02; do echo tick; done) &", chatterStarted}, {"read -r a", waiting}, {"dshell_stop", like(`130\]$`)}, {"jobs", like("Running")},
	}},
	{name: "repl", traits: terminal, needs: []string{"python3"}, steps: []step{
		{"python3 -q", both(waiting, like(`^>>> `))}, {"dshell_input 'print(6 * 7)'", like(`42\n>>> `)}, {"dshell_input 'exit(5)'", like(`\[exit code: 5\]$`)}, next,
	}},
	{name: "debugger", traits: terminal, needs: []string{"python3"}, steps: []step{
		{"echo 'x = 7' > p.py; python3 -m pdb p.py", like(`\(Pdb\) \ndshell: `)}, {"dshell_input 'p 6 * 7'", like(`42\n\(Pdb\)`)}, {"dshell_input q", prints("")}, next,
	}},
	{name: "password", traits: terminal, needs: []string{"python3"}, steps: []step{
		{`python3 -c "import getpass; print(len(getpass.getpass()))"`, both(waiting, like(`^Password: `))}, {"dshell_input abcdef", like(`^\s*6$`)},
	}},
	{name: "event-loop", traits: terminal, needs: []string{"node"}, steps: []step{
		{`node -e 'require("readline").createInterface(process.stdin, process.stdout).question("Go? ", a => process.exit(a.length))'`, both(waiting, like(`Go\? `))},
		{"dshell_input yes", like(`\[exit code: 3\]$`)},
	}},
	{name: "git", needs: []string{"git"}, steps: []step{
		{"git init -q . 2>&-; echo a > f; git add f; echo b >> f; git add -p", both(waiting, like("Stage this hunk"))}, {"dshell_input y", prints("")}, {"git diff --stat", ""},
	}},
	{name: "working-is-not-waiting", needs: []string{"python3"}, steps: []step{
		{"python3 -c 'import select\nfor i in range(12): select.select([0], [], [], 0.1); print(i, flush=True)' | tail -1", "11"},
		{"python3 -c 'import select\nfor i in range(3): select.select([0], [], [], 0.4); print(end=\".\", flush=True)'", "..."},
		{"python3 -c 'import os, threading, time\nthreading.Thread(target=lambda: os.read(0, 1), daemon=True).start(); time.sleep(0.8); print(1)'", "1"},
		{"python3 -c 'import os, select, socket, time\na, b = socket.socketpair()\nif not os.fork(): time.sleep(0.8); b.send(b\"x\"); os._exit(0)\nselect.select([0, a], [], []); print(2)'", "2"},
	}},
	{name: "stubborn", traits: kernel, steps: []step{
		remember, {"sleep 60 &", jobStarted(1)}, {`sh -c 'trap "" INT TERM; read x'; touch rest`, waiting}, {"dshell_stop", like(`\[exit code: 137\]$`)},
		remembered, {"ls; jobs", like(`^[^\n]*Running +sleep 60 &$`)},
		{`x=$(sh -c 'echo $$ > pid; trap "" INT; read x')`, waiting}, {"dshell_stop", like(`\[exit code: \d+\]$`)}, remembered,
		{"ps -o stat= -p $(cat pid) | grep -v Z", "[exit code: 1]"},
	}},
	{name: "full-screen", traits: terminal, steps: []step{
		{`printf '\033[?1049h\033[2J\033[2;1Hsecond\033[1;1Hstale\033[1;1Hfirst'; read -r; printf '\033[?1049lafter'`, both(waiting, like(`^first\nsecond\ndshell: `))},
		{"dshell_input", "after"}, next,
	}},
	{name: "cleared-then-long", traits: terminal, steps: []step{{`printf '\033[H\033[2J'; seq 99; read -p '> '`, like("^" + numbers(99) + "\n> ")}}},
	{name: "screen-after-text", traits: terminal, steps: []step{{`echo before; printf '\033[?1049h\033[1;3Hin'; read -r`, like(`^before\n  in\ndshell: `)}}},
	{name: "editor", traits: terminal, needs: []string{"vim"}, steps: []step{
		{"echo hello > f; TERM=xterm vim -u NONE -i NONE f", both(waiting, like(`^hello\n~\n`))}, {`dshell_input $'A world\e'`, like(`^hello world\n~\n`)},
		{"dshell_input :wq", lacks("~")}, {"cat f", "hello world"},
	}},
	{name: "pager", traits: terminal, needs: []string{"less"}, steps: []step{
		{"seq 500 | TERM=xterm less", both(waiting, like(`^1\n2\n.*\n39\n:`))}, {"dshell_input G", like(`\n500\n`)}, {"dshell_input q", prints("")}, next,
	}},
	{name: "cursor-query", traits: terminal, steps: []step{
		{`printf 'ab\n\033[6n'; read -rsd R at; echo "${at#??}"`, "ab\n2;1"}, {`printf '\033[6n\033[c'; read -rsd R`, ""}, {`read -rn1 -p '> ' a; echo "[$a]"`, waiting}, {"dshell_keys x", like(`\[x\]$`)},
	}},
	{name: "hostile-screen", traits: terminal, steps: []step{
		{`printf '\033[?1049h\033[100000000I\033[-5@\033[99999999999999999999P\033[9;2r\033[999L\033[999Sok\033[6n'; read -rd R; read -r`, both(waiting, like("o\n?k"))},
	}},
	{name: "yield", flags: shortYield, steps: []step{
		remember, {"echo begun; mkfifo go; cat go; echo finished; false", like(`^begun\ndshell: job 1 \(cat\) is still running.*dshell_wait`)},
		{"dshell_wait", like(`^dshell: job 1 is still running`)}, {"dshell_stop", like(`130\]$`)}, remembered,
		{`sh -c 'trap "echo finished; exit 1" INT; while :; do sleep 0.01; done'`, stillRunning}, {"dshell_keys C-c", like(`finished\n\[exit code: 1\]$`)},
	}},
	{name: "stop-a-loop", flags: []string{"--yield-after", "300ms"}, steps: []step{
		{"while :; do :; done", like("still running")}, {"dshell_stop", like(`130\]$`)}, {"while :; do sleep 0.01; done", like("still running")}, {"dshell_stop", like(`130\]$`)},
	}},
}

var nesting = []scenario{
	{name: "exec-bash", steps: []step{
		remember, execBash, remembered, failing, stored("a\tb\x03"), {"set -eu; echo $nope; echo no", like(`variable\n(dshell: [^\n]*\n)?\[exit code: 1\]$`)},
		{"set -e; false; echo no", like(`^(dshell: [^\n]*\n)?\[exit code: 1\]$`)}, {"set +e; PROMPT_COMMAND='PS1=%'; set -x", ""}, {"echo b", "+ eval -- 'echo b'\n++ echo b\nb"},
	}},
	{name: "prompt-of-a-replaced-shell", steps: []step{execBash, {"PROMPT_COMMAND='PS1=%'; echo a", "a"}, next, next}},
	{name: "nested-bash", steps: []step{
		{`inner=1 "$BASH" --norc -i; echo "back $?"`, both(noPlumbing, like("dshell: the next calls go to this bash"))}, {`echo "in $inner"`, "in 1"}, failing,
		stored(strings.Repeat("\t'é' \\ \"q\" %s\x04\n", 5000)), {`echo "open`, like("EOF")}, {"sh -c 'kill -INT $$'; echo no", stoppedSilently}, next,
		{"exit 6", both(noPlumbing, like("back 6\ndshell: the nested bash has ended[^\n]*$"))}, {`echo "out $inner"`, "out "},
	}},
	{name: "nested-sh", traits: terminal, steps: []step{
		{"inner=1 sh", nestedStarted("sh")}, {`echo "in $inner"`, "in 1"}, failing, stored(strings.Repeat("-\t'é' \\ \"q\" %s\x04\n", 2000)),
		{"if", like(`(?i)syntax.*exit code`)}, next, {"exit", nestedEnded}, {`echo "out $inner"`, "out "},
	}},
	{name: "nested-twice", traits: terminal, steps: []step{
		{`n=1 "$BASH" --norc`, nestedStarted("bash")}, {"n=2 sh", nestedStarted("sh")}, {"echo $n", "2"}, {"exit 2", like(`2\]$`)}, {"echo $n", "1"}, {"exit", nestedEnded}, {"echo $n", ""},
	}},
	{name: "question-in-nested", traits: terminal, steps: []step{
		{`"$BASH" --norc`, nestedStarted("bash")}, {`read -p 'Name? ' n; echo "[$n]"`, waiting}, {`dshell_input $'a\ntouch ran'`, "[a]"}, {"ls", ""},
		{`read -p 'Name? ' n`, waiting}, {"dshell_stop", like(`130\]$`)}, next,
	}},
	{name: "shell-on-a-tool's-terminal", traits: kernel | terminal | opensTerminal, needs: []string{"python3"}, steps: []step{
		{`inner=1 python3 -c 'import pty, sys; pty.spawn([sys.argv[1], "--norc"])' "$BASH"`, like("next calls go")}, {`sleep 0.5; echo "in $inner"`, "in 1"},
		stored("a\tb"), {"cat", waiting}, {"dshell_stop", like(`130\]$`)}, {"exit", nestedEnded}, {`echo "out $inner"`, "out "},
	}},
}

func numbers(n int) string {
	lines := make([]string, n)
	for i := range lines {
		lines[i] = fmt.Sprint(i + 1)
	}
	return strings.Join(lines, "\n")
}

// savedPath returns the file that a result names.
func savedPath(result string) string {
	return like(`dshell: [^\n]*?(/\S*\w)`).FindStringSubmatch(result)[1]
}

var output = []scenario{
	{name: "output-that-fits", steps: []step{
		{"seq 3400", numbers(3400)}, {"printf '%016000d\n' 0", strings.Repeat("0", 16000)}, {"printf '%016001d' 0", both(fits, like("dshell: "))},
		{"printf '😀%.0s' $(seq 8000)", strings.Repeat("😀", 8000)}, {`printf '\033[1mx\033[0m%.0s' $(seq 16000)`, strings.Repeat("x", 16000)},
	}},
	{name: "head-and-tail", steps: []step{{`seq 5000; echo "3 tests failed"; false`, both(fits, like(`^1\n2\n.*\ndshell: \d+ lines.*5000\n3 tests failed\n\[exit code: 1\]$`))}}},
	{name: "slow-head-and-tail", steps: []step{{"seq 3000; sleep 0.3; seq 3001 9000", both(fits, like(`^1\n2\n[\d\n]*dshell: [^\n]*\n[\d\n]*9000$`))}}},
	{name: "whole-output-kept", steps: []step{
		{`seq 300000; printf 'a\r\n\033[1mb\r'`, fits},
		{func(last string) string {
			return `{ seq 300000; printf 'a\r\n\033[1mb\r'; } | cmp - ` + savedPath(last) + " && ls -ld " + savedPath(last) + " $(dirname " + savedPath(last) + ") | cut -c1-10"
		}, "drwx------\n-rw-------"},
	}},
	{name: "progress-bar", steps: []step{
		{`echo start; for i in $(seq 3000); do printf '\rfetching %4d/3000' $i; done; echo; echo 'bad checksum'`, like(`^start\nfetching 3000/3000\nbad checksum\ndshell: redrawn[^\n]*$`)},
	}},
	{name: "wide-characters", steps: []step{{"yes '数据😀' | head -20000; echo end", both(fits, like("数据😀\nend$"))}}},
	{name: "one-long-line", steps: []step{{`head -c 20000000 /dev/zero | tr '\0' x; echo end`, both(fits, like(`^xxx.*xxxend$`))}}},
	{name: "many-empty-lines", traits: typed, steps: []step{{"echo first; yes '' | head -12000; echo last", both(fits, like(`^first\n.*dshell: .*last$`))}}},
	{name: "crlf-file", steps: []step{{`printf 'a\r\nb\r\nc' > f; cat f`, "a\nb\nc"}}},
	{name: "limit-lowered", flags: []string{"--max-output=500"}, steps: []step{{"seq 1000", like(`^1\n.{100,495}1000$`)}}},
	{name: "no-limit", flags: []string{"--max-output=0"}, steps: []step{{"seq 5000", both(like("^"+numbers(3000)), lacks("dshell: "))}}},
}
