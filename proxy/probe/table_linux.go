package probe

import (
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// tick is the unit of the times in /proc.
const tick = 10 * time.Millisecond

// A lineage is the parent and session that a process had when it was last read.
type lineage struct{ parent, session int }

// listing caches the lineages, so that a table does not cost a read of every process.
// That is safe because a process that is not under a shell never will be.
var listing struct {
	sync.Mutex
	completeAt, listedAt int // the newest id that the kernel had given out
	lineages             map[entry]lineage
	table                table
}

func readTable() table {
	listing.Lock()
	defer listing.Unlock()
	newest := lastPID()
	if newest == listing.completeAt && newest != 0 {
		return listing.table
	}
	entries := numbered("/proc")
	alive := map[int]bool{0: true}
	for _, e := range entries {
		alive[e.number] = true
	}
	lineages, processes := make(map[entry]lineage, len(entries)), newTable(readProcess)
	for _, e := range entries {
		l, known := listing.lineages[e]
		if !known || !alive[l.parent] {
			p, ok := readProcess(e.number)
			if !ok {
				continue
			}
			l = lineage{p.parent, p.session}
		}
		lineages[e] = l
		processes.add(e.number, l.parent, l.session)
	}
	// A process gets its id a moment before it is listed, so only a second listing is trusted.
	if newest == listing.listedAt {
		listing.completeAt = newest
	}
	listing.listedAt, listing.lineages, listing.table = newest, lineages, processes
	return processes
}

// lastPID returns the newest id in this pid namespace, or 0 under gVisor.
func lastPID() int {
	text := readFile("/proc/sys/kernel/ns_last_pid")
	if text == "" {
		text = readFile("/proc/loadavg") // the second choice, since lxcfs makes this one up
	}
	pid, _ := strconv.Atoi(strings.TrimSpace(text[strings.LastIndexByte(text, ' ')+1:]))
	return pid
}

// kernelClock returns the start time that a process would get now, and the newest id.
func kernelClock() (start int64, newest int) {
	var now unix.Timespec
	if unix.ClockGettime(unix.CLOCK_BOOTTIME, &now) != nil {
		return 0, 0
	}
	return now.Nano() / int64(tick), lastPID()
}

// age returns how long ago a process started.
func age(p process) time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now) // every kernel that Go supports has this clock
	return time.Duration(now.Nano()) - time.Duration(p.start)*tick
}

func readProcess(pid int) (process, bool) {
	stat := readProc(pid, "stat")
	open, shut := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	if open < 0 || shut < open {
		return process{}, false
	}
	fields := strings.Fields(stat[shut+1:])
	if len(fields) < 32 {
		return process{}, false
	}
	// The numbering is that of proc(5).
	field := func(n int) int64 { value, _ := strconv.ParseInt(fields[n-3], 10, 64); return value }
	state, threads := fields[0], field(20)
	if state == "X" || state == "Z" && threads <= 1 {
		return process{}, false
	}
	return process{
		pid: pid, parent: int(field(4)), group: int(field(5)), session: int(field(6)),
		terminal: uint64(field(7)), foreground: int(field(8)),
		start:        field(22),
		name:         stat[open+1 : shut],
		running:      state == "R" || state == "D",
		stopped:      state == "T",
		controlsJobs: (field(33)|field(34))&(1<<(unix.SIGTTOU-1)) != 0,
		cpu:          time.Duration(field(14)+field(15)) * tick,
	}, true
}

// Arguments returns a process's arguments, or nothing if they cannot be read.
func Arguments(pid int) []string {
	line := readProc(pid, "cmdline")
	if line == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(line, "\x00"), "\x00")
}

// ExecID returns a value that fork keeps and exec changes, or "" if that cannot be read.
func ExecID(pid int) string {
	layout := readProc(pid, "auxv")
	if layout == "" {
		return ""
	}
	return layout + readProc(pid, "environ")
}

// Executable returns the path of a process's program, or "".
func Executable(pid int) string {
	path, _ := os.Readlink(executableFile(pid))
	return path
}

// executableFile returns a path by which to read a process's program, even one that has been removed.
func executableFile(pid int) string { return procPath(pid, "exe") }
