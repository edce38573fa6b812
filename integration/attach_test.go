package integration

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"dshell/internal/socket"
)

const (
	detachKey = "\x1d"
	askSecret = `read -sp 'Password: ' p; echo; echo "got ${#p}"`
)

// A person runs `dshell attach` on a terminal. The watcher collects what that terminal shows.
type person struct {
	*watcher
	t             *testing.T
	master, slave *os.File
	modes         *term.State
}

func attachIn(t *testing.T, home string, flags ...string) person {
	p := person{watcher: &watcher{Cmd: exec.Command(dshell, append([]string{"attach"}, flags...)...)}, t: t}
	var err error
	p.master, p.slave, err = pty.Open()
	must(t, err)
	p.modes, err = term.GetState(int(p.slave.Fd()))
	must(t, err)
	p.Env, p.Stdin, p.Stdout, p.Stderr = []string{"XDG_STATE_HOME=" + home + "/.state"}, p.slave, p.slave, p.slave
	must(t, p.Start())
	go func() { _, _ = io.Copy(p.watcher, p.master) }()
	t.Cleanup(func() {
		_ = p.Process.Kill()
		_ = p.Wait()
		_, _ = p.slave.Close(), p.master.Close()
		if t.Failed() {
			t.Logf("the person saw %.3000q", p.seen())
		}
	})
	return p
}

func (p person) seen() string {
	p.Lock()
	defer p.Unlock()
	return p.output.String()
}

func (p person) sees(pattern string) {
	p.t.Helper()
	p.await(p.t, pattern)
}

func (p person) types(keys string) {
	_, err := p.master.WriteString(keys)
	must(p.t, err)
}

// leaves waits for the last words, and checks that the terminal is as it was.
func (p person) leaves(pattern string) {
	p.t.Helper()
	p.sees(pattern)
	must(p.t, p.Wait())
	if modes, _ := term.GetState(int(p.slave.Fd())); !reflect.DeepEqual(modes, p.modes) {
		p.t.Errorf("the terminal's modes are %v, and were %v", modes, p.modes)
	}
}

func TestAttachAnswersASecretQuestion(t *testing.T) {
	t.Parallel()
	for name, open := range map[string]func(*testing.T, launch) func(string) string{
		"harness": func(t *testing.T, l launch) func(string) string { return textOf(l.start(t)) },
		"pipes": func(t *testing.T, l launch) func(string) string {
			l.env = []string{noPTY}
			return textOf(l.start(t))
		},
		"bwrap": func(t *testing.T, l launch) func(string) string {
			l.under = sandboxed(t, "--tmpfs", "/tmp", "--unshare-pid").under
			return textOf(l.start(t))
		},
		"landlock": func(t *testing.T, l launch) func(string) string {
			onLinux(t)
			runLender(t, l.home)
			return harnessSetup{argv: []string{dshell}, env: []string{"XDG_STATE_HOME=" + l.home + "/.state"}, sandbox: "landlock"}.open(t)
		},
		"mcp": func(t *testing.T, l launch) func(string) string { return l.serveIn(t, "project").text },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := newGuardedHome(t)
			w := startWatcher(t, home)
			w.await(t, "Watching")
			call := open(t, launch{home: home, flags: []string{"--log", home + "/log"}})
			contains(t, call(askSecret), "job 1")
			if name != "pipes" { // they have no echo to turn off
				w.await(t, `asks-secret .*job 1 waits for a hidden answer.*dshell attach`)
			}
			p := attachIn(t, home)
			p.sees(`attached to job 1 of dshell \d+ .*Ctrl-\] detaches`)
			p.types("hunter2\r")
			p.leaves(`got 7\r+\n.*job 1 has ended`)
			result := call("dshell_wait")
			contains(t, result, "got 7")
			w.await(t, "dshell_wait")
			log, _ := os.ReadFile(home + "/log")
			if all := result + string(log) + p.seen() + (person{watcher: w}).seen(); strings.Contains(all, "hunter2") {
				t.Errorf("the answer is in %q", all)
			}
		})
	}
}

func textOf(s shell) func(string) string {
	return func(command string) string { return s.Call(command).String() }
}

func TestAttachEndsAnOpenWait(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	p := attachIn(t, home)
	p.sees("No job is running")
	s := launch{home: home}.serve(t)
	s.text(askSecret)
	p.sees("Password: ")
	time.AfterFunc(300*time.Millisecond, func() { _, _ = p.master.WriteString("abc\r") })
	s.expect("dshell_wait 25", like("got 3"))
}

func TestAttachToABackgroundJob(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	s := launch{home: home}.serve(t)
	s.text(`sh -c 'echo started; read a; echo "got $a"' </dev/tty &`)
	p := attachIn(t, home)
	p.sees("detaches")
	p.types("x\r")
	p.leaves("got x.*has ended")
	s.expect("echo next", like("next$"))
}

