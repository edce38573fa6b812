package script

import (
	"fmt"
	"strings"
	"testing"

	"dshell/arm"
)

func TestBareCommands(t *testing.T) {
	const ordinary, exit, set = "ordinary", "exit", "set"
	for command, want := range map[string]string{
		"exit": exit, " exit 3;\n": exit, "# done\nexit $?": exit, "builtin exit": exit, "logout": exit,
		"exit; :": ordinary, "a || exit": ordinary, "(exit)": ordinary, "exit &": ordinary, "echo exit": ordinary, "exit 'open": ordinary, "exit && exit": ordinary,
		"set -e": set, "set -eu\nset -o pipefail # why": set, "set -e && shopt -s nullglob": set, "set -e; ls": ordinary, "set -e | cat": ordinary, "offset=1": ordinary,
	} {
		got, s := ordinary, Read(command)
		if s.Kind == arm.LastExit {
			got = exit
		} else if s.OnlySetsOptions {
			got = set
		}
		if got != want {
			t.Errorf("%q is taken for %s", command, got)
		}
	}
}

func TestWhatMayChangeTheState(t *testing.T) {
	long := "cat >f <<'E'\n" + strings.Repeat("x=1 $((y++)) <<F\n", 30_000) + "E\n"
	for want, commands := range map[bool][]string{
		false: {"echo hi", "A=1 make | tail", "(cd x; y=1)", `echo "$(x=1)" ${y:-z}`, "[[ -e f ]] && ls", "printf '%s' x", long + "wc f"},
		true: {
			"x=1", "cd x", "f() { :; }", ": ${x:=1}", "echo $((x++))", "((x++))", "$cmd", `"cd" x`, `\cd x`, "printf -v x y", "cat {fd}<f", "for x in 1; do :; done",
			"sleep 1 &", "echo ${a[i++]}", "export x", "cat <<E\n$((x++))\nE", "a | read x", "time cd x", "if", "coproc cat", "[[ $((x++)) ]]", long + "cd x",
		},
	} {
		for _, command := range commands {
			if got := Read(command).Plan.Changes; got != want {
				t.Errorf("%.60q: got %v", command, got)
			}
		}
	}
}

func TestHookStaysOnOnlyForWhatFollowsALoop(t *testing.T) {
	const loop = "for i in 1 2; do n=$i; done; "
	for rest, want := range map[string]bool{"echo $n": false, "sort f": false, "x=$n; echo $x": false, "x=$n; [ $x = 2 ] || echo no": false, "export x=1; server": true} {
		if got := Read(loop + rest).Plan.KeepsHook; got != want {
			t.Errorf("%q: got %v", rest, got)
		}
	}
}

func TestFailures(t *testing.T) {
	for _, c := range []struct {
		command  string
		statuses []int
		ran      []string
		printed  string
		want     string
	}{
		{"X=1 timeout 9 ./bin/make  all 2>&1 | tail", []int{2, 0}, []string{"X=1 timeout 9 ./bin/make all 2>&1", "tail"}, "", "make 2"},
		{"if a x | b; then a y | b; fi", []int{3, 0}, []string{"a y", "b"}, "", "a 3"},
		{"if a x | b; then a y | b; fi", []int{3, 0}, []string{"a x", "b"}, "", ""},
		{"! a | b", []int{3, 0}, []string{"a", "b"}, "", ""},
		{"{ a; } | b", []int{3, 0}, []string{"b"}, "", " 3"},
		{"grep x f | head", []int{1, 0}, []string{"grep x f", "head"}, "", ""},
		{"grep x f | head", []int{2, 0}, []string{"grep x f", "head"}, "", "grep 2"},
		{"git diff --quiet | cat", []int{1, 0}, []string{"git diff --quiet", "cat"}, "", ""},
		{"ls | xargs grep x | head", []int{0, 123, 0}, []string{"ls", "xargs grep x", "head"}, "", ""},
		{"yes | head -1", []int{141, 0}, []string{"yes", "head -1"}, "y\n", ""},
		{"py | head -1", []int{1, 0}, []string{"py", "head -1"}, "BrokenPipeError\n", ""},
		{"py 2>&1 | head -n 2", []int{120, 0}, []string{"py 2>&1", "head -n 2"}, "a\nb\n", ""},
		{"py 2>&1 | head -n 3", []int{1, 0}, []string{"py 2>&1", "head -n 3"}, "a\nb\n", "py 1"},
		{"pytest -v | head -1", []int{1, 0}, []string{"pytest -v", "head -1"}, "starts\n", ""},
		{"git -C d diff --quiet | cat", []int{1, 0}, []string{"git -C d diff --quiet", "cat"}, "", ""},
		{"git -C d diff nowhere | cat", []int{128, 0}, []string{"git -C d diff nowhere", "cat"}, "", "git 128"},
		{"a | b", []int{1, 0}, []string{"other", "b"}, "", ""},
	} {
		got := ""
		for _, failure := range Read(c.command).Failures([]arm.Pipeline{{Statuses: c.statuses, Commands: c.ran}}) {
			if !failure.MayBeBrokenPipe(c.printed) {
				got += fmt.Sprint(failure.Program, " ", failure.Status)
			}
		}
		if got != c.want {
			t.Errorf("%q with %v: got %q", c.command, c.statuses, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("for i in 1; do (a) | b; done; x=$(jobs) cat <<'E' | c\nE\n")
	f.Fuzz(func(t *testing.T, command string) {
		if s := Read(command); s.Plan.EndsInPipeline && strings.HasSuffix(command, `\`) || len(withoutHereDocuments(command)) > len(command) {
			t.Errorf("%q: got %+v", command, s.Plan)
		}
	})
}
