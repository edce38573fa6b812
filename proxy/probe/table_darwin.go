package probe

import (
	"encoding/binary"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// CanAsk says whether this system tells what a process is blocked in.
const CanAsk = false

// A table is a list of every process.
type table []process

func (t table) get(pid int) (process, bool) {
	if i := slices.IndexFunc(t, func(p process) bool { return p.pid == pid }); i >= 0 {
		return t[i], true
	}
	return process{}, false
}

func (t table) children(pid int) []process {
	return slices.DeleteFunc(slices.Clone(t), func(p process) bool { return p.parent != pid || p.pid == pid })
}

func snapshot() table {
	const zombie = 5
	entries, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // an empty table means that nothing waits
	var all table
	for i := range entries {
		if entry := &entries[i]; entry.Proc.P_stat != zombie {
			all = append(all, process{
				pid: int(entry.Proc.P_pid), parent: int(entry.Eproc.Ppid), group: int(entry.Eproc.Pgid),
				terminal: uint64(max(entry.Eproc.Tdev, 0)), foreground: int(entry.Eproc.Tpgid),
				name:         unix.ByteSliceToString(entry.Proc.P_comm[:]),
				controlsJobs: (entry.Proc.P_sigignore|entry.Proc.P_sigcatch)&(1<<(unix.SIGTTOU-1)) != 0,
			})
		}
	}
	return all
}

// procArgs returns a process's program and arguments. The kernel gives a count, the path, padding, then the arguments.
func procArgs(pid int) (path string, args []string) {
	raw, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(raw) < 4 {
		return "", nil
	}
	path, rest, _ := strings.Cut(string(raw[4:]), "\x00")
	args = strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return path, args[:min(len(args), int(binary.NativeEndian.Uint32(raw)))]
}

func arguments(pid int) []string {
	_, args := procArgs(pid)
	return args
}

// Executable returns the path of a process's program, or "".
func Executable(pid int) string {
	path, _ := procArgs(pid)
	return path
}

// Image would return a value that fork keeps and exec changes. There is none to be had.
func Image(int) string { return "" }

func ask(p process, _ input) activity { return activity{waits: Unknown, running: p.running} }