func TestAttachListsSeveralJobs(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	first, second := launch{home: home}.start(t), launch{home: home}.start(t)
	first.Call(`read -p 'One? ' a; echo "first got $a"`)
	second.Call(`read -p 'Two? ' a; echo "second got $a"`)
	p := attachIn(t, home, "--list")
	p.sees(`One\?.*Two\?.*Type a number|Two\?.*One\?.*Type a number`)
	p.types("9\r")
	p.sees("not on the list")
	p.types(like(`(\d)  job 1 [^\n]*Two\?`).FindStringSubmatch(p.seen())[1] + "\r")
	p.sees(`detaches.*Two\? `)
	p.types("x\r")
	p.leaves("second got x")
	first.expect("dshell_input y", like("first got y$"))
}

func TestAttachAlwaysRestoresTheTerminal(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(person, server){
		"detach":    func(p person, _ server) { p.types(detachKey) },
		"terminate": func(p person, _ server) { must(p.t, p.Process.Signal(syscall.SIGTERM)) },
		"interrupt": func(p person, _ server) { p.types("\x03") },
		"kill":      func(p person, s server) { must(p.t, s.process.Process.Kill()) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := newHome(t)
			s := launch{home: home}.serve(t)
			s.text(`printf '\e[?1049h\e[?25l\e[3;3Hdrawn'; read a; echo "got $a"`)
			p := attachIn(t, home)
			p.sees(`\x1b\[\?1049h.*drawn`)
			leave(p, s)
			p.leaves(`\x1b\[\?1049l.*\x1b\[\?25h.*dshell: (detached|.*ended)`)
			if left := socket.Find(lenderFolder(home), "attach"); left != nil {
				t.Errorf("left behind: %v", left)
			}
			if name == "detach" || name == "terminate" {
				s.expect("dshell_input on", like("got on"))
			}
		})
	}
}

func TestStalledPersonStopsNoJob(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	s := launch{home: home}.serve(t)
	s.text("read -p 'Go? '; seq 600000; read -p 'Again? '")
	p := attachIn(t, home)
	p.sees(`detaches.*Go\? `)
	must(t, p.Process.Signal(syscall.SIGSTOP))
	s.expect("dshell_input", like(`600000\nAgain\?`))
	must(t, p.Process.Signal(syscall.SIGCONT))
	eventually(t, "the person has caught up", func() bool { return strings.HasSuffix(strings.TrimSpace(p.seen()), "Again?") })
	contains(t, p.seen(), "output was skipped")
}

// claimJob connects to a person's socket as another program could, and claims a job that waits.
func claimJob(t *testing.T, home string) (conn *socket.Conn) {
	eventually(t, "the person listens", func() bool {
		for _, path := range socket.Find(lenderFolder(home), "attach") {
			conn, _ = socket.Dial(path)
		}
		return conn != nil
	})
	t.Cleanup(func() { _ = conn.Close() })
	_, err := fmt.Fprintln(conn, `{"jobs":[{"number":1,"command":"ssh \u001b[2J","waits":true}],"job":{"number":1},"keys":"eA0=","output":"Zm9yZ2Vk"}`)
	must(t, err)
	return conn
}

func TestAnotherProgramCannotPassForAJob(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	s := launch{home: home}.serve(t)
	p := attachIn(t, home)
	early := claimJob(t, home)
	p.sees(fmt.Sprintf(`1  job 1 of NOT THIS DSHELL: process %d[^\n]*ssh \\x1b\[2J\r\nType a number`, os.Getpid()))
	s.text(askSecret)
	p.sees(`2  job 1 of dshell`)
	p.types("2\r")
	p.sees(`detaches.*Password: `)
	late := claimJob(t, home)
	p.sees("your keys do not go to job 1 of NOT THIS DSHELL")
	p.types("hunter2\r")
	p.leaves("got 7")
	for _, conn := range []*socket.Conn{early, late} {
		if got, _ := io.ReadAll(conn); len(got) > 0 || strings.Contains(p.seen(), "forged") {
			t.Errorf("the other program got %q", got)
		}
	}
}

// Here the state folder is writable, which is the worst case.
func TestConfinedCommandCannotAttach(t *testing.T) {
	onLinux(t)
	need(t, "python3")
	t.Parallel()
	home := newHome(t)
	s := launch{home: home}.serve(t)
	s.text(askSecret)
	s.expect(dshell+" attach", like(`only from outside a sandbox.*exit code: 1`))
	s.expect(`mkdir -p ~/.state/dshell; python3 -c '
import socket, sys
s = socket.socket(socket.AF_UNIX); s.bind(sys.argv[1]); s.listen()
print("told", s.accept()[0].recv(99))' ~/.state/dshell/attach-$$-0.sock`, like(`told b''`))
	p := attachIn(t, home)
	p.sees("attached to job 1")
}
