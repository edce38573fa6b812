package probe

import "golang.org/x/sys/unix"

// terminalIsTransparent reports whether a process's terminal passes every byte unchanged, in both directions.
// Known is false if the terminal cannot be opened.
func terminalIsTransparent(p process) (isTransparent, known bool) {
	fd, err := unix.Open(terminalPath(p), unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false, false
	}
	defer unix.Close(fd)
	modes, err := unix.IoctlGetTermios(fd, getModes)
	if err != nil {
		return false, false
	}
	return modes.Lflag&(unix.ICANON|unix.ISIG) == 0 && modes.Oflag&unix.OPOST == 0, true
}
