package integration

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"dshell/internal/client"
	"dshell/proxy/probe"
	"dshell/wrapper"
)

// keys types a line, and returns the output up to the next prompt.
func (s shell) keys(line string) string {
	s.t.Helper()
	s.Type(line + "\r")
	return s.prompt()
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("no %q in %.900q", part, text)
		}
	}
}

// sleeper is a foreground job that says when it has started.
const sleeper = `sh -c 'echo start""ed; : >~/start""ed; exec sleep 60'`

func TestPersonGetsOrdinaryBash(t *testing.T) {
	eachBash(t, func(t *testing.T, b realBash) {
		s := launch{bash: b}.spawn(t)
		// These keys could start a wrapper line, and must not be held for that.
		for _, key := range "printf '%s\\n' $'" {
			s.Type(string(key))
			s.until(string(key))
		}
		contains(t, s.keys("a'$((6 * 7))"), "a42\r\n")
		contains(t, s.keys("cho edit$((1))\x01e"), "edit1\r\n")
		contains(t, s.keys("\x1b[A"), "edit1\r\n")

		s.Type(sleeper + "\r")
		s.until("started")
		s.Type("\x1a")
		contains(t, s.prompt(), "Stopped")
		s.keys("kill -9 %1; while kill -0 %1; do /bin/sleep 0.01; done; /bin/true")
		s.Type(sleeper + "\r")
		s.until("started")
		s.Type("\x03")
		contains(t, s.prompt(), "133;D;130")

		must(t, unix.IoctlSetWinsize(s.Terminal(), unix.TIOCSWINSZ, &unix.Winsize{Row: 33, Col: 99}))
		s.Type(`until [ "$(stty size)" = "33 99" ]; do :; done; echo re""sized` + "\r")
		s.until("resized")
		s.Type("exit 7\r")
		if _, code := s.rest(); code != 7 {
			t.Errorf("exit code %d", code)
		}
	})
}

func TestSignalsReachTheJob(t *testing.T) {
	eachSide(t, func(t *testing.T, l launch) {
		for _, mode := range []string{"enforce", "report"} {
			s := l.with("--mode", mode).spawn(t)
			for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
				s.Type(fmt.Sprintf(`sh -c 'trap "exit 9" %d; echo start""ed; while :; do sleep 0.02; done'`+"\r", signal))
				s.until("started")
				must(t, s.Signal(signal))
				if signal != syscall.SIGINT && len(l.env) > 0 {
					// With no job control the shell shares the job's group, as in a plain bash.
					break
				}
				contains(t, s.prompt(), "133;D;9")
			}
		}
	})
}

func TestKeysBetweenCalls(t *testing.T) {
	eachSide(t, func(t *testing.T, l launch) {
		s := l.with(asOldBash...).start(t)
		s.expect("set -u", "")
		s.expect("a=1; trap 'echo bye' EXIT", "")
		for i := range 3 {
			text := s.keys(`set +H; echo "[$((++a))]"`)
			if contains(t, text, fmt.Sprintf("[%d]", i+2)); strings.Count(text, client.Prompt) != 1 {
				t.Fatalf("prompts in %q", text)
			}
			s.expect("echo 'hi!' ${-//[^u]/}; set -H; set -e; set +e; trap", "hi! u\ntrap -- 'echo bye' EXIT")
		}
		// Keys that come before the command has ended are the shell's, if the command does not read them.
		call := s.sendAndAwaitStart(": >started; until [ -e go ]; do :; done; echo first")
		s.Type("exit 5\r")
		must(t, os.WriteFile(s.home+"/go", nil, 0o600))
		text, code := s.rest()
		if contains(t, text, "first", call.End+"0", "bye"); code != 5 {
			t.Errorf("exit code %d", code)
		}
	})
}

func TestKeysForAWaitingProgram(t *testing.T) {
	t.Parallel()
	s := launch{}.start(t)
	s.expect(`read -p 'Name? ' n; echo "[$n]"`, waiting)
	contains(t, s.keys("Ada"), "[Ada]")
	s.expect(`"$BASH" --norc`, like(`^dshell: job 1 [^\n]*status 0.*the next calls go to this bash`))
	contains(t, s.keys("echo $((6 * 7))"), "42")
	s.expect("echo next", like("next$"))
}

func TestCallWithNoInitLine(t *testing.T) {
	eachSide(t, func(t *testing.T, l launch) {
		s := l.spawn(t)
		// A fork's line, a byte at a time.
		call := wrapper.Call{Start: "<<begin>>", End: "<<done ", Variable: "st", Command: "echo 'a\tb'; false"}
		for _, c := range []byte(call.Line() + "\n") {
			s.Type(string(c))
		}
		if got := s.Await(call).String(); got != "a\tb\n[exit code: 1]" {
			t.Errorf("got %q", got)
		}
	})
}

