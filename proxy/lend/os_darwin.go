package lend

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// peerIs reports whether the process at the other end of a socket runs as user.
func peerIs(socket, user int) bool {
	peer, err := unix.GetsockoptXucred(socket, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	return err == nil && int(peer.Uid) == user
}

// shortPath returns another path to a folder, good while that is open. Under /.vol, files go by device and inode.
func shortPath(folder *os.File) string {
	var status unix.Stat_t
	_ = unix.Fstat(int(folder.Fd()), &status) // cannot fail on an open folder
	return fmt.Sprintf("/.vol/%d/%d", status.Dev, status.Ino)
}
