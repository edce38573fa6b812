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

// tellBackground adds what has been printed outside any command.
func (c *call) tellBackground() {
	for i, view := range c.session.ReadBackground(c.room/backgroundShare, describe) {
		if i == 0 {
			c.note(backgroundNote)
		}
		c.output(view)
		c.foreign = true
	}
}

// tellEndedJobs adds the status and last output of each job that has ended, but for one.
func (c *call) tellEndedJobs(except *proxy.Job) {
	ended := slices.DeleteFunc(c.session.Jobs(), func(job *proxy.Job) bool { return job == except || !job.Info().Ended })
	room := c.room / endedJobsShare / max(1, len(ended))
	for _, job := range ended {
		info, result := job.Info(), job.Wait(context.Background(), proxy.Until{})
		view := job.Read(room, describe)
		c.note(jobEndedNote(info, result, view.Text != ""))
		c.output(view)
		for _, note := range shellNotes(result) {
			c.note(note)
		}
		c.foreign = c.foreign || view.Text != ""
		c.forget(job, info.Number, result.Status)
	}
}

// listJobs answers dshell_jobs.
func (c *call) listJobs() {
	c.tellEndedJobs(nil)
	jobs, listing := c.session.Jobs(), ""
	for _, job := range jobs {
		result, saved := job.Inspect()
		listing += jobLine(job.Info(), result, saved) + "\n"
	}
	if c.exit(0); len(jobs) == 0 {
		c.note(noJobsNote)
		return
	}
	c.introduceOutput()
	c.output(c.session.Fit(listing, c.roomBefore(nil), describe))
}
