package inner

import (
	"errors"
	"os"
	"sync"

	"dshell/arm"
)

// maxCheckpoint bounds what a shell may print between two commands.
const maxCheckpoint = 256 << 20

// A Channel is the two pipes of a top shell: one for commands, and one for checkpoints.
type Channel struct {
	commands, checkpoints *pipe
	writer                *Writer
	reader                *Reader
	portable              bool
	stash                 *os.File

	lock    sync.Mutex
	printed []byte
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
	c := &Channel{commands: commands, checkpoints: checkpoints, writer: NewWriter(commands.ours), reader: NewReader(checkpoints.ours), portable: options.Portable}
	if commands.path == "" || checkpoints.path == "" {
		c.Close()
		return nil, errors.ErrUnsupported
	}
	c.reader.Start(func(p []byte) {
		c.lock.Lock()
		defer c.lock.Unlock()
		if len(c.printed) < maxCheckpoint {
			c.printed = append(c.printed, p...)
		}
	})
	return c, nil
}

// Paths returns where bash finds the pipes.
func (c *Channel) Paths() arm.Paths {
	return arm.Paths{Channel: c.commands.path, Checkpoints: c.checkpoints.path}
}

// Send writes to the shell.
func (c *Channel) Send(p []byte) { c.writer.Send(p) }

// Empty reports whether the shell has read all that was sent.
func (c *Channel) Empty() bool { return c.writer.Send(nil) == 0 && c.commands.empty() }

// Printed returns what the shell has printed since the last time. It takes a buffer that the caller has done with.
func (c *Channel) Printed(spent []byte) []byte {
	c.reader.Drain()
	c.lock.Lock()
	defer c.lock.Unlock()
	printed := c.printed
	c.printed = spent[:0]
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
	c.reader.Close()
	c.checkpoints.closeTheirs()
}
