package probe

import (
	"slices"
	"time"
)

// A sleep between these is a step of some work. A shorter one is a loop that polls,
// as Django's reloader does, and a longer one only keeps a server alive.
const (
	shortestPause = 1500 * time.Millisecond
	longestPause  = 10 * time.Minute
)

// maxOpenFiles bounds how many of one process's descriptors are examined.
const maxOpenFiles = 512

// A socket is a TCP or UDP one.
type socket struct {
	inode      uint64 // 0 on macOS
	port       int
	remotePort int // of a TCP connection; 0 if it listens
}

// openFiles is what a process holds that bears on serving.
type openFiles struct {
	sockets   []socket
	hasSocket bool // of any kind, apart from the standard streams
	watches   bool // on files, which only Linux shows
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

// Ports returns the ports that the job's processes listen on, in order.
func (t Target) Ports() []int {
	j, _ := t.job()
	_, ports := readOpenFiles(j.all())
	return ports
}

func readOpenFiles(processes []process) (files map[int]openFiles, ports []int) {
	files = map[int]openFiles{}
	for _, p := range processes {
		files[p.pid] = openFilesOf(p.pid)
		ports = append(ports, files[p.pid].ports()...)
	}
	slices.Sort(ports)
	return files, slices.Compact(ports)
}

// addServing sets Ports, Serving and Occupied, and returns the process that serves.
func (in inspection) addServing(state *JobState, reader process) (server process, found bool) {
	files, ports := readOpenFiles(in.all())
	state.Ports = ports
	portable := in.Portable || !CanAsk
	var watches, testing bool
	for _, p := range in.awaited(state.Waits) {
		held := files[p.pid]
		held.watches = held.watches && !portable
		state.Occupied = state.Occupied || in.pauses(p) || in.awaitsReply(p, held, ports)
		held.watches = (held.watches || hasWatchFlag(p) || portable && isWatcher(p)) && !followsProcess(p)
		listens := len(held.ports()) > 0
		watches, testing = watches || held.watches, testing || len(ports) > 0 && runsTests(p)
		if (listens || held.watches) && in.timeLimit(p) == 0 && (!found || listens || len(files[server.pid].ports()) == 0) {
			server, found = p, true
		}
	}
	switch {
	case state.Waits == OnlyInput && server.pid != reader.pid:
		found = false // the question is another program's
	case testing && (!watches || state.Waits == No):
		found = false // a test runner that stays to watch also takes keys
	}
	state.Serving = found
	return server, found
}

// awaited returns the processes that the shell is waiting for.
func (in inspection) awaited(waits InputWait) []process {
	switch {
	case in.group == 0:
		return in.lastCommand()
	case len(in.foreground) == 1 && in.foreground[0].pid == in.shell.pid && waits <= Unknown:
		return in.all() // the shell is in `wait`
	}
	return slices.Concat(in.foreground, in.detached)
}

// lastCommand guesses at the foreground where there are no groups to tell it from `&`:
// it is the shell's newest child that is not a filter, and all that follows.
func (j job) lastCommand() []process {
	for i, p := range slices.Backward(j.started) {
		if p.parent == j.shell.pid && !isFilter(p) {
			return slices.DeleteFunc(slices.Clone(j.started[i:]), func(p process) bool {
				return !includes(j.ancestors(p), j.shell.pid)
			})
		}
	}
	return j.foreground
}

func (in inspection) pauses(p process) bool {
	if p.name == "sleep" {
		return sleepOf(p) < longestPause
	}
	sleep := in.activity(p).sleep
	return sleep > shortestPause && sleep < longestPause
}

// awaitsReply reports whether a process is some server's client. A connection does not show that
// by itself, since a server may keep one to its database.
func (in inspection) awaitsReply(p process, held openFiles, jobPorts []int) bool {
	serves := held.watches || len(held.ports()) > 0
	blockedOn := in.activity(p).sockets
	return slices.ContainsFunc(held.sockets, func(s socket) bool {
		if s.remotePort == 0 || slices.Contains(jobPorts, s.port) {
			return false // it listens, or was accepted
		}
		return !serves || slices.Contains(jobPorts, s.remotePort) || len(blockedOn) == 1 && blockedOn[0] == s.inode
	})
}
