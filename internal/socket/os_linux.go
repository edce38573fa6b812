package socket

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// peerOf returns the user and the id of the process at the other end of a socket.
func peerOf(socket int) (user, pid int, err error) {
	peer, err := unix.GetsockoptUcred(socket, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, 0, err
	}
	return int(peer.Uid), int(peer.Pid), nil
}

// shortPath returns another path to a folder, good while that is open.
func shortPath(folder *os.File) string { return fmt.Sprintf("/proc/self/fd/%d", folder.Fd()) }
