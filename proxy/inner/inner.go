// Package inner starts a real bash and holds dshell's ends of its streams: a terminal, or pipes
// where none can be had, and the channel. No call here waits for bash, except Wait.
package inner

import (
	"fmt"
	"os"
	"syscall"
)

// Options say how to start a bash.
type Options struct {
	Argv, Env []string
	Dir       string
	// Files gives the descriptors from 3 on that bash starts with. A nil file stands for its own output.
	Files map[int]*os.File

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
	streams, err = openStreams(options)
	if err != nil {
		return 0, nil, err
	}
	in, out := streams.ends()
	files := []uintptr{uintptr(in), uintptr(out), uintptr(out)}
	for fd, file := range options.Files {
		const closed = ^uintptr(0)
		for len(files) <= fd {
			files = append(files, closed)
		}
		files[fd] = uintptr(out)
		if file != nil {
			files[fd] = file.Fd()
		}
	}
	pid, err = syscall.ForkExec(options.Argv[0], options.Argv, &syscall.ProcAttr{
		Dir: options.Dir, Env: options.Env, Files: files,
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

// Wait waits for a child to end, and calls resume whenever it stops, since nobody else could continue it.
// It also reports whether the child was an interactive bash to the last, where the system tells. Name is its file's.
func Wait(pid int, name string, resume func()) (status syscall.WaitStatus, wasBash bool) {
	for {
		named, interactive := endsAsBash(pid, name)
		_, err := syscall.Wait4(pid, &status, syscall.WUNTRACED, nil)
		switch {
		case err == syscall.EINTR:
		case err == nil && !status.Exited() && !status.Signaled():
			// On macOS, Go takes a stop by SIGSTOP for a continuation, so Stopped would miss that one.
			resume()
		default:
			return status, named && (interactive || status.Signaled()) // a crash resets signals
		}
	}
}

// Holds reports whether an open file is one of the streams' own ends.
func Holds(streams Streams, file *os.File) bool {
	var theirs, own syscall.Stat_t
	if syscall.Fstat(int(file.Fd()), &theirs) != nil {
		return false
	}
	in, out := streams.ends()
	for _, fd := range []int{in, out} {
		if syscall.Fstat(fd, &own) == nil && own.Dev == theirs.Dev && own.Ino == theirs.Ino {
			return true
		}
	}
	return false
}
