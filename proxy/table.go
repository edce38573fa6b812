package proxy

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"syscall"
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

	isScanned    bool // its session has been searched since its last command or job ended
	hasLeftovers bool // that search found processes

	placeholder int
	shared      sharing // what it was last told of the session's jobs
}

// A sharing is what a shell is told of the jobs of earlier shells.
type sharing struct {
	generation, highest int
	ids                 []int
}

func (t *table) askFor(pid int, isChild bool) {
	if isChild && !slices.Contains(t.unreaped, pid) {
		t.unreaped = append(t.unreaped, pid)
	}
}

// maxStatuses is how many ended processes `wait` can still be asked about in a successor.
const maxStatuses = 256

// statuses are those of the session's last background processes, oldest first.
type statuses []struct{ pid, status int }

func (s *statuses) add(pid, status int) {
	if _, known := s.of(pid); !known {
		*s = append((*s)[max(0, len(*s)-maxStatuses+1):], struct{ pid, status int }{pid, status})
	}
}

func (s *statuses) of(pid int) (status int, known bool) {
	for _, entry := range *s {
		if entry.pid == pid {
			return entry.status, true
		}
	}
	return 0, false
}

// drop forgets the status of a process whose id has been given out again.
func (s *statuses) drop(pid int) {
	*s = slices.DeleteFunc(*s, func(entry struct{ pid, status int }) bool { return entry.pid == pid })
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
	listed, isCalls := tables[len(tables)-1], b.chore == nil
	var leftovers []probe.Leftover
	for i, entry := range listed.Jobs {
		if entry.PID == b.table.placeholder || !isCalls {
			continue
		}
		if !slices.Contains(b.table.adopted, entry.PID) {
			if leftovers == nil {
				leftovers = b.leftovers()
			}
			s.adopt(b, entry, leftovers, i == len(listed.Jobs)-1, listed.Newest)
		}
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
		if listed.Whole && isCalls && b.retirement == nil && g.call != nil && g.call == b.job && (i < 0 || !b.isBusy() && g.endNeedsNoWord()) {
			// The call itself has waited for it, disowned it, or been told of its end.
			s.unlist(j)
			b.table.askFor(g.last, probe.SessionOf(g.last) != b.pid)
		}
	}
	if isCalls && listed.Newest != b.table.newest {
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
	// A call whose program has been suspended goes on as that job, and has not ended.
	if j := b.job; j != nil && j.number != 0 && j.result == nil && j.work.ending() != nil && j.work.ending().Status > 128 && probe.LifeOf(g.last, b.pid) == probe.Suspended {
		s.unlist(j)
	}
	s.listGroup(b, g, entry.Text, FromAmpersand)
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

// adoptOrphans makes a job of each group that a script has left on the terminal of a shell with no command.
func (s *Session) adoptOrphans(b *bash) {
	t := &b.table
	if b.job == nil || b.Command() != nil || b.Nested() != "" || t.isScanned && (!t.hasLeftovers || b != s.current) {
		return
	}
	t.isScanned = true
	leftovers := b.leftovers()
	t.hasLeftovers = len(leftovers) > 0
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
	if g := t.foreground; g != nil && b.chore.Ending != nil {
		t.foreground = nil
		if !g.isAlive() && b.chore.Ending.Cause == shell.Finished {
			g.finish(shell.Ending{Status: b.chore.Ending.Status})
		}
	}
	if s.needsReaping(b) && b.Ready() && b.Top() != nil {
		s.startChore(b, arm.Chore, arm.Reap(t.unreaped))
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

// refreshJobs brings the list of jobs up to date, as far as that can be done before ctx ends.
func (s *Session) refreshJobs(ctx context.Context) {
	s.awaitSettled(ctx, s.current)
	s.noticeEnds(ctx)
	s.awaitSettled(ctx, s.current)
	for _, b := range s.shells {
		s.adoptOrphans(b)
	}
}

// noticeEnds finds the jobs in the background that have ended, and waits for their statuses.
func (s *Session) noticeEnds(ctx context.Context) {
	for _, j := range slices.Clone(s.jobs) {
		g := j.group()
		if g == nil {
			continue
		}
		g.refresh()
		if g.end == nil && !g.goneAt.IsZero() {
			s.update(j.shell, func() {})
			limited, cancel := context.WithTimeout(ctx, choreLimit)
			s.awaitTicking(limited, j.shell, g.tick, func() bool { g.refresh(); return g.end != nil })
			cancel()
		}
	}
}

// shareJobs tells the current shell of the jobs that are not its own, and gives it the session's $!.
func (s *Session) shareJobs(ctx context.Context) {
	b := s.current
	t := &b.table
	hasOwnJobs := slices.ContainsFunc(s.jobs, func(j *Job) bool { return j.shell == b && j.origin == FromAmpersand && j.work.ending() == nil })
	isFirst := t.shared.generation == 0 && len(s.jobs) == 0 && t.newest == s.newest
	if isFirst || hasOwnJobs || !b.Ready() || b.Top() == nil || b.Top().Requests == nil {
		return
	}
	next := sharing{generation: b.Generation(), highest: s.highestNumber()}
	for _, j := range s.jobs {
		next.ids = append(next.ids, j.work.ids()...)
	}
	for _, entry := range s.statuses {
		next.ids = append(next.ids, entry.pid)
	}
	next.ids = slices.Compact(slices.Sorted(slices.Values(next.ids)))
	if next.generation == t.shared.generation && next.highest == t.shared.highest && slices.Equal(next.ids, t.shared.ids) {
		return
	}
	text := arm.Reserve(next.highest, next.ids)
	if next.generation != t.shared.generation {
		text = b.Top().JobFunctions() + text
	}
	s.startChore(b, arm.Chore, text)
	if !s.awaitSettled(ctx, b) || !b.Ready() {
		return
	}
	if t.shared.highest != 0 {
		_ = s.family.Signal(t.placeholder, syscall.SIGKILL) // the shell has disowned it
	}
	t.shared, t.placeholder = next, t.newest
	if canSetNewestJob && inherit.SetNewestJob(b.pid, t.placeholder, s.newest) == nil {
		t.newest = s.newest
	}
}

// Jobs returns the jobs that have not been closed, in order: the calls that were handed back, and what calls have left running.
// It brings their states up to date, as far as it can before ctx ends.
func (s *Session) Jobs(ctx context.Context) []*Job {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.refreshJobs(ctx)
	return slices.Clone(s.jobs)
}

// KnownJobs is as Jobs, but does not wait for the current shell, and so may miss what the last command has left running.
func (s *Session) KnownJobs() []*Job {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.noticeEnds(context.Background())
	return slices.Clone(s.jobs)
}

// JobCount returns how many jobs are known.
func (s *Session) JobCount() int {
	s.lock.Lock()
	defer s.lock.Unlock()
	return len(s.jobs)
}

// ByProcess returns the job that has a process, or else the status that the process has ended with.
func (s *Session) ByProcess(pid int) (job *Job, status int, found bool) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if slices.ContainsFunc(s.shells, func(b *bash) bool { return b.table.placeholder == pid }) {
		pid = cmp.Or(s.newest, -1)
	}
	for _, j := range s.jobs {
		if slices.Contains(j.work.ids(), pid) {
			return j, 0, true
		}
	}
	status, found = s.statuses.of(pid)
	return nil, status, found
}
