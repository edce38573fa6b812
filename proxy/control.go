package proxy

import (
	"context"
	"syscall"
	"time"

	"dshell/proxy/probe"
	"dshell/proxy/shell"
)

// TakeInput makes the job the one that reads its terminal, and reports whether it is. A command cannot before its
// shell has taken it, and a job in the background cannot if a script has left it or another job has the terminal.
func (j *Job) TakeInput() bool {
	j.session.lock.Lock()
	defer j.session.lock.Unlock()
	return j.work.takeInput()
}

// act changes the job's shell, unless the job has ended.
func (j *Job) act(change func(b *bash)) {
	j.session.lock.Lock()
	defer j.session.lock.Unlock()
	if j.work.ending() == nil {
		j.session.update(j.shell, func() { change(j.shell) })
	}
}

// Type types text and Enter.
func (j *Job) Type(text string) { j.act(func(b *bash) { b.TypeLine(text) }) }

// Press types the bytes that keys send, and nothing more.
func (j *Job) Press(keys []byte) { j.act(func(b *bash) { b.Press(keys) }) }

// ApplicationKeys reports whether the job has asked for the cursor keys' other form, ESC O A.
func (j *Job) ApplicationKeys() bool {
	j.session.lock.Lock()
	defer j.session.lock.Unlock()
	return j.work.log().ApplicationKeys()
}

// EndInput makes the program that reads see the end of its input.
func (j *Job) EndInput() { j.act(func(b *bash) { b.streams.EndInput() }) }

// Interrupt does to a call what Ctrl-C would.
func (j *Job) Interrupt() { j.act(func(b *bash) { b.Interrupt() }) }

// Signal does what bash's kill does to a job.
func (j *Job) Signal(signal syscall.Signal) {
	j.act(func(b *bash) {
		b.table.killedAt = time.Now()
		j.work.signal(signal)
	})
}

// Stop ends the job and all that it has started, and spares the shell. The job is still running
// afterwards only if it has a process that cannot be killed.
func (j *Job) Stop() Result {
	j.session.lock.Lock()
	defer j.session.lock.Unlock()
	j.work.stop()
	return j.report(context.Background())
}

// Disown takes a job off the session's list, and leaves it running. What it prints is then background output.
func (j *Job) Disown() {
	s := j.session
	s.lock.Lock()
	defer s.lock.Unlock()
	s.unlist(j)
	g := j.group()
	if g != nil {
		s.disowned = append(s.disowned, g.id)
	} else {
		j.call().command.Log.Close()
		j.call().command.Log = j.shell.Background()
	}
}

// A Listing is what bash's `jobs` shows of a job.
type Listing struct {
	PID       int // of its first process; 0 if it has none
	Suspended bool
	// Ending is nil while it runs. If its status is not known, State may have bash's own words for it.
	Ending *shell.Ending
	State  string
}

// Listing returns the job's present one.
func (j *Job) Listing() (listing Listing) {
	j.session.lock.Lock()
	defer j.session.lock.Unlock()
	ids := j.work.ids()
	if len(ids) > 0 {
		listing.PID = ids[0]
		listing.Suspended = probe.LifeOf(ids[0], j.shell.pid) == probe.Suspended
	}
	g := j.group()
	if g != nil {
		listing.State = g.state
	}
	listing.Ending = j.work.ending()
	return listing
}
