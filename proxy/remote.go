package proxy

import (
	"context"
	"crypto/rand"
	"errors"
	"syscall"
	"time"

	"dshell/proxy/probe"
	"dshell/proxy/shell"
)

// The errors of Enter.
var (
	// ErrNoRelay says that the job is plainly not at a shell's prompt, so nothing was typed.
	ErrNoRelay = errors.New("the job is not at a shell's prompt")
	// ErrNoAnswer says that one line was typed, and no shell answered it.
	ErrNoAnswer = errors.New("no shell answered")
)

// mayRelay reports whether the job could be passing keys to a shell.
func (j *Job) mayRelay(state probe.JobState) bool {
	return state.Relays || state.IsShell || state.Waits == probe.Unknown
}

// Enter makes the shell at which a job waits, as behind ssh, take the next commands.
func (s *Session) Enter(ctx context.Context, j *Job) error {
	s.lock.Lock()
	defer s.lock.Unlock()
	if j.remote != nil {
		s.entered = j.remote
		return nil
	}
	c, log := j.call(), j.work.log()
	if c == nil || !c.takeInput() || c.command.Ending != nil {
		return ErrNoRelay
	}
	state := j.shell.Inspect()
	if !j.mayRelay(state) || log.IsScreen() || j.asksForSecret(state) {
		return ErrNoRelay
	}
	outer := j.shell
	remote := &bash{pid: outer.pid, streams: outer.streams, terminal: outer.terminal, via: j}
	remote.Shell = shell.New(shell.Config{
		PID: outer.pid, Token: rand.Text()[:16], Arm: s.config.Arm, Remote: true,
		Terminal: outer.streams, Processes: remoteProcesses{outer}, NewLog: s.newLog, Now: time.Now, Printed: remote.printed,
	})
	j.remote, c.command.Divert = remote, remote.Output
	s.update(remote, remote.Attach)
	s.await(ctx, remote, func() bool { return !remote.Greeting() })
	if !remote.Ready() {
		s.disconnect(j)
		return ErrNoAnswer
	}
	s.entered = remote
	return nil
}

// Leave makes the local shell take the next commands again. It returns the number of the job that was entered, or 0.
func (s *Session) Leave() (number int) {
	s.lock.Lock()
	defer s.lock.Unlock()
	remote := s.entered
	if remote == nil {
		return 0
	}
	s.entered = nil
	// A busy one stays connected, since its command is a job.
	if remote.Ready() {
		remote.Leave()
		s.awaitFor(choreLimit, remote, func() bool { return !remote.Releasing() })
		s.disconnect(remote.via)
	}
	return remote.via.number
}

// leaveRemote returns from an entered shell that has ended, to the one that its job ran in.
func (s *Session) leaveRemote() {
	outer := s.entered.via.shell
	s.entered = nil
	if outer.via != nil {
		s.entered = outer
	}
}

// disconnect lets a job's output go to its own log again.
func (s *Session) disconnect(j *Job) {
	if j.remote == nil {
		return // the job has ended meanwhile
	}
	j.work.log().Write(j.remote.Shown(), true)
	s.oldLogs = append(s.oldLogs, j.remote.Background())
	j.remote, j.call().command.Divert = nil, nil
}

// followRemote ends the remote shell of a job that has ended.
func (s *Session) followRemote(b *bash) {
	j := b.job
	if j == nil || j.remote == nil {
		return
	}
	remote, end := j.remote, j.work.ending()
	switch {
	case end != nil:
		remote.Exited(syscall.WaitStatus(end.Status<<8), false)
		s.followRemote(remote)
		s.disconnect(j)
	case remote.Dead():
		s.disconnect(j)
	default:
		s.followRemote(remote)
	}
}

// remoteProcesses is the shell.Processes of a shell that is out of sight. Only the relay can be inspected, and signals are keys.
type remoteProcesses struct{ outer *bash }

// remoteCommand stands for the processes of the remote shell's command. No process has that id.
const remoteCommand = -1

func (remoteProcesses) Mark(probe.Target) probe.Mark { return probe.Mark{} }
func (remoteProcesses) Started(probe.Target) []int   { return nil }
func (remoteProcesses) ExecID(int) string            { return "" }
func (remoteProcesses) Arguments(int) []string       { return nil }

func (remoteProcesses) ForegroundTargets(probe.Target) ([]int, bool) {
	return []int{remoteCommand}, false
}

func (p remoteProcesses) Inspect(probe.Target) probe.JobState {
	relay := p.outer.Inspect()
	return probe.JobState{PID: relay.PID, Waits: probe.InputOrEvent, Relays: true, OnSocket: true, LongTimeout: true, Running: relay.Running}
}

func (p remoteProcesses) Kill(target int, signal syscall.Signal) error {
	keys := map[syscall.Signal]string{syscall.SIGINT: "\x03", syscall.SIGTERM: "\x1c", syscall.SIGQUIT: "\x1c", syscall.SIGTSTP: "\x1a"}
	if target == remoteCommand {
		p.outer.streams.Type([]byte(keys[signal]))
	}
	return nil
}
