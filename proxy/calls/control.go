package calls

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"dshell/proxy"
)

// Programs tell keys from a paste, and Escape from Alt, by the time between them.
const (
	keyGap    = 10 * time.Millisecond
	escapeGap = 120 * time.Millisecond
	// maxPacing bounds the sum of those gaps.
	maxPacing = 3 * time.Second
)

// matchGrace lets the lines that come with an awaited one arrive.
const matchGrace = 100 * time.Millisecond

// carryOut carries out a dshell_* call, and returns its status as a command. That can differ from
// the result's: a stop succeeds though its job ends with 130, and a job that runs on has no status.
func (c *call) carryOut(ctx context.Context, step step) (status int) {
	c.step = step
	switch step.name {
	case callJobs:
		c.listJobs(ctx)
		return 0
	case callLeave:
		c.note(leftNote(c.session.Leave()))
		c.exit(0)
		return 0
	}
	job, status := c.find(ctx, step)
	if job == nil {
		return status
	}
	var result proxy.Result
	switch {
	case job.Info().Ended:
		result = job.Wait(ctx, proxy.Until{Line: step.until})
	case step.name == callEnter:
		return c.enter(ctx, job)
	case step.name == callStop:
		result = job.Stop()
	case step.name == callWait:
		result = c.awaitJob(ctx, job, step)
	case !job.TakeInput():
		c.refuse(noInputYetNote(job.Info()))
		return statusRefused
	default:
		c.nameReceiver(job)
		c.feed(ctx, job, step)
		result = c.wait(ctx, job, proxy.Until{}, 0)
		return c.tellStep(ctx, job, result)
	}
	status = c.tellStep(ctx, job, result)
	switch {
	case step.feeds() || step.name == callEnter:
		c.note(noInputNote)
		return max(status, 1)
	case step.name == callStop && result.State != proxy.Exited:
		c.note(unstoppableNote)
	}
	return status
}

// tellStep adds a job's result to the reply, and returns the status of the call that acted on it.
func (c *call) tellStep(ctx context.Context, job *proxy.Job, result proxy.Result) (status int) {
	if ctx.Err() != nil {
		// Nobody reads this reply, so the output is kept for the next.
		c.note(cancelledNote)
		c.State, c.Job = proxy.Running, job.Info().Number
		return statusInterrupted
	}
	c.tell(job, result, "")
	hasEnded := result.State == proxy.Exited
	switch {
	case result.Matched, c.step.name == callStop && hasEnded, c.step.feeds() && !hasEnded:
		return 0
	case !hasEnded:
		return statusStillRunning
	case c.step.until != nil:
		return max(c.Status, 1)
	}
	return c.Status
}

func (c *call) awaitJob(ctx context.Context, job *proxy.Job, step step) proxy.Result {
	// In `dshell_input make; dshell_wait --until done`, the first call may have read that line already.
	if step.until != nil && slices.ContainsFunc(strings.Split(c.memory.answerOf(job), "\n"), step.until.MatchString) {
		result := c.wait(ctx, job, proxy.Until{Patient: true}, atOnce)
		result.Matched = true
		return result
	}
	result := c.wait(ctx, job, proxy.Until{Line: step.until, Patient: true}, step.limit)
	if result.Matched && result.State != proxy.Exited {
		result = c.wait(ctx, job, proxy.Until{Patient: true}, matchGrace)
		result.Matched = true
	}
	return result
}

// find returns the job that a call means. If there is none, it answers the call, and returns its status as a command.
func (c *call) find(ctx context.Context, step step) (job *proxy.Job, status int) {
	jobs := c.jobs(ctx)
	number, job := step.job, byNumber(jobs, step.job)
	if number == 0 {
		number, job = c.memory.defaultJob(jobs, step)
	}
	if job != nil {
		return job, 0
	}
	c.tellBackground()
	c.tellEndedJobs(nil)
	var running []int
	for _, job := range c.jobs(ctx) {
		running = append(running, job.Info().Number)
	}
	status, ended := c.memory.statusOf(number)
	note := noSuchJobNote(number, status, ended, step.job != 0, running)
	if step.feeds() || step.name == callEnter || step.job != 0 && !ended {
		c.refuse(note)
		return nil, statusRefused
	}
	c.note(note)
	c.exit(0)
	switch {
	case step.name == callStop:
		return nil, 0
	case step.job != 0:
		c.Status = status
	}
	if step.until != nil {
		return nil, max(status, 1)
	}
	return nil, status
}

// jobs returns the session's jobs, but for the call in whose shell this one runs.
func (c *call) jobs(ctx context.Context) []*proxy.Job {
	ctx, cancel := c.withDeadline(ctx, 0)
	defer cancel()
	jobs := slices.DeleteFunc(c.session.Jobs(ctx), func(job *proxy.Job) bool { return job == c.caller })
	c.memory.notice(jobs)
	return jobs
}

// byNumber returns the job with that number, or nil.
func byNumber(jobs []*proxy.Job, number int) *proxy.Job {
	for _, job := range jobs {
		if job.Info().Number == number {
			return job
		}
	}
	return nil
}

// nameReceiver says which job gets an answer, if another could have been meant.
func (c *call) nameReceiver(job *proxy.Job) {
	if c.step.job == 0 && slices.ContainsFunc(c.askingJobs(), func(other *proxy.Job) bool { return other != job }) {
		c.note(receiverNote(job.Info()))
	}
}

func (c *call) feed(ctx context.Context, job *proxy.Job, step step) {
	switch step.name {
	case callInput:
		job.Type(step.text())
	case callEOF:
		job.EndInput()
	case callKeys:
		c.press(ctx, job, step.words)
	}
}

// press presses keys at a person's pace, or faster where that would take too long.
func (c *call) press(ctx context.Context, job *proxy.Job, words []string) {
	gapAfter := func(word string) time.Duration {
		if keyBytes(word, false) == "\x1b" {
			return escapeGap
		}
		return keyGap
	}
	allowed, wanted := maxPacing, time.Duration(0)
	if !c.deadline.IsZero() {
		allowed = min(allowed, time.Until(c.deadline)/2)
	}
	for _, word := range words {
		wanted += gapAfter(word)
	}
	pace := min(1, allowed.Seconds()/wanted.Seconds())
	due := time.Now()
	for _, word := range words {
		time.Sleep(time.Until(due))
		if ctx.Err() != nil {
			return
		}
		job.Press([]byte(keyBytes(word, job.ApplicationKeys())))
		due = due.Add(time.Duration(pace * float64(gapAfter(word))))
	}
}

// enter answers dshell_enter.
func (c *call) enter(ctx context.Context, job *proxy.Job) (status int) {
	err := c.session.Enter(ctx, job)
	c.note(enterNote(job.Info(), err))
	c.exit(0)
	switch {
	case errors.Is(err, proxy.ErrNoRelay):
		c.refused("the job is not at a shell's prompt")
	case err != nil:
		c.Status = 1
	default:
		entered := numbered{job.Info().Number, job}
		c.memory.use(func() { c.memory.lastEntered = entered })
	}
	return c.Status
}
