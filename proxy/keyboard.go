package proxy

import (
	"context"
	"syscall"

	"dshell/proxy/probe"
)

// The methods here serve a front end that also passes a terminal through. See Config.Show.

// Keys types at the current shell, or at its command. An idle shell goes back to being an ordinary
// bash until the next command. With follow set, a command's output goes to Show from then on.
// It returns how much input is waiting to be taken.
func (s *Session) Keys(keys []byte, follow bool) (backlog int) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.current.Dead() && s.current.Command() == nil && !s.ended {
		_, _ = s.replaceShell(context.Background()) // without one, the keys go nowhere
	}
	b := s.current
	s.update(b, func() { backlog = b.Keys(keys, follow) })
	return backlog
}

// Attach types a last line, and starts to set the shell up for commands, which spares the first one the wait.
func (s *Session) Attach(line []byte) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.update(s.current, func() {
		s.current.Keys(line, false)
		s.current.Attach()
	})
}

// Keyboard describes the current shell's terminal.
type Keyboard struct {
	PID        int
	AtTerminal bool // the shell is an ordinary bash
	Followed   bool // its output goes to Show
	Running    bool // a command has begun, and would take keys
	Terminal   bool // its streams are one, and not pipes
}

// Keyboard returns the present state.
func (s *Session) Keyboard() Keyboard {
	s.lock.Lock()
	defer s.lock.Unlock()
	b := s.current
	return Keyboard{PID: b.pid, AtTerminal: b.AtTerminal(), Followed: b.Followed(), Running: b.isBusy() && b.Command().Begun(), Terminal: b.terminal}
}

// Inspect returns the current shell's foreground job.
func (s *Session) Inspect() probe.JobState {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.current.Inspect()
}

// Prompted notes that a shell at its terminal has shown its prompt.
func (s *Session) Prompted() {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.current.MarkPrompt()
}

// Signal signals the current shell's foreground job, as its terminal would.
func (s *Session) Signal(signal syscall.Signal) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.current.Signal(signal)
}

// Resize changes the size of every terminal.
func (s *Session) Resize(rows, columns int) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.config.Rows, s.config.Columns = rows, columns
	for _, b := range s.shells {
		b.streams.Resize(rows, columns)
	}
}
