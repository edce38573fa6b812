package inner

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

const getModes, setModes = unix.TCGETS, unix.TCSETS

func flushInput(fd int) { _ = unix.IoctlSetInt(fd, unix.TCFLSH, unix.TCIFLUSH) }

// Stash puts text in a file that exists only in memory, and that no child inherits.
// The path leads to it until the file is closed. It is "" if that cannot be done.
func Stash(text string) (file *os.File, path string) {
	fd, err := unix.MemfdCreate("dshell", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, ""
	}
	file = os.NewFile(uintptr(fd), "stash")
	if _, err := file.WriteString(text); err != nil || file.Chmod(0o400) != nil {
		return file, ""
	}
	return file, fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), fd)
}
