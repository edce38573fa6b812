package probe

import (
	"errors"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// ErrStranger says that a signal was not sent, because none of the Family's shells has started its target.
var ErrStranger = errors.New("the process is not one of this session's")

// A Family is some shells, each of which leads a session, and all that they have started. Every signal
// that dshell sends goes through one. The zero value is ready, and it is safe for concurrent use.
type Family struct {
	lock sync.Mutex
	// Both maps give start times, which tell a process from a later one with the same id.
	shells map[int]int64
	// departed holds descendants that have left their shell's session, so that they are still known once their parents have died.
	departed map[int]int64
}

// Add adds a shell.
func (f *Family) Add(shell int) {
	f.lock.Lock()
	defer f.lock.Unlock()
	if f.shells == nil {
		f.shells, f.departed = map[int]int64{}, map[int]int64{}
	}
	if shell > 1 {
		p, _ := readTable().read(shell) // a dead shell may have left processes in its session
		f.shells[shell] = p.start
	}
}

// Remove forgets a shell, since its id may come to name a stranger's session.
func (f *Family) Remove(shell int) {
	f.lock.Lock()
	defer f.lock.Unlock()
	delete(f.shells, shell)
}

// Signal signals a process, or for a negative target a process group, if that belongs to the family.
func (f *Family) Signal(target int, signal syscall.Signal) error {
	if target >= -1 && target <= 1 || !f.includes(target) {
		return ErrStranger
	}
	return syscall.Kill(target, signal)
}

func (f *Family) includes(target int) bool {
	f.lock.Lock()
	defer f.lock.Unlock()
	processes := readTable()
	p, alive := processes.read(max(target, -target))
	if target > 0 || alive && p.group == -target {
		return alive && f.started(p, processes)
	}
	// The group's leader is gone.
	for shell := range f.shells {
		if slices.ContainsFunc(processes.members(shell), func(p process) bool { return p.group == -target && f.started(p, processes) }) {
			return true
		}
	}
	return false
}

// started reports whether p is in the session of one of the shells, or descends from a process that is.
func (f *Family) started(p process, processes table) bool {
	start, known := f.departed[p.pid]
	if known && start == p.start || f.hasSession(p.session, processes) {
		return true
	}
	parent, alive := processes.read(p.parent)
	if !alive || p.parent <= 1 || !f.started(parent, processes) {
		return false
	}
	f.departed[p.pid] = p.start
	return true
}

func (f *Family) hasSession(session int, processes table) bool {
	start, known := f.shells[session]
	if !known {
		return false
	}
	leader, alive := processes.read(session)
	return !alive || leader.start == start
}

// Exists reports whether a process has that id, even as a zombie.
func Exists(pid int) bool { return pid > 1 && syscall.Kill(pid, 0) != syscall.ESRCH }

// SessionOf returns the id of a process's session, or 0 if there is no such process.
func SessionOf(pid int) int {
	session, err := unix.Getsid(pid)
	if err != nil || pid <= 0 {
		return 0
	}
	return session
}
