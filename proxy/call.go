package proxy

import (
	"context"
	"syscall"
	"time"

	"dshell/arm"
	"dshell/proxy/output"
	"dshell/proxy/probe"
	"dshell/proxy/script"
	"dshell/proxy/shell"
)

// A call is the work of a job that is a whole command, in its shell's foreground.
type call struct {
	job        *Job
	command    *shell.Command
	script     script.Script
	succession *Succession // that no result has told of yet
	retried    bool
}

// call returns the job's work if that is a call, and else nil.
func (j *Job) call() *call {
	c, _ := j.work.(*call)
	return c
}

// start gives the command to a shell.
func (c *call) start(b *bash) {
	j, s := c.job, c.job.session
	c.command = &shell.Command{Text: j.text, Kind: c.script.Kind, KeepsOptions: c.script.OnlySetsOptions, Plan: c.script.Plan, Log: s.newLog()}
	j.shell, j.began = b, time.Now()
	b.job, b.chore, b.table.isScanned = j, nil, false
	s.update(b, func() { b.Run(c.command) })
}

func (c *call) log() *output.Log      { return c.command.Log }
func (c *call) ending() *shell.Ending { return c.command.Ending }
func (c *call) watch(doubted bool)    { c.job.shell.Await(doubted && c.job.shell.via == nil) }
func (c *call) tick() time.Duration   { return c.job.shell.Tick() }
func (c *call) target() probe.Target  { return c.job.shell.Target() }

func (c *call) verdict() (probe.Verdict, probe.JobState) { return c.command.Verdict, c.command.State }

func (c *call) ids() []int {
	if c.command.Ending != nil || c.job.shell.via != nil {
		return nil
	}
	targets, _ := onThisSystem(c.target()).ForegroundTargets()
	for i, target := range targets {
		targets[i] = max(target, -target)
	}
	return targets
}

func (c *call) takeInput() bool {
	return c.job.session.awaitFor(choreLimit, c.job.shell, func() bool { return c.command.Begun() || c.command.Ending != nil })
}

func (c *call) signal(signal syscall.Signal) { c.job.shell.Kill(signal) }

func (c *call) stop() {
	s, b := c.job.session, c.job.shell
	c.takeInput()
	if c.command.Ending == nil {
		s.update(b, b.Stop)
	}
	s.awaitFor(shell.StopLimit+shell.EagerInterval, b, func() bool { return c.command.Ending != nil })
}

// retry gives a successor the command that a shell died before taking.
func (j *Job) retry(ctx context.Context) bool {
	s, c, end := j.session, j.call(), j.work.ending()
	if c == nil || end == nil || end.Cause != shell.NotRun || end.EndedShell != "" || c.retried || j.shell != s.current || !j.shell.Dead() || s.ended {
		return false
	}
	c.retried = true
	succession, err := s.replaceShell(ctx)
	if err != nil {
		return false
	}
	c.command.Log.Close()
	c.succession = succession
	s.shareJobs(ctx)
	c.start(s.current)
	return true
}

// conclude completes the result of a call that has ended.
func (j *Job) conclude(ctx context.Context) {
	s, b, c := j.session, j.shell, j.call()
	if c == nil {
		return
	}
	j.result.SessionOver = s.ended && b == s.current && b.job == j
	if j.result.MayBeMalformed && script.IsMalformed(s.config.Argv[0], j.text) {
		j.result.Malformed = true
		if j.result.Status == 0 {
			j.result.Status = 2
		}
	}
	j.text = j.summary()
	switch {
	case !b.Dead():
	case b == s.entered:
		j.result.Left, j.result.ConnectionLost = b.via.number, c.script.Kind != arm.LastExit
		if !j.result.ConnectionLost {
			s.leaveRemote()
		}
	case b == s.current && !s.ended:
		j.result.Successor, _ = s.replaceShell(ctx) // if this fails, the next command tries again
	}
}
