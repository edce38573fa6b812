package probe

import (
	"encoding/binary"
	"syscall"
	"unsafe"
)

// The calls of proc_info and their flavors, from <sys/proc_info.h>.
const (
	aboutProcess   = 2
	descriptorList = 1
	taskInfo       = 4
	folderInfo     = 9
	programPath    = 11

	aboutDescriptor = 3
	vnodeInfo       = 1
	socketInfo      = 3
	pipeInfo        = 6
)

// procInfo returns up to size bytes about a process or one of its descriptors, or none on an error.
func procInfo(call, pid, flavor, arg, size int) []byte {
	buffer := make([]byte, size)
	return buffer[:callProcInfo(call, pid, flavor, arg, buffer)]
}

// callProcInfo makes the system call behind libproc, which would need cgo. It returns the length that the kernel reports.
func callProcInfo(call, pid, flavor, arg int, buffer []byte) int {
	n, _, errno := syscall.Syscall6(syscall.SYS_PROC_INFO, uintptr(call), uintptr(pid), uintptr(flavor), uintptr(arg),
		uintptr(unsafe.Pointer(&buffer[0])), uintptr(len(buffer)))
	if errno != 0 {
		return 0
	}
	return min(int(n), len(buffer))
}

func int32At(data []byte, offset int) int {
	return int(int32(binary.NativeEndian.Uint32(data[offset:])))
}
