package calls

import (
	"context"
	"slices"
	"time"

	"dshell/proxy"
)

// Programs tell keys from a paste, and Escape from Alt, by the time between them.
const (
	keyGap    = 10 * time.Millisecond
	escapeGap = 120 * time.Millisecond
	// maxPacedKeys keeps a long list of keys from taking long.
	maxPacedKeys = 200
)

const (
	// What follows a call that has used up the time still gets minStep, within maxOvertime in all.
	minStep, maxOvertime = time.Second, 5 * time.Second
	// matchGrace lets the lines that come with an awaited one arrive.
	matchGrace = 100 * time.Millisecond
)

// control carries out the dshell_* calls that start command. It returns the rest, if there is any to run.
func (c *call) control(ctx context.Context, command string) (rest string, more bool) {
	latest := c.deadline.Add(maxOvertime)
	for startsWithCall(command) {
		step, err := parseCall(command)
		if err != nil {
			c.refuse(malformedNote(err))
			return "", false
		}
		c.tellStart()
		onSuccess, spared := step.next(command, true), 0
		if onSuccess != "" || step.next(command, false) != "" {
			spared = c.room / 2 // what follows needs room too
		}
		c.step, c.callFollows, c.room = step, step.feeds() && startsWithCall(onSuccess), c.room-spared
		succeeded := c.carryOut(ctx, step)
		c.step, c.callFollows, c.room = noStep, false, c.room+spared
		if command = step.next(command, succeeded); command == "" || c.SessionOver || ctx.Err() != nil {
			return "", false
		}
		if c.State == proxy.Exited && !c.Refused && c.Job != 0 {
			c.note(jobStatusNote(c.Job, c.Status))
		}
		if at := time.Now().Add(minStep); !c.deadline.IsZero() && at.After(c.deadline) && at.Before(latest) {
			c.deadline = at
		}
		c.Job = 0
	}
	return command, true
}

var noStep step

// carryOut reports whether the call counts as a success, for && and ||.
func (c *call) carryOut(ctx context.Context, step step) bool {
	if step.name == callJobs {
		c.listJobs()
		return true
	}
	job := c.find(step)
	if job == nil {
		return c.Status == 0
	}
	info := job.Info()
	var result proxy.Result
	switch feeds := step.feeds(); {
	case info.Ended:
		c.tell(job, job.Wait(ctx, proxy.Until{}), "")
		if feeds {
			c.note(noInputNote)
		}
		return step.name == callStop || !feeds && c.Status == 0
	case feeds && !job.AwaitBegin():
		c.refuse(notBegunNote)
		return false
	case step.name == callStop:
		result = job.Stop()
		if c.tell(job, result, ""); result.State != proxy.Exited {
			c.note(unstoppableNote)
		}
		return result.State == proxy.Exited
	case step.name == callWait:
		result = c.wait(ctx, job, proxy.Until{Line: step.until, Patient: true}, step.limit)
		if result.Matched && result.State != proxy.Exited {
			result = c.wait(ctx, job, proxy.Until{Patient: true}, matchGrace)
			result.Matched = true
		}
	default:
		feed(job, step)
		result = c.wait(ctx, job, proxy.Until{}, 0)
	}
	if ctx.Err() != nil {
		// Nobody reads this reply, so the output is kept for the next.
		c.note(cancelledNote)
		c.State, c.Job = proxy.Running, info.Number
		return false
	}
	c.tell(job, result, "")
	switch {
	case result.Matched:
		return true
	case result.State == proxy.Exited:
		return c.Status == 0 && step.until == nil
	}
	return step.feeds()
}

// find returns the job that a call means. If there is none, it answers the call.
func (c *call) find(step step) *proxy.Job {
	number, jobs := step.job, c.session.Jobs()
	if number == 0 && step.feeds() {
		number = c.lastFed
	} else if number == 0 {
		number = c.lastJob
	}
	if i := slices.IndexFunc(jobs, func(job *proxy.Job) bool { return job.Info().Number == number }); i >= 0 {
		return jobs[i]
	}
	c.tellBackground()
	c.tellEndedJobs(nil)
	var running []int
	for _, job := range c.session.Jobs() {
		running = append(running, job.Info().Number)
	}
	status, ended := c.statuses[number]
	note := noSuchJobNote(number, status, ended, step.job != 0, running)
	switch {
	case step.feeds(), step.job != 0 && !ended:
		c.refuse(note)
	case step.name == callWait && step.job != 0:
		c.note(note)
		c.exit(status)
	default:
		c.note(note)
		c.exit(0)
	}
	return nil
}

func feed(job *proxy.Job, step step) {
	switch step.name {
	case callInput:
		job.Type(step.text())
	case callEOF:
		job.EndInput()
	case callKeys:
		for i, word := range step.words {
			if i > 0 && i < maxPacedKeys && step.words[i-1] == "Escape" {
				time.Sleep(escapeGap)
			} else if i > 0 && i < maxPacedKeys {
				time.Sleep(keyGap)
			}
			job.Press([]byte(keyBytes(word, job.ApplicationKeys())))
		}
	}
}
