package lend

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// socketName has the lender's process id, and a random number because containers can share a folder and an id.
const socketName = "lend-%d-%x.sock"

func newSocketPath(folder string) string {
	return filepath.Join(folder, fmt.Sprintf(socketName, os.Getpid(), rand.Uint32()))
}

// lenderOf returns the process id in a lender's socket path, or 0 for any other path.
func lenderOf(path string) int {
	var pid, random uint32
	if _, err := fmt.Sscanf(filepath.Base(path), socketName, &pid, &random); err != nil {
		return 0
	}
	return int(pid)
}

// socketPaths lists the lenders' sockets, live or not.
func socketPaths(folder string) []string {
	var paths []string
	entries, _ := os.ReadDir(folder) // with no folder there is no lender
	for _, entry := range entries {
		if entry.Type() == os.ModeSocket && lenderOf(entry.Name()) != 0 {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

// removeStale removes the sockets of lenders that were killed. A refused connection alone is no proof: a lender
// that is just starting refuses too, as does a busy one on macOS.
func removeStale(folder string) {
	for _, path := range socketPaths(folder) {
		if unix.Kill(lenderOf(path), 0) != unix.ESRCH {
			continue
		}
		switch fd, err := dial(path); err {
		case nil:
			_ = unix.Close(fd)
		case unix.ECONNREFUSED:
			_ = os.Remove(path)
		}
	}
}
