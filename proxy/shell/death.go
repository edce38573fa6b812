package shell

import (
	"bytes"
	"slices"
	"syscall"

	"dshell/arm"
)

// A Death is how a bash ended.
type Death struct {
	Status syscall.WaitStatus
	// Intended says that it was a bare exit, the end of a program that took its place, or a kill.
	Intended bool
	// Abandoned says that dshell ended it, because it did not answer.
	Abandoned bool
	// StateKept says that the checkpoint has all that the last command did.
	StateKept bool
}

type death struct {
	Death
	how arm.How // set once it has begun to exit
}

// faults are the signals that a shell brings on itself. Any other is a kill.
var faults = []syscall.Signal{syscall.SIGSEGV, syscall.SIGBUS, syscall.SIGABRT, syscall.SIGILL, syscall.SIGFPE, syscall.SIGPIPE, syscall.SIGXCPU, syscall.SIGXFSZ}

// Dead reports whether bash has ended.
func (s *Shell) Dead() bool { return s.phase == dead }

// Death returns how.
func (s *Shell) Death() Death { return s.death.Death }

func (s *Shell) dying(report arm.Report) {
	s.TakeRecords()
	s.death.how, s.death.StateKept = report.How, bytes.HasPrefix(s.checkpoint.state, []byte(arm.AtDeath))
}

// Abandon kills the shell, for a successor to take over.
func (s *Shell) Abandon() {
	if !s.Dead() {
		s.death.Abandoned = true
		s.setPhase(abandoned)
		_ = s.config.Processes.Kill(s.config.PID, syscall.SIGKILL)
	}
}

// Fail gives the shell up after a panic, and ends its command.
func (s *Shell) Fail() {
	s.Abandon()
	c := s.command
	if c != nil && (s.Dead() || c.stage == over) {
		c.Ending, s.command = &Ending{Cause: Unknown}, nil
	}
}

// Exited takes bash's end, after its last output. WasBash says that no program had taken its place.
func (s *Shell) Exited(status syscall.WaitStatus, wasBash bool) {
	d, c := &s.death, s.command
	d.Status = status
	s.TakeRecords()
	switch {
	case d.Abandoned:
	case len(s.levels) == 0, c != nil && c.Kind == arm.LastExit && c.stage >= sent && c.level == s.levels[0]:
		d.Intended = true
	case status.Signaled():
		d.Intended = d.how == "" && !wasBash || !slices.Contains(faults, status.Signal())
	default:
		d.Intended = d.how == "" && !wasBash
	}
	// A signal of dshell's was meant for the command, even if that has taken the shell's place, or was in its EXIT trap.
	d.Intended = d.Intended && (c == nil || !c.stop.active() && c.signalled == 0 || c.Kind == arm.LastExit)
	d.StateKept = d.how != "" && d.StateKept || c == nil && s.Ready()
	if s.Nested() != "" && !d.Intended {
		s.endedShell = s.Nested()
	}
	s.levels = nil
	s.setPhase(dead)
	switch {
	case c == nil:
	case c.stage < running:
		s.conclude(Ending{Cause: NotRun})
	case c.stage == running:
		c.stage, c.endedAt, c.pending = over, s.config.Now(), s.endingByDeath()
		s.concludeIfSettled()
	}
}

func (s *Shell) endingByDeath() *Ending {
	d, c := s.death, s.command
	end := &Ending{Status: d.Status.ExitStatus(), Cause: causes[d.how], relayed: !d.Intended}
	switch {
	case d.Abandoned && c.signalled != 0:
		end.Status = 128 + int(c.signalled)
	case d.Abandoned:
		end.Status, end.Cause = 0, Unknown
	case d.Status.Signaled():
		end.Status = 128 + int(d.Status.Signal())
	}
	return end
}
