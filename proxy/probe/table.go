package probe

import (
	"cmp"
	"slices"
	"time"
)

// A process is an entry of the process table. Zombies are left out.
type process struct {
	pid, parent, group, session int

	terminal     uint64 // a device number; 0 if it has none, and always under gVisor
	foreground   int    // that terminal's foreground group
	start        int64  // in a unit of the system's own
	name         string
	running      bool
	stopped      bool
	controlsJobs bool
	cpu          time.Duration
}

// A table finds processes. Its lists may be stale, so they only say which processes to read.
type table struct {
	byParent, bySession map[int][]int
	read                func(pid int) (process, bool)
}

func newTable(read func(pid int) (process, bool)) table {
	return table{byParent: map[int][]int{}, bySession: map[int][]int{}, read: read}
}

func (t table) add(pid, parent, session int) {
	if parent != pid {
		t.byParent[parent] = append(t.byParent[parent], pid)
	}
	t.bySession[session] = append(t.bySession[session], pid)
}

// children returns a process's children, oldest first.
func (t table) children(pid int) []process {
	var children []process
	for _, child := range t.byParent[pid] {
		if p, ok := t.read(child); ok && p.parent == pid {
			children = append(children, p)
		}
	}
	slices.SortFunc(children, olderFirst)
	return children
}

func olderFirst(a, b process) int { return cmp.Or(cmp.Compare(a.start, b.start), a.pid-b.pid) }

// tree returns a process and its descendants, parents first.
func (t table) tree(root process) []process {
	all := []process{root}
	for _, child := range t.children(root.pid) {
		all = append(all, t.tree(child)...)
	}
	return all
}

// members returns the processes of the sessions, and their descendants.
func (t table) members(sessions ...int) []process {
	var all []process
	seen := map[int]bool{}
	for _, session := range sessions {
		if session <= 0 {
			continue // kernel threads, or a session from outside the pid namespace
		}
		// The leader may have been listed before it made its session.
		for _, pid := range append([]int{session}, t.bySession[session]...) {
			if seen[pid] {
				continue
			}
			root, ok := t.read(pid)
			if !ok || root.session != session {
				continue
			}
			for _, p := range t.tree(root) {
				if !seen[p.pid] {
					all, seen[p.pid] = append(all, p), true
				}
			}
		}
	}
	return all
}

// orphans returns the processes of the shell's session that have lost their parent.
// It does not read those in skip.
func (t table) orphans(shell process, skip map[int]process) []process {
	var orphans []process
	for _, pid := range t.bySession[shell.session] {
		_, skipped := skip[pid]
		if skipped || pid == shell.session || shell.session == 0 {
			continue
		}
		p, ok := t.read(pid)
		if !ok || p.session != shell.session {
			continue
		}
		parent, _ := t.read(p.parent)
		if parent.session != p.session || p.parent == 1 && p.session != 1 {
			orphans = append(orphans, p)
		}
	}
	return orphans
}

// Members returns the live processes that are in one of the sessions, or descend from one that is.
// A session's leader may be dead.
func Members(sessions ...int) []int { return pids(readTable().members(sessions...)) }

func pids(processes []process) []int {
	var ids []int
	for _, p := range processes {
		ids = append(ids, p.pid)
	}
	return ids
}

func includes(processes []process, pid int) bool {
	return slices.ContainsFunc(processes, func(p process) bool { return p.pid == pid })
}
