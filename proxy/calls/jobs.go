package calls

import (
	"context"
	"slices"

	"dshell/proxy"
)

// These divide a reply's room, so that most is left for the call's own output.
const (
	backgroundShare = 8
	endedJobsShare  = 4
)

// tellBackground adds what has been printed outside any command or job.
func (c *call) tellBackground() {
	if c.inShell {
		return
	}
	for i, view := range c.session.ReadBackground(c.room/backgroundShare, describe) {
		if i == 0 {
			c.note(backgroundNote)
		}
		c.output(view)
		c.foreign = true
	}
}

// tellEndedJobs adds the status and last output of each job that has ended, but for one and those that it has started.
// It returns the other jobs.
func (c *call) tellEndedJobs(except *proxy.Job) (others []*proxy.Job) {
	if c.inShell {
		return nil
	}
	var ended []*proxy.Job
	for _, job := range c.session.KnownJobs() {
		switch {
		case job == except || job.StartedBy(except):
		case job.Info().Ended:
			ended = append(ended, job)
		default:
			others = append(others, job)
		}
	}
	room, wereTold := c.room/endedJobsShare, 0
	for i, job := range ended {
		info, result := job.Info(), job.Wait(context.Background(), proxy.Until{})
		before := c.room
		view := job.Read(max(room/(len(ended)-i), room/2), false, describe)
		// Nobody has asked for a script's helper, and of many jobs only those that fail or print need a line.
		isRoutine := view.Text == "" && result.Status == 0 && (info.Origin == proxy.FromScript || wereTold >= maxEndsTold)
		if !isRoutine && room > 0 {
			c.note(jobEndedNote(info, result, view.Text != ""))
			c.output(view)
			for _, note := range slices.Concat(failureNotes(result.Failures, view.Text), shellNotes(result)) {
				c.note(note)
			}
			c.foreign = c.foreign || view.Text != ""
			wereTold++
		} else if !isRoutine {
			break // the next result tells of the rest
		}
		c.forget(job, info.Number, result.Status)
		room -= before - c.room
	}
	return others
}

// maxEndsTold is how many ends one result tells before it leaves out those of jobs that have succeeded in silence.
const maxEndsTold = 8

// askingJobs returns the jobs that were last seen to wait for input.
func (c *call) askingJobs() []*proxy.Job {
	return slices.DeleteFunc(c.session.KnownJobs(), func(job *proxy.Job) bool { return !job.Info().Asks })
}

// listJobs answers dshell_jobs.
func (c *call) listJobs(ctx context.Context) {
	c.jobs(ctx)
	c.tellEndedJobs(nil)
	listing := ""
	for _, job := range c.jobs(ctx) {
		result, saved := job.Inspect()
		listing += jobLine(job.Info(), result, saved) + "\n"
	}
	c.exit(0)
	if listing == "" {
		c.note(noJobsNote)
		return
	}
	c.introduceOutput()
	c.output(c.session.Fit(listing, c.roomBefore(nil), describe))
}
