// Package calls answers an agent's tool calls with a proxy.Session: it runs ordinary commands, carries
// out the dshell_* calls, and words the results. Both front ends use it.
//
// dshell's own words start a line with "dshell: " and give the next step. They are few, since the
// model pays for each. All of them are in notes.go.
package calls

import (
	"context"
	"errors"
	"strings"
	"time"

	"dshell/histexpand"
	"dshell/internal/check"
	"dshell/internal/findings"
	"dshell/proxy"
	"dshell/proxy/shell"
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

// New returns a Handler that tells record of each call's start and end.
func New(session *proxy.Session, options Options, record func(findings.Record)) *Handler {
	return &Handler{session: session, options: options, record: record, statuses: map[int]int{}}
}

// A Request is one tool call.
type Request struct {
	// Call has the command, and the line that plain bash would have had to read.
	Call wrapper.Call
	// Err is why the command cannot be run, if the front end knows.
	Err error
	// Note starts the reply.
	Note string
}

// A call is a Request on its way to its Reply.
type call struct {
	*Handler
	reply
	record   findings.Record
	deadline time.Time // zero for none

	step        step // the dshell_* call that is being carried out, if any
	callFollows bool // that is input, and another call comes next
}

// Do gives answer the reply to a request, whatever happens. If ctx ends first, a command that the request has started is interrupted.
func (h *Handler) Do(ctx context.Context, request Request, answer func(Reply)) {
	h.calls++
	c := &call{Handler: h, reply: reply{room: h.options.Room()}, record: findings.Begin(request.Call.Command, time.Now())}
	if c.record.Call = h.calls; h.options.YieldAfter > 0 {
		c.deadline = c.record.Time.Add(h.options.YieldAfter)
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

// run runs an ordinary command.
func (c *call) run(ctx context.Context, line wrapper.Call) {
	if result := c.judge(ctx, line); result.Refused {
		reason := result.Verdict.Reason(result.Shell.Version, c.options.Policy.MaxReasonChars)
		c.line(reason)
		c.refused(result.Verdict.Effect(result.Shell.Version))
		return
	}
	c.tellBackground()
	job, err := c.session.Run(ctx, line.Command)
	switch {
	case errors.Is(err, proxy.ErrEnded):
		c.SessionOver = true
	case err != nil:
		c.refuse(notRunNote(err, c.session.Shell().Nested))
	default:
		c.tellStart()
		result := c.wait(ctx, job, proxy.Until{}, 0)
		if ctx.Err() != nil && result.State != proxy.Exited {
			result = c.interrupt(ctx, job, result.Takeover)
		}
		c.tell(job, result, line.Command)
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

// tell adds a job's result to the reply. Command is the job's, if this call has started it.
func (c *call) tell(job *proxy.Job, result proxy.Result, command string) {
	if result.Cause == shell.NotAShell {
		c.NotAShell = true
	}
	c.tellEndedJobs(job)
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

// judge returns the verdict on history expansion. If that panics, the call proceeds.
func (c *call) judge(ctx context.Context, line wrapper.Call) (result check.Result) {
	defer func() {
		if fault := recover(); fault != nil {
			c.Handler.record(findings.OfFault(fault, time.Now()))
			result = check.Result{Verdict: histexpand.Verdict{Fate: histexpand.Intact}}
		}
	}()
	if !c.deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, c.deadline)
		defer cancel()
	}
	history := c.session.History(ctx)
	if line.Start == "" {
		history.Enabled, line = false, check.Sample(line.Command) // no line was typed
	}
	result = c.options.Policy.Judge(line, history)
	c.record.Judge(result.Verdict, result.Shell.Version)
	return result
}

func (c *call) check(ctx context.Context, command string) {
	if command == "" {
		c.refuse(emptyCheckNote)
		c.Status = 2
		return
	}
	line := check.Sample(command)
	result := c.judge(ctx, line)
	c.record.Hazards = nil // nothing was at stake
	c.output(c.session.Fit(result.Explain(line), c.roomBefore(nil), describe))
	if c.exit(0); result.Refused {
		c.Status = 1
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
