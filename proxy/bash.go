package proxy

import (
	"context"
	"os"
	"syscall"
	"time"

	"dshell/proxy/inner"
	"dshell/proxy/probe"
	"dshell/proxy/shell"
)

// These make a Linux machine stand in for a sandbox that denies terminals, and for macOS.
var (
	noTerminal = os.Getenv("DSHELL_TEST_NO_PTY") != ""
	portable   = os.Getenv("DSHELL_TEST_PORTABLE") != ""
)

// A bash is a shell.Shell, wired to its process.
type bash struct {
	*shell.Shell
	pid      int
	streams  inner.Streams
	terminal bool // its streams are one
	job      *Job // its last

	standIns []standIn
	cleanUp  *shell.Command // its last command, once it has a successor
	sweptAt  time.Time
	ticking  bool // a tick is on its way that no waiter has asked for
}

func (s *Session) startBash(argv []string, attach bool) (*bash, error) {
	config := s.config
	options := inner.Options{
		Argv: argv, Env: config.Env, Dir: config.Dir, Modes: config.Settings, Silent: attach, Rows: config.Rows, Columns: config.Columns,
		Lenders: config.Lenders, Scratch: s.store.Folder, NoTerminal: noTerminal, Portable: portable,
	}
	pid, streams, err := inner.Start(options)
	if err != nil {
		return nil, err
	}
	s.family.Add(pid)
	b := &bash{pid: pid, streams: streams, terminal: streams.Modes().Terminal, Shell: shell.New(shell.Config{
		PID: pid, Token: s.token, Arm: config.Arm, Prompt: config.Prompt,
		Terminal: streams, Processes: processes{&s.family}, NewLog: s.newLog, Now: time.Now,
		OpenChannel: func() (shell.Channel, error) { return inner.OpenChannel(options) },
	})}
	s.shells = append(s.shells, b)
	if config.Started != nil {
		config.Started(pid)
	}
	streams.Output().Start(func(p []byte) { s.happen(b, func() { b.Output(p) }) })
	go func() {
		status, wasBash := inner.Wait(pid)
		streams.Output().Drain()
		s.happen(b, func() {
			if b.Exited(status, wasBash && !portable); b == s.current && b.Death().Intended {
				s.end(status)
			}
		})
	}()
	if attach {
		b.Attach()
	}
	return b, nil
}

func (s *Session) end(status syscall.WaitStatus) {
	if !s.ended {
		s.ended, s.status = true, status
		close(s.done)
	}
}

// happen takes an event from outside, and shows what there is for the keyboard.
func (s *Session) happen(b *bash, change func()) {
	s.lock.Lock()
	s.event(b, change)
	if b != s.current {
		s.retire(b)
	}
	shown := b.Shown()
	s.lock.Unlock()
	if len(shown) > 0 && s.config.Show != nil {
		s.config.Show(shown)
	}
}

// event changes a shell's state, and wakes those who wait. A panic there costs that shell, but not the session.
func (s *Session) event(b *bash, change func()) {
	defer func() {
		if fault := recover(); fault != nil {
			if s.config.Fault != nil {
				s.config.Fault(fault)
			}
			b.Fail()
		}
		if b.Settling() && !b.ticking {
			b.ticking = true
			time.AfterFunc(shell.SettleInterval, func() { s.happen(b, func() { b.ticking = false; b.Tick() }) })
		}
		if s.changed != nil {
			close(s.changed)
			s.changed = nil
		}
	}()
	change()
}

// await gives b its ticks until done, and returns false if ctx ends first. It lets go of the lock meanwhile.
func (s *Session) await(ctx context.Context, b *bash, done func() bool) bool {
	if done() {
		return true
	}
	timer := time.NewTimer(shell.EagerInterval)
	defer timer.Stop()
	for ctx.Err() == nil {
		if s.changed == nil {
			s.changed = make(chan struct{})
		}
		changed, due := s.changed, false
		s.lock.Unlock()
		select {
		case <-changed:
		case <-timer.C:
			due = true
		case <-ctx.Done():
		}
		s.lock.Lock()
		if due {
			next := shell.EagerInterval
			s.event(b, func() { next = b.Tick() })
			timer.Reset(next)
		}
		if done() {
			return true
		}
	}
	return false
}

// processes is the real shell.Processes.
type processes struct{ family *probe.Family }

func onThisSystem(target probe.Target) probe.Target {
	target.Portable = portable
	return target
}

func (processes) Mark(t probe.Target) probe.Mark              { return onThisSystem(t).Mark() }
func (processes) Inspect(t probe.Target) probe.JobState       { return onThisSystem(t).Inspect() }
func (processes) Started(t probe.Target) []int                { return onThisSystem(t).Started() }
func (p processes) Kill(target int, sig syscall.Signal) error { return p.family.Signal(target, sig) }

func (processes) ForegroundTargets(t probe.Target) ([]int, bool) {
	return onThisSystem(t).ForegroundTargets()
}

func (processes) Arguments(pid int) []string { return probe.Arguments(pid) }

func (processes) ExecID(pid int) string {
	if portable {
		return ""
	}
	return probe.ExecID(pid)
}
