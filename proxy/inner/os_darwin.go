package inner

import (
	"os"

	"golang.org/x/sys/unix"
)

const getModes, setModes = unix.TIOCGETA, unix.TIOCSETA

func flushInput(fd int) { _ = unix.IoctlSetPointerInt(fd, unix.TIOCFLUSH, unix.TCIFLUSH) }

// Stash would put text where only a path leads to it. Here that would take a file on disk.
func Stash(string) (file *os.File, path string) { return nil, "" }
