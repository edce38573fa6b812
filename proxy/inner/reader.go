package inner

import (
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

const (
	// After a read of flowingRead bytes more is likely to be there. It is gathered up to about what a terminal takes at once.
	flowingRead, batch = 256, 12 << 10
	// maxDrain bounds Drain, since a background job may go on printing.
	maxDrain = 1 << 20
)

// Pollable takes over fd, as a file whose reads and writes hold no thread.
func Pollable(fd int) *os.File {
	_ = unix.SetNonblock(fd, true) // fails only for a bad descriptor, which its first use will show
	return os.NewFile(uintptr(fd), "")
}

// A Reader hands what a Pollable file has to a function, in order.
type Reader struct {
	file *os.File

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
		for state := unfinished; state == unfinished; {
			// Between two turns a Close can take effect.
			err := connection.Read(func(fd uintptr) bool {
				state = r.read(int(fd))
				return state != drained
			})
			if err != nil {
				return
			}
		}
	}()
	return done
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

// read handles what is there.
func (r *Reader) read(fd int) readState {
	r.lock.Lock()
	defer r.lock.Unlock()
	for total := 0; total < maxDrain; {
		n, last := 0, flowingRead
		var err error
		for ; last >= flowingRead && n < batch; n += max(last, 0) {
			last, err = read(fd, r.buffer[n:])
		}
		if n > 0 {
			r.handle(r.buffer[:n])
		}
		if total += n; err == unix.EAGAIN {
			return drained
		} else if last <= 0 && err != unix.EINTR {
			return ended
		}
	}
	return unfinished
}

// Close closes the file, without waiting for a handler that may be waiting for the caller.
func (r *Reader) Close() { go r.file.Close() }
