package integration

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"dshell/histexpand"
	"dshell/proxy/findings"
	"dshell/wrapper"
)

// logged waits for a log to have n records, and returns the last.
func logged(t *testing.T, path string, n int) (record findings.Record) {
	t.Helper()
	var lines [][]byte
	eventually(t, "the finding is logged", func() bool {
		text, _ := os.ReadFile(path)
		lines = slices.Collect(bytes.Lines(text))
		return len(lines) >= n
	})
	if len(lines) > n {
		t.Fatalf("want %d records: %s", n, lines)
	}
	must(t, json.Unmarshal(lines[n-1], &record))
	return record
}

func TestReportChangesNoByte(t *testing.T) {
	eachBash(t, func(t *testing.T, b realBash) {
		transcript := func(mode string) string {
			s := launch{bash: b, flags: []string{"--mode", mode}}.spawn(t)
			text := s.keys("stty -echo")
			for _, command := range []string{"echo 'a\tb'", `printf 'a\r\n\033[1m\377'; false`, "seq 30000", "dshell_wait", "histexpand_check x", "set -x", "echo é"} {
				s.Type(wrapper.New(command, "n").Line() + "\r")
				output, _ := s.AwaitOutput(func(p []byte) bool {
					return bytes.Contains(p, []byte("133;D;0\a")) && bytes.HasSuffix(p, []byte("\ndsh> ")) || bytes.HasSuffix(p, []byte("\adsh> "))
				})
				text += output
			}
			return text
		}
		if plain, reported := transcript("off"), transcript("report"); plain != reported {
			t.Errorf("plain bash: %.300q…%q\nreport: %.300q…%q", plain, plain[len(plain)-900:], reported, reported[len(reported)-900:])
		}
	})
}

func TestReportLogsVerdictAndOutcome(t *testing.T) {
	eachSide(t, func(t *testing.T, l launch) {
		l.home = newHome(t)
		log := l.home + "/.state/dshell/findings.jsonl"
		s := l.with("--mode=report", "--as-bash=3.2").start(t)
		s.expect("echo fine", "fine")
		n := 0
		for _, test := range []struct {
			command string
			verdict histexpand.Fate
			onOld   findings.Outcome
		}{
			{"echo hunter2 'hi!there'", histexpand.Dropped, findings.Dropped},
			{"echo 'a' !^ # 'x'", histexpand.Rewritten, findings.Rewritten},
		} {
			s.Send(test.command)
			n++
			record, want := logged(t, log, n), findings.Completed
			if l.bash.old() {
				want = test.onOld
			}
			if record.Version != 1 || record.Verdict != test.verdict || record.Outcome != want || want != findings.Rewritten && record.EndMarker == l.bash.old() {
				t.Errorf("%s: got %+v", test.command, record)
			}
		}
		s = l.with("--mode=report", "--as-bash=3.2").start(t)
		s.expect("set +H", "")
		s.expect("echo 'hi!'", "hi!")
		s.Call("echo 'a\tb'")
		if record := logged(t, log, n+1); !slices.Equal(record.Hazards, []findings.Hazard{findings.Readline}) || *record.Status != 0 {
			t.Errorf("got %+v", record)
		}
		s.Send("PROMPT_COMMAND=:")
		if record := logged(t, log, n+2); !slices.Equal(record.Hazards, []findings.Hazard{findings.LostPrompt}) {
			t.Errorf("got %+v", record)
		}
		s.Send("exec >/dev/null; touch muted")
		eventually(t, "it has run", func() bool { return exists(l.home + "/muted") })
		s.Send("exit")
		if record := logged(t, log, n+3); !slices.Equal(record.Hazards, []findings.Hazard{findings.NoEndMarker}) || record.EndMarker {
			t.Errorf("got %+v", record)
		}
		l.with("--mode=report").start(t).Call("set -e; false")
		if record := logged(t, log, n+4); !slices.Equal(record.Hazards, []findings.Hazard{findings.Errexit}) || record.Outcome != findings.ShellExited {
			t.Errorf("got %+v", record)
		}
		text, _ := os.ReadFile(log)
		if info, _ := os.Stat(log); info.Mode().Perm() != 0o600 || bytes.Contains(text, []byte("hunter2")) {
			t.Errorf("mode %v: %s", info.Mode(), text)
		}
	})
}

func TestBadLogDisturbsNothing(t *testing.T) {
	t.Parallel()
	fifo := t.TempDir() + "/fifo"
	must(t, syscall.Mkfifo(fifo, 0o600))
	for _, path := range []string{"/proc/no/such/log", "/dev/full", "/", fifo} {
		s := launch{flags: []string{"--log", path, "--as-bash=3.2"}}.start(t)
		s.expect("echo 'hi!'", refusedForHistory)
		s.expect("echo next", "next")
	}
}

