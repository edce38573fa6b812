package inner

import (
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"dshell/arm"
)

const (
	// maxCheckpoint bounds what a shell may print between two commands.
	maxCheckpoint = 256 << 20
	// collectDelay is when a checkpoint is first read. Bash prints one a line at a time, and to wake for each would double its cost.
	collectDelay = 2 * time.Millisecond
)

// A Channel is the two pipes of a top shell: one for commands, and one for checkpoints.
type Channel struct {
	commands, checkpoints *pipe
	writer                *Writer
	portable              bool
	stash                 *os.File

	lock      sync.Mutex
	printed   []byte
	collector *time.Timer
	delay     time.Duration // until it next fires; 0 if no checkpoint is expected
	closed    bool
}

// OpenChannel returns a new channel. It fails where no path can lead to a pipe.
func OpenChannel(options Options) (*Channel, error) {
	commands, err := newPipe(options, toBash)
	if err != nil {
		return nil, err
	}
	checkpoints, err := newPipe(options, fromBash)
	if err != nil {
		commands.close()
		return nil, err
	}
	c := &Channel{commands: commands, checkpoints: checkpoints, writer: NewWriter(commands.file()), portable: options.Portable}
	c.collector = time.AfterFunc(time.Hour, c.keepCollecting)
	c.collector.Stop()
	if commands.path == "" || checkpoints.path == "" {
		c.Close()
		return nil, errors.ErrUnsupported
	}
	return c, nil
}

// Paths returns where bash finds the pipes.
func (c *Channel) Paths() arm.Paths {
	return arm.Paths{Channel: c.commands.path, Checkpoints: c.checkpoints.path}
}

// Send writes to the shell.
func (c *Channel) Send(p []byte) { c.writer.Send(p) }

// Empty reports whether the shell has read all that was sent.
func (c *Channel) Empty() bool {
	c.collect(0) // a dying shell prints unannounced
	return c.writer.Send(nil) == 0 && !readable(c.commands.theirs, 0)
}

// Expect says that a checkpoint is coming, which may be more than the pipe holds.
func (c *Channel) Expect() {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.delay = collectDelay
	c.collector.Reset(c.delay)
}

func (c *Channel) keepCollecting() {
	c.collect(collectDelay)
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.delay *= 2; c.delay > 0 && c.delay < time.Second {
		c.collector.Reset(c.delay)
	}
}

// collect reads until nothing has come for patience, or the checkpoint has been taken.
func (c *Channel) collect(patience time.Duration) {
	for {
		c.lock.Lock()
		fd, n := c.checkpoints.own, 1
		for n > 0 && !c.closed && len(c.printed) < maxCheckpoint {
			c.printed = slices.Grow(c.printed, 16<<10)
			n, _ = read(fd, c.printed[len(c.printed):cap(c.printed)])
			c.printed = c.printed[:len(c.printed)+max(n, 0)]
		}
		more := n < 0 && c.delay > 0 && patience > 0
		c.lock.Unlock()
		if !more || !readable(fd, patience) {
			return
		}
	}
}

// Printed returns what the shell has printed since the last time. It takes a buffer that the caller has done with.
func (c *Channel) Printed(spent []byte) []byte {
	c.collect(0)
	c.lock.Lock()
	defer c.lock.Unlock()
	c.collector.Stop()
	printed := c.printed
	c.printed, c.delay = spent[:0], 0
	return printed
}

// Stash holds text in memory in place of the last, and returns a path that leads to it, or "".
func (c *Channel) Stash(text string) (path string) {
	if c.stash != nil {
		_ = c.stash.Close()
	}
	if c.stash = nil; text != "" && !c.portable {
		c.stash, path = stash(text)
	}
	return path
}

// Close closes the pipes.
func (c *Channel) Close() {
	c.Stash("")
	c.writer.Discard()
	c.commands.close()
	c.lock.Lock()
	defer c.lock.Unlock()
	c.closed, c.delay = true, 0
	c.checkpoints.close()
}
