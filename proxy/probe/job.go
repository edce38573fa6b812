package probe

import (
	"cmp"
	"slices"
)

// A job is the processes of a shell's present command. Each list has parents first.
type job struct {
	shell process
	// group is the terminal's foreground group. Where there is none, it is 0,
	// and the foreground is the shell with all that it has started.
	group      int
	foreground []process
	detached   []process // descendants of the foreground that have left its group
	started    []process // all that started since the mark, in the foreground or not
	byPID      map[int]process
}

// job returns the shell's job, or false if there is no such shell.
func (t Target) job() (job, bool) {
	processes := readTable()
	shell, found := processes.read(t.PID)
	if t.Group != 0 {
		if !found {
			shell = process{pid: t.PID, session: t.PID} // a group can outlive the shell
		}
		return t.groupJob(shell, processes)
	}
	if !found {
		return job{}, false
	}
	j := job{shell: shell, byPID: map[int]process{shell.pid: shell}}
	var descendants []process
	add := func(root process, isNew bool) {
		for _, p := range processes.tree(root) {
			if j.has(p) {
				continue
			}
			descendants, j.byPID[p.pid] = append(descendants, p), p
			if isNew {
				j.started = append(j.started, p)
			}
		}
	}
	for _, child := range processes.children(shell.pid) {
		add(child, t.Since.isNew(child))
	}
	// With no mark, only a session's leader can tell that the orphans are its own.
	if !t.Since.isZero() || shell.pid == shell.session && t.Pipe == 0 {
		for _, p := range processes.orphans(shell, j.byPID) {
			// An orphan's group shows whether it came from an earlier job.
			if t.Since.isNew(p) && (p.group == shell.group || t.Since.isNewGroup(p, processes)) {
				add(p, true)
			}
		}
	}
	j.group = t.foregroundGroup(shell, descendants)
	j.findForeground(descendants)
	return j, true
}

// groupJob returns the job that Target.Group names, or false if none of its processes is left.
func (t Target) groupJob(shell process, processes table) (job, bool) {
	j := job{shell: shell, group: t.Group, byPID: map[int]process{shell.pid: shell}}
	members := processes.members(shell.session)
	slices.SortStableFunc(members, olderFirst)
	for _, root := range members {
		// The shell's own group also holds what earlier commands have left.
		if root.group != t.Group || root.pid == shell.pid || t.Group == shell.group && !t.Since.isNew(root) {
			continue
		}
		for _, p := range processes.tree(root) {
			if j.has(p) {
				continue
			}
			j.byPID[p.pid] = p
			if p.group == t.Group {
				j.foreground = append(j.foreground, p)
			} else {
				j.detached = append(j.detached, p)
			}
		}
	}
	return j, len(j.foreground) > 0
}

// isInBackground reports whether the target is a group that the terminal would stop for reading.
func (t Target) isInBackground(shell process) bool {
	return t.Group != 0 && t.Pipe == 0 && t.Group != cmp.Or(max(shell.foreground, 0), t.ForegroundGroup)
}

// foregroundGroup returns the group that has the shell's terminal, or 0 if none is known to.
func (t Target) foregroundGroup(shell process, descendants []process) int {
	inGroup := func(p process) bool { return p.group == t.ForegroundGroup }
	switch {
	case t.Pipe != 0:
		return 0
	case shell.foreground > 0:
		return shell.foreground
	case inGroup(shell) || slices.ContainsFunc(descendants, inGroup):
		return t.ForegroundGroup
	}
	return 0 // the shell is on a further terminal, or the group has just ended
}

func (j *job) findForeground(descendants []process) {
	if j.group == 0 {
		j.foreground = append([]process{j.shell}, j.started...)
		return
	}
	if j.group == j.shell.group {
		// The shell's group also holds the process substitutions of earlier commands.
		j.foreground, descendants = []process{j.shell}, j.started
	}
	inFront := map[int]bool{}
	for _, p := range descendants {
		switch {
		case p.group == j.group:
			j.foreground, inFront[p.pid] = append(j.foreground, p), true
		case inFront[p.parent]:
			j.detached, inFront[p.pid] = append(j.detached, p), true
		}
	}
}

func (j job) has(p process) bool {
	_, found := j.byPID[p.pid]
	return found
}

// all returns the foreground, followed by the rest of the job.
func (j job) all() []process {
	all := slices.Concat(j.foreground, j.detached)
	listed := map[int]bool{}
	for _, p := range all {
		listed[p.pid] = true
	}
	for _, p := range j.started {
		if !listed[p.pid] {
			all = append(all, p)
		}
	}
	return all
}

// ancestors returns a process's ancestors, nearest first, up to the shell.
func (j job) ancestors(p process) []process {
	var ancestors []process
	for parent, ok := j.byPID[p.parent]; ok && len(ancestors) < len(j.byPID); parent, ok = j.byPID[parent.parent] {
		ancestors = append(ancestors, parent)
	}
	return ancestors
}

// leaves returns the processes that are not the parent of another in the list.
func leaves(processes []process) []process {
	isParent := map[int]bool{}
	for _, p := range processes {
		isParent[p.parent] = true
	}
	return slices.DeleteFunc(slices.Clone(processes), func(p process) bool { return isParent[p.pid] })
}

// innerTerminal returns the leader of the last terminal that the foreground has opened.
func (j job) innerTerminal() (process, bool) {
	for _, p := range slices.Backward(j.detached) {
		// gVisor shows no terminals, but a shell that leads a session and reads commands has one.
		if p.pid == p.session && includes(j.foreground, p.parent) && (p.terminal != 0 || j.shell.terminal == 0 && readsCommands(p)) {
			return p, true
		}
	}
	return process{}, false
}

// Started returns the live processes that the shell has started since the mark, with their
// descendants, and with the orphans that are still in its session. It leaves out the shell,
// older processes, and whatever those have started.
func (t Target) Started() []int {
	j, _ := t.job()
	return pids(j.started)
}

// ForegroundTargets returns what to give kill(2) to signal the job but not the shell,
// and whether a terminal would signal the shell too.
func (t Target) ForegroundTargets() (targets []int, withShell bool) {
	j, _ := t.job()
	if j.group != 0 && j.group != j.shell.group {
		return []int{-j.group}, false
	}
	withShell = true
	for _, p := range j.foreground {
		switch {
		case p.group == j.shell.group && p.pid != j.shell.pid:
			targets = append(targets, p.pid)
		case p.group != j.shell.group && !slices.Contains(targets, -p.group):
			targets, withShell = append(targets, -p.group), false
		}
	}
	return targets, withShell
}