func TestReportReturnsEarlyAsPlainBashDoes(t *testing.T) {
	onLinux(t)
	t.Parallel()
	for _, command := range []string{`echo asked; head -1`, "echo asked; sleep 20 | cat"} {
		for _, mode := range []string{"off", "report"} {
			call := harnessSetup{argv: []string{dshell, "--mode", mode}}.open(t)
			if got := call(command); got != "asked" {
				t.Errorf("%s, %s: got %q", mode, command, got)
			}
		}
	}
	if got := (harnessSetup{argv: []string{dshell, "--mode=report"}}).open(t)("sleep 0.6; echo late"); got != "late" {
		t.Errorf("got %q", got)
	}
}

// A watcher is a running `dshell watch`.
type watcher struct {
	*exec.Cmd
	sync.Mutex
	output bytes.Buffer
}

func (w *watcher) Write(p []byte) (int, error) {
	w.Lock()
	defer w.Unlock()
	return w.output.Write(p)
}

func (w *watcher) await(t *testing.T, pattern string) {
	t.Helper()
	eventually(t, "watch shows "+pattern, func() bool {
		w.Lock()
		defer w.Unlock()
		return like(pattern).Match(w.output.Bytes())
	})
}

func startWatcher(t *testing.T, home string) *watcher {
	w := &watcher{Cmd: exec.Command(dshell, "watch")}
	w.Env, w.Stdout, w.Stderr = append(os.Environ(), "XDG_STATE_HOME="+home+"/.state"), w, w
	// A group that is orphaned while a member is stopped gets SIGHUP, as the tests' own does when they are left to run in the background.
	w.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(t, w.Start())
	t.Cleanup(func() {
		_ = w.Process.Kill()
		_ = w.Wait()
		if t.Failed() {
			t.Logf("the watcher (%v) last printed:\n%s", w.ProcessState, w.output.Bytes()[max(0, w.output.Len()-1000):])
		}
	})
	return w
}

func TestWatch(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	enforcing := launch{home: home, flags: asOldBash}.start(t)
	enforcing.expect("echo unwatched", "unwatched")
	w := startWatcher(t, home)
	w.await(t, "Watching")
	startWatcher(t, home).await(t, "another dshell watch")

	boxed := sandboxed(t, "--tmpfs", "/tmp", "--unshare-pid")
	boxed.home, boxed.flags = home, []string{"--mode=report"}
	boxed.start(t).Call("echo 'a\tb'")
	w.await(t, `report +intact +completed, 0 +[\d.]+ m?s +echo 'a\\tb' +\[readline-bytes\]`)
	enforcing.Call("echo 'hi!x' \x1b[2J")
	w.await(t, `enforce +dropped +refused [^\n]*\\x1b\[2J[^\n]*history-expansion, !x at 1:9`)
	enforcing.expect("read -p 'Password: '", waiting)
	enforcing.Call("dshell_input hunter2")
	enforcing.Send("sleep 60")
	w.await(t, `handed-back.*dshell_input ….*running +sleep 60`)

	must(t, w.Process.Signal(syscall.SIGINT))
	w.await(t, `Summary: 4 calls from 2 shells, 3 with findings.*Agreement between verdict and outcome: 1 of 1`)
	if strings.ContainsAny(w.output.String(), "\x1b\t") || strings.Contains(w.output.String(), "hunter2") {
		t.Errorf("watch printed %q", w.output.String())
	}
}

func TestStalledWatcherStopsNothing(t *testing.T) {
	slow(t)
	t.Parallel()
	home := newHome(t)
	w := startWatcher(t, home)
	w.await(t, "Watching")
	s := launch{home: home}.start(t)
	s.expect("echo first", "first")
	w.await(t, "echo first")
	must(t, w.Process.Signal(syscall.SIGSTOP))
	for range 2000 {
		s.expect("echo next", "next")
	}
	must(t, w.Process.Signal(syscall.SIGCONT))
	eventually(t, "the watcher has caught up", func() bool {
		s.expect("echo last", "last")
		time.Sleep(10 * time.Millisecond)
		w.Lock()
		defer w.Unlock()
		// The call can also show as running, by a record that waited while the watcher did not get its turn.
		return like(`completed, 0 [^\n]*echo last`).Match(w.output.Bytes())
	})
	must(t, w.Process.Signal(syscall.SIGINT))
	w.await(t, `Missed: \d+ calls`)
}
