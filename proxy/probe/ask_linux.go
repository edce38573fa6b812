package probe

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	forever = time.Duration(math.MaxInt64)
	// A program whose timeout is under patience has something else to do. From resignation on, it has not.
	patience    = 2 * time.Second
	resignation = 10 * time.Second
	// maxDescriptors bounds how many of one wait's descriptors are looked at.
	maxDescriptors = 64
)

// A blocked is the system call that a thread sleeps in.
type blocked struct {
	pid  int
	args [6]uint64
}

// A wait is what such a call waits for.
type wait struct {
	reads   []int
	timeout time.Duration
}

// waits decodes the system calls that every architecture has.
var waits = map[uint64]func(blocked) wait{
	unix.SYS_READ:     reading,
	unix.SYS_READV:    reading,
	unix.SYS_SPLICE:   reading,
	unix.SYS_RECVFROM: reading,
	unix.SYS_RECVMSG:  reading,
	unix.SYS_CONNECT:  reading,
	unix.SYS_ACCEPT4:  reading,

	unix.SYS_PSELECT6:     func(b blocked) wait { return wait{b.selected(), b.timeAt(4, time.Nanosecond)} },
	unix.SYS_PPOLL:        func(b blocked) wait { return wait{b.polled(), b.timeAt(2, time.Nanosecond)} },
	unix.SYS_EPOLL_PWAIT:  func(b blocked) wait { return wait{b.registered(), b.millis(3)} },
	unix.SYS_EPOLL_PWAIT2: func(b blocked) wait { return wait{b.registered(), b.timeAt(3, time.Nanosecond)} },

	unix.SYS_NANOSLEEP:       sleeping,
	unix.SYS_CLOCK_NANOSLEEP: sleeping,
	unix.SYS_RESTART_SYSCALL: sleeping,
}

func reading(b blocked) wait { return wait{[]int{int(int32(b.args[0]))}, forever} }
func sleeping(blocked) wait  { return wait{} }

// ask returns what the kernel says that a process's threads are doing.
func ask(p process, in input) activity {
	doing := activity{running: p.running}
	for _, thread := range numbered(procPath(p.pid, "task")) {
		task := "task/" + strconv.Itoa(thread.number)
		fields := strings.Fields(readProc(p.pid, task+"/syscall"))
		switch {
		case len(fields) == 0 && thread.number == p.pid:
			return activity{waits: Unknown, running: p.running}
		case len(fields) == 1:
			doing.running = true
		case len(fields) > 6:
			number, _ := strconv.ParseUint(fields[0], 10, 64)
			call := blocked{pid: p.pid}
			for i := range call.args {
				call.args[i], _ = strconv.ParseUint(fields[1+i], 0, 64)
			}
			if decode := waits[number]; decode != nil && doing.add(p.pid, decode(call), in) {
				_, count, _ := strings.Cut(readProc(p.pid, task+"/status"), "\nvoluntary_ctxt_switches:\t")
				count, _, _ = strings.Cut(count, "\n")
				doing.wakeups, _ = strconv.ParseUint(count, 10, 64)
			}
		}
	}
	return doing
}

// add takes in one thread's wait, and reports whether that is for input.
func (a *activity) add(pid int, w wait, in input) (forInput bool) {
	network := false
	for _, fd := range w.reads[:min(len(w.reads), maxDescriptors)] {
		var file unix.Stat_t
		if unix.Stat(procPath(pid, "fd/"+strconv.Itoa(fd)), &file) != nil {
			continue
		}
		ours := in.is(&file)
		forInput, network = forInput || ours, network || file.Mode&unix.S_IFMT == unix.S_IFSOCK
		if fd == 0 && ours {
			a.stdin = OnTerminal
		} else if fd == 0 {
			a.stdin = max(a.stdin, OnPipe)
		}
	}
	if !forInput {
		a.working = a.working || network || w.timeout < patience
		return false
	}
	a.waits, a.patient = Surely, w.timeout >= patience
	if network || w.timeout < resignation {
		a.waits = Perhaps
	}
	return true
}

func (in input) is(file *unix.Stat_t) bool {
	if in.pipe != 0 {
		return file.Mode&unix.S_IFMT == unix.S_IFIFO && file.Ino == in.pipe
	}
	devTTY := unix.Mkdev(5, 0)
	return file.Mode&unix.S_IFMT == unix.S_IFCHR && (file.Rdev == in.terminal || file.Rdev == devTTY)
}

// memory returns the bytes that an argument points to, or zeros.
func (b blocked) memory(arg, size int) []byte {
	buffer := make([]byte, size)
	if fd, err := unix.Open(procPath(b.pid, "mem"), unix.O_RDONLY|unix.O_CLOEXEC, 0); err == nil {
		_, _ = unix.Pread(fd, buffer, int64(b.args[arg]))
		_ = unix.Close(fd)
	}
	return buffer
}

func (b blocked) selected() (fds []int) {
	count := int(min(uint32(b.args[0]), unix.FD_SETSIZE))
	set := b.memory(1, (count+7)/8)
	for fd := range count {
		if set[fd/8]>>(fd%8)&1 != 0 {
			fds = append(fds, fd)
		}
	}
	return fds
}

func (b blocked) polled() (fds []int) {
	for entries := b.memory(0, 8*int(min(b.args[1], maxDescriptors))); len(entries) > 0; entries = entries[8:] {
		if binary.NativeEndian.Uint16(entries[4:])&unix.POLLIN != 0 {
			fds = append(fds, int(int32(binary.NativeEndian.Uint32(entries))))
		}
	}
	return fds
}

func (b blocked) registered() (fds []int) {
	for line := range strings.Lines(readProc(b.pid, "fdinfo/"+strconv.Itoa(int(int32(b.args[0]))))) {
		if fields := strings.Fields(line); len(fields) > 3 && fields[0] == "tfd:" {
			fd, _ := strconv.Atoi(fields[1])
			if events, _ := strconv.ParseUint(fields[3], 16, 32); events&unix.EPOLLIN != 0 {
				fds = append(fds, fd)
			}
		}
	}
	return fds
}

// timeAt reads a timeout that is given by pointer, as seconds and a count of the unit.
func (b blocked) timeAt(arg int, unit time.Duration) time.Duration {
	if b.args[arg] == 0 {
		return forever
	}
	value := b.memory(arg, 16)
	seconds := min(binary.NativeEndian.Uint64(value), 1<<30)
	return time.Duration(seconds)*time.Second + time.Duration(binary.NativeEndian.Uint64(value[8:]))*unit
}

func (b blocked) millis(arg int) time.Duration {
	if n := int32(b.args[arg]); n >= 0 {
		return time.Duration(n) * time.Millisecond
	}
	return forever
}
