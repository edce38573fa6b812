package attach

import (
	"context"
	"io"
	"slices"
	"sync"

	"dshell/proxy"
)

// maxBacklog is how much output may wait for a slow terminal. A job never waits for one.
const maxBacklog = 1 << 20

// A follower holds a job's output on its way to a person.
type follower struct {
	job    *proxy.Job
	ended  <-chan struct{}
	detach func()
	grown  chan struct{} // has a value when there is output to take

	lock       sync.Mutex // is taken under the session's lock
	backlog    []byte
	overflowed bool
}

// follow starts to collect a job's screen and then its output. The caller must call stream.
func follow(job *proxy.Job) *follower {
	f := &follower{job: job, grown: make(chan struct{}, 1)}
	f.ended, f.detach = job.Attach(f.add)
	return f
}

func (f *follower) add(output []byte) {
	f.lock.Lock()
	defer f.lock.Unlock()
	f.overflowed = f.overflowed || len(f.backlog) > maxBacklog
	if !f.overflowed {
		f.backlog = append(f.backlog, output...)
	}
	select {
	case f.grown <- struct{}{}:
	default:
	}
}

func (f *follower) take() (output []byte, overflowed bool) {
	f.lock.Lock()
	defer f.lock.Unlock()
	output, f.backlog = f.backlog, nil
	return output, f.overflowed
}

// stream sends the output until the job or ctx ends. A person who falls behind gets the screen afresh.
func (f *follower) stream(ctx context.Context, person io.Writer) {
	for f.streamUntilOverflow(ctx, person) {
		_ = send(person, report{Output: []byte("\r\ndshell: output was skipped here, to catch up.\r\n")})
		f = follow(f.job)
	}
	_ = send(person, report{Ended: true}) // the person may have gone
}

// streamUntilOverflow returns false if it has stopped for any other reason.
func (f *follower) streamUntilOverflow(ctx context.Context, person io.Writer) bool {
	defer f.detach()
	for ended := false; !ended; {
		select {
		case <-f.grown:
		case <-f.ended:
			ended = true
		case <-ctx.Done():
			return false
		}
		output, overflowed := f.take()
		if overflowed {
			return true
		}
		for chunk := range slices.Chunk(output, maxChunk) {
			if send(person, report{Output: chunk}) != nil {
				return false
			}
		}
	}
	return false
}
