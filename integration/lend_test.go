package integration

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"dshell/proxy/lend"
)

// A lender is a running `dshell lend`.
type lender struct {
	*exec.Cmd
	input io.Closer
}

func lenderFolder(home string) string { return filepath.Join(home, ".state", "dshell") }

func lenderSockets(home string) []string {
	sockets, _ := filepath.Glob(filepath.Join(lenderFolder(home), "lend-*"))
	return sockets
}

func canBorrow(home string) bool {
	master, slave, err := lend.Borrow(lenderFolder(home))
	return err == nil && master.Close() == nil && slave.Close() == nil
}

// runLender starts a lender for the shells of a home, and waits until a terminal can be had there.
// It leads a session with no terminal, and so would take the first that it opened carelessly.
func runLender(t *testing.T, home string) lender {
	dependOnSources()
	l := lender{Cmd: exec.Command(dshell, "lend")}
	l.Env, l.SysProcAttr = []string{"XDG_STATE_HOME=" + home + "/.state"}, &syscall.SysProcAttr{Setsid: true}
	var err error
	l.input, err = l.StdinPipe()
	must(t, err)
	must(t, l.Start())
	t.Cleanup(func() {
		_ = l.Process.Kill()
		_ = l.Wait()
	})
	eventually(t, "a terminal is lent", func() bool { return canBorrow(home) })
	return l
}

func TestLenderEndsCleanly(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{nil, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		home := newHome(t)
		l := runLender(t, home)
		if signal == nil {
			must(t, l.input.Close())
		} else {
			must(t, l.Process.Signal(signal))
		}
		_, err := l.Process.Wait() // Cmd.Wait would close its input
		if must(t, err); len(lenderSockets(home)) > 0 {
			t.Errorf("signal %v left the socket behind", signal)
		}
	}
}

func TestLentTerminalIsTheBorrowersAlone(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	runLender(t, home)
	var master, slave *os.File
	eventually(t, "a terminal is lent", func() bool {
		master, slave, _ = lend.Borrow(lenderFolder(home))
		return master != nil
	})
	defer master.Close()
	if group, _ := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPGRP); group > 0 && unix.Kill(-group, 0) == nil {
		t.Errorf("the terminal already belongs to group %d", group)
	}
	must(t, slave.Close())
	// This returns only when nobody has the slave open.
	if n, _ := master.Read(make([]byte, 1)); n > 0 {
		t.Error("the terminal was not new")
	}
}

func TestStoppedAndKilledLendersHarmNoOther(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	stopped := runLender(t, home)
	must(t, stopped.Process.Signal(syscall.SIGSTOP))
	eventually(t, "a borrower gives up", func() bool { return !canBorrow(home) })
	killed := runLender(t, home)
	must(t, killed.Process.Kill())
	_ = killed.Wait()
	runLender(t, home)
	if sockets := lenderSockets(home); len(sockets) != 2 {
		t.Errorf("only the killed lender's socket should be gone: %v", sockets)
	}
}

func TestDoctorNamesTheTerminal(t *testing.T) {
	if testing.Short() {
		t.Skip("this test is slow")
	}
	t.Parallel()
	home := newHome(t)
	// In this /dev there is no ptmx to open.
	under := sandboxed(t, "--tmpfs", "/dev", "--dev-bind", "/dev/null", "/dev/null").under
	expect := func(want string) {
		doctor := exec.Command(under[0], append(under[1:], dshell, "doctor", "--json")...)
		doctor.Env = append(os.Environ(), "XDG_STATE_HOME="+home+"/.state")
		if output, err := doctor.CombinedOutput(); err != nil || !strings.Contains(string(output), want) {
			t.Errorf("want %s, got %v: %s", want, err, output)
		}
	}
	expect(`"terminal":"none","second_pty":false,"lender":false`)
	runLender(t, home)
	expect(`"terminal":"lent","second_pty":false,"lender":true`)
}
