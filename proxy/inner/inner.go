// Package inner starts a real bash and holds dshell's ends of its streams: a terminal, or pipes
// where none can be had, and the channel. No call here waits for bash, except Wait.
package inner

import (
	"fmt"
	"syscall"
)

// Options say how to start a bash.
type Options struct {
	Argv, Env []string
	Dir       string

	Modes         *Settings // of the terminal; nil for the system's
	Silent        bool      // turns its echo off
	Rows, Columns int

	// Lenders is the folder in which to look for a lender, if a terminal cannot be opened.
	Lenders string
	// Scratch returns a private folder for named pipes, on a system that has no path to other pipes.
	Scratch func() (string, error)

	NoTerminal bool // do without one
	Portable   bool // use only what macOS offers
}

// Start starts bash in a session of its own, and returns its id.
func Start(options Options) (pid int, streams Streams, err error) {
	if streams, err = openStreams(options); err != nil {
		return 0, nil, err
	}
	in, out := streams.ends()
	pid, err = syscall.ForkExec(options.Argv[0], options.Argv, &syscall.ProcAttr{
		Dir: options.Dir, Env: options.Env, Files: []uintptr{uintptr(in), uintptr(out), uintptr(out)},
		Sys: &syscall.SysProcAttr{Setsid: true, Setctty: streams.Modes().Terminal},
	})
	if err != nil {
		streams.Close()
		return 0, nil, fmt.Errorf("cannot start %s: %w", options.Argv[0], err)
	}
	return pid, streams, nil
}

func openStreams(options Options) (Streams, error) {
	if !options.NoTerminal {
		if streams, err := openTerminal(options); err == nil {
			return streams, nil
		}
	}
	return openPipes(options)
}

// Wait waits for a child to end. Nobody else could continue it if it stopped, so Wait does.
// It also reports whether the child was an interactive bash to the last, where the system tells.
func Wait(pid int) (status syscall.WaitStatus, wasBash bool) {
	for {
		named, interactive := endsAsBash(pid)
		_, err := syscall.Wait4(pid, &status, syscall.WUNTRACED, nil)
		switch {
		case err == syscall.EINTR:
		case err == nil && status.Stopped():
			_ = syscall.Kill(pid, syscall.SIGCONT)
		default:
			return status, named && (interactive || status.Signaled()) // a crash resets signals
		}
	}
}
