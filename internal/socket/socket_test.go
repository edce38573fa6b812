package socket

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// connect returns the two ends of a connection.
func connect(t *testing.T, l *Listener) (client, server *Conn) {
	t.Helper()
	client, err := Dial(l.Name())
	must(t, err)
	server, err = l.Accept()
	must(t, err)
	t.Cleanup(func() { _, _ = client.Close(), server.Close() })
	return client, server
}

func TestEveryKindOfName(t *testing.T) {
	long := filepath.Join(t.TempDir(), strings.Repeat("long [name]*/", 30))
	must(t, os.MkdirAll(long, 0o700))
	names := []string{filepath.Join(t.TempDir(), "s"), filepath.Join(long, "s")}
	if runtime.GOOS == "linux" {
		names = append(names, "@"+t.TempDir())
	}
	for _, name := range names {
		l, err := Listen(name)
		must(t, err)
		client, server := connect(t, l)
		for _, end := range []*Conn{client, server} {
			if pid, err := end.PeerPID(); pid != os.Getpid() {
				t.Errorf("%s: the peer is %d, %v", name, pid, err)
			}
		}
		if info, err := os.Stat(name); !isAbstract(name) && (err != nil || info.Mode().Perm() != 0o600) {
			t.Errorf("%s is not private: %v, %v", name, info, err)
		}
		must(t, l.Close())
		if _, err := l.Accept(); !errors.Is(err, net.ErrClosed) {
			t.Errorf("%s: accepted after Close: %v", name, err)
		}
		if _, err := os.Stat(name); err == nil {
			t.Errorf("%s is left", name)
		}
	}
}

func TestOtherUsersAreTurnedAway(t *testing.T) {
	l, err := ListenAmong(t.TempDir(), "test")
	must(t, err)
	defer l.Close()
	connect(t, l)
	l.user++
	go func() { _, _ = l.Accept() }()
	client, err := Dial(l.Name())
	must(t, err)
	defer client.Close()
	if _, err := client.Read(make([]byte, 1)); err != io.EOF {
		t.Errorf("got %v, want a hang-up", err)
	}

	if os.Chown(l.Name(), os.Geteuid()+1, -1) != nil {
		t.Skip("only root can give a socket away")
	}
	if _, err := Dial(l.Name()); !errors.Is(err, unix.EACCES) {
		t.Errorf("connecting to another user's socket: %v", err)
	}
}

func TestTryWriteNeverWaits(t *testing.T) {
	l, err := ListenAmong(t.TempDir(), "test")
	must(t, err)
	defer l.Close()
	client, _ := connect(t, l)
	for err == nil {
		_, err = client.TryWrite(make([]byte, 4096))
	}
	if err != unix.EAGAIN {
		t.Errorf("got %v", err)
	}
}

func TestListenAlone(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "state")
	first, err := ListenAlone(folder, "s")
	must(t, err)
	if _, err := ListenAlone(folder, "s"); !errors.Is(err, ErrTaken) {
		t.Errorf("a second listener got %v", err)
	}
	connect(t, first)
	must(t, errors.Join(first.listener.Close(), first.lock.Close())) // as a kill does
	second, err := ListenAlone(folder, "s")
	must(t, err)
	defer second.Close()
	connect(t, second)
	if info, _ := os.Stat(folder); info.Mode().Perm() != 0o700 {
		t.Errorf("the folder's mode is %v", info.Mode())
	}
}

func TestOnlyKilledListenersSocketsAreRemoved(t *testing.T) {
	folder := t.TempDir()
	ended := exec.Command("true")
	must(t, ended.Run())
	refusing := func(pid int) string {
		l, err := Listen(filepath.Join(folder, fmt.Sprintf("test-%d-0.sock", pid)))
		must(t, err)
		must(t, l.listener.Close())
		return l.Name()
	}
	refusing(ended.Process.Pid)
	starting := refusing(os.Getpid())
	l, err := ListenAmong(folder, "test")
	must(t, err)
	defer l.Close()
	if left := Find(folder, "test"); !slices.Equal(left, []string{starting, l.Name()}) {
		t.Errorf("these are left: %v", left)
	}
	if others := Find(folder, "other"); others != nil {
		t.Errorf("another service has %v", others)
	}
}
