package integration

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"dshell/histexpand"
	"dshell/internal/bash"
	"dshell/internal/client"
	"dshell/wrapper"
)

var (
	long = flag.Bool("long", false, "run the soak and differential tests at full size")
	race = flag.Bool("race-binary", false, "build dshell with the race detector")

	// inCI makes a missing tool a failure, and runs the whole matrix of scenarios and interfaces.
	inCI = os.Getenv("CI") != ""

	dshell string
	bashes []realBash
)

// patience bounds every wait. It is reached only by a failure.
const patience = 30 * time.Second

type realBash struct {
	path    string
	version histexpand.Version
}

func (b realBash) old() bool { return b.version.Before(4, 1) }

func TestMain(m *testing.M) {
	flag.Parse()
	for fd := 3; fd < 256; fd++ {
		syscall.CloseOnExec(fd) // the shells are to inherit nothing from whatever runs the tests
	}
	for _, ignorable := range []os.Signal{syscall.SIGINT, syscall.SIGHUP} {
		if signal.Ignored(ignorable) {
			signal.Notify(make(chan os.Signal, 1), ignorable) // as after & or nohup; a caught signal is not inherited
		}
	}
	_ = os.Unsetenv("PYTHONUNBUFFERED") // it would hide the lack of a terminal
	// Most tests spend their time waiting.
	if parallel := flag.Lookup("test.parallel"); parallel.Value.String() == parallel.DefValue {
		_ = parallel.Value.Set("8")
	}
	code, err := prepare(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func prepare(m *testing.M) (int, error) {
	for _, name := range strings.Split(os.Getenv("DSHELL_TEST_BASHES"), ":") {
		path, err := bash.Find(name)
		if err != nil {
			return 0, err
		}
		version, err := bash.Version(path)
		if err != nil {
			return 0, err
		}
		bashes = append(bashes, realBash{path, version})
	}
	// Not under /tmp, which bwrap hides.
	folder, err := os.MkdirTemp("/var/tmp", "dshell-test-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(folder)
	dshell = filepath.Join(folder, "dshell")
	build := exec.Command("go", "build", fmt.Sprint("-race=", *race), "-o", dshell, "../cmd/dshell")
	if output, err := build.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%w: %s", err, output)
	}
	// One test runs it as another user.
	if err := os.Chmod(folder, 0o755); err != nil {
		return 0, err
	}
	defer stopBridge()
	return m.Run(), nil
}

// dependOnSources looks at the binary's sources during a test, so that `go test` does not reuse a result after they change.
var dependOnSources = sync.OnceFunc(func() {
	_ = filepath.WalkDir("..", func(path string, entry fs.DirEntry, _ error) error {
		if entry.Name() == "node_modules" || entry.Name() == ".git" {
			return filepath.SkipDir
		}
		_, _ = os.Stat(path)
		return nil
	})
})

// missing skips a test for a newcomer, and fails it in CI.
func missing(t *testing.T, what string) {
	t.Helper()
	if inCI {
		t.Fatalf("this test needs %s", what)
	}
	t.Skipf("this test needs %s", what)
}

// slow leaves a test out of `go test -short`.
func slow(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("this test is slow, or needs Node")
	}
}

func need(t *testing.T, programs ...string) {
	t.Helper()
	dependOnSources()
	for _, program := range programs {
		if program == "node" {
			slow(t)
		}
		if _, err := exec.LookPath(program); err != nil {
			missing(t, program)
		}
	}
}

func eachBash(t *testing.T, test func(*testing.T, realBash)) {
	t.Parallel()
	for _, b := range bashes {
		t.Run(b.version.String(), func(t *testing.T) {
			t.Parallel()
			test(t, b)
		})
	}
}

const (
	noPTY    = "DSHELL_TEST_NO_PTY=1"
	portable = "DSHELL_TEST_PORTABLE=1"
)

// eachSide runs a test with a second PTY and with pipes, on each bash.
func eachSide(t *testing.T, test func(*testing.T, launch)) {
	eachBash(t, func(t *testing.T, b realBash) {
		t.Run("pty", func(t *testing.T) { test(t, launch{bash: b}) })
		t.Run("pipes", func(t *testing.T) { test(t, launch{bash: b, env: []string{noPTY}}) })
	})
}

// A launch says how to start a shell.
type launch struct {
	bash       realBash // the first, if empty
	flags, env []string
	under      []string // a command that runs it
	home       string   // also the working folder; a new one, if empty
}

func (l launch) with(flags ...string) launch {
	l.flags = append(flags, l.flags...)
	return l
}

func (l launch) options(t *testing.T) client.Options {
	dependOnSources()
	if l.home == "" {
		l.home = newHome(t)
	}
	env := []string{"HOME=" + l.home, "XDG_STATE_HOME=" + l.home + "/.state", "HISTFILE=" + l.home + "/.bash_history", "LC_ALL=C.UTF-8", "GORACE=halt_on_error=1"}
	argv := append(append(l.under[:len(l.under):len(l.under)], dshell, "--shell", cmp.Or(l.bash.path, bashes[0].path)), l.flags...)
	return client.Options{Argv: argv, Dir: l.home, Env: append(env, l.env...), Timeout: patience}
}

// newHome returns a folder whose path is short enough for a socket.
func newHome(t *testing.T) string {
	home, err := os.MkdirTemp("/var/tmp", "dshell-home-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	return home
}

// A shell is a session whose failures end the test.
type shell struct {
	*client.Session
	t    *testing.T
	home string
}

// start returns a shell that has had the init line.
func (l launch) start(t *testing.T) shell {
	t.Helper()
	options := l.options(t)
	session, err := client.Start(options)
	must(t, err)
	t.Cleanup(session.Close)
	return shell{session, t, options.Dir}
}

// spawn returns a shell at its first prompt.
func (l launch) spawn(t *testing.T) shell {
	t.Helper()
	options := l.options(t)
	session, err := client.Spawn(options)
	must(t, err)
	t.Cleanup(session.Close)
	s := shell{session, t, options.Dir}
	s.prompt()
	return s
}

func (s shell) expect(command string, want any) string {
	s.t.Helper()
	text := s.Call(command).String()
	if !holds(text, want) {
		s.t.Fatalf("call %.300q\nwant %.300q\ngot  %.600q", command, fmt.Sprint(want), text)
	}
	return text
}

// awaitEnd waits on where the harness would take a call to be over too early, as at a prompt that a signal has caused.
func (s shell) awaitEnd(call wrapper.Call) (result client.Result) {
	s.t.Helper()
	eventually(s.t, "the call has ended", func() bool {
		result = s.Await(call)
		return result.Ended || result.Exited
	})
	return result
}

// sendAndAwaitStart sends a command, and waits until it has made the file "started".
func (s shell) sendAndAwaitStart(command string) wrapper.Call {
	s.t.Helper()
	call := s.Send(command)
	eventually(s.t, "the command has started", func() bool { return os.Remove(s.home+"/started") == nil })
	return call
}

func (s shell) prompt() string {
	s.t.Helper()
	text, prompted := s.AwaitPrompt()
	if !prompted {
		s.t.Fatalf("no prompt after %q", text)
	}
	return text
}

// until returns the output once it has text.
func (s shell) until(text string) string {
	s.t.Helper()
	output, found := s.AwaitOutput(func(output []byte) bool { return bytes.Contains(output, []byte(text)) })
	if !found {
		s.t.Fatalf("no %q in %q", text, output)
	}
	return output
}

// rest returns all output up to the shell's end.
func (s shell) rest() (output string, code int) {
	s.t.Helper()
	output, _ = s.AwaitOutput(func([]byte) bool { return false })
	code, exited := s.ExitCode()
	if !exited {
		s.t.Fatalf("the shell has not ended, after %q", output)
	}
	return output, code
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// alive reports whether a process runs. A zombie does not.
func alive(pid string) bool {
	state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
	return len(state) > 0 && !bytes.Contains(state, []byte("Z"))
}
