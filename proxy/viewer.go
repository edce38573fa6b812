package proxy

import (
	"bytes"
	"context"
	"slices"
	"time"

	"dshell/proxy/inner"
	"dshell/proxy/output"
)

// A viewer is a person who looks at a job's terminal.
type viewer struct {
	job  *Job
	show func([]byte)
}

// Attach gives show the bytes that draw the job's terminal as it stands, and from then on all that the job prints.
// They are only lent, and show must not block. Ended is closed at the job's end, unless detach comes first.
func (j *Job) Attach(show func([]byte)) (ended <-chan struct{}, detach func()) {
	s, b, v := j.session, j.shell, &viewer{j, show}
	s.lock.Lock()
	defer s.lock.Unlock()
	j.work.takeInput() // one that cannot be typed to can still be watched
	show(j.work.log().Repaint())
	b.viewers = append(b.viewers, v)
	ctx, cancel := context.WithCancel(context.Background())
	hasEnded := make(chan struct{})
	go func() {
		s.lock.Lock()
		defer s.lock.Unlock()
		if s.awaitTicking(ctx, b, j.work.tick, func() bool { return j.work.ending() != nil }) {
			close(hasEnded)
		}
	}()
	return hasEnded, func() {
		cancel()
		s.lock.Lock()
		defer s.lock.Unlock()
		b.viewers = slices.DeleteFunc(b.viewers, func(other *viewer) bool { return other == v })
	}
}

// printed takes what goes to one of the shell's logs.
func (b *bash) printed(log *output.Log, p []byte, modes inner.Modes) {
	b.lastOutput = time.Now()
	if len(b.viewers) > 0 && !modes.AddsCR && !modes.Raw {
		p = bytes.ReplaceAll(p, []byte("\n"), []byte("\r\n"))
	}
	for _, v := range b.viewers {
		if v.job.work.log() == log {
			v.show(p)
		}
	}
}
