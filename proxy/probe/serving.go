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

// longestRerun is how long a server's new child counts as being at work, though it seems idle.
// After that it is taken for a helper that stays.
const longestRerun = 10 * time.Second

// addServing sets Ports, Serving, Occupied and Reruns, and returns the process that serves.
func (in inspection) addServing(state *JobState, reader process) (server process, found bool) {
	files, ports := in.readOpenFiles(in.job)
	awaited := in.awaited(state.Waits)
	servers := slices.DeleteFunc(slices.Clone(awaited), func(p process) bool { return !files[p.pid].listens() && !in.watches(p, files[p.pid]) })

	// A launcher such as npm waits for its child, whatever connections it has left open.
	launchers := in.ancestors(reader)
	for _, p := range servers {
		launchers = append(launchers, in.ancestors(p)...)
	}
	state.Ports = ports
	state.Occupied = slices.ContainsFunc(awaited, func(p process) bool {
		hasOtherPurpose := includes(servers, p.pid) || includes(launchers, p.pid) && (len(servers) > 0 || state.Waits > No)
		return in.pauses(p) || !followsStream(p) && in.awaitsReply(p, files[p.pid], ports, hasOtherPurpose)
	})
	state.Reruns = slices.ContainsFunc(leaves(awaited), func(p process) bool { return in.isRerun(p, servers) })

	server, found = in.mainServer(servers, files)
	runsTestServer := len(ports) > 0 && slices.ContainsFunc(awaited, runsTests)
	watches := slices.ContainsFunc(servers, func(p process) bool { return in.watches(p, files[p.pid]) })
	switch {
	case state.Waits == OnlyInput && server.pid != reader.pid:
		found = false // the question is another program's
	case runsTestServer && (!watches || state.Waits == No):
		found = false // a test runner that stays to watch also takes keys
	case state.Relays, state.Stopped:
		found = false
	}
	state.Serving = found
	return server, found
}

// watches reports whether p waits for files to change, or follows a stream of events.
func (in inspection) watches(p process, files openFiles) bool {
	if followsProcess(p) {
		return false
	}
	if hasWatchFlag(p) || followsStream(p) {
		return true
	}
	if in.Portable || !CanAsk || files.isPrivate {
		return isWatcher(p)
	}
	return files.watches
}

// mainServer returns the last server that listens, or else the last that watches. None under timeout(1) counts.
func (j job) mainServer(servers []process, files map[int]openFiles) (server process, found bool) {
	for _, p := range servers {
		if j.timeLimit(p) == 0 && (files[p.pid].listens() || !files[server.pid].listens()) {
			server, found = p, true
		}
	}
	return server, found
}

// isRerun reports whether p was started a moment ago by a server that was already up, as a test's worker is.
func (j job) isRerun(p process, servers []process) bool {
	if includes(servers, p.pid) || age(p) >= longestRerun {
		return false
	}
	for _, above := range j.ancestors(p) {
		if includes(servers, above.pid) {
			return age(above)-age(p) >= steadyIdle
		}
	}
	return false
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

// pauses reports whether p sleeps as a step of some work.
func (in inspection) pauses(p process) bool {
	if p.name == "sleep" {
		return sleepOf(p) < longestPause
	}
	sleep := in.activity(p).sleep
	return sleep > shortestPause && sleep < longestPause
}

// awaitsReply reports whether a process is some server's client. If the process has another purpose, a connection
// does not show that by itself: a server may keep one to its database, and npm keeps one to its registry.
func (in inspection) awaitsReply(p process, files openFiles, jobPorts []int, hasOtherPurpose bool) bool {
	return slices.ContainsFunc(files.sockets, func(s socket) bool {
		if s.remotePort == 0 || slices.Contains(jobPorts, s.port) {
			return false // it listens, or was accepted
		}
		return !hasOtherPurpose || slices.Contains(jobPorts, s.remotePort) || s.inode != 0 && s.inode == in.activity(p).onlySocket
	})
}
