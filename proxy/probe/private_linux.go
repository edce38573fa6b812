package probe

import (
	"errors"
	"maps"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Another user's descriptors cannot be read, but all may see which user listens on which port.
// So a port that has opened since the mark is put down to the job's process of that user.

// listeners are the machine's listening TCP sockets, by inode.
type listeners map[uint64]ownedSocket

// keepListeners is how long one reading of the listeners is used. Each takes milliseconds.
const keepListeners = time.Second

var latestListeners struct {
	sync.Mutex
	readAt time.Time
	get    func() listeners
}

// currentListeners starts to read the listeners, and returns a function that waits for them.
// It returns nil for root, to whom no process is private.
func currentListeners() func() listeners {
	if os.Geteuid() == 0 {
		return nil
	}
	latestListeners.Lock()
	defer latestListeners.Unlock()
	if time.Since(latestListeners.readAt) > keepListeners {
		latestListeners.readAt, latestListeners.get = time.Now(), sync.OnceValue(readListeners)
		go latestListeners.get()
	}
	return latestListeners.get
}

func readListeners() listeners {
	all := readSockets(os.Getpid(), "tcp")
	maps.Copy(all, readSockets(os.Getpid(), "tcp6"))
	maps.DeleteFunc(all, func(_ uint64, s ownedSocket) bool { return s.remotePort != 0 })
	return all
}

func isPrivate(pid int) bool {
	_, err := os.Readlink(procPath(pid, "cwd"))
	return errors.Is(err, os.ErrPermission)
}

// newListenersOf returns the TCP listeners that a process's user has opened since the mark.
func newListenersOf(pid int, since Mark) []socket {
	current := currentListeners()
	users := strings.Fields(valueOf(readProc(pid, "status"), "\nUid:"))
	if since.listeners == nil || current == nil || len(users) == 0 {
		return nil
	}
	var opened []socket
	for inode, s := range current() {
		_, isOld := since.listeners()[inode]
		if !isOld && strconv.Itoa(s.user) == users[0] {
			opened = append(opened, s.socket)
		}
	}
	return opened
}
