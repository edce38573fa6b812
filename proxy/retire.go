package proxy

import (
	"slices"
	"syscall"
	"time"

	"dshell/arm"
	"dshell/proxy/probe"
)

// sweepInterval is how often a retired shell is checked for processes that still need its terminal.
const sweepInterval = time.Second

// repairInterval is the pace of ticks for one that is on its way from one command to the next.
const repairInterval = 100 * time.Millisecond

// A retirement is the rest of the life of a shell that has a successor.
type retirement struct {
	cleansUp    bool  // its last call was running then, so that call's EXIT action is its own to run
	descriptors []int // the successor has these now
	hasBegun    bool  // it has been told
	sweptAt     time.Time
}

// retire takes a shell that has a successor one step towards its end. Once its call is over, it lets go of
// the user's traps and files. It then reaps its jobs, and goes when no process is left on its terminal.
func (s *Session) retire(b *bash) {
	r := b.retirement
	switch {
	case r == nil, b.Command() != nil, !slices.Contains(s.shells, b):
		return
	case b.Nested() != "":
		// Its job has started a shell, which no command can reach.
		b.Abandon()
		return
	case b.Dead():
	case !b.Ready():
		s.tickAfter(repairInterval, b) // an interrupt may have made it lose its next line
		return
	case !r.hasBegun:
		status := 0
		if r.cleansUp {
			status = b.job.work.ending().Status
		}
		r.hasBegun = true
		s.startChore(b, arm.Retirement, arm.Retire(r.cleansUp, status, r.descriptors), b.Background())
		return
	}
	hasJobs := slices.ContainsFunc(s.jobs, func(j *Job) bool { return j.shell == b && j.work.ending() == nil })
	if hasJobs || s.needsReaping(b) || time.Since(r.sweptAt) < sweepInterval {
		return
	}
	isOwn := func(pid int) bool {
		return pid == b.pid || pid == b.table.placeholder || slices.Contains(b.Copies(), pid)
	}
	switch others := slices.DeleteFunc(probe.Members(b.pid), isOwn); {
	case len(others) > 0:
		r.sweptAt = time.Now()
		if b.Dead() {
			// Once they are gone, its id can come to name a stranger's session.
			s.tickAfter(sweepInterval, b)
		}
	case !b.Dead():
		signalAll(&s.family, []int{b.table.placeholder}, syscall.SIGKILL)
		b.Abandon()
	default:
		s.forget(b)
	}
}

func (s *Session) forget(b *bash) {
	s.oldLogs = append(s.oldLogs, b.Background())
	b.Close()
	b.streams.Close()
	s.family.Remove(b.pid)
	s.shells = slices.DeleteFunc(s.shells, func(other *bash) bool { return other == b })
	if s.config.Reaped != nil {
		s.config.Reaped(b.pid)
	}
}
