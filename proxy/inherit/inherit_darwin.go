package inherit

import (
	"errors"
	"os"
	"syscall"
)

// Descriptor would return a copy of another process's descriptor.
func Descriptor(int, int) (*os.File, error) {
	return nil, errors.ErrUnsupported
}

// SetNewestJob would change $! in an idle bash.
func SetNewestJob(int, int, int) error { return errors.ErrUnsupported }

// An Exit would learn the status of a process that is not dshell's child.
type Exit struct{}

// WatchExit returns an Exit that never knows.
func WatchExit(int) Exit { return Exit{} }

// Status returns false.
func (Exit) Status() (status syscall.WaitStatus, known bool) { return 0, false }

// Close does nothing.
func (Exit) Close() {}
