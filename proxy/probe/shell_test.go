package probe

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

const (
	endMarker    = "[at rest]"
	testDeadline = 60 * time.Second
	pollInterval = 40 * time.Millisecond
)

var (
	escapes      = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|[\]P][^\a\x1b]*(\a|\x1b\\)|[()].|.)|[\x08\x0e\x0f]`)
	screenStarts = regexp.MustCompile(`\x1b\[(\?1049h|(\d+;\d+)?H)`)
)

// A testShell is an interactive bash on a terminal, or a plain one on pipes.
type testShell struct {
	t        testing.TB
	pid      int
	input    *os.File
	terminal bool

	mu         sync.Mutex
	output     []byte // since the last command was sent
	lastOutput time.Time
}

func needs(t testing.TB, required bool, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil && required && os.Getenv("CI") != "" {
			t.Fatal(err)
		} else if err != nil {
			t.Skip(err)
		}
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(testDeadline); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// startShell gives the shell a fresh environment, so that PYTHONUNBUFFERED and CI do not reach the programs.
func startShell(t testing.TB, terminal bool, env ...string) *testShell {
	t.Helper()
	needs(t, true, "bash")
	s := &testShell{t: t, terminal: terminal}
	bash := exec.Command("bash", "--noprofile", "--norc")
	bash.Dir = t.TempDir()
	bash.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + bash.Dir, "TERM=dumb", "PAGER=cat", "LANG=C.UTF-8",
		"PS1=", "PS2=", "HISTFILE=/dev/null", "npm_config_update_notifier=false", "npm_config_offline=true"}
	bash.Env = append(bash.Env, env...)
	var output *os.File
	var err error
	if terminal {
		bash.Args = append(bash.Args, "--noediting", "+H", "-i")
		s.input, err = pty.StartWithSize(bash, &pty.Winsize{Rows: 40, Cols: 160})
		check(t, err)
		output = s.input
	} else {
		var stdin, stdout *os.File
		stdin, s.input, err = os.Pipe()
		check(t, err)
		output, stdout, err = os.Pipe()
		check(t, err)
		bash.Stdin, bash.Stdout, bash.Stderr, bash.SysProcAttr = stdin, stdout, stdout, &syscall.SysProcAttr{Setsid: true}
		check(t, bash.Start())
		stdin.Close()
		stdout.Close()
	}
	s.pid = bash.Process.Pid
	go func() { _, _ = io.Copy(s, output) }() // it ends in EIO
	t.Cleanup(func() {
		eventually(t, "the shell's processes have ended", func() bool {
			members := Members(s.pid)
			for _, pid := range members {
				_ = syscall.Kill(pid, syscall.SIGKILL) // it may have just ended
			}
			return len(members) == 0
		})
		_ = bash.Wait() // it was killed
		s.input.Close()
		output.Close()
	})
	if terminal {
		s.run("stty -echo")
	}
	return s
}

func (s *testShell) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.output, s.lastOutput = append(s.output, data...), time.Now()
	return len(data), nil
}

func (s *testShell) text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.output)
}

func (s *testShell) atRest() bool { return strings.Contains(s.text(), endMarker) }

func (s *testShell) send(command string) {
	s.mu.Lock()
	s.output, s.lastOutput = nil, time.Now()
	s.mu.Unlock()
	command = "eval '" + strings.ReplaceAll(command, "'", `'\''`) + "'"
	_, err := s.input.WriteString(command + "; echo $'\\x5b'at rest]\n") // spelt so that its echo does not count
	check(s.t, err)
}

func (s *testShell) run(command string) {
	s.t.Helper()
	s.send(command)
	eventually(s.t, command+" ends", s.atRest)
}

func (s *testShell) target(portable bool, since Mark) Target {
	target := Target{PID: s.pid, Portable: portable, Since: since}
	if s.terminal {
		target.ForegroundGroup, _ = unix.IoctlGetInt(int(s.input.Fd()), unix.TIOCGPGRP) // 0 means unknown
		return target
	}
	var pipe unix.Stat_t
	check(s.t, unix.Fstat(int(s.input.Fd()), &pipe))
	target.Pipe = max(pipe.Ino, 1)
	return target
}

func (s *testShell) mark(portable bool) Mark { return s.target(portable, Mark{}).Mark() }

func (s *testShell) clues() Clues {
	s.mu.Lock()
	defer s.mu.Unlock()
	visible := escapes.ReplaceAllString(string(s.output), "")
	modes, err := unix.IoctlGetTermios(int(s.input.Fd()), getModes)
	return Clues{
		LastLine: visible[strings.LastIndexAny(visible, "\r\n")+1:], LastOutput: s.lastOutput,
		Raw: err == nil && modes.Lflag&unix.ICANON == 0, Screen: screenStarts.Match(s.output),
	}
}
