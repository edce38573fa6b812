package probe

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// descriptorInfoSize is enough for each flavor that is asked for.
const descriptorInfoSize = 1024

// A descriptor comes with the flavor of proc_info that describes it.
type descriptor struct{ number, flavor int }

// listDescriptors returns a process's files, sockets and pipes.
func listDescriptors(pid int) []descriptor {
	const entrySize, vnode, socket, pipe = 8, 1, 2, 6 // struct proc_fdinfo, and its types
	flavors := map[int]int{vnode: vnodeInfo, socket: socketInfo, pipe: pipeInfo}
	var open []descriptor
	for list := procInfo(aboutProcess, pid, descriptorList, 0, entrySize*maxOpenFiles); len(list) >= entrySize; list = list[entrySize:] {
		if flavor, ok := flavors[int32At(list, 4)]; ok {
			open = append(open, descriptor{int32At(list, 0), flavor})
		}
	}
	return open
}

// Folder returns a process's working folder, or "" if that cannot be read or has been removed.
func Folder(pid int) string {
	const size, path = 2352, 152 // struct proc_vnodepathinfo
	info := procInfo(aboutProcess, pid, folderInfo, 0, size)
	if len(info) < size {
		return ""
	}
	// The kernel builds the path from cached names, so it gives one for a removed folder too.
	folder := unix.ByteSliceToString(info[path:])
	if _, err := os.Stat(folder); errors.Is(err, os.ErrNotExist) {
		return ""
	}
	return folder
}

// Descriptors returns a process's descriptors above 2 that its children would inherit, in order.
// It returns nil if they cannot be read.
func Descriptors(pid int) []int {
	const size, status, closeOnExec = 24, 4, 2 // struct proc_fileinfo, which starts each flavor
	open := listDescriptors(pid)
	if len(open) == 0 {
		return nil
	}
	inherited := []int{}
	for _, fd := range open {
		info := procInfo(aboutDescriptor, pid, fd.flavor, fd.number, descriptorInfoSize)
		if fd.number > 2 && len(info) >= size && int32At(info, status)&closeOnExec == 0 {
			inherited = append(inherited, fd.number)
		}
	}
	return inherited
}

func openFilesOf(pid int) openFiles {
	const (
		protocol, kind, remotePort, localPort, tcpState = 180, 256, 264, 268, 344 // struct socket_fdinfo
		kindInternet, kindTCP, listening                = 1, 2, 1
	)
	var files openFiles
	for _, fd := range listDescriptors(pid) {
		if fd.flavor != socketInfo {
			continue
		}
		if fd.number > 2 {
			files.socketCount++
		}
		info := procInfo(aboutDescriptor, pid, socketInfo, fd.number, descriptorInfoSize)
		if len(info) < tcpState+4 {
			continue
		}
		s := socket{port: int(binary.BigEndian.Uint16(info[localPort:])), remotePort: int(binary.BigEndian.Uint16(info[remotePort:]))}
		isTCP := int32At(info, kind) == kindTCP && (s.remotePort != 0 || int32At(info, tcpState) == listening)
		isUDP := int32At(info, kind) == kindInternet && int32At(info, protocol) == unix.IPPROTO_UDP && s.remotePort == 0
		if s.port != 0 && (isTCP || isUDP) {
			files.sockets = append(files.sockets, s)
		}
	}
	return files
}

// readsPipe reports whether a process's standard input is a pipe.
func readsPipe(pid int) bool { return slices.Contains(listDescriptors(pid), descriptor{0, pipeInfo}) }

// getModes is the ioctl that reads a terminal's modes.
const getModes = unix.TIOCGETA

// terminalPath returns the path of a process's pseudo-terminal, or "".
func terminalPath(p process) string {
	if p.terminal == 0 {
		return ""
	}
	return fmt.Sprintf("/dev/ttys%03d", unix.Minor(p.terminal))
}

// leadsToAnotherProcess is never asked, since macOS does not tell which descriptors a process waits for.
func leadsToAnotherProcess(int, []int) bool { return false }

// listeners, currentListeners and newListenersOf would find the ports of another user's process, which is not done on macOS.
type listeners struct{}

func currentListeners() func() listeners { return nil }

func newListenersOf(int, Mark) []socket { return nil }
