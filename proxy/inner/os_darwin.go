package inner

import (
	"os"

	"golang.org/x/sys/unix"
)

const getModes, setModes = unix.TIOCGETA, unix.TIOCSETA

// bytesToRead is FIONREAD.
const bytesToRead = 0x4004667f

// To stop a terminal's output here also stops its master from reading what is queued.
const canPauseOutput = false

func pauseOutput(int, bool) {}

func flushInput(fd int) { _ = unix.IoctlSetPointerInt(fd, unix.TIOCFLUSH, unix.TCIFLUSH) }

// No path leads to another process's descriptor, so a stash would take a file on disk.

func descriptorPath(int) string                 { return "" }
func stash(string) (file *os.File, path string) { return nil, "" }

// endsAsBash cannot tell, so a bash that exits without its EXIT trap counts as replaced by a program.
func endsAsBash(int, string) (named, interactive bool) { return false, false }

var read, write = unix.Read, unix.Write
