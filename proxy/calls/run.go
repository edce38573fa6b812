package calls

import (
	"context"
	"errors"
	"strings"
	"time"

	"dshell/proxy"
	"dshell/wrapper"
)

// run runs an ordinary command.
func (c *call) run(ctx context.Context, line wrapper.Call) {
	result := c.judge(ctx, line)
	if result.Refused {
		reason := result.Verdict.Reason(result.Shell.Version, c.options.Policy.MaxReasonChars)
		c.line(reason)
		c.refused(result.Verdict.Effect(result.Shell.Version))
		return
	}
	if c.holdsBack(line.Command) {
		return
	}
	c.jobs(ctx)
	c.tellBackground()
	if c.workdir != "" {
		c.runCommand(ctx, `\cd -- '`+strings.ReplaceAll(c.workdir, "'", `'\''`)+"'")
		if c.State != proxy.Exited || c.Status != 0 {
			return
		}
	}
	c.runCommand(ctx, line.Command)
}

// holdsBack refuses, once, a command that is most likely an answer to a job and would do harm in the shell.
func (c *call) holdsBack(command string) bool {
	command = strings.TrimSpace(command)
	if command != "yes" && command != "exit" || command == c.wasHeldBack {
		return false
	}
	asking, shell := c.askingJobs(), c.session.Shell()
	if len(asking) == 0 || command == "exit" && (shell.Nested != "" || shell.Entered != 0) {
		return false
	}
	c.heldBack = command
	c.refuse(heldBackNote(asking[len(asking)-1].Info().Number, len(asking) > 1, command))
	return true
}

func (c *call) runCommand(ctx context.Context, command string) {
	limited, cancel := c.withDeadline(ctx, 0)
	defer cancel()
	job, err := c.session.Run(limited, command)
	switch {
	case errors.Is(err, proxy.ErrEnded):
		c.SessionOver = true
		return
	case err != nil:
		c.tellEndedJobs(nil)
		c.refuse(notRunNote(err, c.session.Shell()))
		return
	}
	c.tellStart()
	c.memory.use(func() { c.memory.open.job, c.memory.open.deadline = job, c.deadline })
	result := c.wait(ctx, job, proxy.Until{}, 0)
	c.cancelled = ctx.Err() != nil
	if c.cancelled && result.State != proxy.Exited {
		result = c.interrupt(ctx, job, result.Succession)
	}
	c.tell(job, result, command)
	c.memory.use(func() {
		// A command that ends in a wait for a job that runs on reads like that wait alone: it has no status.
		open := &c.memory.open
		if c.State == proxy.Exited && open.lastRequest.Job != 0 && open.lastRequest.State != proxy.Exited && c.Status != 0 && c.Status == open.lastRequestStatus {
			c.endLine()
			if strings.HasSuffix(c.text.String(), open.lastRequest.Text) {
				c.State, c.Status, c.Job = open.lastRequest.State, 0, open.lastRequest.Job
			}
		}
	})
}

func (c *call) tellStart() { c.Handler.record(c.record) }

// withDeadline returns a context that ends at the call's deadline, or after limit if that is not 0 and ends sooner.
func (c *call) withDeadline(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	deadline := c.deadline
	if limit != 0 && (deadline.IsZero() || limit < time.Until(deadline)) {
		deadline = time.Now().Add(limit)
	}
	if deadline.IsZero() {
		return ctx, func() {}
	}
	return context.WithDeadline(ctx, deadline)
}

func (c *call) wait(ctx context.Context, job *proxy.Job, until proxy.Until, limit time.Duration) proxy.Result {
	ctx, cancel := c.withDeadline(ctx, limit)
	defer cancel()
	return job.Wait(ctx, until)
}

func (c *call) interrupt(ctx context.Context, job *proxy.Job, succession *proxy.Succession) proxy.Result {
	job.Interrupt()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), interruptGrace)
	defer cancel()
	result := job.Wait(ctx, proxy.Until{End: true})
	if result.Succession == nil {
		result.Succession = succession
	}
	return result
}
