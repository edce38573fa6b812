package lend

import (
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// prepare returns the socket that open makes, set not to block and not to be inherited.
func prepare(open func() (int, error)) (int, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, err := open()
	if err == nil {
		unix.CloseOnExec(fd)
		_ = unix.SetNonblock(fd, true) // cannot fail on a new socket
	}
	return fd, err
}

func accept(listener int) (int, error) {
	return prepare(func() (int, error) {
		fd, _, err := unix.Accept(listener)
		return fd, err
	})
}

// socketAt returns a new socket that attach has bound or connected to path, however long that is.
func socketAt(path string, attach func(int, unix.Sockaddr) error) (int, error) {
	if len(path) >= len(unix.RawSockaddrUnix{}.Path) {
		folder, err := os.Open(filepath.Dir(path))
		if err != nil {
			return -1, err
		}
		defer folder.Close()
		path = filepath.Join(shortPath(folder), filepath.Base(path))
	}
	fd, err := prepare(func() (int, error) { return unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0) })
	if err != nil {
		return -1, err
	}
	if err := attach(fd, &unix.SockaddrUnix{Name: path}); err != nil {
		_ = unix.Close(fd)
		return -1, err
	}
	return fd, nil
}

func listen(path string) (*os.File, error) {
	fd, err := socketAt(path, func(fd int, address unix.Sockaddr) error {
		if err := unix.Bind(fd, address); err != nil {
			return err
		}
		if err := unix.Listen(fd, unix.SOMAXCONN); err != nil {
			return err
		}
		return unix.Chmod(path, 0o600)
	})
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}

// dial connects to a lender. It takes only the user's own: another could read all that is typed into its terminal.
func dial(path string) (int, error) {
	fd, err := socketAt(path, unix.Connect)
	if err == nil && !ownedByUser(path) {
		_ = unix.Close(fd)
		return -1, unix.EACCES
	}
	return fd, err
}

// ownedByUser asks the file and not the peer, because macOS forgets a peer that has answered and hung up.
func ownedByUser(path string) bool {
	var status unix.Stat_t
	return unix.Lstat(path, &status) == nil && int(status.Uid) == os.Geteuid()
}
