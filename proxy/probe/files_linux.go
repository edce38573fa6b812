package probe

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Folder returns a process's working folder, or "" if that cannot be read or has been removed.
func Folder(pid int) string {
	path, _ := os.Readlink(procPath(pid, "cwd"))
	if strings.HasSuffix(path, " (deleted)") {
		if _, err := os.Stat(path); err != nil {
			return ""
		}
	}
	return path
}

// Descriptors returns a process's descriptors above 2 that its children would inherit, in order.
// It returns nil if they cannot be read.
func Descriptors(pid int) []int {
	open := numbered(procPath(pid, "fd"))
	if len(open) == 0 {
		return nil
	}
	inherited := []int{}
	for _, fd := range open {
		if fd.number <= 2 {
			continue
		}
		flags, err := strconv.ParseUint(valueOf(readProc(pid, "fdinfo/"+strconv.Itoa(fd.number)), "flags:"), 8, 64)
		if err == nil && flags&unix.O_CLOEXEC == 0 {
			inherited = append(inherited, fd.number)
		}
	}
	slices.Sort(inherited)
	return inherited
}

func openFilesOf(pid int) openFiles {
	var files openFiles
	sockets := map[uint64]string{}
	open := numbered(procPath(pid, "fd"))
	for _, fd := range open[:min(len(open), maxOpenFiles)] {
		number := strconv.Itoa(fd.number)
		path := procPath(pid, "fd/"+number)
		target, _ := os.Readlink(path)
		if inode, ok := strings.CutPrefix(target, "socket:["); ok {
			n, _ := strconv.ParseUint(strings.TrimSuffix(inode, "]"), 10, 64)
			sockets[n] = path
		} else if target == "anon_inode:inotify" || target == "anon_inode:[fanotify]" {
			// Each watched file has a line with its device.
			files.watches = files.watches || strings.Contains(readProc(pid, "fdinfo/"+number), " sdev:")
		}
	}
	files.sockets = internetSockets(pid, sockets)
	return files
}
