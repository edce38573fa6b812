// Package relay passes bytes between the harness and the shell as if nothing stood between them.
package relay

import (
	"bytes"
	"syscall"
	"time"

	"dshell/markers"
	"dshell/proxy/host"
	"dshell/proxy/probe"
)

// A Relay is a host.Handler that changes nothing. Since the harness cannot see the inner job,
// the Relay shows it when that waits on descriptor 0.
type Relay struct {
	host    host.Host
	session host.Session
	recent  markers.Window
	busy    bool // there have been keys since the last prompt
	since   time.Time
	hasCR   bool // the inner side is a terminal, and ends lines as one

	// Stdin is what the harness was last shown.
	Stdin probe.Stdin
}

// New returns a Relay.
func New(h host.Host, session host.Session) *Relay {
	return &Relay{host: h, session: session, hasCR: h.Modes().Terminal}
}

// Input passes keys on.
func (r *Relay) Input(keys []byte) {
	if len(keys) == 0 {
		return
	}
	if r.hasCR {
		r.host.Type(keys)
	} else {
		r.discipline(keys)
	}
	r.Rest()
	if r.busy, r.since = r.session.Harness, r.host.Now(); r.busy {
		r.host.WakeAfter(host.EagerInterval)
	}
}

var keySignals = map[byte]syscall.Signal{0x03: syscall.SIGINT, 0x1a: syscall.SIGTSTP, 0x1c: syscall.SIGQUIT}

// discipline does for pipes what a terminal does with Enter and the signal keys.
func (r *Relay) discipline(keys []byte) {
	for len(keys) > 0 {
		n := bytes.IndexAny(keys, "\x03\x1a\x1c")
		if n < 0 {
			n = len(keys)
		}
		r.host.Type(bytes.ReplaceAll(keys[:n], []byte("\r"), []byte("\n")))
		if keys = keys[n:]; len(keys) > 0 {
			r.Signal(keySignals[keys[0]])
			keys = keys[1:]
		}
	}
}

// Output passes output on.
func (r *Relay) Output(p []byte) {
	if r.hasCR {
		r.host.Reply(p)
	} else {
		r.host.Reply(WithCRs(p))
	}
	r.recent.Add(p)
	if r.busy && r.AtPrompt() {
		r.Rest()
		r.host.MarkJobs(r.session.PID)
	}
}

// WithCRs returns text with its lines ended as a terminal ends them.
func WithCRs(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")) }

// AtPrompt reports whether the last output was the harness's prompt.
func (r *Relay) AtPrompt() bool {
	return markers.EndsInPrompt(r.recent.Bytes(), r.session.Prompt)
}

// Rest stops looking at the job until the next keys.
func (r *Relay) Rest() {
	r.busy = false
	r.mirror(probe.NotOnStdin)
}

func (r *Relay) mirror(state probe.Stdin) {
	if state != r.Stdin {
		r.Stdin = state
		r.host.Mirror(state)
	}
}

// Signal passes a signal to the foreground job.
func (r *Relay) Signal(signal syscall.Signal) { r.host.Kill(r.session.PID, signal, host.Foreground) }

// Tick looks at the job.
func (r *Relay) Tick() {
	if !r.busy {
		return
	}
	began := r.host.Now()
	sight := r.host.Look(r.session.PID)
	r.mirror(sight.Stdin)
	// A shell at a prompt of its own stays there.
	if r.busy = !sight.IsShell || sight.Waits != probe.Surely; r.busy {
		now := r.host.Now()
		r.host.WakeAfter(host.ProbeInterval(now.Sub(r.since), now.Sub(began)))
	}
}

// Exit has nothing to deliver.
func (*Relay) Exit() {}
