package calls

import (
	"slices"
	"strings"

	"dshell/proxy"
	"dshell/proxy/findings"
	"dshell/proxy/output"
	"dshell/proxy/shell"
)

// laterNotesRoom is kept for the notes that depend on the output, which comes first.
const laterNotesRoom = 200

// tell adds a job's result to the reply. Command is the job's, if this call has started it.
func (c *call) tell(job *proxy.Job, result proxy.Result, command string) {
	if result.Cause == shell.NotAShell {
		c.NotAShell = true
	}
	if !c.cancelled {
		c.tellNews(c.tellEndedJobs(job), job)
	}
	note := successionNote(result.Succession, true)
	if note != "" {
		c.note(note)
	}
	c.introduceOutput()
	info := job.Info()
	c.State, c.Status, c.Job, c.Refused = result.State, result.Status, info.Number, false
	var after []string
	if result.State == proxy.Exited {
		after = c.ended(result, command)
		defer c.forget(job, info.Number, c.Status)
	} else {
		after = c.handBack(job, result)
	}
	room := c.roomBefore(after)
	if len(result.Failures) > 0 || result.Filter != "" || c.Status == statusNotFound {
		room = max(0, room-laterNotesRoom)
	}
	var view output.View
	if !job.SharesOutputWith(c.caller) { // else it is in the caller's output already
		view = job.Read(room, c.step.limit == atOnce, describe)
	}
	c.output(view)
	if view.Cut {
		c.record.Add(findings.LongOutput)
	}
	if command == "" {
		c.memory.read(job, view.Text, c.step.feeds())
	} else if hint := c.hint(command, view.Text); hint != "" {
		after = append(after, hint)
	}
	if result.Filter != "" && view.Text == "" && result.State != proxy.NeedsInput && len(after) > 0 {
		after[0] += " " + filterNote(result.Filter)
	}
	for _, note := range slices.Concat(failureNotes(result.Failures, view.Text), after) {
		c.note(note)
	}
}

// handBack leaves a job running, and returns the notes on that.
func (c *call) handBack(job *proxy.Job, result proxy.Result) []string {
	c.Job = job.HandBack()
	asks := result.State == proxy.NeedsInput
	isFirst := c.memory.handedBack(job, c.Job, c.step.name != callWait || asks)
	if asks {
		c.record.Add(findings.Input)
	}
	if asks && c.callFollows && c.step.feeds() {
		return nil
	}
	return []string{handBackNote(job.Info(), result, isFirst && c.step.name == "") + matchNote(c.step.until != nil, result.Matched)}
}

// ended returns the notes on how a job has ended.
func (c *call) ended(result proxy.Result, command string) []string {
	c.SessionOver = result.SessionOver
	switch result.Cause {
	case shell.NotRun, shell.NotAShell:
		c.refused("the shell had gone")
	case shell.Unknown, shell.Unreaped:
		c.Status = statusRefused
	case shell.Errexit:
		c.record.Add(findings.Errexit)
	case shell.Finished, shell.Exit:
	}
	return endNotes(result, command)
}

// hint returns a note for a command that has failed because it was most likely meant as something else, or "".
func (c *call) hint(command, printed string) string {
	isUnknown := c.Status == statusNotFound && strings.Contains(printed, "not found")
	isMalformed := c.Status == 2 && strings.Contains(printed, "syntax error")
	switch {
	case c.State != proxy.Exited || !isUnknown && !isMalformed:
		return ""
	case isUnknown && strings.Contains(printed, " dshell_") && c.session.Shell().Entered != 0:
		return misplacedNote
	case strings.Contains(strings.TrimSpace(command), "\n"):
		return ""
	}
	asking := c.askingJobs()
	if len(asking) > 0 {
		return answerNote(asking[len(asking)-1].Info().Number, len(asking) > 1, command)
	}
	return ""
}

func (c *call) forget(job *proxy.Job, number, status int) {
	job.Close()
	if number != 0 {
		c.memory.use(func() { c.memory.statuses[number] = status })
	}
}
