package proxy

import (
	"context"
	"time"

	"dshell/proxy/shell"
)

// beginLimit bounds the wait for a shell to take a command. It takes a millisecond, unless the prompt hook is slow.
const beginLimit = 3 * time.Second

func (j *Job) awaitBegin() bool {
	ctx, cancel := context.WithTimeout(context.Background(), beginLimit)
	defer cancel()
	return j.session.await(ctx, j.shell, func() bool { return j.command.Begun() || j.command.Ending != nil })
}

// AwaitBegin reports whether the shell has taken the command, or does so soon. Before that it can get no input.
func (j *Job) AwaitBegin() bool {
	j.session.lock.Lock()
	defer j.session.lock.Unlock()
	return j.awaitBegin()
}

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
	j.AwaitBegin()
	j.act(func(b *bash) { b.Stop() })
	ctx, cancel := context.WithTimeout(context.Background(), shell.StopLimit+shell.EagerInterval)
	defer cancel()
	j.session.lock.Lock()
	defer j.session.lock.Unlock()
	j.session.await(ctx, j.shell, func() bool { return j.command.Ending != nil })
	return j.report(ctx)
}
