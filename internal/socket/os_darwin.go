package socket

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// peerOf returns the user and the id of the process at the other end of a socket.
func peerOf(socket int) (user, pid int, err error) {
	peer, err := unix.GetsockoptXucred(socket, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return 0, 0, err
	}
	pid, _ = unix.GetsockoptInt(socket, unix.SOL_LOCAL, unix.LOCAL_PEERPID) // a peer that has hung up has none
	return int(peer.Uid), pid, nil
}

// shortPath returns another path to a folder, good while that is open. Under /.vol, files go by device and inode.
func shortPath(folder *os.File) string {
	var status unix.Stat_t
	_ = unix.Fstat(int(folder.Fd()), &status) // cannot fail on an open folder
	return fmt.Sprintf("/.vol/%d/%d", status.Dev, status.Ino)
}
