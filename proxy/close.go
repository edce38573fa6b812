package proxy

import (
	"slices"
	"syscall"
	"time"

	"dshell/arm"
	"dshell/proxy/probe"
)

// closeGrace is how long processes, and then shells, get to end before they are killed.
const closeGrace = time.Second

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
		if s.requests != nil {
			_ = s.requests.Close() // its socket goes with the process anyway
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
