package proxy

import (
	"slices"
	"strings"
	"time"

	"dshell/arm"
	"dshell/proxy/inherit"
	"dshell/proxy/probe"
	"dshell/proxy/shell"
)

// A table is what dshell knows of one shell's own job table. See jobs.bash in package arm.
type table struct {
	newest     int    // its $!
	adopted    []int  // the first ids of the jobs in it that have been made the session's
	unreaped   []int  // children that have ended, whose statuses it is to be asked for
	foreground *group // the job that it has been told to bring to the foreground

	isScanned    bool      // its session has been searched since its last command or job ended
	hasLeftovers bool      // that search found processes
	killedAt     time.Time // when kill last signalled one of its jobs

	placeholder int
	shared      sharing // what it was last told of the session's jobs
}

func (t *table) askFor(pid int, isChild bool) {
	if isChild && !slices.Contains(t.unreaped, pid) {
		t.unreaped = append(t.unreaped, pid)
	}
}

// adoptListed makes the session's jobs follow the tables that a shell has listed.
func (s *Session) adoptListed(b *bash) {
	tables := b.JobTables()
	if len(tables) == 0 {
		return
	}
	for _, listed := range tables {
		for pid, status := range listed.Statuses {
			s.statuses.add(pid, status)
		}
	}
	listed, isFromCall := tables[len(tables)-1], b.chore == nil
	var leftovers []probe.Leftover
	for i, entry := range listed.Jobs {
		if !isFromCall || entry.PID == b.table.placeholder || slices.Contains(b.table.adopted, entry.PID) {
			continue
		}
		if leftovers == nil {
			leftovers = b.leftovers()
		}
		s.adopt(b, entry, leftovers, i == len(listed.Jobs)-1, listed.Newest)
	}
	for _, j := range slices.Clone(s.jobs) {
		g := j.group()
		if g == nil || j.shell != b || g.slot == 0 {
			continue
		}
		i := slices.IndexFunc(listed.Jobs, func(entry arm.BackgroundJob) bool { return entry.PID == g.members[0] })
		if i >= 0 {
			g.state = listed.Jobs[i].State
		}
		if listed.Whole && isFromCall && b.retirement == nil && g.call != nil && g.call == b.job && (i < 0 || !b.isBusy() && g.endNeedsNoWord()) {
			// The call itself has waited for it, disowned it, or been told of its end.
			s.unlist(j)
			b.table.askFor(g.last, probe.SessionOf(g.last) != b.pid)
		}
	}
	if isFromCall && listed.Newest != b.table.newest {
		if b == s.current {
			s.newest = listed.Newest
		}
		s.statuses.drop(listed.Newest)
		b.table.askFor(listed.Newest, probe.SessionOf(listed.Newest) != b.pid)
	}
	b.table.newest = listed.Newest
}

// endNeedsNoWord reports whether a job has ended within its call, and either succeeded or was seen to by that call.
func (g *group) endNeedsNoWord() bool {
	names := g.call.call().script.Plan.Names
	return !g.isAlive() && (g.state == "Done" || slices.Contains(names, "wait") || slices.Contains(names, "kill"))
}

// adopt makes a job of an entry in a shell's table. Newest is $!, which is the last entry's last process.
func (s *Session) adopt(b *bash, entry arm.BackgroundJob, leftovers []probe.Leftover, isLast bool, newest int) {
	g := &group{id: b.pid, slot: entry.Slot, members: []int{entry.PID}}
	for _, leftover := range leftovers {
		if leftover.Group == entry.PID {
			g.id, g.members = leftover.Group, slices.Compact(append(g.members, leftover.Children...))
		}
	}
	g.last = g.members[len(g.members)-1]
	if isLast && newest > g.last && strings.Contains(entry.Text, " | ") {
		g.last, g.members = newest, append(g.members, newest)
	}
	b.table.adopted = append(b.table.adopted[max(0, len(b.table.adopted)-maxAdopted):], entry.PID)
	if b.job != nil && b.job.isSuspendedAs(g) {
		s.unlist(b.job)
	}
	s.listGroup(b, g, entry.Text, FromAmpersand)
}

