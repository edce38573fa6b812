package probe

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

func readProc(pid int, name string) string { return readFile(procPath(pid, name)) }

// readFile returns a file's text, or "" if its process has gone or is private.
// It makes half the system calls of os.ReadFile, which are most of a probe's cost.
// It stops at a short read, so it does not suit the long tables in /proc/net.
func readFile(path string) string {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(fd)
	var text bytes.Buffer
	var buffer [2048]byte
	for n := len(buffer); n == len(buffer); {
		n, _ = unix.Read(fd, buffer[:])
		text.Write(buffer[:max(n, 0)])
	}
	return text.String()
}

// An entry is a process, thread or descriptor. The inode tells it from a later one with the same number.
type entry struct {
	number int
	inode  uint64
}

// numbered returns the entries of a folder whose names are numbers.
func numbered(path string) (entries []entry) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	var buffer [8192]byte
	for n := 1; n > 0; {
		n, _ = unix.Getdents(fd, buffer[:])
		// Each record has the inode at 0, its own length at 16 and the name at 19.
		for rest := buffer[:max(n, 0)]; len(rest) > 0; rest = rest[binary.NativeEndian.Uint16(rest[16:]):] {
			if rest[19] >= '0' && rest[19] <= '9' {
				number, _ := strconv.Atoi(unix.ByteSliceToString(rest[19:]))
				entries = append(entries, entry{number, binary.NativeEndian.Uint64(rest)})
			}
		}
	}
	return entries
}

// valueOf returns the rest of the line that has the label.
func valueOf(text, label string) string {
	_, value, _ := strings.Cut(text, label)
	value, _, _ = strings.Cut(value, "\n")
	return strings.TrimSpace(value)
}
