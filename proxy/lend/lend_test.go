package lend

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"dshell/internal/socket"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never happened:", what)
		}
	}
}

// start runs a lender until stop or the test's end, and returns its socket once that takes connections.
func start(t *testing.T, folder string, l *loans) (path string, stop func()) {
	t.Helper()
	others := socket.Find(folder, service)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- serve(ctx, folder, l) }()
	stop = sync.OnceFunc(func() {
		cancel()
		must(t, <-ended)
	})
	t.Cleanup(stop)
	await(t, "the lender listens", func() bool {
		return slices.ContainsFunc(socket.Find(folder, service), func(found string) bool {
			info, err := os.Stat(found)
			path = found
			return !slices.Contains(others, found) && err == nil && info.Mode().Perm() == 0o600
		})
	})
	return path, stop
}

// borrow outlasts a machine so busy that a lender seems stuck.
func borrow(t *testing.T, folder string) (master, slave *os.File) {
	t.Helper()
	await(t, "a terminal is lent", func() bool {
		master, slave, _ = Borrow(folder)
		return master != nil
	})
	t.Cleanup(func() { _, _ = master.Close(), slave.Close() })
	return master, slave
}

// stuckLender makes a socket that never answers, and is tried first.
func stuckLender(t *testing.T, folder string, pid int) *socket.Listener {
	t.Helper()
	listener, err := socket.Listen(filepath.Join(folder, fmt.Sprintf("lend-0%d-0.sock", pid)))
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func wantError(t *testing.T, folder string, want error) {
	t.Helper()
	if _, _, err := Borrow(folder); !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func openDescriptors() (count int) {
	for fd := range uintptr(1024) {
		if _, err := unix.FcntlInt(fd, unix.F_GETFD, 0); err == nil {
			count++
		}
	}
	return count
}

func TestLentTerminalBecomesAControllingTerminal(t *testing.T) {
	for name, below := range map[string]string{"short": "s", "long": strings.Repeat("long [name]*/", 30)} {
		t.Run(name, func(t *testing.T) {
			folder := filepath.Join(t.TempDir(), below)
			start(t, folder, newLoans(MaxLoans))
			master, slave := borrow(t, folder)
			for _, end := range []*os.File{master, slave} {
				if flags, _ := unix.FcntlInt(end.Fd(), unix.F_GETFD, 0); flags&unix.FD_CLOEXEC == 0 {
					t.Errorf("children would inherit %s", end.Name())
				}
			}
			shell := exec.Command("sh", "-c", "tty >/dev/tty; read -r _")
			shell.Stdin, shell.SysProcAttr = slave, &unix.SysProcAttr{Setsid: true, Setctty: true}
			must(t, shell.Start())
			if line, _ := bufio.NewReader(master).ReadString('\n'); strings.TrimSpace(line) != slave.Name() {
				t.Errorf("the terminal is %q, not %s", line, slave.Name())
			}
			_, _ = master.WriteString("\n")
			_, _ = master.Read(make([]byte, 8)) // macOS lets nobody exit with unread output
			must(t, shell.Wait())
			if info, _ := os.Stat(folder); info.Mode().Perm() != 0o700 {
				t.Errorf("the folder's mode is %v", info.Mode())
			}
		})
	}
}

func TestThousandsOfLoansLeaveNothingOpen(t *testing.T) {
	folder := t.TempDir()
	start(t, folder, newLoans(MaxLoans))
	before := openDescriptors()
	var held [][2]*os.File
	for i := 0; i < 2000 || len(held) > 0; i++ {
		if i < 2000 {
			master, slave := borrow(t, folder)
			held = append(held, [2]*os.File{master, slave})
		}
		if i >= 20 {
			must(t, errors.Join(held[0][0].Close(), held[0][1].Close()))
			held = held[1:]
		}
	}
	await(t, "all is closed", func() bool { return openDescriptors() <= before })
}

func TestLoansAreBounded(t *testing.T) {
	l := newLoans(2)
	name := func(number int) string { return fmt.Sprint("/dev/no-such-terminal", number) }
	for _, step := range []struct {
		why    string
		number int
		want   bool
	}{
		{"the first", 8, true},
		{"the second", 9, true},
		{"8 and 9 are taken, though their devices are gone", 10, false},
		{"9 has come back", 9, true},
		{"a lower number is free, and the higher ones are gone", 3, true},
		{"that made room", 4, true},
		{"but only so much", 5, false},
	} {
		if l.add(name(step.number)) != step.want {
			t.Fatal(step.why)
		}
	}
}

func TestFullLenderLeavesItToTheNext(t *testing.T) {
	folder := t.TempDir()
	start(t, folder, newLoans(1))
	borrow(t, folder)
	wantError(t, folder, ErrNotLent)
	start(t, folder, newLoans(MaxLoans))
	borrow(t, folder)
}

func TestOtherUsersLenderIsIgnored(t *testing.T) {
	folder := t.TempDir()
	path, _ := start(t, folder, newLoans(MaxLoans))
	if os.Chown(path, os.Geteuid()+1, -1) != nil {
		t.Skip("only root can give a socket away")
	}
	wantError(t, folder, ErrNoLender)
}

func TestClientsCannotStallALender(t *testing.T) {
	folder := t.TempDir()
	path, _ := start(t, folder, newLoans(MaxLoans))
	for i := range 60 {
		client, err := socket.Dial(path)
		must(t, err)
		switch i % 3 {
		case 0: // leaves at once
			must(t, client.Close())
			continue
		case 1: // sends noise and a descriptor
			_, _, _ = client.WriteMsgUnix(make([]byte, 1024), unix.UnixRights(2), nil)
		}
		t.Cleanup(func() { _ = client.Close() }) // and never reads
	}
	borrow(t, folder)
}

func TestAbsentStaleAndStuckLenders(t *testing.T) {
	folder := t.TempDir()
	wantError(t, "", ErrNoLender)
	wantError(t, filepath.Join(folder, "missing"), ErrNoLender)

	ended := exec.Command("true")
	must(t, ended.Run())
	stale, err := net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(folder, fmt.Sprintf("lend-%d-0.sock", ended.Process.Pid))})
	must(t, err)
	stale.SetUnlinkOnClose(false)
	must(t, stale.Close())
	wantError(t, folder, ErrNoLender)

	stuck := stuckLender(t, folder, os.Getpid())
	wantError(t, folder, ErrNotLent)

	path, _ := start(t, folder, newLoans(MaxLoans))
	borrow(t, folder)
	if left := socket.Find(folder, service); !slices.Equal(left, []string{stuck.Name(), path}) {
		t.Errorf("only the stale socket should go, but these are left: %v", left)
	}
}

func TestOneLendersEndHarmsNoOther(t *testing.T) {
	folder := t.TempDir()
	_, stopFirst := start(t, folder, newLoans(MaxLoans))
	master, slave := borrow(t, folder)
	_, stopSecond := start(t, folder, newLoans(MaxLoans))
	stopFirst()
	borrow(t, folder)
	stopSecond()
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
	_, _ = master.WriteString("still mine\n")
	if line, err := bufio.NewReader(slave).ReadString('\n'); line != "still mine\n" {
		t.Errorf("the terminal ended with its lender: %q, %v", line, err)
	}
}
