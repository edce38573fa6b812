package proxy

import (
	"context"
	"errors"
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"dshell/arm"
	"dshell/proxy/probe"
	"dshell/proxy/shell"
)

// takeoverLimit bounds the wait for a successor. One whose prompt hook is slower than this takes the command when it can.
const takeoverLimit = 20 * time.Second

// A Takeover tells how a successor has replaced a shell.
type Takeover struct {
	// Beside is the number of the job that the old shell goes on with, or 0 if it is dead.
	Beside int
	// Unresponsive says that dshell killed it.
	Unresponsive bool
	Carried      Carried
	// Lost names the variables and functions that should have carried over and have not.
	Lost        []string
	FolderLost  bool
	Descriptors []int // were open in the old shell
	Redirected  bool  // its standard streams were, by exec
}

// Carried says which state a successor has.
type Carried int

// The values of Carried.
const (
	Everything        Carried = iota
	BeforeLastCommand         // and the present folder, if the old shell lives
	Nothing
)

// A standIn is a successor's job that stands for a background job of an earlier shell.
type standIn struct {
	pid     int
	real    arm.BackgroundJob
	session int // the real one's
}

// succeed starts a successor to the current shell, and makes that the current one.
func (s *Session) succeed(ctx context.Context) (*Takeover, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), takeoverLimit)
	defer cancel()
	old := s.current
	checkpoint, options := old.Checkpoint()
	takeover := describeTakeover(old, checkpoint)
	argv := s.config.Argv
	if checkpoint != nil {
		argv = []string{argv[0], "--noprofile", "--norc", "-i"}
	}
	b, err := s.startBash(argv, true)
	if err != nil {
		return nil, err
	}
	s.current = b
	if checkpoint != nil {
		inherited := old.handOverJobs(checkpoint, &s.family)
		restore := &shell.Command{Text: checkpoint.Restore(s.config.Env, s.token), Log: s.newLog()}
		defer restore.Log.Close()
		s.event(b, func() { b.Run(restore) })
		if !s.await(ctx, b, func() bool { return restore.Ending != nil }) || b.Dead() {
			b.Abandon()
			s.current = old
			return nil, errors.New("the new shell did not start")
		}
		s.await(ctx, b, func() bool { return b.Ready() || b.Dead() })
		b.SetOptions(options)
		shared := probe.Descriptors(b.pid) // both have them from dshell
		takeover.Descriptors = slices.DeleteFunc(takeover.Descriptors, func(fd int) bool { return slices.Contains(shared, fd) })
		if restored, _ := b.Checkpoint(); restored != nil {
			takeover.Lost, takeover.FolderLost = checkpoint.MissingFrom(restored), restored.Folder != checkpoint.Folder
			b.takeOverJobs(inherited, restored)
		}
	}
	s.retire(old)
	return takeover, nil
}

// describeTakeover also moves the checkpoint to the folder that a busy shell is in now.
func describeTakeover(old *bash, checkpoint *arm.Checkpoint) *Takeover {
	death := old.Death()
	t := &Takeover{Unresponsive: death.Abandoned, Carried: BeforeLastCommand, Descriptors: death.Descriptors}
	switch {
	case checkpoint == nil:
		t.Carried = Nothing
		return t
	case !old.Dead():
		t.Beside = old.job.number
		t.Descriptors = slices.DeleteFunc(probe.Descriptors(old.pid), arm.KeepsStreams)
		if folder := probe.Folder(old.pid); folder != "" && !sameFile(folder, checkpoint.Folder) {
			checkpoint.Folder = folder
		}
	case death.StateKept:
		t.Carried = Everything
	}
	t.Redirected = checkpoint.Redirected
	return t
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// handOverJobs leaves in the checkpoint the background jobs that still run, with the real ones in place of b's stand-ins.
func (b *bash) handOverJobs(checkpoint *arm.Checkpoint, family *probe.Family) (inherited []standIn) {
	jobs := checkpoint.Jobs
	checkpoint.Jobs = nil
	for _, job := range jobs {
		next := standIn{real: job, session: b.pid}
		if i := slices.IndexFunc(b.standIns, func(old standIn) bool { return old.pid == job.PID }); i >= 0 {
			next = b.standIns[i]
			next.real.Number = job.Number
			_ = family.Signal(-job.PID, syscall.SIGKILL)
		}
		if family.Signal(-next.real.PID, 0) == nil || family.Signal(next.real.PID, 0) == nil {
			inherited, checkpoint.Jobs = append(inherited, next), append(checkpoint.Jobs, next.real)
		}
	}
	b.standIns = nil
	return inherited
}

// takeOverJobs learns the stand-ins' ids, which have the real jobs' order.
func (b *bash) takeOverJobs(inherited []standIn, restored *arm.Checkpoint) {
	for _, job := range restored.Jobs {
		if i := slices.IndexFunc(inherited, func(next standIn) bool { return next.real.PID == job.StandsFor() }); i >= 0 {
			inherited[i].pid = job.PID
			b.standIns = append(b.standIns, inherited[i])
		}
	}
}

// passOnKills kills each job whose stand-in is gone, since KILL is the one signal that a stand-in cannot pass on.
func (b *bash) passOnKills(family *probe.Family) {
	b.standIns = slices.DeleteFunc(b.standIns, func(job standIn) bool {
		gone := family.Signal(job.pid, 0) != nil
		if session, _ := unix.Getsid(job.real.PID); gone && session == job.session && family.Signal(-job.real.PID, syscall.SIGKILL) != nil {
			_ = family.Signal(job.real.PID, syscall.SIGKILL)
		}
		return gone
	})
}
