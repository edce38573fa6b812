package proxy

import (
	"context"
	"slices"
	"syscall"
	"time"

	"dshell/arm"
	"dshell/proxy/inherit"
	"dshell/proxy/output"
	"dshell/proxy/probe"
	"dshell/proxy/shell"
)

// A group is the work of a job that a call has left running: a process group on the terminal of the call's shell.
// That shell stays its parent, so it is the one to reap it, and to bring it to the foreground.
type group struct {
	job          *Job
	call         *Job // that has started it
	outlivesCall bool // it was first seen after that had ended
	id           int
	slot         int    // its number in the shell's own table; 0 if a script has left it
	state        string // as that table last gave it
	members      []int  // it runs for as long as one of these does
	last         int    // the process whose status is the job's
	since        probe.Mark
	exit         inherit.Exit

	goneAt   time.Time // when its last member was seen to be gone
	end      *shell.Ending
	watcher  probe.Watch
	judged   probe.Verdict
	judgedAt time.Time
	seen     probe.JobState
}

// reapPatience is how long the kernel may take to give a status, which it does once a parent has reaped the process.
const reapPatience = 20 * time.Millisecond

// group returns the job's work if that is a group, and else nil.
func (j *Job) group() *group {
	g, _ := j.work.(*group)
	return g
}

func (g *group) log() *output.Log {
	b := g.job.shell
	if b.isBusy() && g.end == nil {
		return b.Command().Log
	}
	return g.job.shell.Background()
}

func (g *group) ending() *shell.Ending { return g.end }
func (g *group) ids() []int            { return slices.Compact([]int{g.members[0], g.last}) }

func (g *group) target() probe.Target {
	target := g.job.shell.Target()
	target.PID, target.Group, target.Since = g.job.shell.pid, g.id, g.since
	return target
}

func (g *group) watch(doubted bool) {
	g.watcher, g.judged = probe.Watch{Doubted: doubted, HasServed: g.watcher.HasServed}, probe.Working
}

func (g *group) verdict() (probe.Verdict, probe.JobState) {
	if g.job.shell.lastOutput.After(g.judgedAt) {
		return probe.Working, g.seen
	}
	return g.judged, g.seen
}

func (g *group) tick() time.Duration {
	b, began := g.job.shell, time.Now()
	if !b.isBusy() {
		b.Tick()
	}
	g.refresh()
	if g.end != nil || !g.goneAt.IsZero() {
		return shell.SettleInterval
	}
	g.seen, g.judgedAt = onThisSystem(g.target()).Inspect(), began
	clues := probe.Clues{LastLine: g.log().LastLine(), LastOutput: b.lastOutput, Raw: b.streams.Modes().Raw, Screen: g.log().IsScreen()}
	g.judged = g.watcher.Observe(g.seen, clues, time.Now())
	if !b.terminal && g.judged != probe.Serves {
		g.judged = probe.Working // its input has ended, so it cannot be asking
	}
	return shell.ProbeInterval(time.Since(g.job.began), time.Since(began))
}

// refresh finds out whether the job has ended, and with which status. That may have to be asked of its shell; see Session.reap.
func (g *group) refresh() {
	s, b := g.job.session, g.job.shell
	if g.end != nil && g.end.Cause == shell.Unreaped && g.job.result == nil {
		if status, known := s.statuses.of(g.last); known {
			g.finish(shell.Ending{Status: status})
		}
	}
	if g.end != nil || b.table.foreground == g || g.isAlive() {
		return
	}
	if g.goneAt.IsZero() {
		g.goneAt, b.table.isScanned = time.Now(), false // it may have left processes of its own
		b.table.askFor(g.last, g.slot != 0)
	}
	if status, known := g.exit.Status(); known {
		s.statuses.add(g.last, statusOf(status))
	}
	canAsk := g.slot != 0 && b.Top() != nil && !b.isBusy() && b.table.foreground == nil
	switch status, known := s.statuses.of(g.last); {
	case known:
		g.finish(shell.Ending{Status: status})
	case !canAsk && time.Since(g.goneAt) >= reapPatience:
		g.finish(shell.Ending{Cause: shell.Unreaped})
	}
}

