package probe

import "golang.org/x/sys/unix"

// A terminalMode says how much a terminal does to the bytes that pass through it.
type terminalMode int

const (
	unknownMode     terminalMode = iota // the terminal cannot be opened
	lineMode                            // it collects whole lines
	keyMode                             // it passes each key on at once
	transparentMode                     // it changes nothing, in either direction
)

func terminalModeOf(p process) terminalMode {
	fd, err := unix.Open(terminalPath(p), unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return unknownMode
	}
	defer unix.Close(fd)
	modes, err := unix.IoctlGetTermios(fd, getModes)
	switch {
	case err != nil:
		return unknownMode
	case modes.Lflag&unix.ICANON != 0:
		return lineMode
	case modes.Lflag&unix.ISIG != 0 || modes.Oflag&unix.OPOST != 0:
		return keyMode
	}
	return transparentMode
}
