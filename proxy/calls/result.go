package calls

import (
	"strings"

	"dshell/internal/findings"
	"dshell/proxy"
	"dshell/proxy/shell"
)

// tell adds a job's result to the reply. Command is the job's, if this call has started it.
func (c *call) tell(job *proxy.Job, result proxy.Result, command string) {
	if result.Cause == shell.NotAShell {
		c.NotAShell = true
	}
	if !c.cancelled {
		c.tellEndedJobs(job)
	}
	var after []string
	if result.Takeover != nil {
		c.note(takeoverNote(result.Takeover, true))
	}
	c.introduceOutput()
	info := job.Info()
	if c.State, c.Status, c.Job, c.Refused = result.State, result.Status, info.Number, false; result.State == proxy.Exited {
		after = c.ended(result, command)
		defer c.forget(job, info.Number, c.Status)
	} else {
		c.Job = job.HandBack()
		if c.lastJob = c.Job; c.step.name != callWait || result.State == proxy.NeedsInput {
			c.lastFed = c.Job
		}
		if !c.callFollows || result.State != proxy.NeedsInput {
			after = []string{handBackNote(c.Job, result, info.Number == 0, job.Info().Age) + matchNote(c.step.until != nil, result.Matched)}
		}
		if result.State == proxy.NeedsInput {
			c.record.Add(findings.Input)
		}
	}
	view := job.Read(c.roomBefore(after), describe)
	if c.output(view); view.Cut {
		c.record.Add(findings.LongOutput)
	}
	if command != "" && c.Status == 127 && strings.Contains(view.Text, ": dshell_") {
		after = append(after, misplacedNote)
	}
	for _, note := range after {
		c.note(note)
	}
}

// ended returns the notes on how a job has ended.
func (c *call) ended(result proxy.Result, command string) []string {
	c.SessionOver = result.SessionOver
	switch result.Cause {
	case shell.NotRun, shell.NotAShell:
		c.refused("the shell had gone")
	case shell.Unknown:
		c.Status = statusRefused
	case shell.Errexit:
		c.record.Add(findings.Errexit)
	case shell.Finished, shell.Exit:
	}
	return endNotes(result, command)
}

func (c *call) forget(job *proxy.Job, number, status int) {
	if job.Close(); number != 0 {
		c.statuses[number] = status
	}
}
