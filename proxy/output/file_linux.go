package output

import (
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// createUnnamed makes a file that link can put at path.
func createUnnamed(path string) (*os.File, error) {
	file, err := os.OpenFile(filepath.Dir(path), os.O_RDWR|os.O_APPEND|unix.O_TMPFILE, 0o600)
	if err != nil {
		return createUnlinked(path)
	}
	return file, nil
}

func link(file *os.File, path string) error {
	return unix.Linkat(unix.AT_FDCWD, "/proc/self/fd/"+strconv.Itoa(int(file.Fd())), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
}
