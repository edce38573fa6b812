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
	files.isPrivate = len(open) == 0 && isPrivate(pid)
	for _, fd := range open[:min(len(open), maxOpenFiles)] {
		number := strconv.Itoa(fd.number)
		path := procPath(pid, "fd/"+number)
		target, _ := os.Readlink(path)
		if inode, ok := strings.CutPrefix(target, "socket:["); ok {
			n, _ := strconv.ParseUint(strings.TrimSuffix(inode, "]"), 10, 64)
			sockets[n] = path
			if fd.number > 2 {
				files.socketCount++
			}
		} else if target == "anon_inode:inotify" || target == "anon_inode:[fanotify]" {
			// Each watched file has a line with its device.
			files.watches = files.watches || strings.Contains(readProc(pid, "fdinfo/"+number), " sdev:")
		}
	}
	files.sockets = internetSockets(pid, sockets)
	return files
}

// readsPipe reports whether a process's standard input is a pipe.
func readsPipe(pid int) bool {
	file, ok := statDescriptor(pid, 0)
	return ok && file.Mode&unix.S_IFMT == unix.S_IFIFO
}

// getModes is the ioctl that reads a terminal's modes.
const getModes = unix.TCGETS

// terminalPath returns a path to the pseudo-terminal that is one of a process's standard streams, or "".
func terminalPath(p process) string {
	const firstMajor, lastMajor = 136, 143
	for fd := range 3 {
		file, ok := statDescriptor(p.pid, fd)
		major := unix.Major(file.Rdev)
		if ok && file.Mode&unix.S_IFMT == unix.S_IFCHR && major >= firstMajor && major <= lastMajor {
			return procPath(p.pid, "fd/"+strconv.Itoa(fd))
		}
	}
	return ""
}

// holdsBothEnds reports whether a pipe or socket leads back to the process, which uses it to wake itself.
// The ends of a pipe share an inode, and those of a socket pair get consecutive ones.
func holdsBothEnds(pid, fd int, file *unix.Stat_t) bool {
	open := numbered(procPath(pid, "fd"))
	return slices.ContainsFunc(open[:min(len(open), maxDescriptors)], func(e entry) bool {
		other, ok := statDescriptor(pid, e.number)
		if !ok || e.number == fd || other.Dev != file.Dev {
			return false
		}
		if file.Mode&unix.S_IFMT == unix.S_IFIFO {
			return other.Ino == file.Ino
		}
		return other.Ino == file.Ino+1 || other.Ino == file.Ino-1
	})
}

// leadsToAnotherProcess reports whether one of the descriptors is a socket or a pipe whose other end is elsewhere.
func leadsToAnotherProcess(pid int, fds []int) bool {
	return slices.ContainsFunc(fds[:min(len(fds), maxDescriptors)], func(fd int) bool {
		file, ok := statDescriptor(pid, fd)
		kind := file.Mode & unix.S_IFMT
		return ok && (kind == unix.S_IFSOCK || kind == unix.S_IFIFO) && !holdsBothEnds(pid, fd, &file)
	})
}
