package inherit

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Descriptor returns a copy of another process's descriptor.
func Descriptor(pid, fd int) (*os.File, error) {
	info, err := os.ReadFile(fmt.Sprintf("/proc/%d/fdinfo/%d", pid, fd))
	if err != nil {
		return nil, err
	}
	var offset int64
	var flags int
	if _, err := fmt.Sscanf(string(info), "pos:\t%d\nflags:\t%o", &offset, &flags); err != nil {
		return nil, err
	}
	path := fmt.Sprintf("/proc/%d/fd/%d", pid, fd)
	if process, err := unix.PidfdOpen(pid, 0); err == nil {
		defer unix.Close(process)
		if copied, err := unix.PidfdGetfd(process, fd, 0); err == nil {
			return os.NewFile(uintptr(copied), path), nil
		}
	}
	// Docker denies that call. A file that is opened anew shares no offset and no lock, but is the same file.
	copied, err := unix.Open(path, flags&(unix.O_ACCMODE|unix.O_APPEND)|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	_, _ = unix.Seek(copied, offset, io.SeekStart) // a pipe has no offset
	_ = unix.SetNonblock(copied, false)
	return os.NewFile(uintptr(copied), path), nil
}

// newestJobSymbol is bash's variable for $!. Bash exports its symbols, for loadable builtins.
const newestJobSymbol = "last_asynchronous_pid"

// SetNewestJob changes $! in an idle bash from one id to another, or with 0 to none. No builtin can do that.
// It writes only if it finds the old id there.
func SetNewestJob(pid, from, to int) error {
	address, err := addressOf(pid, newestJobSymbol)
	if err != nil {
		return err
	}
	// Landlock would deny writing to /proc/PID/mem, as it does any other file.
	var value int32
	local := []unix.Iovec{{Base: (*byte)(unsafe.Pointer(&value)), Len: 4}}
	remote := []unix.RemoteIovec{{Base: address, Len: 4}}
	if _, err := unix.ProcessVMReadv(pid, local, remote, 0); err != nil {
		return err
	}
	if int(value) != from {
		return errors.New("$! is not where it should be")
	}
	value = int32(cmp.Or(to, -1))
	_, err = unix.ProcessVMWritev(pid, local, remote, 0)
	return err
}

// addressOf returns where a process has one of its program's exported variables.
func addressOf(pid int, name string) (uintptr, error) {
	path := fmt.Sprintf("/proc/%d/exe", pid)
	program, err := elf.Open(path)
	if err != nil {
		return 0, err
	}
	defer program.Close()
	symbols, err := program.DynamicSymbols()
	if err != nil {
		return 0, err
	}
	for _, symbol := range symbols {
		if symbol.Name == name {
			entry, err := entryPoint(pid)
			return uintptr(symbol.Value + entry - program.Entry), err
		}
	}
	return 0, fmt.Errorf("%s has no symbol %s", path, name)
}

// entryPoint returns the address at which a process's program began, which shows where that was loaded.
func entryPoint(pid int) (uint64, error) {
	const entryKey, pairSize = 9, 16 // AT_ENTRY
	pairs, err := os.ReadFile(fmt.Sprintf("/proc/%d/auxv", pid))
	for ; len(pairs) >= pairSize; pairs = pairs[pairSize:] {
		if binary.NativeEndian.Uint64(pairs) == entryKey {
			return binary.NativeEndian.Uint64(pairs[8:]), nil
		}
	}
	return 0, errors.Join(errors.ErrUnsupported, err)
}

// An Exit learns the status of a process that is not dshell's child, on Linux 6.15 and later.
type Exit struct{ file *os.File }

// WatchExit starts to watch a live process.
func WatchExit(pid int) Exit {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return Exit{}
	}
	return Exit{os.NewFile(uintptr(fd), "pidfd")}
}

// Status returns how the process ended, once its parent has reaped it.
func (e Exit) Status() (status syscall.WaitStatus, known bool) {
	if e.file == nil {
		return 0, false
	}
	info := unix.PidfdInfo{Mask: unix.PIDFD_INFO_EXIT}
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, e.file.Fd(), unix.PIDFD_GET_INFO, uintptr(unsafe.Pointer(&info)))
	return syscall.WaitStatus(info.Exit_code), errno == 0 && info.Mask&unix.PIDFD_INFO_EXIT != 0
}

// Close stops watching.
func (e Exit) Close() { _ = e.file.Close() }
