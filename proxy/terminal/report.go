package terminal

import (
	"bytes"
	"crypto/rand"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"dshell/arm"
	"dshell/histexpand"
	"dshell/internal/bash"
	"dshell/markers"
	"dshell/proxy/calls"
	"dshell/proxy/findings"
	"dshell/proxy/probe"
	"dshell/proxy/shell"
	"dshell/wrapper"
)

// patience is how long the prompt may lag behind the end marker, or either behind a sign that the line was lost.
const patience = 500 * time.Millisecond

// A reporter is report mode: it changes no byte, and records its verdict on each call beside what really happened.
type reporter struct {
	*link
	options calls.Options
	record  func(findings.Record)
	token   string
	version func() histexpand.Version

	splitter wrapper.Splitter
	initLine arm.InitFinder
	arming   *markers.Scanner // while the injected command's echo is being swallowed
	history  history
	call     *call
	calls    int
	ticking  bool
}

func newReporter(l *link, options Options, record func(findings.Record)) *reporter {
	return &reporter{
		link: l, options: options.Calls, record: record, token: rand.Text()[:16],
		version: versionOf(l.session.Keyboard().PID, options.Argv[0]), history: history{enabled: !startsWithoutHistexpand(options.Argv[1:])},
	}
}

// versionOf returns a function that tells the version of the bash that pid runs, also after an exec.
func versionOf(pid int, started string) func() histexpand.Version {
	var path string
	var version histexpand.Version
	return func() histexpand.Version {
		now := probe.Executable(pid)
		if !strings.HasPrefix(filepath.Base(now), "bash") {
			now = started
		}
		if now != path {
			path = now
			version, _ = bash.Version(path) // with none, nothing is judged lost
		}
		return version
	}
}

// input passes the harness's bytes on, and looks for calls in them.
func (r *reporter) input(p []byte) {
	end := r.initLine.Feed(p)
	if end >= 0 && r.options.Arm {
		r.passKeys(append(bytes.Clone(p[:end]), "; "+arm.HistexpandOff+"; "+arm.Hello(r.token)...), true)
		r.passKeys(p[end:], true)
		r.arming, r.history.armed = markers.NewScanner(r.token), true
	} else {
		r.passKeys(p, true)
	}
	defer r.failOpen()
	r.splitter.Feed(p, r.typed)
}

func (r *reporter) failOpen() {
	if fault := recover(); fault != nil {
		r.record(findings.OfFault(fault, time.Now()))
		r.splitter, r.call = wrapper.Splitter{}, nil
	}
}

func (r *reporter) typed(piece wrapper.Piece) {
	if piece.Kind == wrapper.Keys {
		r.history.keys(piece.Bytes)
	}
	if piece.Kind != wrapper.Wrapped {
		return
	}
	r.settle(false)
	r.calls++
	r.call = newCall(piece, time.Now())
	r.call.record.Call = r.calls
	if piece.Err != nil {
		r.call.record.Add(findings.Unsendable)
	}
	// Only a ! makes the version matter, and finding that out costs a process.
	shell := histexpand.Shell{Enabled: r.history.enabled, Extglob: r.history.extglob}
	if bytes.IndexByte(piece.Bytes, '!') >= 0 {
		shell.Version = r.version()
	}
	result := r.options.Policy.Judge(piece.Call, shell)
	r.call.record.Judge(result.Verdict, result.Shell.Version)
	r.record(r.call.record)
	r.tickSoon()
}

// output passes the shell's bytes on, and looks for the call's markers in them.
func (r *reporter) output(p []byte) {
	if r.arming == nil {
		r.watchOutput(p)
		return
	}
	r.arming.Feed(p, func(p []byte) {
		if r.arming == nil {
			r.watchOutput(p)
		}
	}, func(string) { r.arming = nil })
}

func (r *reporter) watchOutput(p []byte) {
	r.passOutput(p)
	if r.call == nil {
		return
	}
	defer r.failOpen()
	c := r.call
	c.see(p, time.Now())
	// Bash drops a line without running the prompt hook, so that prompt has no marker.
	dropped := !c.started && r.prompt != "" && bytes.HasSuffix(c.preamble, []byte("\n"+r.prompt))
	switch prompted := r.atPrompt() || dropped; {
	case prompted && c.record.EndMarker:
		r.settle(false)
	case prompted && c.promptAt.IsZero():
		c.promptAt = time.Now()
	case !prompted:
		c.promptAt = time.Time{}
	}
}

func (r *reporter) interrupt() {
	r.splitter.Interrupt()
	r.session.Signal(syscall.SIGINT)
}

func (r *reporter) tickSoon() {
	if !r.ticking {
		r.ticking = true
		r.after(shell.ProbeInterval(time.Since(r.call.record.Time), 0), r.tick)
	}
}

// tick notes a job that waits, and gives up on markers that are overdue.
func (r *reporter) tick() {
	c := r.call
	r.ticking = false
	if c == nil {
		return
	}
	hazard := stdinHazards[r.stdin]
	if hazard != "" && c.started && !c.record.EndMarker && c.stdin == r.stdin {
		c.record.Add(hazard)
	}
	c.stdin = r.stdin
	since := c.overdueSince()
	if !since.IsZero() && time.Since(since) >= patience {
		r.settle(false)
	} else {
		r.tickSoon()
	}
}

var stdinHazards = map[probe.Stdin]findings.Hazard{probe.OnTerminal: findings.Input, probe.OnPipe: findings.EarlyReturn}

// finish records the call that the shell died in.
func (r *reporter) finish() {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.settle(true)
}

// settle records the call as far as it has come.
func (r *reporter) settle(exited bool) {
	c := r.call
	if c == nil {
		return
	}
	r.call = nil
	if c.started {
		r.history.ran(c.command)
	}
	if c.record.EndMarker && !r.atPrompt() && r.harness && !exited {
		c.record.Add(findings.LostPrompt)
	}
	if r.options.MaxOutput > 0 && c.printed > r.options.MaxOutput {
		c.record.Add(findings.LongOutput)
	}
	if exited && r.history.errexit && !c.record.EndMarker {
		c.record.Add(findings.Errexit)
	}
	r.record(c.conclude(exited, time.Now()))
}
