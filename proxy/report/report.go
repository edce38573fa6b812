// Package report is report mode: it changes no byte, and records its verdict on each call
// beside what really happened. It does no I/O of its own.
package report

import (
	"bytes"
	"syscall"
	"time"

	"dshell/arm"
	"dshell/histexpand"
	"dshell/internal/check"
	"dshell/internal/findings"
	"dshell/markers"
	"dshell/proxy/host"
	"dshell/proxy/probe"
	"dshell/proxy/relay"
	"dshell/wrapper"
)

// patience is how long the prompt may lag behind the end marker, or either behind a sign that the line was lost.
const patience = 500 * time.Millisecond

// Options are the operator's settings.
type Options struct {
	Policy    check.Policy
	Arm       bool
	MaxOutput int
	// Version returns the version of the bash that is running now.
	Version func() histexpand.Version
	// Disarmed says that bash was started with history expansion off.
	Disarmed bool
}

// An Observer is the host.Handler for report mode.
type Observer struct {
	*relay.Relay
	host    host.Host
	session host.Session
	options Options

	splitter wrapper.Splitter
	initLine arm.InitFinder
	arming   *markers.Scanner // while the injected command's echo is being swallowed
	history  history
	call     *call
	calls    int
}

// New returns an Observer for a shell that has just been started.
func New(h host.Host, session host.Session, options Options) *Observer {
	return &Observer{Relay: relay.New(h, session), host: h, session: session, options: options, history: history{enabled: !options.Disarmed}}
}

// Input passes the harness's bytes on, and looks for calls in them.
func (o *Observer) Input(p []byte) {
	if end := o.initLine.Feed(p); end >= 0 && o.options.Arm {
		o.Relay.Input(append(bytes.Clone(p[:end]), "; "+arm.Disarm+"; "+arm.Hello(o.session.Token)...))
		o.Relay.Input(p[end:])
		o.arming, o.history.armed = markers.NewScanner(o.session.Token), true
	} else {
		o.Relay.Input(p)
	}
	defer o.failOpen()
	o.splitter.Feed(p, o.typed)
}

func (o *Observer) failOpen() {
	if fault := recover(); fault != nil {
		o.host.Record(findings.OfFault(fault, o.host.Now()))
		o.splitter, o.call = wrapper.Splitter{}, nil
	}
}

func (o *Observer) typed(piece wrapper.Piece) {
	if piece.Kind == wrapper.Keys {
		o.history.keys(piece.Bytes)
	}
	if piece.Kind != wrapper.Wrapped {
		return
	}
	o.settle(false)
	o.calls++
	o.call = newCall(piece, o.host.Now())
	o.call.record.Call = o.calls
	if piece.Err != nil {
		o.call.record.Add(findings.Unsendable)
	}
	// Only a ! makes the version matter, and finding that out costs a process.
	shell := histexpand.Shell{Enabled: o.history.enabled, Extglob: o.history.extglob}
	if bytes.IndexByte(piece.Bytes, '!') >= 0 {
		shell.Version = o.options.Version()
	}
	result := o.options.Policy.Judge(piece.Call, shell)
	o.call.record.Judge(result.Verdict, result.Shell.Version)
	o.host.Record(o.call.record)
}

// Output passes the shell's bytes on, and looks for the call's markers in them.
func (o *Observer) Output(p []byte) {
	if o.arming == nil {
		o.passOutput(p)
		return
	}
	o.arming.Feed(p, func(p []byte) {
		if o.arming == nil {
			o.passOutput(p)
		}
	}, func(string) { o.arming = nil })
}

func (o *Observer) passOutput(p []byte) {
	o.Relay.Output(p)
	if o.call == nil {
		return
	}
	defer o.failOpen()
	c := o.call
	c.see(p, o.host.Now())
	// Bash drops a line without running the prompt hook, so that prompt has no marker.
	dropped := !c.started && o.session.Prompt != "" && bytes.HasSuffix(c.preamble, []byte("\n"+o.session.Prompt))
	switch prompted := o.AtPrompt() || dropped; {
	case prompted && c.record.EndMarker:
		o.settle(false)
	case prompted && c.promptAt.IsZero():
		c.promptAt = o.host.Now()
		o.host.WakeAfter(patience)
	case !prompted:
		c.promptAt = time.Time{}
	}
	if c.record.EndMarker || c.rewritten {
		o.host.WakeAfter(patience)
	}
}

// Signal passes a signal on.
func (o *Observer) Signal(signal syscall.Signal) {
	if signal == syscall.SIGINT {
		o.splitter.Interrupt()
	}
	o.Relay.Signal(signal)
}

// Tick notes a job that waits, and gives up on markers that are overdue.
func (o *Observer) Tick() {
	o.Relay.Tick()
	c := o.call
	if c == nil {
		return
	}
	if hazard := stdinHazards[o.Stdin]; hazard != "" && c.started && !c.record.EndMarker && c.stdin == o.Stdin {
		c.record.Add(hazard)
	}
	c.stdin = o.Stdin
	if since := c.overdueSince(); !since.IsZero() {
		if wait := patience - o.host.Now().Sub(since); wait > 0 {
			o.host.WakeAfter(wait)
		} else {
			o.settle(false)
		}
	}
}

var stdinHazards = map[probe.Stdin]findings.Hazard{probe.OnTerminal: findings.Input, probe.OnPipe: findings.EarlyReturn}

// Exit records the call that the shell died in.
func (o *Observer) Exit() { o.settle(true) }

// settle records the call as far as it has come.
func (o *Observer) settle(exited bool) {
	c := o.call
	if c == nil {
		return
	}
	o.call = nil
	if c.started {
		o.history.ran(c.command)
	}
	if c.record.EndMarker && !o.AtPrompt() && o.session.Harness && !exited {
		c.record.Add(findings.LostPrompt)
	}
	if o.options.MaxOutput > 0 && c.printed > o.options.MaxOutput {
		c.record.Add(findings.LongOutput)
	}
	if exited && o.history.errexit && !c.record.EndMarker {
		c.record.Add(findings.Errexit)
	}
	o.host.Record(c.conclude(exited, o.host.Now()))
}
