package proxy

import "golang.org/x/sys/unix"

// keptCapacity is the largest buffer that an empty queue holds on to.
const keptCapacity = 256 << 10

// A queue holds bytes until a descriptor takes them, so that no write ever waits.
type queue struct {
	buffer []byte
	sent   int
}

func (q *queue) add(p []byte) { q.buffer = append(q.buffer, p...) }

func (q *queue) len() int { return len(q.buffer) - q.sent }

// flush writes what fd will take. If fd is broken, nobody wants the rest.
func (q *queue) flush(fd int) {
	for q.len() > 0 {
		n, err := write(fd, q.buffer[q.sent:])
		switch {
		case err == unix.EAGAIN || err == unix.EINTR:
			if q.sent > q.len() {
				q.buffer, q.sent = q.buffer[:copy(q.buffer, q.buffer[q.sent:])], 0
			}
			return
		case err != nil:
			q.sent = len(q.buffer)
		default:
			q.sent += n
		}
	}
	q.clear()
}

func (q *queue) clear() {
	if q.buffer, q.sent = q.buffer[:0], 0; cap(q.buffer) > keptCapacity {
		q.buffer = nil
	}
}
