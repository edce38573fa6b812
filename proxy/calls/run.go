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
	if result := c.judge(ctx, line); result.Refused {
		reason := result.Verdict.Reason(result.Shell.Version, c.options.Policy.MaxReasonChars)
		c.line(reason)
		c.refused(result.Verdict.Effect(result.Shell.Version))
		return
	}
	c.tellBackground()
	if c.folder != "" {
		c.runCommand(ctx, `\cd -- '`+strings.ReplaceAll(c.folder, "'", `'\''`)+"'")
		if c.State != proxy.Exited || c.Status != 0 {
			return
		}
	}
	c.runCommand(ctx, line.Command)
}

func (c *call) runCommand(ctx context.Context, command string) {
	job, err := c.session.Run(ctx, command)
	switch {
	case errors.Is(err, proxy.ErrEnded):
		c.SessionOver = true
	case err != nil:
		c.refuse(notRunNote(err, c.session.Shell().Nested))
	default:
		c.tellStart()
		result := c.wait(ctx, job, proxy.Until{}, 0)
		if c.cancelled = ctx.Err() != nil; c.cancelled && result.State != proxy.Exited {
			result = c.interrupt(ctx, job, result.Takeover)
		}
		c.tell(job, result, command)
	}
}

func (c *call) tellStart() { c.Handler.record(c.record) }

// wait waits until the call's deadline, or for limit if that is not 0 and ends sooner.
func (c *call) wait(ctx context.Context, job *proxy.Job, until proxy.Until, limit time.Duration) proxy.Result {
	deadline := c.deadline
	if at := time.Now().Add(limit); limit != 0 && (deadline.IsZero() || at.Before(deadline)) {
		deadline = at
	}
	if !deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline)
		defer cancel()
	}
	return job.Wait(ctx, until)
}

func (c *call) interrupt(ctx context.Context, job *proxy.Job, takeover *proxy.Takeover) proxy.Result {
	job.Interrupt()
	result := c.wait(context.WithoutCancel(ctx), job, proxy.Until{}, interruptGrace)
	if result.Takeover == nil {
		result.Takeover = takeover
	}
	return result
}
