// Package socket connects processes of one user through Unix stream sockets.
//
// A name is a path of any length or, on Linux, an abstract name that starts with "@". Neither side ever gets a
// connection to another user. No child process inherits a socket.
package socket

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// acceptPause is the wait after a failed accept, as when no descriptor is free.
const acceptPause = 10 * time.Millisecond

// A Conn is a connection to a process of the same user.
type Conn struct{ *net.UnixConn }

// A Listener accepts connections from processes of the same user.
type Listener struct {
	name     string
	listener *net.UnixListener
	user     int
	lock     *os.File // only for ListenAlone
}

// Listen makes a socket. If it is a file, only the user can connect to it.
func Listen(name string) (*Listener, error) {
	l := &Listener{name: name, user: os.Geteuid()}
	err := withAddress(name, func(address *net.UnixAddr) (err error) {
		l.listener, err = net.ListenUnix("unix", address)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", name, err)
	}
	l.listener.SetUnlinkOnClose(false) // its address may be a short path that no longer leads to the file
	if isAbstract(name) {
		return l, nil
	}
	if err := os.Chmod(name, 0o600); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// Name returns the name to give Dial.
func (l *Listener) Name() string { return l.name }

// Accept waits for the next connection, and hangs up on other users. It fails only once the listener is closed.
func (l *Listener) Accept() (*Conn, error) {
	for {
		accepted, err := l.listener.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return nil, err
		}
		if err != nil {
			time.Sleep(acceptPause)
			continue
		}
		conn := &Conn{accepted}
		if conn.peerIs(l.user) {
			return conn, nil
		}
		_ = conn.Close()
	}
}

// Close removes the socket and ends any Accept. Accepted connections stay open.
func (l *Listener) Close() error {
	if !isAbstract(l.name) {
		_ = os.Remove(l.name) // its folder may be gone
	}
	if l.lock != nil {
		defer l.lock.Close()
	}
	return l.listener.Close()
}

// Dial connects without waiting for the listener to accept. The error wraps EACCES if the socket is another
// user's, and on Linux EAGAIN if its queue is full.
func Dial(name string) (*Conn, error) {
	conn := new(Conn)
	err := withAddress(name, func(address *net.UnixAddr) (err error) {
		conn.UnixConn, err = net.DialUnix("unix", nil, address)
		return err
	})
	if err != nil {
		return nil, err
	}
	// A file is asked in place of the peer, because macOS forgets a peer that has already answered and hung up.
	if isAbstract(name) && conn.peerIs(os.Geteuid()) || !isAbstract(name) && ownedByUser(name) {
		return conn, nil
	}
	_ = conn.Close()
	return nil, fmt.Errorf("%s belongs to another user: %w", name, unix.EACCES)
}

// PeerPID returns the id of the process that connected or listened at the other end, as the kernel gives it.
// It is 0 if that process is outside this one's namespace of process ids.
func (c *Conn) PeerPID() (int, error) {
	_, pid, err := c.peer()
	return pid, err
}

// TryWrite writes as much as the socket takes without waiting. The error is EAGAIN if that is nothing.
func (c *Conn) TryWrite(p []byte) (n int, err error) {
	err = c.control(func(fd int) (err error) {
		n, err = unix.Write(fd, p)
		return err
	})
	return max(n, 0), err
}

func (c *Conn) peerIs(user int) bool {
	peerUser, _, err := c.peer()
	return err == nil && peerUser == user
}

func (c *Conn) peer() (user, pid int, err error) {
	err = c.control(func(fd int) (err error) {
		user, pid, err = peerOf(fd)
		return err
	})
	return user, pid, err
}

func (c *Conn) control(use func(fd int) error) error {
	raw, err := c.SyscallConn()
	if err != nil {
		return err
	}
	if closed := raw.Control(func(fd uintptr) { err = use(int(fd)) }); closed != nil {
		return closed
	}
	return err
}

func isAbstract(name string) bool { return strings.HasPrefix(name, "@") }

func ownedByUser(path string) bool {
	var status unix.Stat_t
	return unix.Lstat(path, &status) == nil && int(status.Uid) == os.Geteuid()
}

// withAddress calls use with an address for name. The kernel takes about 100 bytes, so a longer path goes by
// way of its open folder.
func withAddress(name string, use func(*net.UnixAddr) error) error {
	if !isAbstract(name) && len(name) >= len(unix.RawSockaddrUnix{}.Path) {
		folder, err := os.Open(filepath.Dir(name))
		if err != nil {
			return err
		}
		defer folder.Close()
		name = filepath.Join(shortPath(folder), filepath.Base(name))
	}
	return use(&net.UnixAddr{Net: "unix", Name: name})
}
