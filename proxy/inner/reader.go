package inner

import (
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// After a read of flowingRead bytes more is likely to be there. It is gathered up to about what a terminal takes at once.
	flowingRead, batch = 256, 12 << 10
	// maxDrain bounds Drain, since a background job may go on printing.
	maxDrain = 1 << 20
	// shortRead is well under what any pipe holds, so a writer that has sent less is not waiting.
	shortRead   = 4 << 10
	selectLimit = time.Second
)

// Pollable takes over fd, as a file whose reads and writes hold no thread.
func Pollable(fd int) *os.File {
	_ = unix.SetNonblock(fd, true) // fails only for a bad descriptor, which its first use will show
	return os.NewFile(uintptr(fd), "")
}

// A Reader hands what a Pollable file has to a function, in order.
type Reader struct {
	file *os.File
	// selects makes it wait in select(2). On macOS, a named pipe posts its kqueue event only once a write has
	// returned, which a write of more than the pipe holds never does.
	selects bool
	// pause is the wait after a short read, for a writer that would else wake the reader for each line.
	pause time.Duration

	lock   sync.Mutex
	handle func([]byte)
	buffer []byte
}

// NewReader returns a Reader that reads nothing until Start.
func NewReader(file *os.File) *Reader { return &Reader{file: file} }

// Start calls handle with the bytes as they come, which are only lent. The channel is closed when the file ends or is closed.
func (r *Reader) Start(handle func([]byte)) <-chan struct{} {
	r.handle, r.buffer = handle, make([]byte, 32<<10)
	done := make(chan struct{})
	connection, _ := r.file.SyscallConn() // fails only for nil
	go func() {
		defer close(done)
		for state := unfinished; state != ended; {
			// Between two turns a Close can take effect.
			handled := 0
			err := connection.Read(func(fd uintptr) bool {
				if r.selects {
					awaitReadable(int(fd))
				}
				handled, state = r.read(int(fd))
				return state != drained || r.selects || r.pause > 0 && handled > 0
			})
			if err != nil {
				return
			}
			if handled > 0 && handled < shortRead {
				time.Sleep(r.pause)
			}
		}
	}()
	return done
}

// awaitReadable waits for a while at most, so that a Close can take effect.
func awaitReadable(fd int) {
	if fd >= unix.FD_SETSIZE {
		time.Sleep(selectLimit / 100)
		return
	}
	var readable unix.FdSet
	readable.Set(fd)
	_, _ = unix.Select(fd+1, &readable, nil, nil, new(unix.NsecToTimeval(int64(selectLimit)))) // the read tells
}

// Drain returns once all that is there has been handled.
func (r *Reader) Drain() {
	connection, _ := r.file.SyscallConn()
	_ = connection.Control(func(fd uintptr) { r.read(int(fd)) })
}

// A readState is why read has returned.
type readState int

const (
	drained readState = iota
	unfinished
	ended
)

// read handles what is there, and returns how much that was.
func (r *Reader) read(fd int) (total int, state readState) {
	r.lock.Lock()
	defer r.lock.Unlock()
	for total < maxDrain {
		n, last := 0, flowingRead
		var err error
		for ; last >= flowingRead && n < batch; n += max(last, 0) {
			last, err = read(fd, r.buffer[n:])
		}
		if n > 0 {
			r.handle(r.buffer[:n])
		}
		total += n
		if err == unix.EAGAIN {
			return total, drained
		} else if last <= 0 && err != unix.EINTR {
			return total, ended
		}
	}
	return total, unfinished
}

// Close closes the file, without waiting for a handler that may be waiting for the caller.
func (r *Reader) Close() { go r.file.Close() }
