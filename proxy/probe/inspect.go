package probe

import (
	"cmp"
	"slices"
	"time"
)

// An input is the terminal or pipe that a shell gives its commands.
type input struct{ terminal, pipe uint64 }

// An activity is what the threads of one process are doing.
type activity struct {
	waits           InputWait
	stdin           Stdin
	longTimeout     bool
	wakeups         uint64
	running         bool
	hasTimers       bool  // a thread that does not read the input waits for a timer or a socket
	awaitsSocket    bool  // a thread that does not read the input waits for a socket
	waitedWithInput []int // the descriptors of the wait that includes the input

	// These describe the main thread.
	plainRead  bool          // it is in read(2) on the input
	setsModes  bool          // it is in ioctl(2) on the input
	sleep      time.Duration // how long it sleeps for
	onSocket   bool          // it waits for a socket
	onlySocket uint64        // that socket's inode, if it waits for nothing else
}

// An inspection is one look at a job.
type inspection struct {
	Target
	job
	doing map[int]activity
}

// Inspect returns the state of the shell's foreground job, or of Target.Group.
func (t Target) Inspect() JobState {
	j, found := t.job()
	if !found || len(j.foreground) == 0 {
		return JobState{Gone: !found}
	}
	in := inspection{Target: t, job: j, doing: map[int]activity{}}
	reader := in.findReader()
	state := in.summarize(reader)
	if leader, ok := j.innerTerminal(); ok && in.activity(reader).waits > No {
		return t.inspectInnerTerminal(leader, state)
	}
	if t.isInBackground(j.shell) || reader.stopped && t.Group != 0 {
		state.Waits, state.Stdin, state.IsShell = No, NotOnStdin, false
	}
	if state.Waits > No && !state.IsShell && in.relays(reader) {
		state.Waits, state.Relays = min(state.Waits, InputOrEvent), true
	}
	named := in.mainProcess()
	if state.Waits > Unknown && !runsInlineScript(reader) || state.IsShell {
		named = reader
	}
	if stopped, ok := in.findStopped(); ok && state.Waits <= Unknown && !state.Running {
		state.Waits, state.Stopped, state.IsShell = InputOrEvent, true, false
		state.PID, state.TimeLimit, named = stopped.pid, j.timeLimit(stopped), stopped
	}
	if !state.Running || state.Waits == OnlyInput {
		server, serves := in.addServing(&state, reader)
		if serves && !state.IsShell {
			named = server
		}
		state.Unprompted = state.Waits == Unknown && len(state.Ports) == 0 && in.mayReadUnprompted()
	}
	state.Program = programName(named)
	return state
}

// inspectInnerTerminal describes what runs on a terminal that the job has opened and relays to, as script and sudo do.
func (t Target) inspectInnerTerminal(leader process, outer JobState) JobState {
	inner := Target{PID: leader.pid, Since: Mark{listeners: t.Since.listeners}, Portable: t.Portable, isInnerTerminal: true}.Inspect()
	inner.Gone, inner.Unprompted, inner.Stdin = false, false, outer.Stdin
	inner.NotRaw = inner.NotRaw || terminalModeOf(leader) < keyMode
	inner.Filter = cmp.Or(outer.Filter, inner.Filter)
	inner.TimeLimit = cmp.Or(inner.TimeLimit, outer.TimeLimit)
	inner.Serving = inner.Serving && outer.TimeLimit == 0
	return inner
}

// activity returns what a process is doing. It asks the kernel once in an inspection.
func (in inspection) activity(p process) activity {
	doing, known := in.doing[p.pid]
	switch {
	case known:
		return doing
	case p.running:
		doing = activity{running: true}
	case in.Portable || !CanAsk:
		doing = activity{waits: Unknown}
	default:
		doing = askKernel(p.pid, input{terminal: in.shell.terminal, pipe: in.Pipe})
	}
	in.doing[p.pid] = doing
	return doing
}

