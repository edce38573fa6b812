package inner

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// A pipe is one that a running bash can open by its path, so that no command inherits it. dshell holds both ends.
type pipe struct {
	own, theirs int
	ours        *os.File // owns own, once something waits on that
	path        string   // "" if there can be none
	named       bool
	inode       uint64
}

// A direction is the index of dshell's end.
type direction int

const fromBash, toBash direction = 0, 1

func newPipe(options Options, way direction) (*pipe, error) {
	p := &pipe{}
	ends, err := Pipe()
	if err != nil {
		return nil, err
	}
	p.path = descriptorPath(ends[1-way])
	if options.Portable || unix.Access(p.path, unix.F_OK) != nil {
		var named [2]int
		p.path, named, err = namedPipe(options.Scratch)
		if err == nil {
			_, _ = unix.Close(ends[0]), unix.Close(ends[1])
			ends, p.named = named, true
		}
	}
	p.own, p.theirs = ends[way], ends[1-way]
	_ = unix.SetNonblock(p.own, true)
	var file unix.Stat_t
	_ = unix.Fstat(p.theirs, &file) // cannot fail on a new pipe
	p.inode = max(file.Ino, 1)
	return p, nil
}

// Pipe returns the read and write ends of a pipe that children do not inherit.
func Pipe() (ends [2]int, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := unix.Pipe(ends[:]); err != nil {
		return ends, os.NewSyscallError("pipe", err)
	}
	unix.CloseOnExec(ends[0])
	unix.CloseOnExec(ends[1])
	return ends, nil
}

func namedPipe(scratch func() (string, error)) (path string, ends [2]int, err error) {
	if scratch == nil {
		return "", ends, errors.ErrUnsupported
	}
	folder, err := scratch()
	if err != nil {
		return "", ends, err
	}
	path = filepath.Join(folder, "."+rand.Text()[:8]) // the dot keeps it from `cat *`
	err = unix.Mkfifo(path, 0o600)
	if err != nil {
		return "", ends, err
	}
	ends[0], err = unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", ends, errors.Join(err, os.Remove(path))
	}
	ends[1], err = unix.Open(path, unix.O_WRONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", ends, errors.Join(err, unix.Close(ends[0]), os.Remove(path))
	}
	return path, ends, unix.SetNonblock(ends[0], false)
}

func (p *pipe) file() *os.File {
	p.ours = Pollable(p.own)
	return p.ours
}

// reader returns a Reader for dshell's end.
func (p *pipe) reader() *Reader {
	reader := NewReader(p.file())
	reader.selects = p.named
	return reader
}

// hasBytes reports whether a pipe has something to read.
func hasBytes(fd int) bool {
	n, err := unix.IoctlGetInt(fd, bytesToRead)
	return int32(n) != 0 || err != nil
}

func (p *pipe) closeTheirs() {
	_ = unix.Close(p.theirs)
	if p.named {
		_ = os.Remove(p.path)
	}
}

func (p *pipe) close() {
	if p.ours != nil {
		_ = p.ours.Close()
	} else {
		_ = unix.Close(p.own)
	}
	p.closeTheirs()
}
