package proxy

import (
	"slices"
	"syscall"
	"time"

	"dshell/arm"
	"dshell/proxy/probe"
	"dshell/proxy/shell"
)

const (
	// sweepInterval is how often a retired shell is checked for processes that still need its terminal.
	sweepInterval = time.Second
	// closeGrace is how long processes, and then shells, get to end before they are killed.
	closeGrace = time.Second
)

// tidy does what nobody waits for, before a command.
func (s *Session) tidy() {
	s.current.passOnKills(&s.family)
	for _, job := range s.jobs {
		if job.saved {
			job.command.Log.Save() // the command may be about to read it
		}
	}
	for _, b := range slices.Clone(s.shells) {
		if b != s.current {
			s.retire(b)
		}
	}
}

// retire takes a shell that has a successor one step towards its end: once its job is over it runs
// that job's EXIT trap, and once no process is left on its terminal it goes.
func (s *Session) retire(b *bash) {
	switch {
	case b.Command() != nil, !slices.Contains(s.shells, b):
		return
	case b.Nested() != "":
		// Its job has started a shell, which no command can reach.
		b.Abandon()
		return
	case b.cleanUp == nil && b.job != nil && !b.Dead():
		b.cleanUp = &shell.Command{Text: arm.CleanUp(b.job.command.Ending.Status), Kind: arm.Retire, Log: s.newLog()}
		s.event(b, func() { b.Run(b.cleanUp) })
		return
	case b.cleanUp != nil:
		s.keepBackground(b.cleanUp.Log)
		b.cleanUp.Log = nil
	}
	if time.Since(b.sweptAt) < sweepInterval {
		return
	}
	others := slices.DeleteFunc(probe.Members(b.pid), func(pid int) bool { return pid == b.pid })
	switch {
	case len(others) > 0:
		b.sweptAt = time.Now()
		if b.Dead() {
			// Once they are gone, its id can come to name a stranger's session.
			time.AfterFunc(sweepInterval, func() { s.happen(b, func() {}) })
		}
	case !b.Dead():
		b.Abandon()
	default:
		s.forget(b)
	}
}

func (s *Session) forget(b *bash) {
	s.keepBackground(b.Background())
	b.Close()
	b.streams.Close()
	s.family.Remove(b.pid)
	s.shells = slices.DeleteFunc(s.shells, func(other *bash) bool { return other == b })
	if s.config.Reaped != nil {
		s.config.Reaped(b.pid)
	}
}

// Close ends the shells and all else on their terminals, and removes the saved output. See Config.ForPerson.
func (s *Session) Close() {
	s.closing.Do(func() {
		s.lock.Lock()
		s.release()
		var sessions, living []int
		for _, b := range s.shells {
			if !b.Dead() {
				sessions, living = append(sessions, b.pid), append(living, b.pid)
			} else if !probe.Exists(b.pid) { // else a stranger has its id by now
				sessions = append(sessions, b.pid)
			}
		}
		if s.config.ForPerson && !s.used {
			s.current.Signal(syscall.SIGHUP)
			sessions = nil
		}
		s.lock.Unlock()

		EndSessions(&s.family, sessions, living)

		s.lock.Lock()
		defer s.lock.Unlock()
		s.end(syscall.WaitStatus(syscall.SIGHUP))
		for _, b := range slices.Clone(s.shells) {
			s.forget(b)
		}
		s.store.Remove()
	})
}

// endPrograms ends all processes in the sessions but the given shells, and lets those reap their children.
func endPrograms(family *probe.Family, sessions, shells []int) {
	signalAll(family, shells, arm.AbortSignal) // else a command would go on to its next step
	programs := func() []int {
		return slices.DeleteFunc(probe.Members(sessions...), func(pid int) bool { return slices.Contains(shells, pid) })
	}
	members := programs()
	signalAll(family, members, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGCONT)
	if !awaitEnd(func() bool { return len(programs()) == 0 }, closeGrace) {
		signalAll(family, slices.Concat(members, programs()), syscall.SIGKILL)
	}
	if len(shells) > 0 {
		awaitEnd(func() bool { return allReaped(members) }, closeGrace/10)
	}
}

// EndSessions ends all processes in the sessions, and then the given shells.
func EndSessions(family *probe.Family, sessions, shells []int) {
	endPrograms(family, sessions, shells)
	signalAll(family, shells, syscall.SIGHUP)
	if !awaitEnd(func() bool { return allReaped(shells) }, closeGrace) {
		signalAll(family, shells, syscall.SIGKILL)
		awaitEnd(func() bool { return allReaped(shells) }, closeGrace)
	}
	signalAll(family, probe.Members(sessions...), syscall.SIGKILL)
}

func signalAll(family *probe.Family, processes []int, signals ...syscall.Signal) {
	for _, signal := range signals {
		for _, pid := range processes {
			_ = family.Signal(pid, signal) // it may have ended
		}
	}
}

func allReaped(processes []int) bool {
	return !slices.ContainsFunc(processes, probe.Exists)
}

func awaitEnd(ended func() bool, limit time.Duration) bool {
	for deadline := time.Now().Add(limit); !ended(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
