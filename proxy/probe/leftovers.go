package probe

import "slices"

// A Leftover is a process group that a shell's commands have left running in its session.
type Leftover struct {
	Group   int
	Members []int // oldest first
	// Children are the members that the shell itself has started. There are none if a script has left the group.
	Children []int
	Command  []string // the arguments of the oldest member
}

// Leftovers returns what runs in the shell's session, but for the shell itself and the given processes.
// It leaves out the shell's process substitutions, which are part of its redirections.
func (t Target) Leftovers(except ...int) (leftovers []Leftover) {
	processes := readTable()
	members := processes.members(t.PID)
	slices.SortStableFunc(members, olderFirst)
	for _, p := range members {
		parent, _ := processes.read(p.parent)
		isOrphan := parent.session != p.session || p.parent == 1
		isChild := p.parent == t.PID
		if p.pid == t.PID || p.session != t.PID || slices.Contains(except, p.pid) || !isOrphan && !isChild || isChild && p.group == t.PID {
			continue
		}
		i := slices.IndexFunc(leftovers, func(l Leftover) bool { return l.Group == p.group })
		if i < 0 {
			i, leftovers = len(leftovers), append(leftovers, Leftover{Group: p.group, Command: Arguments(p.pid)})
		}
		leftovers[i].Members = append(leftovers[i].Members, p.pid)
		if isChild {
			leftovers[i].Children = append(leftovers[i].Children, p.pid)
		}
	}
	return leftovers
}

// MayHaveLeftovers is a quick test that returns false only if nothing that has started since the mark is still in the shell's session.
func (t Target) MayHaveLeftovers() bool {
	// Asking about each new id is cheaper than a listing of all processes, while they are few.
	const fewIDs = 64
	_, newest := kernelClock()
	if t.Portable || t.Since.lastPID == 0 || newest < t.Since.lastPID || newest > t.Since.lastPID+fewIDs {
		return true
	}
	for pid := t.Since.lastPID + 1; pid <= newest; pid++ {
		if SessionOf(pid) == t.PID {
			return true
		}
	}
	return false
}

// A Life is the state of a process.
type Life int

// The values of Life. A zombie has Ended.
const (
	Ended Life = iota
	Alive
	Suspended
)

// LifeOf returns the state of a process, if it is in the session. Any other process with that id is a stranger, so it has Ended.
func LifeOf(pid, session int) Life {
	if SessionOf(pid) != session {
		return Ended
	}
	switch p, alive := readTable().read(pid); {
	case !alive:
		return Ended
	case p.stopped:
		return Suspended
	}
	return Alive
}

// Descendants returns the given processes, if they live, and their descendants.
func Descendants(roots ...int) (all []int) {
	processes := readTable()
	for _, pid := range roots {
		if root, alive := processes.read(pid); alive {
			all = append(all, pids(processes.tree(root))...)
		}
	}
	return all
}