// findReader returns the process that most surely waits for input. Among equals it takes the last.
func (in inspection) findReader() process {
	reader := in.foreground[0]
	for _, p := range in.foreground {
		if in.activity(p).waits >= in.activity(reader).waits {
			reader = p
		}
	}
	return reader
}

// summarize weighs the reader's wait against what the other processes do.
func (in inspection) summarize(reader process) JobState {
	reading := in.activity(reader)
	state := JobState{
		Waits: reading.waits, PID: reader.pid, LongTimeout: reading.longTimeout, Wakeups: reading.wakeups,
		TimeLimit: in.timeLimit(reader), Filter: in.withholdingFilter(),
	}
	ancestors := in.ancestors(reader)
	for _, p := range in.foreground {
		doing := in.activity(p)
		state.Stdin = max(state.Stdin, doing.stdin)
		state.Running = state.Running || doing.running
		state.HasTimers = state.HasTimers || doing.hasTimers
		state.OnSocket = state.OnSocket || doing.onSocket
		// An event loop may be waiting for another process of the job, unless that process is a launcher such as npm.
		if doing.hasTimers && !reading.plainRead && p.pid != reader.pid && !includes(ancestors, p.pid) {
			state.Waits = min(state.Waits, InputOrEvent)
		}
	}
	for _, p := range in.all() {
		state.CPU += p.cpu
		state.Processes = state.Processes*31 + uint64(p.pid)
	}
	onlySleeps := !slices.ContainsFunc(leaves(in.foreground), func(p process) bool { return p.name != "sleep" })
	if state.Running && !reading.plainRead || onlySleeps && state.Waits == Unknown {
		state.Waits = No
	}
	state.IsShell = state.Waits > No && in.mayBeInteractive(reader, state.Waits) && readsCommands(reader)
	return state
}

// mayBeInteractive reports whether the reader, if it is a shell, takes its commands from the input.
func (in inspection) mayBeInteractive(reader process, waits InputWait) bool {
	// Without job control to go by, a shell beside other processes may be the end of `curl | sh`.
	ends := leaves(in.foreground)
	isAlone := len(ends) == 1 && ends[0].pid == reader.pid
	if in.Pipe != 0 {
		return isAlone || waits > Unknown
	}
	return reader.controlsJobs || reader.terminal == 0 && isAlone
}

// findStopped returns a process of the job that was stopped for using the terminal.
func (in inspection) findStopped() (process, bool) {
	candidates := in.detached
	if in.Group != 0 {
		candidates = in.all()
	}
	for _, p := range slices.Backward(candidates) {
		if p.stopped && p.session == in.shell.session {
			doing := in.activity(p)
			if doing.waits > No || doing.setsModes {
				return p, true
			}
		}
	}
	return process{}, false
}

// mayReadUnprompted reports whether silence should be taken for reading, where the kernel cannot be asked.
// On a pipe few programs prompt. On a terminal, a lone filter has nothing else to wait for.
func (in inspection) mayReadUnprompted() bool {
	ends := leaves(in.all())
	if in.Pipe != 0 {
		return !slices.ContainsFunc(ends, func(p process) bool { return p.name == "sleep" })
	}
	return len(ends) == 1 && isFilter(ends[0])
}

// mainProcess returns the process that a person would name the job after.
func (j job) mainProcess() process {
	for _, p := range j.foreground {
		if p.pid != j.shell.pid && !isFilter(p) && !isLauncher(p) {
			return p
		}
	}
	return leaves(j.foreground)[0]
}

// timeLimit returns the shortest time that a timeout(1) above the process allows, or 0.
func (j job) timeLimit(p process) time.Duration {
	var shortest time.Duration
	for _, above := range append(j.ancestors(p), p) {
		limit := timeoutOf(above)
		if limit > 0 && (shortest == 0 || limit < shortest) {
			shortest = limit
		}
	}
	return shortest
}
