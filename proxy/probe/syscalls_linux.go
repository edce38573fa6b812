package probe

import (
	"encoding/binary"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// maxDescriptors bounds how many of one wait's descriptors are looked at.
const maxDescriptors = 64

// A blockedCall is the system call that a thread sleeps in.
type blockedCall struct {
	pid    int
	number uint64
	args   [6]uint64
}

// A wait is what a blockedCall waits for.
type wait struct {
	reads   []int
	timeout time.Duration
}

// waits decodes the system calls that every architecture has.
var waits = map[uint64]func(blockedCall) wait{
	unix.SYS_READ:     reading,
	unix.SYS_READV:    reading,
	unix.SYS_SPLICE:   reading,
	unix.SYS_RECVFROM: reading,
	unix.SYS_RECVMSG:  reading,
	unix.SYS_CONNECT:  reading,
	unix.SYS_ACCEPT4:  reading,

	unix.SYS_PSELECT6:     func(b blockedCall) wait { return wait{b.selected(), b.timeAt(4)} },
	unix.SYS_PPOLL:        func(b blockedCall) wait { return wait{b.polled(), b.timeAt(2)} },
	unix.SYS_EPOLL_PWAIT:  func(b blockedCall) wait { return wait{b.registered(), b.millis(3)} },
	unix.SYS_EPOLL_PWAIT2: func(b blockedCall) wait { return wait{b.registered(), b.timeAt(3)} },

	unix.SYS_NANOSLEEP:       func(b blockedCall) wait { return wait{nil, b.timeAt(0)} },
	unix.SYS_CLOCK_NANOSLEEP: sleepingByClock,
	unix.SYS_RESTART_SYSCALL: func(blockedCall) wait { return wait{} },
}

func reading(b blockedCall) wait { return wait{[]int{b.descriptor()}, never} }

func sleepingByClock(b blockedCall) wait {
	timeout := b.timeAt(2)
	var now unix.Timespec
	if b.args[1]&unix.TIMER_ABSTIME != 0 && unix.ClockGettime(int32(b.args[0]), &now) == nil {
		timeout -= time.Duration(now.Nano())
	}
	return wait{nil, timeout}
}

// parseSyscall reads the fields of a thread's syscall file: the number, six arguments, and two registers.
// It returns false for a program of another word size, whose numbers are from another table.
func parseSyscall(pid int, fields []string) (call blockedCall, native bool) {
	call.pid = pid
	call.number, _ = strconv.ParseUint(fields[0], 10, 64)
	for i := range call.args {
		call.args[i], _ = strconv.ParseUint(fields[1+i], 0, 64)
	}
	stack, _ := strconv.ParseUint(fields[7], 0, 64)
	return call, stack>>32 != 0
}

func (b blockedCall) descriptor() int { return int(int32(b.args[0])) }

// memory returns the bytes that an argument points to, or zeros.
func (b blockedCall) memory(arg, size int) []byte {
	buffer := make([]byte, size)
	if fd, err := unix.Open(procPath(b.pid, "mem"), unix.O_RDONLY|unix.O_CLOEXEC, 0); err == nil {
		_, _ = unix.Pread(fd, buffer, int64(b.args[arg]))
		_ = unix.Close(fd)
	}
	return buffer
}

// selected returns the descriptors that select(2) waits to read.
func (b blockedCall) selected() (fds []int) {
	count := int(min(uint32(b.args[0]), unix.FD_SETSIZE))
	set := b.memory(1, (count+7)/8)
	for fd := range count {
		if set[fd/8]>>(fd%8)&1 != 0 {
			fds = append(fds, fd)
		}
	}
	return fds
}

// polled returns the descriptors that poll(2) waits to read.
func (b blockedCall) polled() (fds []int) {
	for entries := b.memory(0, 8*int(min(b.args[1], maxDescriptors))); len(entries) > 0; entries = entries[8:] {
		if binary.NativeEndian.Uint16(entries[4:])&unix.POLLIN != 0 {
			fds = append(fds, int(int32(binary.NativeEndian.Uint32(entries))))
		}
	}
	return fds
}

// registered returns the descriptors that an epoll instance waits to read.
func (b blockedCall) registered() (fds []int) {
	for line := range strings.Lines(readProc(b.pid, "fdinfo/"+strconv.Itoa(b.descriptor()))) {
		fields := strings.Fields(line)
		if len(fields) < 4 || fields[0] != "tfd:" {
			continue
		}
		fd, _ := strconv.Atoi(fields[1])
		events, _ := strconv.ParseUint(fields[3], 16, 32)
		if events&unix.EPOLLIN != 0 {
			fds = append(fds, fd)
		}
	}
	return fds
}

// timeAt reads a timeout that is given by a pointer to a timespec.
func (b blockedCall) timeAt(arg int) time.Duration {
	if b.args[arg] == 0 {
		return never
	}
	value := b.memory(arg, 16)
	seconds := min(binary.NativeEndian.Uint64(value), 1<<32)
	return time.Duration(seconds)*time.Second + time.Duration(binary.NativeEndian.Uint64(value[8:]))
}

func (b blockedCall) millis(arg int) time.Duration {
	n := int32(b.args[arg])
	if n >= 0 {
		return time.Duration(n) * time.Millisecond
	}
	return never
}
