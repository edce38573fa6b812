package lend

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// peerIs reports whether the process at the other end of a socket runs as user.
func peerIs(socket, user int) bool {
	peer, err := unix.GetsockoptUcred(socket, unix.SOL_SOCKET, unix.SO_PEERCRED)
	return err == nil && int(peer.Uid) == user
}

// shortPath returns another path to a folder, good while that is open.
func shortPath(folder *os.File) string { return fmt.Sprintf("/proc/self/fd/%d", folder.Fd()) }
