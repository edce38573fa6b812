package probe

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// CanAsk says whether this system tells what a process is blocked in.
const CanAsk = true

// A table lists each process's children. It is only a guide to which processes are worth reading.
type table map[int][]int

// known spares reading all of /proc at each look. A process that is not under the shell never will be.
var known struct {
	sync.Mutex
	lastPID, seenPID string // the newest id that the kernel had given out
	parents          map[entry]int
	table            table
}

func snapshot() table {
	known.Lock()
	defer known.Unlock()
	load := readFile("/proc/loadavg")
	lastPID := load[strings.LastIndexByte(load, ' ')+1:]
	if lastPID == known.lastPID && lastPID != "" && lastPID != "0\n" {
		return known.table
	}
	parents, children := map[entry]int{}, table{}
	for _, e := range numbered("/proc") {
		parent, seen := known.parents[e]
		if !seen {
			p, _ := children.get(e.number)
			parent = p.parent
		}
		parents[e], children[parent] = parent, append(children[parent], e.number)
	}
	// A process gets its id a moment before it is listed, so only a second look is trusted.
	if lastPID == known.seenPID {
		known.lastPID = lastPID
	}
	known.seenPID = lastPID
	known.parents, known.table = parents, children
	return children
}

func (table) get(pid int) (process, bool) {
	stat := readProc(pid, "stat")
	open, shut := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	if open < 0 || shut < open {
		return process{}, false
	}
	fields := strings.Fields(stat[shut+1:])
	if len(fields) < 31 || fields[0] == "Z" {
		return process{}, false
	}
	// The numbering is that of proc(5).
	field := func(n int) int { value, _ := strconv.Atoi(fields[n-3]); return value }
	const tick = 10 * time.Millisecond
	return process{
		pid: pid, parent: field(4), group: field(5), terminal: uint64(field(7)), foreground: field(8),
		name:         stat[open+1 : shut],
		running:      fields[0] == "R" || fields[0] == "D",
		cpu:          time.Duration(field(14)+field(15)) * tick,
		controlsJobs: (field(33)|field(34))&(1<<(unix.SIGTTOU-1)) != 0,
	}, true
}

func (t table) children(pid int) []process {
	var children []process
	for _, child := range t[pid] {
		if p, ok := t.get(child); ok && p.parent == pid {
			children = append(children, p)
		}
	}
	return children
}

func arguments(pid int) []string {
	return strings.Split(strings.TrimSuffix(readProc(pid, "cmdline"), "\x00"), "\x00")
}

// Image returns a value that fork keeps and exec changes, or "" if that cannot be read.
func Image(pid int) string {
	if layout := readProc(pid, "auxv"); layout != "" {
		return layout + readProc(pid, "environ")
	}
	return ""
}

// Executable returns the path of a process's program, or "".
func Executable(pid int) string {
	path, _ := os.Readlink(procPath(pid, "exe"))
	return path
}

func procPath(pid int, name string) string { return fmt.Sprintf("/proc/%d/%s", pid, name) }

func readProc(pid int, name string) string { return readFile(procPath(pid, name)) }

// readFile returns a file's text, or "" if its process has gone or is private.
// It makes half the system calls of os.ReadFile, which are most of a probe's cost.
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

// An entry is a process or thread. The inode tells it from a later one with the same number.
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
			if rest[19] > '0' && rest[19] <= '9' {
				number, _ := strconv.Atoi(unix.ByteSliceToString(rest[19:]))
				entries = append(entries, entry{number, binary.NativeEndian.Uint64(rest)})
			}
		}
	}
	return entries
}
