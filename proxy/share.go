package proxy

import (
	"context"
	"slices"
	"syscall"
	"time"

	"dshell/arm"
	"dshell/proxy/inherit"
)

// A sharing is what a shell is told of the jobs of earlier shells.
type sharing struct {
	generation, highest int
	ids                 []int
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
	log := b.Background()
	if !t.hasLeftovers {
		log = s.newLog() // only a DEBUG action of the user's can print, about dshell's own commands
		defer log.Close()
	}
	chore := s.startChore(b, arm.Chore, text, log)
	s.awaitFor(successionLimit, b, func() bool { return chore.Ending != nil }) // its time grows with the highest number
	b.activeAt = time.Now()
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
