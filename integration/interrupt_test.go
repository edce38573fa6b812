package integration

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"dshell/wrapper"
)

func TestCancel(t *testing.T) {
	eachSide(t, func(t *testing.T, l launch) {
		s := l.start(t)
		s.expect("kept=yes; sleep 60 &", jobStarted(1))
		for _, command := range []string{sleeper, `echo started; : >started; while :; do :; done`, "x=$(" + sleeper + " >&2)", "PROMPT_COMMAND=:; PS1=%; " + sleeper} {
			call := s.sendAndAwaitStart(command + "; echo no")
			must(t, s.Signal(syscall.SIGINT))
			if got := s.Await(call).String(); !holds(got, like(`^started\n+\[exit code: 130\]$`)) {
				t.Fatalf("%s: got %q", command, got)
			}
			s.expect("echo $kept; jobs", like(`^yes\n[^\n]*Running`))
		}
	})
}

func TestHeldOutputComesOnCancel(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	s := launch{home: home}.start(t)
	s.Send(`sh -c 'trap "" INT; seq 9000; touch printed; sleep 60'`)
	eventually(t, "it has printed", func() bool { return exists(home + "/printed") })
	must(t, s.Signal(syscall.SIGINT))
	contains(t, s.until("\n9000\r\n"), "\n1\r\n2\r\n", "left out")
}

func TestDeadlineUnderTheHarness(t *testing.T) {
	t.Parallel()
	call := harnessSetup{argv: []string{dshell, "--yield-after=0"}, timeout: 8 * time.Second, silence: 3 * time.Second}.open(t)
	contains(t, call("seq 9000; sleep 60"), "timed out", "\n1\n2\n", "\n9000\n", "was reset")
	contains(t, call("echo next"), "next")
}

func TestInterruptWhileTheLineArrives(t *testing.T) {
	onLinux(t)
	t.Parallel()
	home := newHome(t)
	s := launch{home: home}.start(t)
	call := wrapper.New("touch ran; echo "+strings.Repeat("x", 300), "cut")
	line := call.Line() + "\r"
	input, err := os.OpenFile(fmt.Sprint("/proc/", s.PID(), "/fd/0"), os.O_RDONLY|unix.O_NOCTTY, 0)
	must(t, err)
	defer input.Close()
	for _, goesOn := range []bool{true, false} {
		s.Type(line[:200])
		// The signal may overtake the bytes, which would make it one that came before the line.
		eventually(t, "dshell has read them", func() bool {
			unread, err := unix.Poll([]unix.PollFd{{Fd: int32(input.Fd()), Events: unix.POLLIN}}, 0)
			return unread == 0 && err == nil
		})
		must(t, s.Signal(syscall.SIGINT))
		s.prompt()
		if goesOn {
			s.Type(line[200:])
			if got := s.Await(call); got.Status != 130 {
				t.Errorf("got %q", got)
			}
		}
		s.expect("ls", "")
	}
}

// Wherever a SIGINT lands, the command ran whole, or in part with status 130, and the shell goes on.
func TestInterruptAtEveryStage(t *testing.T) {
	slow(t)
	eachSide(t, func(t *testing.T, l launch) {
		s := l.start(t)
		s.expect("set -u", "")
		bash, err := os.FindProcess(atoi(t, s.Call("echo $$").Text))
		must(t, err)
		random := rand.New(rand.NewPCG(7, 7))
		for range scale(60, 1500) {
			size := []int{1, 1500, 60_000}[random.IntN(3)]
			call := s.Send(": <<'EOF'\n" + strings.Repeat("touch leaked;\n", size/14) + "EOF\necho done")
			time.Sleep(time.Duration(random.IntN(600)) * time.Microsecond)
			// Half of them come from a stranger, which dshell cannot know of.
			if random.IntN(2) == 0 {
				must(t, s.Signal(syscall.SIGINT))
			} else {
				must(t, bash.Signal(syscall.SIGINT))
			}
			result := s.awaitEnd(call)
			if !result.Ended || result.Status == 0 && !strings.Contains(result.Text, "done") {
				t.Fatalf("got %+v", result)
			}
			eventually(t, "a call runs undisturbed", func() bool {
				result = s.Call("echo ${-//[^u]/}; ls")
				if !result.Ended && !result.Prompted {
					t.Fatalf("got %+v", result)
				}
				return result.Ended && result.Status == 0
			})
			if !holds(result.Text, like(`(^|\n)u$`)) {
				t.Fatalf("got %q", result.Text)
			}
		}
	})
}

// A cancel at a call's very start ends the command, runs its EXIT action at most once, and spares the session.
func TestCancelAtTheStart(t *testing.T) {
	slow(t)
	eachBash(t, func(t *testing.T, b realBash) {
		for _, env := range [][]string{nil, {portable}} {
			s := launch{bash: b, env: env}.start(t)
			s.expect("kept=yes", "")
			random := rand.New(rand.NewPCG(18, 6))
			for i := range scale(18, 900) {
				command := []string{"sleep 60", "trap 'echo x >>ran' EXIT; sleep 60", "set -e; g() { false; }; g"}[i%3]
				call := s.Send(command)
				time.Sleep(time.Duration(random.IntN(4000)) * time.Microsecond)
				must(t, s.Signal(syscall.SIGINT))
				result := s.Await(call)
				if !result.Ended || result.Status == 0 {
					t.Fatalf("%s: got %+v", command, result)
				}
				eventually(t, "a call runs undisturbed", func() bool {
					result = s.Call("trap - EXIT; echo $kept $(cat ran 2>&-); rm -f ran")
					return result.Status == 0 || result.Exited
				})
				if !holds(result.Text, prints("yes")) && !holds(result.Text, prints("yes x")) {
					t.Fatalf("after %s: got %+v", command, result)
				}
			}
		}
	})
}

// The harness's wait ends after 400 ms of silence here, and each prompt comes at another moment around that.
func TestHandBackAtAnyMoment(t *testing.T) {
	t.Parallel()
	for part := range 4 {
		t.Run(fmt.Sprint(part), func(t *testing.T) {
			t.Parallel()
			call := harnessSetup{argv: []string{dshell}, silence: 400 * time.Millisecond, noProbe: true}.open(t)
			for i := range 4 {
				contains(t, call(fmt.Sprintf("sleep 0.%d; printf 'Go? '; read", 24+4*i+part)), "waiting for input")
				contains(t, call("dshell_stop"), "[exit code: 130]")
			}
		})
	}
}

func TestManyKeysKeepToTheTimeLimit(t *testing.T) {
	t.Parallel()
	s := launch{}.with("--yield-after=2s").start(t)
	s.expect("printf 'Go? '; head -1 | wc -c", like("dshell: job 1"))
	// At a person's pace these would take longer than the test's patience.
	s.expect("dshell_keys"+strings.Repeat(" Escape", 400)+" Enter; dshell_wait", like(`401\n`))
}
