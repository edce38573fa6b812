package integration

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"dshell/internal/client"
	"dshell/proxy/probe"
	"dshell/wrapper"
)

func atoi(t *testing.T, text string) int {
	t.Helper()
	n, err := strconv.Atoi(strings.TrimSpace(text))
	must(t, err)
	return n
}

func onLinux(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("this test is for Linux")
	}
}

// family returns the shell's process ids: dshell's children, and a job of each kind.
func family(t *testing.T, s shell) (pids []string) {
	pids = append(pids, s.Call("sleep 60 &").Text[len("[1] "):])
	eventually(t, "the keeper has started", func() bool {
		children, _ := exec.Command("pgrep", "-P", fmt.Sprint(s.PID())).Output()
		pids = append(pids[:1], strings.Fields(string(children))...)
		return len(pids) == 3
	})
	return pids
}

func TestNothingOutlivesDshell(t *testing.T) {
	slow(t)
	eachSide(t, func(t *testing.T, l launch) {
		for name, end := range map[string]func(shell){
			"killed":       func(s shell) { must(t, syscall.Kill(s.PID(), syscall.SIGKILL)) },
			"harness gone": func(s shell) { s.Close() },
		} {
			for _, busy := range []string{": >started", sleeper, "trap '' HUP; : >started; while :; do :; done"} {
				s := l.start(t)
				saved := savedPath(s.Call("seq 9000").Text)
				pids := family(t, s)
				pids = append(pids, s.Call("(sleep 60 & echo $!)").Text)
				s.sendAndAwaitStart(busy)
				end(s)
				for _, pid := range pids {
					eventually(t, name+", "+busy+": "+pid+" has ended", func() bool { return !alive(pid) })
				}
				eventually(t, "the saved output is gone", func() bool { return !exists(filepath.Dir(saved)) })
			}
		}
	})
}

// The harness ends a plain bash's whole session, and so spares only a daemon that has left that.
func TestDaemonOutlivesDshell(t *testing.T) {
	need(t, "python3")
	eachSide(t, func(t *testing.T, l launch) {
		s := l.start(t)
		pid := s.Call("python3 -c 'import subprocess as s; print(s.Popen([\"sleep\", \"60\"], start_new_session=True).pid)'").Text
		if s.Call("exit"); !alive(pid) {
			t.Fatal("the job has died with the shell")
		}
		must(t, syscall.Kill(atoi(t, pid), syscall.SIGKILL))
	})
}

// The harness resets a shell by sending TERM to each descendant. Its KILL, 3 s later, must not be needed.
func TestTermToAllEndsTheShell(t *testing.T) {
	t.Parallel()
	s := launch{}.start(t)
	for _, pid := range family(t, s) {
		_ = syscall.Kill(atoi(t, pid), syscall.SIGTERM)
	}
	s.rest()
}

// Newer harnesses send TERM to dshell as well, at the same moment.
func TestTermToAllAtOnceLeavesNothing(t *testing.T) {
	t.Parallel()
	s := launch{}.start(t)
	saved := savedPath(s.Call("seq 9000").Text)
	for _, pid := range append([]string{fmt.Sprint(s.PID())}, family(t, s)...) {
		_ = syscall.Kill(atoi(t, pid), syscall.SIGTERM)
	}
	if s.rest(); exists(filepath.Dir(saved)) {
		t.Errorf("%s is left", saved)
	}
}

func TestTermByNameSparesTheShell(t *testing.T) {
	onLinux(t)
	t.Parallel()
	s := launch{}.start(t)
	family(t, s)
	// This is what `pkill sh` would reach of this shell's processes.
	named, err := exec.Command("pgrep", "-P", fmt.Sprint(s.PID()), "sh").Output()
	must(t, err)
	for _, pid := range append(strings.Fields(string(named)), fmt.Sprint(s.PID())) {
		must(t, syscall.Kill(atoi(t, pid), syscall.SIGTERM))
	}
	s.expect("sleep 0.1; echo next", like("next$"))
}

func TestHarnessThatDoesNotRead(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	s := launch{home: home, flags: []string{"--max-output=0"}}.start(t)
	call := s.Send("touch started; yes")
	eventually(t, "it has started", func() bool { return exists(home + "/started") })
	must(t, s.Signal(syscall.SIGINT))
	if result := s.Await(call); result.Status != 130 {
		t.Errorf("got status %d", result.Status)
	}
}

func TestCommandAtAndPastTheLimit(t *testing.T) {
	slow(t)
	t.Parallel()
	s := launch{}.start(t)
	const frame = "wc -c <<'E'\n\nE"
	body := strings.Repeat("x", wrapper.MaxCommand-len(frame))
	s.expect("wc -c <<'E'\n"+body+"\nE", like(fmt.Sprint(len(body)+1, "$")))
	for _, more := range []string{"x", body + body} {
		s.expect("wc -c <<'E'\n"+body+more+"\nE", both(refused, like("16 MiB")))
		s.expect("echo next", "next")
	}
}