// isSuspendedAs reports whether a call that was handed back has ended only because its program was suspended, and so goes on as g.
func (j *Job) isSuspendedAs(g *group) bool {
	end := j.work.ending()
	return j.number != 0 && j.result == nil && end != nil && end.Status > 128 && probe.LifeOf(g.last, j.shell.pid) == probe.Suspended
}

// maxAdopted is more jobs than one table is likely to hold.
const maxAdopted = 4096

func (s *Session) listGroup(b *bash, g *group, text string, origin Origin) {
	g.job = &Job{session: s, shell: b, work: g, text: text, origin: origin, began: time.Now()}
	if b.job != nil {
		g.call, g.since, g.outlivesCall = b.job, b.job.call().command.Since(), !b.isBusy()
	}
	if !portable {
		g.exit = inherit.WatchExit(g.last)
	}
	for _, pid := range g.members {
		s.statuses.drop(pid)
	}
	s.list(g.job, g.slot)
}

// leftovers returns what the shell's commands have left running.
func (b *bash) leftovers() []probe.Leftover {
	return onThisSystem(probe.Target{PID: b.pid}).Leftovers(append(b.Copies(), b.table.placeholder)...)
}

// ruleOutLeftovers spares the next call a search, if the last one has plainly left nothing. Nobody is waiting at this point.
func (b *bash) ruleOutLeftovers() {
	t := &b.table
	if !t.isScanned && !t.hasLeftovers && b.job != nil && b.via == nil && b.Ready() {
		t.isScanned = !onThisSystem(probe.Target{PID: b.pid, Since: b.job.call().command.Since()}).MayHaveLeftovers()
	}
}

// killPatience is how long the children of a killed job have to end, before they count as left behind.
const killPatience = time.Second

// adoptOrphans makes a job of each group that a script has left on the terminal of a shell with no command.
func (s *Session) adoptOrphans(b *bash) {
	t := &b.table
	if b.job == nil || b.Command() != nil || b.Nested() != "" || t.isScanned && (!t.hasLeftovers || b != s.current) {
		return
	}
	leftovers := b.leftovers()
	t.hasLeftovers = len(leftovers) > 0
	t.isScanned = !t.hasLeftovers || time.Since(t.killedAt) >= killPatience
	if !t.isScanned {
		return
	}
	for _, leftover := range leftovers {
		isListed := slices.ContainsFunc(s.jobs, func(j *Job) bool {
			g := j.group()
			return g != nil && j.shell == b && g.id == leftover.Group && g.end == nil
		})
		// A child of the shell that is not in its table has been disowned.
		if !isListed && len(leftover.Children) == 0 && !slices.Contains(s.disowned, leftover.Group) {
			g := &group{id: leftover.Group, members: leftover.Members, last: leftover.Members[0]}
			s.listGroup(b, g, strings.Join(leftover.Command, " "), FromScript)
		}
	}
}

// reap asks an idle shell for the statuses of its children that have ended.
func (s *Session) reap(b *bash) {
	t := &b.table
	g := t.foreground
	if g != nil && b.chore.Ending != nil {
		t.foreground = nil
		if !g.isAlive() && b.chore.Ending.Cause == shell.Finished {
			g.finish(shell.Ending{Status: b.chore.Ending.Status})
		}
	}
	if s.needsReaping(b) && b.Ready() && b.Top() != nil {
		s.startChore(b, arm.Chore, arm.Reap(t.unreaped), b.Background())
		t.unreaped = nil
	}
}

// needsReaping reports whether the shell has a status that the kernel has not given meanwhile.
func (s *Session) needsReaping(b *bash) bool {
	b.table.unreaped = slices.DeleteFunc(b.table.unreaped, func(pid int) bool {
		_, known := s.statuses.of(pid)
		return known || pid == 0
	})
	return len(b.table.unreaped) > 0 && !b.Dead()
}
