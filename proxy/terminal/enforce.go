package terminal

import (
	"context"
	"slices"
	"sync"
	"syscall"
	"time"

	"dshell/arm"
	"dshell/internal/heap"
	"dshell/markers"
	"dshell/proxy"
	"dshell/proxy/calls"
	"dshell/proxy/findings"
	"dshell/proxy/probe"
	"dshell/wrapper"
)

// keysPatience is how long bytes that may begin a wrapper line are held, in a session of calls.
const keysPatience = time.Second

// A harness gives up waiting after some silence, pauses, and starts a new wait, which has not seen a prompt that
// was printed meanwhile. So unless it answers, a call's prompt is printed again, after ever longer times.
const (
	// minSilence is less than any harness would give up after.
	minSilence = 150 * time.Millisecond
	// firstRepeat is well over the quiet that the harness needs after a prompt.
	firstRepeat = 350 * time.Millisecond
	maxRepeats  = 5
)

// An enforcer is enforce mode.
type enforcer struct {
	*link
	handler *calls.Handler
	record  func(findings.Record)
	armed   bool

	splitter    wrapper.Splitter
	initLine    arm.InitFinder
	owesPrompt  bool // for the init line
	peeking     *time.Timer
	repeating   *time.Timer // the last call's prompt; nil once input has come
	hasRepeated bool
	queue       []wrapper.Piece    // input that has come behind the open call
	cancel      context.CancelFunc // of the open call, or nil
	calls       sync.WaitGroup
}

func (e *enforcer) output(p []byte) { e.passOutput(p) }

func (e *enforcer) input(p []byte) {
	defer func() {
		if fault := recover(); fault != nil {
			e.record(findings.OfFault(fault, time.Now()))
			e.splitter = wrapper.Splitter{}
			e.passKeys(p, true)
		}
	}()
	if e.peeking != nil {
		e.peeking.Stop()
	}
	e.splitter.Feed(p, e.take)
	if !e.splitter.Idle() {
		e.stopRepeating()
	}
	// A harness that has given up waiting for that prompt would take it for the end of its call.
	if e.owesPrompt && e.cancel == nil && e.splitter.Idle() {
		e.promptOnNewLine(0)
	}
	e.owesPrompt = false
	// These bytes may yet begin a wrapper line, but they may also be a person's.
	switch {
	case !e.splitter.Undecided():
	case e.cancel == nil && e.session.Keyboard().Followed:
		e.peek()
	default:
		e.peeking = e.after(keysPatience, e.peek)
	}
}

func (e *enforcer) promptOnNewLine(status int) {
	e.outer.write(append([]byte("\r\n"), markers.Prompt(e.prompt, status)...))
}

func (e *enforcer) peek() { e.take(wrapper.Piece{Kind: wrapper.Keys, Bytes: e.splitter.Peek()}) }

// repeatPrompt prints a prompt again after a while, unless input comes first.
func (e *enforcer) repeatPrompt(prompt []byte, done int) {
	var timer *time.Timer
	timer = e.after(firstRepeat<<done, func() {
		if e.repeating != timer {
			return
		}
		e.outer.write(prompt)
		e.hasRepeated = true
		if done+1 < maxRepeats {
			e.repeatPrompt(prompt, done+1)
		}
	})
	e.repeating = timer
}

func (e *enforcer) stopRepeating() {
	if e.hasRepeated {
		// A repeat may have crossed this input. With text after it, it is no prompt to the harness.
		e.outer.write([]byte("\r\n"))
	}
	e.repeating, e.hasRepeated = nil, false
}

func (e *enforcer) take(piece wrapper.Piece) {
	if piece.Kind != wrapper.Reply {
		e.stopRepeating()
	}
	switch {
	case piece.Kind == wrapper.Reply && (e.cancel != nil || !e.session.Keyboard().Followed):
		// During calls no query reaches the harness, so nobody awaits this.
	case e.cancel != nil && (piece.Kind == wrapper.Wrapped || len(e.queue) > 0 || !e.session.Keyboard().Running):
		e.queue = append(e.queue, piece)
	case piece.Kind == wrapper.Wrapped:
		e.open(piece)
	default:
		e.takeKeys(piece.Bytes)
	}
}

func (e *enforcer) takeKeys(keys []byte) {
	end := e.initLine.Feed(keys)
	// With no prompt to show, this is a person's line.
	if end < 0 || e.prompt == "" && !e.armed {
		e.passKeys(keys, e.cancel == nil)
		return
	}
	// The prompt need not wait for the set-up, because the next input does.
	e.rest()
	e.session.Attach(append(keys[:end:end], '\n'))
	e.owesPrompt = true
	e.passKeys(keys[end+1:], true)
}

// open starts to answer a call.
func (e *enforcer) open(piece wrapper.Piece) {
	if e.session.Keyboard().AtTerminal {
		state := e.session.Inspect()
		if state.Waits >= probe.InputOrEvent && !state.IsShell {
			// Keys have started a program, and it is that which reads the line.
			e.passKeys(piece.Bytes[piece.Peeked:], true)
			return
		}
	}
	e.rest()
	e.initLine.Stop()
	ctx, cancel := context.WithCancel(context.Background())
	e.cancel = cancel
	if piece.Cancelled {
		cancel()
	}
	began := time.Now()
	e.calls.Go(func() {
		defer heap.ReleaseWhenIdle()
		e.handler.Do(ctx, calls.Request{Call: piece.Call, Err: piece.Err}, func(reply calls.Reply) { e.answer(piece, reply, time.Since(began)) })
		e.lock.Lock()
		defer e.lock.Unlock()
		e.cancel()
		queue := e.queue
		e.cancel, e.queue = nil, nil
		for _, piece := range queue {
			e.take(piece)
		}
	})
}

// answer writes a call's result. One that has no end marker has no status, so a job that runs on cannot read as a success.
func (e *enforcer) answer(piece wrapper.Piece, reply calls.Reply, took time.Duration) {
	e.lock.Lock()
	defer e.lock.Unlock()
	frame := slices.Concat(markers.Start(piece.Call.Start), withCRs([]byte(reply.Text)))
	switch {
	case reply.NotAShell:
		e.passKeys(piece.Bytes, true)
	case reply.SessionOver:
		e.outer.write(frame) // the harness reports the shell's end
	default:
		prompt := markers.Prompt(e.prompt, 0)
		if reply.State == proxy.Exited {
			frame, prompt = append(frame, markers.End(piece.Call.End, reply.Status)...), markers.Prompt(e.prompt, reply.Status)
		}
		e.outer.write(append(frame, prompt...))
		if took >= minSilence && e.harness && len(e.queue) == 0 && e.splitter.Idle() {
			e.repeatPrompt(prompt, 0)
		}
	}
}

func (e *enforcer) interrupt() {
	e.splitter.Interrupt()
	switch keyboard := e.session.Keyboard(); {
	case e.cancel != nil:
		// The open call may already have its answer, and then the signal is meant for one behind it.
		for i := range e.queue {
			e.queue[i].Cancelled = true
		}
		e.cancel()
	case keyboard.Followed:
		e.session.Signal(syscall.SIGINT)
	default:
		e.promptOnNewLine(128 + int(syscall.SIGINT))
	}
}

func (e *enforcer) finish() {
	e.lock.Lock()
	e.queue, e.repeating = nil, nil
	if e.cancel != nil {
		e.cancel()
	}
	e.lock.Unlock()
	e.calls.Wait()
}