func (g *group) finish(end shell.Ending) {
	g.end = &end
	for _, pid := range g.ids() {
		if end.Cause != shell.Unreaped {
			g.job.session.statuses.add(pid, end.Status)
		}
	}
}

func statusOf(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

func (g *group) isAlive() bool {
	b := g.job.shell
	if g.slot != 0 && !b.Dead() {
		// Bash reaps at once, so there are no zombies to rule out, which would cost more.
		return slices.ContainsFunc(g.members, func(pid int) bool { return probe.SessionOf(pid) == b.pid })
	}
	if slices.ContainsFunc(g.members, func(pid int) bool { return probe.LifeOf(pid, b.pid) != probe.Ended }) {
		return true
	}
	return g.slot == 0 && len(g.processes()) > 0
}

// processes returns all that are alive, with their descendants.
func (g *group) processes() []int {
	b := g.job.shell
	roots := slices.DeleteFunc(slices.Clone(g.members), func(pid int) bool { return probe.SessionOf(pid) != b.pid })
	for _, leftover := range b.leftovers() {
		if leftover.Group == g.id {
			roots = append(roots, leftover.Members...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(probe.Descendants(roots...))))
}

// takeInput has the shell bring the job to its foreground. The session first needs another shell for its commands.
func (g *group) takeInput() bool {
	s, b := g.job.session, g.job.shell
	if b.table.foreground == g {
		return true
	}
	if g.slot == 0 || !b.terminal || b.isBusy() || b.table.foreground != nil {
		return false
	}
	if b == s.current {
		if !b.CanHaveSuccessor() {
			return false
		}
		succession, err := s.replaceShell(context.Background())
		if err != nil {
			return false
		}
		s.untold = succession
	}
	if !s.awaitFor(choreLimit, b, b.Ready) || g.end != nil {
		return g.end != nil
	}
	b.table.foreground = g
	command := s.startChore(b, arm.Chore, arm.Foreground(g.slot), b.Background())
	return s.awaitFor(choreLimit, b, func() bool {
		foreground, _ := b.streams.Foreground()
		return foreground == g.id || command.Ending != nil
	})
}

func (g *group) signal(signal syscall.Signal) {
	family := &g.job.session.family
	targets := []int{-g.id}
	if g.id == g.job.shell.pid {
		targets = g.processes() // without job control, the group is the shell's own
	}
	wasSuspended := g.isSuspended()
	for _, target := range targets {
		_ = family.Signal(target, signal) // it may have ended
		if wasSuspended && (signal == syscall.SIGTERM || signal == syscall.SIGHUP) {
			_ = family.Signal(target, syscall.SIGCONT) // as bash does
		}
	}
}

func (g *group) isSuspended() bool {
	return slices.ContainsFunc(g.members, func(pid int) bool { return probe.LifeOf(pid, g.job.shell.pid) == probe.Suspended })
}

func (g *group) stop() {
	s := g.job.session
	steps := []struct {
		signal syscall.Signal
		grace  time.Duration
	}{{syscall.SIGINT, shell.TermAfter}, {syscall.SIGTERM, shell.KillAfter - shell.TermAfter}, {syscall.SIGKILL, shell.StopLimit - shell.KillAfter}}
	if g.slot == 0 {
		steps = steps[1:] // a script's background commands ignore SIGINT
	}
	var processes []int
	for _, step := range steps {
		// Those that lose their parent to one signal are still known for the next.
		processes = append(probe.Descendants(processes...), g.processes()...)
		processes = slices.Compact(slices.Sorted(slices.Values(processes)))
		signalAll(&s.family, processes, step.signal, syscall.SIGCONT)
		ctx, cancel := context.WithTimeout(context.Background(), step.grace)
		ended := s.awaitTicking(ctx, g.job.shell, g.tick, func() bool { return g.end != nil && len(probe.Descendants(processes...)) == 0 })
		cancel()
		if ended {
			return
		}
	}
}
