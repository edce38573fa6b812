package proxy

import "golang.org/x/sys/unix"

// macOS has no raw system calls.

var read, write = unix.Read, unix.Write

func selectBriefly(count int, readable, writable *unix.FdSet, timeout *unix.Timeval) (int, error) {
	return unix.Select(count, readable, writable, nil, timeout)
}