func TestCommandTextStaysPrivate(t *testing.T) {
	onLinux(t)
	eachSide(t, func(t *testing.T, l launch) {
		s := l.start(t)
		s.expect(": hunter2 "+strings.Repeat("x", 9000), "")
		s.expect(`PROMPT_COMMAND='channel=$(readlink /proc/$$/fd/0)'`, "")
		s.expect(`echo "${channel%%:*}"; ls -l /proc/self/fd | grep -cF "$channel"`, like(`^pipe\n0\n`))
		s.expect(`ls -l /proc/self/fd /proc/$PPID/fd | grep -c memfd; grep -ls 'hunte[r]2' ~/.* ~/* /proc/self/environ; :`, "0")
	})
}

// sandboxed runs dshell under bwrap with more arguments.
func sandboxed(t *testing.T, args ...string) launch {
	onLinux(t)
	need(t, "bwrap")
	return launch{under: append([]string{"bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--die-with-parent"}, args...)}
}

func hasDescendant(pid int, name string) bool {
	return slices.ContainsFunc(probe.Members(pid), func(member int) bool { return filepath.Base(probe.Executable(member)) == name })
}

func TestHostileMachines(t *testing.T) {
	slow(t)
	t.Parallel()
	for name, test := range map[string]struct {
		launch launch
		note   string
	}{
		"read-only":     {sandboxed(t), "whole output is in /dev/shm/"},
		"pid namespace": {sandboxed(t, "--unshare-pid", "--tmpfs", "/tmp"), "whole output is in /tmp/"},
		"nowhere":       {sandboxed(t, "--tmpfs", "/dev/shm", "--remount-ro", "/dev/shm"), "could not be saved"},
		"full disk":     {sandboxed(t, "--size", "65536", "--tmpfs", "/tmp"), "Only the first 65536 bytes could be saved (no space left"},
		"no free PTY":   {sandboxed(t, "--tmpfs", "/dev/pts"), "whole output is in"},
		"not root":      {sandboxed(t, "--unshare-user", "--uid", "4321", "--tmpfs", "/tmp"), "whole output is in /tmp/"},
		"no home":       {launch{under: []string{"env", "-u", "HOME", "-u", "XDG_STATE_HOME"}}, "whole output is in"},
		"folder gone":   {launch{under: []string{"sh", "-c", `mkdir x; cd x; rmdir ../x; exec "$@"`, "sh"}}, "whole output is in"},
		"few files":     {launch{under: []string{"sh", "-c", `ulimit -n 64; exec "$@"`, "sh"}}, "whole output is in"},
	} {
		t.Run(name, func(t *testing.T) {
			test.launch.env = []string{"TMPDIR=/tmp"}
			s := test.launch.start(t)
			contains(t, s.expect("seq 90000; echo 'a\tb' "+strings.Repeat("''", 3000), both(fits, like("a\tb $"))), test.note)
			s.expect("cat", waiting)
			s.expect("dshell_stop", like(`130\]$`))
			call := s.Send("sleep 59.5")
			eventually(t, "it has started", func() bool { return hasDescendant(s.PID(), "sleep") })
			must(t, s.Signal(syscall.SIGINT))
			if result := s.Await(call); result.Status != 130 {
				t.Errorf("got %q", result)
			}
			test.launch.with("--mode=report").start(t).expect("echo 'a\x07'", like(`a$`))
		})
	}
}

func TestWrongShell(t *testing.T) {
	t.Parallel()
	link := filepath.Join(t.TempDir(), "bash")
	must(t, os.Symlink(dshell, link))
	for path, want := range map[string]string{"/no/such/bash": "no such file", link: "is dshell itself", "/etc/passwd": "permission denied", "/": "is a directory"} {
		_, err := client.Start(launch{bash: realBash{path: path}}.options(t))
		if err == nil {
			t.Fatalf("%s started", path)
		}
		contains(t, err.Error(), want, "--shell")
	}
	// Another shell takes calls as a nested one would.
	launch{bash: realBash{path: "/bin/sh"}, flags: []string{"-i"}}.spawnAny(t).expect("echo 'a\tb'; false", "a\tb\n[exit code: 1]")
}

// spawnAny returns a shell whose prompt has no marker.
func (l launch) spawnAny(t *testing.T) shell {
	session, err := client.Spawn(l.options(t))
	must(t, err)
	t.Cleanup(session.Close)
	s := shell{Session: session, t: t}
	s.until(client.Prompt)
	return s
}
