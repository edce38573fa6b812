package proxy

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// These calls return at once or nearly so, and go behind the Go scheduler's back. Told of them,
// it would wake other threads at each step, which costs a small call a quarter of its time.

func read(fd int, p []byte) (int, error) {
	n, _, errno := unix.RawSyscall(unix.SYS_READ, uintptr(fd), uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)))
	return result(n, errno)
}

func write(fd int, p []byte) (int, error) {
	n, _, errno := unix.RawSyscall(unix.SYS_WRITE, uintptr(fd), uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)))
	return result(n, errno)
}

func selectBriefly(count int, readable, writable *unix.FdSet, timeout *unix.Timeval) (int, error) {
	limit := unix.NsecToTimespec(timeout.Nano())
	n, _, errno := unix.RawSyscall6(unix.SYS_PSELECT6, uintptr(count),
		uintptr(unsafe.Pointer(readable)), uintptr(unsafe.Pointer(writable)), 0, uintptr(unsafe.Pointer(&limit)), 0)
	return result(n, errno)
}

func result(n uintptr, errno unix.Errno) (int, error) {
	if errno != 0 {
		return -1, errno
	}
	return int(n), nil
}
