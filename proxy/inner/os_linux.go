package inner

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

const getModes, setModes = unix.TCGETS, unix.TCSETS

const bytesToRead = unix.TIOCINQ

const canPauseOutput = true

// pauseOutput makes writes to a terminal wait, or lets them go on.
func pauseOutput(fd int, paused bool) {
	action := unix.TCOON
	if paused {
		action = unix.TCOOFF
	}
	_ = unix.IoctlSetInt(fd, unix.TCXONC, action) // fails only after a hang-up
}

func flushInput(fd int) { _ = unix.IoctlSetInt(fd, unix.TCFLSH, unix.TCIFLUSH) }

// descriptorPath returns a path at which a child can open what fd is open on.
func descriptorPath(fd int) string { return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), fd) }

// stash puts text in a file that exists only in memory, and that no child inherits.
// The path leads to it until the file is closed. It is "" if that cannot be done.
func stash(text string) (file *os.File, path string) {
	fd, err := unix.MemfdCreate("dshell", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, ""
	}
	file = os.NewFile(uintptr(fd), "stash")
	if _, err := file.WriteString(text); err != nil || file.Chmod(0o400) != nil {
		return file, ""
	}
	return file, descriptorPath(fd)
}

// endsAsBash waits until a child has ended or stopped, and reads what is left of it. An interactive bash ignores SIGTTOU.
func endsAsBash(pid int, name string) (named, interactive bool) {
	for unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), unix.WEXITED|unix.WSTOPPED|unix.WNOWAIT, nil) == unix.EINTR {
		continue
	}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, mask, _ := strings.Cut(string(status), "\nSigIgn:\t")
	mask, _, _ = strings.Cut(mask, "\n")
	ignored, _ := strconv.ParseUint(mask, 16, 64)
	const longestName = 15
	named = strings.HasPrefix(string(status), "Name:\tbash") || strings.HasPrefix(string(status), "Name:\t"+name[:min(len(name), longestName)]+"\n")
	return named, ignored&(1<<(unix.SIGTTOU-1)) != 0
}

// These are for descriptors that never block, and go behind the Go scheduler's back. Told of them,
// it would wake another thread at each step, which costs a small call a quarter of its time.

func read(fd int, p []byte) (int, error)  { return transfer(unix.SYS_READ, fd, p) }
func write(fd int, p []byte) (int, error) { return transfer(unix.SYS_WRITE, fd, p) }

func transfer(call uintptr, fd int, p []byte) (int, error) {
	n, _, errno := unix.RawSyscall(call, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)))
	if errno != 0 {
		return -1, errno
	}
	return int(n), nil
}
