package socket

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// ErrTaken is the error of ListenAlone when another process listens.
var ErrTaken = errors.New("another process listens there")

// numberedName follows a service's name. It has the listener's process id, and a random number because
// containers can share both a folder and an id.
const numberedName = "-%d-%x.sock"

// ListenAlone listens at name in a private folder, for a service of which only one may run. It replaces the
// socket that a killed listener has left. A folder can hold one such service.
func ListenAlone(folder, name string) (*Listener, error) {
	if err := makePrivate(folder); err != nil {
		return nil, err
	}
	lock, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	if unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil {
		return nil, errors.Join(ErrTaken, lock.Close())
	}
	path := filepath.Join(folder, name)
	_ = os.Remove(path)
	l, err := Listen(path)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	l.lock = lock
	return l, nil
}

// ListenAmong listens in a private folder, for a service of which any number may run. Find lists them.
func ListenAmong(folder, service string) (*Listener, error) {
	if err := makePrivate(folder); err != nil {
		return nil, err
	}
	removeStale(folder, service)
	return Listen(filepath.Join(folder, service+fmt.Sprintf(numberedName, os.Getpid(), rand.Uint32())))
}

// Find returns the paths of the sockets that ListenAmong has made for a service, live or not.
func Find(folder, service string) []string {
	var paths []string
	entries, _ := os.ReadDir(folder) // with no folder there is no listener
	for _, entry := range entries {
		if entry.Type() == os.ModeSocket && listenerOf(entry.Name(), service) > 0 {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

func makePrivate(folder string) error {
	if folder == "" {
		return errors.New("there is no state folder to listen in; set HOME or XDG_STATE_HOME")
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	return os.Chmod(folder, 0o700)
}

// listenerOf returns the process id in the name of a service's socket, or 0 for any other name.
func listenerOf(name, service string) int {
	var pid int32
	var random uint32
	if _, err := fmt.Sscanf(name, service+numberedName, &pid, &random); err != nil {
		return 0
	}
	return int(pid)
}

// removeStale removes the sockets of listeners that were killed. A refused connection alone is no proof: a
// listener that is just starting refuses too, as does a busy one on macOS.
func removeStale(folder, service string) {
	for _, path := range Find(folder, service) {
		if _, err := unix.Getsid(listenerOf(filepath.Base(path), service)); err != unix.ESRCH {
			continue
		}
		conn, err := Dial(path)
		if err == nil {
			_ = conn.Close()
		} else if errors.Is(err, unix.ECONNREFUSED) {
			_ = os.Remove(path)
		}
	}
}
