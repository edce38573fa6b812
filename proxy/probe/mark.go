package probe

// A Mark is a moment that tells older processes from newer ones. To the zero Mark, all are new.
type Mark struct {
	// Linux gives start times in ticks of 10 ms. Within a tick, the order of the ids decides.
	tick    int64
	lastPID int

	// Where the system does not give the newest id, the mark lists the processes and groups that existed.
	starts map[int]int64
	groups map[int]bool

	// listeners returns the ports that were open. It is nil where they are not needed or cannot be read.
	listeners func() listeners
}

// Mark returns the present moment. Take it while the shell is idle.
func (t Target) Mark() Mark {
	if !t.Portable {
		tick, lastPID := kernelClock()
		if lastPID > 0 {
			return Mark{tick: tick, lastPID: lastPID, listeners: currentListeners()}
		}
	}
	processes := readTable()
	shell, found := processes.read(t.PID)
	if !found {
		return Mark{}
	}
	mark := Mark{starts: map[int]int64{}, groups: map[int]bool{}}
	existing := processes.members(shell.session)
	if len(existing) == 0 {
		existing = processes.tree(shell)
	}
	for _, p := range existing {
		mark.starts[p.pid], mark.groups[p.group] = p.start, true
	}
	return mark
}

func (m Mark) isZero() bool { return m.lastPID == 0 && m.starts == nil }

// isNew reports whether a process started after the mark.
func (m Mark) isNew(p process) bool {
	if m.lastPID == 0 {
		start, listed := m.starts[p.pid]
		return !listed || start != p.start
	}
	if p.start != m.tick {
		return p.start > m.tick
	}
	// No tick uses up this many ids, so a longer step means that they have wrapped around.
	const wrapped = 1 << 14
	step := p.pid - m.lastPID
	return step > 0 && step < wrapped || step < -wrapped
}

// isNewGroup reports whether a new process's group, whose leader may be dead, is new too.
func (m Mark) isNewGroup(p process, processes table) bool {
	if m.lastPID == 0 {
		return !m.groups[p.group]
	}
	if leader, ok := processes.read(p.group); ok {
		return m.isNew(leader)
	}
	// Ids are given out in a cycle, so a new group's lies between the mark's and its member's.
	return uint32(p.group-m.lastPID-1) <= uint32(p.pid-m.lastPID-1)
}
