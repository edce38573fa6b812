package lend

import (
	"errors"
	"os"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// A borrower waits in turns, so that time in which the whole machine stood still is not held against a lender.
const (
	turnMillis = 10
	maxTurns   = 10
)

// The errors of [Borrow].
var (
	ErrNoLender = errors.New("no dshell lend is running")
	ErrNotLent  = errors.New("dshell lend is stuck, or has no terminal to spare")
)

// Borrow returns a new PTY from any of the user's lenders in folder. As with pty.Open, both ends are
// close-on-exec, and the terminal is nobody's controlling terminal and has no size. Closing both returns it.
// Borrow fails at once if no lender runs, and after about 100 ms if all are stuck. It is safe for concurrent use.
func Borrow(folder string) (master, slave *os.File, err error) {
	var asked []unix.PollFd
	defer func() {
		for _, lender := range asked {
			_ = unix.Close(int(lender.Fd))
		}
	}()
	paths, err := socketPaths(folder), ErrNoLender
	for turn := 0; turn < maxTurns; {
		// One lender is enough as a rule. If it is slow, all the others are asked too.
		for ; len(paths) > 0 && (len(asked) == 0 || turn > 0); paths = paths[1:] {
			switch fd, problem := dial(paths[0]); problem {
			case nil:
				asked, err = append(asked, unix.PollFd{Fd: int32(fd), Events: unix.POLLIN}), ErrNotLent
			case unix.EAGAIN: // its queue is full
				err = ErrNotLent
			}
		}
		if len(asked) == 0 {
			break
		}
		if _, problem := unix.Poll(asked, turnMillis); problem == unix.EINTR {
			continue
		}
		i := slices.IndexFunc(asked, func(lender unix.PollFd) bool { return lender.Revents != 0 })
		if i < 0 {
			turn++
			continue
		}
		master, slave = receive(int(asked[i].Fd))
		if master != nil {
			return master, slave, nil
		}
		_ = unix.Close(int(asked[i].Fd))
		asked = slices.Delete(asked, i, i+1)
	}
	return nil, nil, err
}

// receive returns the terminal in a lender's answer, or nils.
func receive(lender int) (master, slave *os.File) {
	name, control := make([]byte, 128), make([]byte, unix.CmsgSpace(2*4))
	syscall.ForkLock.RLock() // macOS cannot receive descriptors as close-on-exec
	defer syscall.ForkLock.RUnlock()
	nameLength, controlLength, _, _, err := unix.Recvmsg(lender, name, control, 0)
	if err != nil {
		return nil, nil
	}
	var ends []int
	messages, _ := unix.ParseSocketControlMessage(control[:controlLength])
	for _, message := range messages {
		fds, _ := unix.ParseUnixRights(&message)
		ends = append(ends, fds...)
	}
	if len(ends) != 2 {
		for _, fd := range ends {
			_ = unix.Close(fd)
		}
		return nil, nil
	}
	unix.CloseOnExec(ends[0])
	unix.CloseOnExec(ends[1])
	return os.NewFile(uintptr(ends[0]), "/dev/ptmx"), os.NewFile(uintptr(ends[1]), string(name[:nameLength]))
}
