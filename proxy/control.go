package proxy

import (
	"context"

	"dshell/proxy/shell"
)

// act changes the job's shell, unless the job has ended.
func (j *Job) act(change func(b *bash)) {
	j.session.lock.Lock()
	defer j.session.lock.Unlock()
	if j.command.Ending == nil {
		j.session.event(j.shell, func() { change(j.shell) })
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
	return j.command.Log.ApplicationKeys()
}

// EndInput makes the program that reads see the end of its input.
func (j *Job) EndInput() { j.act(func(b *bash) { b.streams.EndInput() }) }

// Interrupt does what Ctrl-C would.
func (j *Job) Interrupt() { j.act(func(b *bash) { b.Interrupt() }) }

// Stop ends the job and all that it has started, and spares the shell. The job is still running
// afterwards only if it has a process that cannot be killed.
func (j *Job) Stop() Result {
	j.act(func(b *bash) { b.Stop() })
	ctx, cancel := context.WithTimeout(context.Background(), shell.StopLimit+shell.EagerInterval)
	defer cancel()
	j.session.lock.Lock()
	defer j.session.lock.Unlock()
	j.session.await(ctx, j.shell, func() bool { return j.command.Ending != nil })
	return j.report(ctx)
}
