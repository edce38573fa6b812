package mcp

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"dshell/proxy/calls"
)

// MaxShells is how many shells can be open at once.
const MaxShells = 16

// shells holds the named shells. It is safe for concurrent use, but a name may have only one call at a time.
type shells struct {
	start func() (*calls.Handler, error)

	lock   sync.Mutex
	byName map[string]*shell // nil for a name whose shell has ended
}

type shell struct {
	*calls.Handler
	restarted    bool // an earlier shell of its name has ended, and the model has yet to be told
	knowsSandbox bool // the model has had the sandbox's note here
}

// get returns the named shell, and starts it if need be.
func (s *shells) get(name string) (*shell, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	found, known := s.byName[name]
	if found != nil && !found.ended() {
		return found, nil
	}
	open := s.dropEnded()
	if len(open) >= MaxShells {
		return nil, fmt.Errorf("%d shells are open, which is the limit: %s. Use one of them, or end one by sending it a bare `exit`",
			len(open), strings.Join(open, ", "))
	}
	handler, err := s.start()
	if err != nil {
		return nil, err
	}
	s.byName[name] = &shell{Handler: handler, restarted: known}
	return s.byName[name], nil
}

// dropEnded cleans up after the shells that have ended, and returns the others' names in quotes.
func (s *shells) dropEnded() (open []string) {
	for name, shell := range s.byName {
		switch {
		case shell == nil:
		case shell.ended():
			shell.Session().Close()
			s.byName[name] = nil
		default:
			open = append(open, strconv.Quote(name))
		}
	}
	slices.Sort(open)
	return open
}

// close ends all shells side by side, since each may give its jobs a moment to end.
func (s *shells) close() {
	s.lock.Lock()
	defer s.lock.Unlock()
	var closing sync.WaitGroup
	for _, shell := range s.byName {
		if shell != nil {
			closing.Go(shell.Session().Close)
		}
	}
	closing.Wait()
}

func (s *shell) ended() bool {
	select {
	case <-s.Session().Done():
		return true
	default:
		return false
	}
}
