// Package calls answers an agent's tool calls with a proxy.Session: it runs ordinary commands, carries
// out the dshell_* calls, and words the results. Both front ends use it.
//
// dshell's own words start a line with "dshell: " and give the next step. They are few, since the
// model pays for each. All of them are in notes.go.
package calls

import (
	"cmp"
	"context"
	"time"

	"dshell/internal/check"
	"dshell/internal/findings"
	"dshell/proxy"
	"dshell/wrapper"
)

const (
	statusRefused     = 125
	statusInterrupted = 130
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

	calls    int
	lastFed  int         // the same, less those that were only waited for
	lastJob  int         // the last to be handed back
	statuses map[int]int // of jobs whose end has been told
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
	folder    string    // to change to before the command
	deadline  time.Time // zero for none
	cancelled bool      // so the reply may go unread

	step        step // the dshell_* call that is being carried out, if any
	callFollows bool // that is input, and another call comes next
}

// Do gives answer the reply to a request, whatever happens. If ctx ends first, a command that the request has started is interrupted.
func (h *Handler) Do(ctx context.Context, request Request, answer func(Reply)) {
	h.calls++
	c := &call{Handler: h, reply: reply{room: h.options.Room()}, record: findings.Begin(request.Call.Command, time.Now())}
	c.record.Call, c.folder = h.calls, request.Folder
	if yieldAfter := cmp.Or(request.YieldAfter, h.options.YieldAfter); yieldAfter > 0 {
		c.deadline = c.record.Time.Add(yieldAfter)
	}
	c.dispatch(ctx, request)
	c.Text = c.text.String()
	answer(c.Reply)

	if c.State == proxy.Exited && !c.SessionOver {
		c.record.EndMarker, c.record.Status = true, &c.Status
	}
	c.record.Folder, c.record.Job, c.record.Jobs = h.session.Shell().Folder, c.Job, len(h.session.Jobs())
	c.record.End(c.outcome(), time.Now())
	h.record(c.record)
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
		if request.Call.Command, more = c.control(ctx, command); more {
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
