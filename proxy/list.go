package proxy

import (
	"cmp"
	"context"
	"slices"
)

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

// maxClimb is the number past which a new job gets the lowest free one. Jobs that keep overlapping would otherwise
// climb without end, and a successor forks once for each number that it has to skip.
const maxClimb = 64

// list makes a job one of the session's. Its number is wanted if that is free, or else one above the highest, as in bash.
func (s *Session) list(j *Job, wanted int) {
	isTaken := func(number int) bool {
		return slices.ContainsFunc(s.jobs, func(other *Job) bool { return other.number == number })
	}
	j.number = wanted
	if wanted == 0 || isTaken(wanted) {
		j.number = s.highestNumber() + 1
		if j.number > maxClimb {
			j.number = 1
		}
		for isTaken(j.number) {
			j.number++
		}
	}
	s.jobs = append(s.jobs, j)
	slices.SortStableFunc(s.jobs, func(a, b *Job) int { return a.number - b.number })
}

func (s *Session) unlist(j *Job) {
	s.jobs = slices.DeleteFunc(s.jobs, func(other *Job) bool { return other == j })
	g := j.group()
	if g != nil {
		g.exit.Close()
	}
}

func (s *Session) highestNumber() int {
	if len(s.jobs) == 0 {
		return 0
	}
	return s.jobs[len(s.jobs)-1].number
}
