package calls

import (
	"context"
	"slices"
	"strings"
	"time"

	"dshell/proxy"
	"dshell/proxy/findings"
	"dshell/proxy/request"
)

const (
	// requestLead is how long before its tool call's deadline a request gives up, so that the command can end first.
	requestLead = 300 * time.Millisecond
	// requestSlack leaves room in the tool call's reply for what that adds to a request's output.
	requestSlack = 1000
)

// answer answers a command in a shell: a dshell_* call, or a job builtin about the job of an earlier shell.
// A job's output goes to the command's standard output, and dshell's notes to its standard error.
func (h *Handler) answer(ctx context.Context, caller *proxy.Job, words []string) (answer request.Answer) {
	c := &call{Handler: h, inShell: true, caller: caller}
	c.room, c.notes = max(h.options.Room()-requestSlack, h.options.Room()/2), new(strings.Builder)
	defer func() {
		if fault := recover(); fault != nil {
			h.record(findings.OfFault(fault, time.Now()))
			answer = request.Answer{Errors: []byte(notePrefix + faultNote + "\n"), Status: statusRefused}
		}
	}()
	h.memory.use(func() {
		open := h.memory.open.job == caller && !h.memory.open.deadline.IsZero()
		if open {
			c.deadline = h.memory.open.deadline.Add(-requestLead)
		}
		if h.options.YieldAfter > 0 && time.Until(c.deadline) <= 0 {
			c.deadline = time.Now().Add(h.options.YieldAfter) // the caller is a job by now, or about to be
		}
	})
	if slices.Contains(callNames, words[0]) {
		answer.Status = c.answerCall(ctx, words)
	} else {
		answer.Status = c.answerBuiltin(ctx, words[0], words[1:])
	}
	if c.notes.Len() > 0 {
		c.endLine()
	}
	h.memory.use(func() {
		if h.memory.open.job == caller {
			c.Text = c.notes.String()
			h.memory.open.lastRequest, h.memory.open.lastRequestStatus = c.Reply, answer.Status
		}
	})
	answer.Output, answer.Errors = []byte(c.text.String()), []byte(c.notes.String())
	return answer
}

func (c *call) answerCall(ctx context.Context, words []string) (status int) {
	step, err := parseStep(words, false)
	if err != nil {
		c.refuse(malformedNote(err))
		return statusRefused
	}
	status = c.carryOut(ctx, step)
	if c.State == proxy.Exited && !c.Refused && c.Job != 0 {
		c.note(jobStatusNote(c.Job, c.Status))
	}
	return status
}
