package probe

import (
	"encoding/binary"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// CanAsk says whether this system tells what a process is blocked in.
const CanAsk = false

func askKernel(int, input) activity { return activity{waits: Unknown} }

// kernelClock would return the newest process id, which macOS does not give.
func kernelClock() (start int64, newest int) { return 0, 0 }

func readTable() table {
	const stopped, zombie = 4, 5
	all := map[int]process{}
	processes := newTable(func(pid int) (process, bool) {
		p, found := all[pid]
		if found {
			p.cpu, p.running = usage(pid)
			p.running = p.running && !p.stopped
		}
		return p, found
	})
	entries, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // an empty table means that nothing waits
	for i := range entries {
		entry := &entries[i]
		if entry.Proc.P_stat == zombie || entry.Proc.P_pid == 0 {
			continue
		}
		p := process{
			pid: int(entry.Proc.P_pid), parent: int(entry.Eproc.Ppid), group: int(entry.Eproc.Pgid),
			terminal: uint64(max(entry.Eproc.Tdev, 0)), foreground: int(entry.Eproc.Tpgid),
			start:        entry.Proc.P_starttime.Nano(),
			name:         unix.ByteSliceToString(entry.Proc.P_comm[:]),
			stopped:      entry.Proc.P_stat == stopped,
			controlsJobs: (entry.Proc.P_sigignore|entry.Proc.P_sigcatch)&(1<<(unix.SIGTTOU-1)) != 0,
		}
		p.session, _ = unix.Getsid(p.pid) // the table has no session ids
		all[p.pid] = p
		processes.add(p.pid, p.parent, p.session)
	}
	return processes
}

// ticksPerSecond is the unit of CPU times, which is not the nanosecond on Apple silicon.
var ticksPerSecond = sync.OnceValue(func() float64 {
	if frequency, err := unix.SysctlUint64("hw.tbfrequency"); err == nil && frequency > 0 {
		return float64(frequency)
	}
	return float64(time.Second)
})

// usage reads struct proc_taskinfo, which is refused for other users' processes.
func usage(pid int) (cpu time.Duration, running bool) {
	const size, userTime, systemTime, runningThreads = 96, 16, 24, 88
	info := procInfo(aboutProcess, pid, taskInfo, 0, size)
	if len(info) < size {
		return 0, false
	}
	ticks := binary.NativeEndian.Uint64(info[userTime:]) + binary.NativeEndian.Uint64(info[systemTime:])
	return time.Duration(float64(ticks) / ticksPerSecond() * float64(time.Second)), int32At(info, runningThreads) > 0
}

// age returns how long ago a process started.
func age(p process) time.Duration { return time.Since(time.Unix(0, p.start)) }

// Arguments returns a process's arguments, or nothing if they cannot be read.
func Arguments(pid int) []string {
	// The kernel gives a count, the program's path, padding, the arguments and then the environment.
	raw, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(raw) < 4 {
		return nil
	}
	_, rest, _ := strings.Cut(string(raw[4:]), "\x00")
	args := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return args[:min(len(args), int(binary.NativeEndian.Uint32(raw)))]
}

// Executable returns the path of a process's program, or "".
func Executable(pid int) string {
	// This flavor reports a length of 0 even when it succeeds.
	path := make([]byte, unix.PathMax)
	callProcInfo(aboutProcess, pid, programPath, 0, path)
	return unix.ByteSliceToString(path)
}

// executableFile returns a path by which to read a process's program.
func executableFile(pid int) string { return Executable(pid) }

// ExecID would return a value that fork keeps and exec changes. macOS has none.
func ExecID(int) string { return "" }
