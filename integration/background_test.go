package integration

import (
	"os"
	"syscall"
	"testing"
)

// release lets a job past `cat go`, and waits until it has touched the file done.
func release(t *testing.T, home string) {
	must(t, os.WriteFile(home+"/go", nil, 0o600))
	eventually(t, "the job is done", func() bool { return exists(home + "/done") })
}

func TestBackgroundOutputIsKept(t *testing.T) {
	eachSide(t, func(t *testing.T, l launch) {
		l.home = newHome(t)
		s := l.start(t)
		s.expect("mkfifo go; (cat go; seq 90000; echo server crashed; touch done) & disown", jobStarted(1))
		release(t, l.home)
		text := s.expect("echo next", like(`^dshell: background[^\n]*\n1\n2\n.*90000\nserver crashed\ndshell: [^\n]*\nnext$`))
		if len(text) > 2500 {
			t.Errorf("%d bytes", len(text))
		}
		s.expect("wc -l < "+savedPath(text), like("^ *90001"))

		s.expect("rm done; (cat go; seq 9000; touch done) & disown", jobStarted(1))
		release(t, l.home)
		s.expect("seq 9000", both(fits, like(`^dshell: background.*follows.*\n9000`)))
	})
}

func TestCommandEndsAfterItsCall(t *testing.T) {
	slow(t)
	eachSide(t, func(t *testing.T, l launch) {
		for command, want := range map[string]string{
			"echo next":      `^dshell: job 1 [^\n]*has ended, with status 4[^\n]*\nlate\ndshell: [^\n]*\nnext$`,
			"dshell_wait":    `^late\n\[exit code: 4\]$`,
			"dshell_input x": `^late\ndshell: [^\n]*no input.\n\[exit code: 4\]$`,
		} {
			l.home = newHome(t)
			s := l.with("--yield-after=300ms").start(t)
			must(t, syscall.Mkfifo(l.home+"/go", 0o600))
			s.expect("PROMPT_COMMAND='touch done'; cat go; echo late; (exit 4)", like("still running"))
			release(t, l.home)
			s.expect(command, like(want))
			s.expect("dshell_wait", like("nothing is running"))
		}
	})
}

func TestInheritedDescriptorsAreNotMourned(t *testing.T) {
	t.Parallel()
	for _, env := range [][]string{nil, {portable}} {
		for _, fd := range []string{"3", "19 20 21 22", "23 24 25 26 40"} {
			under := []string{"bash", "-c", `for n in ` + fd + `; do eval "exec $n</dev/null"; done; exec env PS1='dsh> ' "$@"`, "-"}
			s := launch{under: under, env: env}.start(t)
			s.expect(question, waiting)
			s.expect("echo next", "next")
		}
	}
}

func TestSlowPromptHookBesideALargeState(t *testing.T) {
	slow(t)
	t.Parallel()
	s := launch{}.start(t)
	s.expect("PROMPT_COMMAND='sleep 1.2'; big=$(head -c 6000000 /dev/zero | tr '\\0' x); shell=$$", "")
	s.expect("[ $$ = $shell ] && echo ${#big}", "6000000")
}
