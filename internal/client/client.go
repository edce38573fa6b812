// Package client plays the harness's side of the protocol: it runs a shell on a PTY, types
// wrapper lines and reads results as the harness does, but without waiting for a poll.
package client

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"dshell/markers"
)

const (
	// Prompt is the harness's prompt.
	Prompt = markers.PromptText
	// InitLine is the first line that the harness types.
	InitLine = "stty -echo"

	// The harness's own timings.
	pollInterval = 50 * time.Millisecond
	probeAfter   = 150 * time.Millisecond
	silence      = 3 * time.Second
	deadline     = 300 * time.Second
	// scrollback is how much output the harness keeps.
	scrollback = 4 << 20
)

// Options say what to start.
type Options struct {
	Argv    []string
	Env     []string // added to this process's environment and the harness's variables
	Dir     string
	Timeout time.Duration // for one call; the default is the harness's
	Silence time.Duration // after which a result is taken with no prompt; the default is the harness's
}

// A Session is a running shell.
type Session struct {
	options  Options
	command  *exec.Cmd
	terminal *os.File
	fd       int
	unsent   []byte
	output   []byte // since the last call
	buffer   []byte
	exited   chan struct{}
}

// Spawn starts the shell, and types nothing.
func Spawn(options Options) (*Session, error) {
	if options.Timeout == 0 {
		options.Timeout = deadline
	}
	if options.Silence == 0 {
		options.Silence = silence
	}
	s := &Session{options: options, exited: make(chan struct{}), buffer: make([]byte, 64<<10)}
	s.command = exec.Command(options.Argv[0], options.Argv[1:]...)
	s.command.Dir = options.Dir
	s.command.Env = slices.Concat(os.Environ(), markers.Environment(), options.Env)
	var err error
	s.terminal, err = pty.StartWithSize(s.command, &pty.Winsize{Rows: markers.Rows, Cols: markers.Columns})
	if err != nil {
		return nil, fmt.Errorf("cannot start %s on a PTY: %w", options.Argv[0], err)
	}
	s.fd = int(s.terminal.Fd())
	go func() {
		_ = s.command.Wait() // the state says it all
		close(s.exited)
	}()
	return s, unix.SetNonblock(s.fd, true)
}

// Start starts the shell, and takes it through the init line.
func Start(options Options) (*Session, error) {
	s, err := Spawn(options)
	if err != nil {
		return nil, err
	}
	for _, line := range []string{"", InitLine + "\r"} {
		s.Type(line)
		text, prompted := s.AwaitPrompt()
		if !prompted {
			s.Close()
			return nil, errors.New("the shell gave no prompt: " + strings.TrimSpace(visible([]byte(text))))
		}
	}
	return s, nil
}

// AwaitPrompt returns the output up to the next prompt, and whether that came.
func (s *Session) AwaitPrompt() (string, bool) {
	return s.AwaitOutput(func(output []byte) bool { return markers.EndsInPrompt(output, Prompt) })
}

// AwaitOutput reads until done accepts the output so far. It returns and forgets that.
func (s *Session) AwaitOutput(done func(output []byte) bool) (string, bool) {
	accepted := s.pump(func(bool) bool { return done(s.output) })
	text := string(s.output)
	s.output = s.output[:0]
	return text, accepted
}

// pump writes and reads until done, the timeout or the shell's end. Idle says that nothing has come for one poll.
func (s *Session) pump(done func(idle bool) bool) bool {
	idle := false
	for stop := time.Now().Add(s.options.Timeout); time.Now().Before(stop); {
		if done(idle) {
			return true
		}
		_, exited := s.ExitCode()
		var readable, writable unix.FdSet
		readable.Set(s.fd)
		if len(s.unsent) > 0 {
			writable.Set(s.fd)
		}
		count, _ := unix.Select(s.fd+1, &readable, &writable, nil, new(unix.NsecToTimeval(int64(pollInterval))))
		idle = count == 0
		s.Type("")
		n, err := unix.Read(s.fd, s.buffer)
		if len(s.output) > 2*scrollback {
			s.output = append(s.output[:0], s.output[scrollback:]...)
		}
		s.output = append(s.output, s.buffer[:max(n, 0)]...)
		if n <= 0 && exited {
			return done(false)
		}
		if n <= 0 && err != unix.EAGAIN {
			s.awaitExit(pollInterval)
		}
	}
	return false
}

// Type writes keys. What the terminal does not take at once goes out during the next wait.
func (s *Session) Type(keys string) {
	s.unsent = append(s.unsent, keys...)
	if len(s.unsent) > 0 {
		n, _ := unix.Write(s.fd, s.unsent)
		s.unsent = s.unsent[max(n, 0):]
	}
}

// Signal sends a signal to the terminal's foreground group, as the harness does.
func (s *Session) Signal(signal syscall.Signal) error {
	group, err := unix.IoctlGetInt(s.fd, unix.TIOCGPGRP)
	if err != nil || group <= 0 {
		return errors.New("the terminal has no foreground group")
	}
	return unix.Kill(-group, signal)
}

// PID returns the shell's process id.
func (s *Session) PID() int { return s.command.Process.Pid }

// Terminal returns the PTY's master descriptor.
func (s *Session) Terminal() int { return s.fd }

// ExitCode returns the shell's code, or 128 plus its fatal signal, once it has ended.
func (s *Session) ExitCode() (code int, exited bool) {
	status, exited := s.WaitStatus()
	if status.Signaled() {
		return 128 + int(status.Signal()), exited
	}
	return status.ExitStatus(), exited
}

// WaitStatus returns how the shell ended, once it has.
func (s *Session) WaitStatus() (status syscall.WaitStatus, exited bool) {
	select {
	case <-s.exited:
		return s.command.ProcessState.Sys().(syscall.WaitStatus), true
	default:
		return 0, false
	}
}

func (s *Session) awaitExit(limit time.Duration) bool {
	select {
	case <-s.exited:
		return true
	case <-time.After(limit):
		return false
	}
}

// Close hangs up, and kills the shell if it outlasts that.
func (s *Session) Close() {
	_ = s.terminal.Close()
	if !s.awaitExit(3 * time.Second) {
		_ = s.command.Process.Kill()
		<-s.exited
	}
}
