package probe

import (
	"maps"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Reading /proc/net/tcp takes milliseconds, so what it said of a socket is kept. One that was
// not in it may yet listen or connect, so that answer is kept for less long.
const (
	keepListed   = 30 * time.Second
	keepUnlisted = time.Second
)

// An ownedSocket is a socket with the id of the user who opened it.
type ownedSocket struct {
	socket
	user int
}

type keptSocket struct {
	socket
	listed bool
	until  time.Time
}

var kept = struct {
	sync.Mutex
	sockets map[uint64]keptSocket
}{sockets: map[uint64]keptSocket{}}

// internetSockets returns those of a process's sockets that listen or are TCP connections.
// It takes the inode of each, with its path in /proc.
func internetSockets(pid int, paths map[uint64]string) []socket {
	if len(paths) == 0 {
		return nil
	}
	kept.Lock()
	defer kept.Unlock()
	now := time.Now()
	maps.DeleteFunc(kept.sockets, func(_ uint64, s keptSocket) bool { return now.After(s.until) })
	var sockets []socket
	tables := map[string]map[uint64]ownedSocket{}
	for inode, path := range paths {
		s, known := kept.sockets[inode]
		if !known {
			s = keptSocket{until: now.Add(keepUnlisted)}
			for _, name := range tablesFor(path) {
				if tables[name] == nil {
					tables[name] = readSockets(pid, name)
				}
				if found, ok := tables[name][inode]; ok {
					s = keptSocket{found.socket, true, now.Add(keepListed)}
				}
			}
			kept.sockets[inode] = s
		}
		if s.listed {
			sockets = append(sockets, s.socket)
		}
	}
	return sockets
}

// tablesFor returns the files in /proc/net that could list a socket.
func tablesFor(path string) []string {
	var protocol [32]byte
	if _, err := unix.Getxattr(path, "system.sockprotoname", protocol[:]); err != nil {
		return []string{"tcp", "tcp6", "udp", "udp6"}
	}
	return map[string][]string{
		"TCP": {"tcp"}, "TCPv6": {"tcp6"}, "MPTCP": {"tcp"}, "MPTCPv6": {"tcp6"}, "UDP": {"udp"}, "UDPv6": {"udp6"},
	}[unix.ByteSliceToString(protocol[:])]
}

func readSockets(pid int, name string) map[uint64]ownedSocket {
	const listening = "0A"
	sockets := map[uint64]ownedSocket{}
	text, _ := os.ReadFile(procPath(pid, "net/"+name)) // a kernel may lack IPv6
	for line := range strings.Lines(string(text)) {
		fields := strings.Fields(line)
		if len(fields) < 10 {
			continue
		}
		s := ownedSocket{socket: socket{port: portOf(fields[1]), remotePort: portOf(fields[2])}}
		s.inode, _ = strconv.ParseUint(fields[9], 10, 64)
		s.user, _ = strconv.Atoi(fields[7])
		wanted := s.remotePort == 0
		if strings.HasPrefix(name, "tcp") {
			wanted = s.remotePort != 0 || fields[3] == listening
		}
		if wanted && s.port != 0 {
			sockets[s.inode] = s
		}
	}
	return sockets
}

func portOf(address string) int {
	_, hex, _ := strings.Cut(address, ":")
	port, _ := strconv.ParseUint(hex, 16, 16)
	return int(port)
}
