package probe

import (
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A wait with a timeout under shortTimeout is a timer's. One with at least longTimeout counts as endless.
const (
	shortTimeout = 2 * time.Second
	longTimeout  = 10 * time.Second
)

// CanAsk says whether this system tells what a process is blocked in. A thread that reads its own
// syscall file must find itself in read(2): gVisor has no such file, and qemu-user shows the host's numbers.
var CanAsk = strconv.IntSize == 64 &&
	strings.HasPrefix(readFile("/proc/thread-self/syscall"), strconv.Itoa(unix.SYS_READ)+" ")

// askKernel returns what a process's threads are doing.
func askKernel(pid int, in input) activity {
	var doing activity
	var mainReads bool
	for _, thread := range numbered(procPath(pid, "task")) {
		task, isMain := "task/"+strconv.Itoa(thread.number), thread.number == pid
		fields := strings.Fields(readProc(pid, task+"/syscall"))
		if len(fields) == 0 && isMain {
			return activity{waits: Unknown}
		}
		doing.running = doing.running || len(fields) == 1
		if len(fields) < 9 {
			continue
		}
		call, native := parseSyscall(pid, fields)
		if !native {
			return activity{waits: Unknown}
		}
		if doing.addThread(call, in, isMain) {
			mainReads = mainReads || isMain
			doing.wakeups += contextSwitches(pid, task)
		}
	}
	if doing.hasTimers && !mainReads {
		// A helper thread that reads does not hold up the program.
		doing.waits = min(doing.waits, InputOrEvent)
	}
	return doing
}

// addThread takes in one thread's system call, and reports whether that waits for input.
func (a *activity) addThread(call blockedCall, in input, isMain bool) bool {
	if call.number == unix.SYS_IOCTL && isMain {
		file, ok := statDescriptor(call.pid, call.descriptor())
		a.setsModes = ok && in.is(&file)
	}
	decode := waits[call.number]
	if decode == nil {
		return false
	}
	w := decode(call)
	forInput, sockets := a.addDescriptors(call.pid, w.reads, in)
	a.awaitsSocket = a.awaitsSocket || !forInput && len(sockets) > 0
	if forInput {
		a.waitedWithInput = w.reads
	}
	if isMain {
		a.onSocket = len(sockets) > 0
		if a.onSocket && len(w.reads) == 1 {
			a.onlySocket = sockets[0]
		}
		a.plainRead = forInput && len(w.reads) == 1 && w.timeout == never
		if len(w.reads) == 0 {
			a.sleep = w.timeout
		}
	}
	if !forInput {
		sleeps := len(w.reads) == 0 && w.timeout != never
		a.hasTimers = a.hasTimers || sleeps || len(sockets) > 0 || w.timeout < shortTimeout
		return false
	}
	a.waits, a.longTimeout = OnlyInput, w.timeout >= shortTimeout
	if len(sockets) > 0 || w.timeout < longTimeout {
		a.waits = InputOrEvent
	}
	return true
}

// addDescriptors takes in the descriptors of one wait. It reports whether the input is among them, and returns the sockets' inodes.
func (a *activity) addDescriptors(pid int, fds []int, in input) (forInput bool, sockets []uint64) {
	for _, fd := range fds[:min(len(fds), maxDescriptors)] {
		file, ok := statDescriptor(pid, fd)
		if !ok {
			continue
		}
		isInput := in.is(&file)
		forInput = forInput || isInput
		if file.Mode&unix.S_IFMT == unix.S_IFSOCK {
			sockets = append(sockets, file.Ino)
		}
		if fd == 0 && isInput {
			a.stdin = OnTerminal
		} else if fd == 0 {
			a.stdin = max(a.stdin, OnPipe)
		}
	}
	return forInput, sockets
}

func statDescriptor(pid, fd int) (file unix.Stat_t, ok bool) {
	err := unix.Stat(procPath(pid, "fd/"+strconv.Itoa(fd)), &file)
	return file, err == nil
}

// is reports whether a file is the input.
func (in input) is(file *unix.Stat_t) bool {
	if in.pipe != 0 {
		return file.Mode&unix.S_IFMT == unix.S_IFIFO && file.Ino == in.pipe
	}
	devTTY := unix.Mkdev(5, 0)
	return file.Mode&unix.S_IFMT == unix.S_IFCHR && (file.Rdev == in.terminal || file.Rdev == devTTY)
}

func contextSwitches(pid int, task string) uint64 {
	count, _ := strconv.ParseUint(valueOf(readProc(pid, task+"/status"), "\nvoluntary_ctxt_switches:"), 10, 64)
	return count
}
