package proxy

import (
	"context"
	"time"

	"dshell/arm"
	"dshell/proxy/output"
	"dshell/proxy/shell"
)

// choreLimit bounds the wait for one of dshell's own commands. It takes a millisecond, unless the prompt hook is slow.
const choreLimit = 3 * time.Second

// handleEvent takes an event from outside the lock, and shows what there is for the keyboard.
func (s *Session) handleEvent(b *bash, change func()) {
	s.lock.Lock()
	s.update(b, change)
	shown := b.Shown()
	s.lock.Unlock()
	if len(shown) > 0 && s.config.Show != nil {
		s.config.Show(shown)
	}
}

// update changes a shell's state, does what follows from that, and wakes those who wait.
// A panic there costs that shell, but not the session.
func (s *Session) update(b *bash, change func()) {
	defer func() {
		if fault := recover(); fault != nil {
			if s.config.Fault != nil {
				s.config.Fault(fault)
			}
			b.Fail()
		}
		if b.Settling() {
			s.tickAfter(shell.SettleInterval, b)
		}
		if s.changed != nil {
			close(s.changed)
			s.changed = nil
		}
	}()
	if b.isBusy() {
		b.activeAt = time.Now()
	}
	change()
	s.adoptListed(b)
	b.ruleOutLeftovers()
	s.followRemote(b)
	s.retire(b)
	s.reap(b)
}

// tickAfter gives a shell a tick that no waiter has asked for.
func (s *Session) tickAfter(wait time.Duration, b *bash) {
	if !b.tickIsTimed {
		b.tickIsTimed = true
		time.AfterFunc(wait, func() { s.handleEvent(b, func() { b.tickIsTimed = false; b.Tick() }) })
	}
}

// await gives b its ticks until done, and returns false if ctx ends first. It lets go of the lock meanwhile.
func (s *Session) await(ctx context.Context, b *bash, done func() bool) bool {
	return s.awaitTicking(ctx, b, b.Tick, done)
}

// awaitTicking is as await, with a tick of the caller's. That returns when to call it next.
func (s *Session) awaitTicking(ctx context.Context, b *bash, tick func() time.Duration, done func() bool) bool {
	if done() {
		return true
	}
	timer := time.NewTimer(shell.EagerInterval)
	defer timer.Stop()
	for ctx.Err() == nil {
		if s.changed == nil {
			s.changed = make(chan struct{})
		}
		changed, tickIsDue := s.changed, false
		s.lock.Unlock()
		select {
		case <-changed:
		case <-timer.C:
			tickIsDue = true
		case <-ctx.Done():
		}
		s.lock.Lock()
		if tickIsDue {
			next := shell.EagerInterval
			s.update(b, func() { next = tick() })
			timer.Reset(next)
		}
		if done() {
			return true
		}
	}
	return false
}

// awaitFor is as await, with a limit on the time.
func (s *Session) awaitFor(limit time.Duration, b *bash, done func() bool) bool {
	if done() {
		return true
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	return s.await(ctx, b, done)
}

// startChore gives an idle shell a command of dshell's own. What is printed meanwhile goes to log.
func (s *Session) startChore(b *bash, kind arm.CommandKind, text string, log *output.Log) *shell.Command {
	b.chore = &shell.Command{Text: text, Kind: kind, Log: log}
	b.activeAt = time.Now()
	b.Run(b.chore)
	return b.chore
}

// awaitSettled waits until the shell is done with its last command's aftermath and with any chore, or has a command of the
// user's. That has choreLimit whatever ctx says. After it, a prompt hook may take until ctx ends, but a chore is stuck.
func (s *Session) awaitSettled(ctx context.Context, b *bash) bool {
	isSettled := func() bool { return b.Ready() || b.Top() == nil || b.isBusy() }
	return s.awaitFor(choreLimit-time.Since(b.activeAt), b, isSettled) || b.Command() == nil && s.await(ctx, b, isSettled)
}
