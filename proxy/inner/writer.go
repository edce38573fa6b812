package inner

import (
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// A Writer holds bytes until a Pollable file takes them, so that no write ever waits.
type Writer struct {
	connection syscall.RawConn

	lock    sync.Mutex
	queue   []byte
	flushed chan struct{} // nil while there is nothing to flush
}

// NewWriter returns a Writer for file.
func NewWriter(file *os.File) *Writer {
	connection, _ := file.SyscallConn() // fails only for nil
	return &Writer{connection: connection}
}

// Send writes p after what was sent before, and returns how much is still waiting.
func (w *Writer) Send(p []byte) (backlog int) {
	w.lock.Lock()
	defer w.lock.Unlock()
	if len(p) > 0 && len(w.queue) == 0 {
		_ = w.connection.Control(func(fd uintptr) { p = writeSome(fd, p) })
	}
	w.queue = append(w.queue, p...)
	if len(w.queue) > 0 && w.flushed == nil {
		w.flushed = make(chan struct{})
		go w.flush()
	}
	return len(w.queue)
}

func (w *Writer) flush() {
	_ = w.connection.Write(func(fd uintptr) bool {
		w.lock.Lock()
		defer w.lock.Unlock()
		w.queue = writeSome(fd, w.queue)
		if len(w.queue) == 0 {
			close(w.flushed)
			w.queue, w.flushed = nil, nil
		}
		return w.flushed == nil
	})
}

// Flushed returns a channel that is closed once nothing is waiting.
func (w *Writer) Flushed() <-chan struct{} {
	w.lock.Lock()
	defer w.lock.Unlock()
	if w.flushed == nil {
		done := make(chan struct{})
		close(done)
		return done
	}
	return w.flushed
}

// writeSome returns what fd will not take yet. If fd is broken, nobody wants the rest.
func writeSome(fd uintptr, p []byte) (rest []byte) {
	for len(p) > 0 {
		switch n, err := write(int(fd), p); {
		case err == unix.EAGAIN:
			return p
		case err == nil:
			p = p[n:]
		case err != unix.EINTR:
			return nil
		}
	}
	return nil
}

// Discard drops what is waiting.
func (w *Writer) Discard() {
	w.lock.Lock()
	defer w.lock.Unlock()
	w.queue = nil
}
