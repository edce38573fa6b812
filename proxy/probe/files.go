package probe

import "slices"

// maxOpenFiles bounds how many of one process's descriptors are examined.
const maxOpenFiles = 512

// A socket is a TCP or UDP one.
type socket struct {
	inode      uint64 // 0 on macOS
	port       int
	remotePort int // of a TCP connection; 0 if it listens
}

// openFiles is what a process holds that bears on serving and relaying.
type openFiles struct {
	sockets     []socket
	socketCount int  // of every kind, apart from the standard streams
	watches     bool // it has a watch on files, which only Linux shows
	isPrivate   bool // its descriptors cannot be read
}

func (f openFiles) ports() []int {
	var ports []int
	for _, s := range f.sockets {
		if s.remotePort == 0 {
			ports = append(ports, s.port)
		}
	}
	return ports
}

func (f openFiles) listens() bool { return len(f.ports()) > 0 }

// Ports returns the ports that the job's processes listen on, in order.
func (t Target) Ports() []int {
	j, _ := t.job()
	_, ports := t.readOpenFiles(j)
	return ports
}

// readOpenFiles returns what each of the job's processes holds, and all their ports in order.
func (t Target) readOpenFiles(j job) (files map[int]openFiles, ports []int) {
	files = map[int]openFiles{}
	for _, p := range j.all() {
		held := openFilesOf(p.pid)
		if held.isPrivate && !isLauncher(p) && !isFilter(p) && p.name != "sleep" {
			held.sockets = newListenersOf(p.pid, t.Since)
		}
		files[p.pid], ports = held, append(ports, held.ports()...)
	}
	slices.Sort(ports)
	return files, slices.Compact(ports)
}