func TestLinesThatAreNoCallsPassThrough(t *testing.T) {
	t.Parallel()
	s := launch{}.start(t)
	contains(t, s.keys(`printf '%s\n' $'a'; eval -- $'echo b'; echo c$((1))`), "a\r\nb\r\nc1\r\n")
	// A program that was started by keys gets what is typed, wrapper line or not.
	s.Type("sed 's/.*eval/seen/;q'\r")
	call := wrapper.New("echo no", "n")
	eventually(t, "sed waits", func() bool { return probe.Target{PID: s.PID()}.Inspect().Stdin != probe.NotOnStdin })
	contains(t, s.keys(call.Line()), "seen -- $'echo no'")
}

func TestArm(t *testing.T) {
	eachSide(t, func(t *testing.T, l launch) {
		for _, mode := range []string{"enforce", "report"} {
			for _, line := range []string{"stty -echo", "stty -echo; set +H", "stty -echo; PS1=$'__DSH_PERSISTENT_BASH_PROMPT__ '"} {
				s := l.with("--mode", mode, "--arm").spawn(t)
				text := s.keys(line)
				if strings.Count(text, client.Prompt) != 1 || !lacks("histexpand", "7770", "printf")(text) {
					t.Errorf("%s, %s: the harness sees %q", mode, line, text)
				}
				s.expect("set -o | grep histexpand; echo 'hi!'; set -H", like(`histexpand\s+off\nhi!$`))
				s.keys("stty -echo")
				s.expect("set -o | grep histexpand", like(`on$`))
			}
		}
		l.spawn(t).expect("set -o | grep histexpand", like(`on$`))
	})
}

func TestForkedPrompt(t *testing.T) {
	t.Parallel()
	session, err := client.Spawn(launch{env: []string{"PS1=fork# ", `PROMPT_COMMAND=printf "\033]133;D;%s\007" "$?"`}}.options(t))
	must(t, err)
	defer session.Close()
	s := shell{Session: session, t: t}
	s.until("\afork# ")
	call := s.Send("PS1=other")
	contains(t, s.until("\afork# "), call.End+"0")
}

func TestShellsEndIsDshells(t *testing.T) {
	eachSide(t, func(t *testing.T, l launch) {
		for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGHUP, syscall.SIGUSR1} {
			s := l.start(t)
			result := s.Call(fmt.Sprintf("ulimit -c 0; seq 9000; kill -%d $$; sleep 5", signal))
			status, _ := s.WaitStatus()
			if !result.Exited || status.Signal() != signal || !fits(result.Text) || !strings.Contains(result.Text, "\n9000") {
				t.Errorf("%v: status %v after %.80q", signal, status, result)
			}
		}
	})
}

func TestTerminalIsRestored(t *testing.T) {
	t.Parallel()
	script := `before=$(stty -g); "$@"; [ "$before" = "$(stty -g)" ] && read -r line && echo "restored $line"`
	s := launch{under: []string{"sh", "-c", script, "sh"}}.spawn(t)
	s.Type("echo by$((1)); exit\r")
	s.until("by1")
	eventually(t, "sh has the terminal again", func() bool {
		group, _ := unix.IoctlGetInt(s.Terminal(), unix.TIOCGPGRP)
		return group == s.PID()
	})
	s.Type("fully\r")
	s.until("restored fully")
}

func TestHistoryFileIsLeftAlone(t *testing.T) {
	eachBash(t, func(t *testing.T, b realBash) {
		home := newHome(t)
		old := strings.Repeat("an old line\n", 2000)
		must(t, os.WriteFile(home+"/.bash_history", []byte(old), 0o600))
		s := launch{bash: b, home: home}.start(t)
		for _, command := range []string{"TOKEN=hunter2; HISTFILESIZE=5", `"$BASH" --norc -i`, "TOKEN=hunter3", "exit", "exit"} {
			s.Call(command)
		}
		if now, _ := os.ReadFile(home + "/.bash_history"); string(now) != old {
			t.Errorf("the file has gone from %d bytes to %d", len(old), len(now))
		}
	})
}

func TestHistoryFileOutsideAHarness(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	s := launch{home: home, env: []string{"PROMPT_COMMAND="}}.spawnAny(t)
	s.Type("echo \"[$HISTFILE]\"\r")
	s.until("[" + home + "/.bash_history]")
	s.expect("echo $HISTFILE", os.DevNull)
}
