// Package calls answers an agent's tool calls with a proxy.Session: it runs ordinary commands, carries
// out the dshell_* calls, and words the results. Both front ends use it.
//
// dshell's own words start a line with "dshell: " and give the next step. They are few, since the
// model pays for each. They are in notes.go, jobnotes.go and omissions.go.
package calls

import (
	"cmp"
	"context"
	"strings"
	"time"

	"dshell/proxy"
	"dshell/proxy/check"
	"dshell/proxy/findings"
	"dshell/wrapper"
)

const (
	statusStillRunning = 124 // as from timeout(1)
	statusRefused      = 125
	statusNotFound     = 127
	statusInterrupted  = 130
	// interruptGrace is how long a command may take to end after its call is cancelled, before it is left as a job.
	interruptGrace = time.Second
	// unbounded stands in for a MaxOutput of 0. It is all that the harness keeps.
	unbounded = 4 << 20
)

// Options are the operator's settings.
type Options struct {
	Policy     check.Policy
	Arm        bool
	Tool       bool // answer histexpand_check
	MaxOutput  int
	MaxLines   int // of a command's output in one reply; 0 for what the harness keeps
	YieldAfter time.Duration
}

// Room returns the most UTF-16 units that a reply has.
func (o Options) Room() int {
	if o.MaxOutput == 0 {
		return unbounded
	}
	return o.MaxOutput
}

// A Handler answers the calls of one session, one at a time.
type Handler struct {
	session *proxy.Session
	options Options
	record  func(findings.Record)

	memory memory

	calls       int
	heldBack    string // the command that the last call has held back, if any
	undelivered string // other jobs' output that a cancelled call had read
}

// A Request is one tool call.
type Request struct {
	// Call has the command, and the line that plain bash would have had to read.
	Call wrapper.Call
	// Err is why the command cannot be run, if the front end knows.
	Err error
	// Note starts the reply.
	Note string
	// Folder, if set, is where the shell changes to before the command.
	Folder string
	// YieldAfter, if not 0, replaces the operator's setting.
	YieldAfter time.Duration
}

// A call is a Request on its way to its Reply.
type call struct {
	*Handler
	reply
	record    findings.Record
	workdir   string    // to change to before the command
	deadline  time.Time // zero for none
	cancelled bool      // so the reply may go unread

	wasHeldBack string // by the call before

	step        step // the dshell_* call that is being carried out, if any
	callFollows bool // another comes after it

	// These are for a request from a command in a shell; see Handler.answer.
	inShell bool
	caller  *proxy.Job
}

// Do gives answer the reply to a request, whatever happens. If ctx ends first, a command that the request has started is interrupted.
func (h *Handler) Do(ctx context.Context, request Request, answer func(Reply)) {
	h.calls++
	c := &call{Handler: h, reply: reply{room: h.options.Room()}, record: findings.Begin(request.Call.Command, time.Now())}
	c.record.Call, c.workdir = h.calls, request.Folder
	yieldAfter := cmp.Or(request.YieldAfter, h.options.YieldAfter)
	if yieldAfter > 0 {
		c.deadline = c.record.Time.Add(yieldAfter)
	}
	c.wasHeldBack, h.heldBack = h.heldBack, ""
	c.tellUndelivered()
	c.dispatch(ctx, request)
	h.memory.use(func() {
		if ctx.Err() != nil {
			h.undelivered = h.memory.open.jobsText.String()
		}
		h.memory.open = openCall{}
	})
	c.Text, c.Folder = c.text.String(), h.session.Shell().Folder
	answer(c.Reply)

	if c.State == proxy.Exited && !c.SessionOver {
		c.record.EndMarker, c.record.Status = true, &c.Status
	}
	c.record.Folder, c.record.Job, c.record.Jobs = c.Folder, c.Job, h.session.JobCount()
	c.record.End(c.outcome(), time.Now())
	h.record(c.record)
}

// tellUndelivered adds the output that the last call had taken from jobs when it was cancelled.
func (c *call) tellUndelivered() {
	if strings.TrimSpace(c.undelivered) != "" {
		c.note(undeliveredNote)
		view := c.session.Fit(c.undelivered, c.room/endedJobsShare, describe)
		c.output(view)
		c.memory.read(nil, view.Text, false)
		c.foreign = true
	}
	c.undelivered = ""
}

func (c *call) outcome() findings.Outcome {
	switch {
	case c.NotAShell:
		return findings.PassedOn
	case c.SessionOver:
		return findings.ShellExited
	case c.State != proxy.Exited:
		return findings.HandedBack
	case c.Refused:
		return findings.Refused
	}
	return findings.Completed
}

func (c *call) dispatch(ctx context.Context, request Request) {
	defer func() {
		if fault := recover(); fault != nil {
			c.Handler.record(findings.OfFault(fault, time.Now()))
			c.note(faultNote)
			c.exit(statusRefused)
		}
	}()
	if request.Note != "" {
		c.note(request.Note)
	}
	command, err := request.Call.Command, request.Err
	if err == nil {
		err = wrapper.Check(command)
	}
	switch rest, isCheck := cutCheck(command); {
	case ctx.Err() != nil:
		c.refuse(interruptedNote)
		c.Status = statusInterrupted
	case err != nil:
		c.record.Add(findings.Unsendable)
		c.refuse(unsendableNote(err))
	case isCheck && c.options.Tool:
		c.check(ctx, rest)
	default:
		var more bool
		request.Call.Command, more = c.carryOutLeading(ctx, command)
		if more {
			c.run(ctx, request.Call)
		}
	}
}

func (c *call) refuse(note string) {
	c.note(note)
	c.refused(note)
}

func (c *call) refused(reason string) {
	c.exit(statusRefused)
	c.Refused, c.record.Reason = true, reason
}
