package proxy

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"dshell/proxy/script"
)

// Run starts a command. If the current shell is busy or has left processes running, it first waits for a successor to take over.
func (s *Session) Run(ctx context.Context, command string) (*Job, error) {
	job := &Job{session: s, text: command}
	work := &call{job: job, script: script.Read(command)}
	job.work = work
	s.lock.Lock()
	defer s.lock.Unlock()
	s.used = true
	s.tidy(ctx)
	var err error
	if s.entered != nil {
		err = s.checkRemote()
	} else {
		work.succession, err = s.makeRoom(ctx, command)
	}
	if err != nil {
		return nil, err
	}
	work.start(s.active())
	return job, nil
}

// active returns the shell that takes the next command.
func (s *Session) active() *bash { return cmp.Or(s.entered, s.current) }

// tidy does what nobody waits for, before a command.
func (s *Session) tidy(ctx context.Context) {
	b := s.current
	if b.isBusy() && s.entered == nil {
		// Its command may not have begun, be over but for its last output, or have started a shell by now.
		b.job.work.takeInput()
		s.update(b, func() { b.Tick() })
		s.await(ctx, b, func() bool { return !b.isBusy() || !b.Settling() && !b.Greeting() })
	}
	s.refreshJobs(ctx)
	for _, job := range s.jobs {
		if job.saved {
			job.work.log().Save() // the command may be about to read it
		}
	}
	for _, b := range slices.Clone(s.shells) {
		if b.retirement != nil {
			s.update(b, func() {})
		}
	}
}

func (s *Session) checkRemote() error {
	switch {
	case s.entered.Dead():
		s.entered = nil
		return ErrConnectionLost
	case s.entered.isBusy():
		return ErrBusy
	}
	return nil
}

// makeRoom sees to it that the current shell can take a command, and has its terminal to itself.
func (s *Session) makeRoom(ctx context.Context, command string) (succession *Succession, err error) {
	switch b := s.current; {
	case s.ended:
		return nil, ErrEnded
	case b.Dead():
		succession, err = s.replaceShell(ctx)
	case b.isBusy() && s.running() >= MaxJobs:
		return nil, ErrTooManyJobs
	case b.Command() != nil && !b.CanHaveSuccessor():
		return nil, ErrBusy
	case b.isBusy():
		b.job.handBack()
		succession, err = s.replaceShell(ctx)
	case b.Command() != nil:
		succession, err = s.replaceShell(ctx) // it is stuck in a chore
	case !canSetNewestJob && strings.Contains(command, "$!"):
		// Only this shell has the real id.
	case b.table.hasLeftovers && b.Ready() && b.Top() != nil && b.CanHaveSuccessor() && len(s.shells) < maxShells:
		succession, _ = s.replaceShell(ctx) // failing that, the shell can go on itself
	}
	if err != nil {
		return nil, err
	}
	s.shareJobs(ctx)
	if s.current.Command() != nil {
		return nil, ErrBusy // its prompt hook has outlasted ctx
	}
	succession, s.untold = cmp.Or(succession, s.untold), nil
	return succession, nil
}

func (s *Session) running() (n int) {
	for _, b := range s.shells {
		if b.isBusy() {
			n++
		}
	}
	return n
}
