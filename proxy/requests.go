package proxy

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"dshell/arm"
	"dshell/proxy/request"
)

// A requestServer is the socket on which the shells' commands reach the session.
type requestServer struct {
	io.Closer
	address, program string
}

// serveRequests starts to pass requests to Config.Answer. Without a socket, the shells simply have no such commands.
func (s *Session) serveRequests() {
	// Linux needs no folder for either, and has a path to the program even where a sandbox or an upgrade has hidden its file.
	server := requestServer{address: "@dshell-" + rand.Text(), program: fmt.Sprintf("/proc/%d/exe", os.Getpid())}
	if runtime.GOOS != "linux" || portable {
		folder, folderErr := s.store.Folder()
		program, programErr := os.Executable()
		if folderErr != nil || programErr != nil {
			return
		}
		server = requestServer{address: filepath.Join(folder, ".socket"), program: program}
	}
	var err error
	server.Closer, err = request.Serve(server.address, s.token, func(ctx context.Context, session int, words []string) request.Answer {
		return s.config.Answer(ctx, s.callerIn(session), words)
	})
	if err == nil {
		s.requests = &server
	}
}

// callerIn returns the last call of the shell with the given id, or nil. All that the shell has recorded is taken in.
func (s *Session) callerIn(session int) *Job {
	s.lock.Lock()
	defer s.lock.Unlock()
	for _, b := range s.shells {
		if b.pid == session {
			s.update(b, b.TakeRecords)
			return b.job
		}
	}
	return nil
}

// requestsFrom returns how the shell with the given id makes requests, or nil.
func (s *Session) requestsFrom(pid int) *arm.Requests {
	if s.requests == nil {
		return nil
	}
	return &arm.Requests{Program: s.requests.program, Variable: request.Variable, Address: s.requests.address, Session: pid, Calls: s.config.Calls}
}
