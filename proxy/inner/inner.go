// Package inner starts the real bash and holds dshell's ends of its streams.
// Those are a second PTY, or pipes where a sandbox denies one.
package inner

import (
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"dshell/arm"
)

// Modes is how the inner side treats bytes at the moment.
type Modes struct {
	Terminal bool // it is one
	AddsCR   bool // before each LF of output
	Raw      bool // input is not held until a line is whole
	EOF      byte // the key that ends input
}

// A Side is what bash has as its standard streams. Its descriptors do not block.
type Side interface {
	// Input returns the descriptor to write commands' input to, or -1 after EndInput.
	Input() int
	// Output returns the descriptor to read their output from.
	Output() int
	Modes() Modes
	// Resize copies the size of the terminal at fd.
	Resize(fd int)
	// EndInput makes readers see the end of input, where no key can.
	EndInput()
	// ResetInput drops unread input, and undoes EndInput.
	ResetInput()
	// Pipe returns the input's inode if it is a pipe, else 0.
	Pipe() uint64
	// Clean returns output without the noise that this side causes.
	Clean(output []byte) []byte

	// streams returns bash's input and output.
	streams() (in, out uintptr)
}

// A Shell is a running bash.
type Shell struct {
	Side
	PID int
	// Channel is where to write what only bash reads, or -1.
	Channel int

	channelEnd int // bash's end
}

// Options say how to start a Shell.
type Options struct {
	Argv, Env []string
	Outer     int  // the terminal whose modes and size to copy
	Pipes     bool // use pipes even if a PTY can be had
	Channel   bool
}

// Start starts bash in a session of its own.
func Start(options Options) (*Shell, error) {
	side, err := open(options)
	if err != nil {
		return nil, err
	}
	shell := &Shell{Side: side, Channel: -1}
	in, out := side.streams()
	files := []uintptr{in, out, out}
	var limit unix.Rlimit
	if options.Channel && unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) == nil && limit.Cur > 255 {
		if shell.channelEnd, shell.Channel, err = NewPipe(false, true); err != nil {
			return nil, err
		}
		unix.CloseOnExec(255) // bash must find it free, for the copy of its output that the reports go to
		for len(files) < arm.ChannelFD {
			files = append(files, ^uintptr(0))
		}
		files = append(files, uintptr(shell.channelEnd))
	}
	shell.PID, err = syscall.ForkExec(options.Argv[0], options.Argv, &syscall.ProcAttr{
		Env: options.Env, Files: files,
		Sys: &syscall.SysProcAttr{Setsid: true, Setctty: side.Pipe() == 0},
	})
	if err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", options.Argv[0], err)
	}
	return shell, nil
}

func open(options Options) (Side, error) {
	if !options.Pipes {
		if side, err := openTerminal(options.Outer); err == nil {
			return side, nil
		}
	}
	return openPipes()
}

// ChannelEmpty reports whether bash has read all that was written to the channel.
func (s *Shell) ChannelEmpty() bool { return s.Channel < 0 || !Readable(s.channelEnd) }

// Wait waits for a child to end. Nobody else could continue it if it stopped, so Wait does.
func Wait(pid int) syscall.WaitStatus {
	for {
		var status syscall.WaitStatus
		_, err := syscall.Wait4(pid, &status, syscall.WUNTRACED, nil)
		switch {
		case err == syscall.EINTR:
		case err == nil && status.Stopped():
			_ = syscall.Kill(pid, syscall.SIGCONT)
		default:
			return status
		}
	}
}

// NewPipe returns a pipe that children do not inherit, saying for each end whether it must not block.
func NewPipe(readNonblocking, writeNonblocking bool) (read, write int, err error) {
	var ends [2]int
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := unix.Pipe(ends[:]); err != nil {
		return -1, -1, os.NewSyscallError("pipe", err)
	}
	for i, nonblocking := range []bool{readNonblocking, writeNonblocking} {
		unix.CloseOnExec(ends[i])
		_ = unix.SetNonblock(ends[i], nonblocking) // cannot fail on a new pipe
	}
	return ends[0], ends[1], nil
}

// Readable reports whether a read of fd would return at once.
func Readable(fd int) bool {
	for {
		var set unix.FdSet
		set.Set(fd)
		if n, err := unix.Select(fd+1, &set, nil, nil, &unix.Timeval{}); err != unix.EINTR {
			return n > 0
		}
	}
}
