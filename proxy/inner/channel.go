package inner

import (
	"errors"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"dshell/arm"
)

// recordPause lets a record gather. Bash prints one a line at a time, and to wake for each line would double its cost.
const recordPause = time.Millisecond

// A Channel is the pipes that lead to a top shell alone. See arm.Paths.
type Channel struct {
	commands, records, thaw, never *pipe

	writer   *Writer
	reader   *Reader
	portable bool
	stash    *os.File

	lock   sync.Mutex // guards parser, which the reader's goroutine feeds
	parser *arm.RecordReader
}

// OpenChannel returns a new channel for a shell whose records carry token. It fails where no path can lead to a pipe.
func OpenChannel(options Options, token string) (*Channel, error) {
	var pipes []*pipe
	for _, way := range []direction{toBash, fromBash, toBash, toBash} {
		p, err := newPipe(options, way)
		if err == nil {
			pipes = append(pipes, p)
		}
		if err != nil || p.path == "" {
			for _, p := range pipes {
				p.close()
			}
			return nil, errors.Join(errors.ErrUnsupported, err)
		}
	}
	c := &Channel{commands: pipes[0], records: pipes[1], thaw: pipes[2], never: pipes[3], portable: options.Portable, parser: arm.NewRecordReader(token)}
	c.writer, c.reader = NewWriter(c.commands.file()), c.records.reader()
	c.reader.pause = recordPause
	c.reader.Start(func(p []byte) {
		c.lock.Lock()
		defer c.lock.Unlock()
		c.parser.Write(p)
	})
	return c, nil
}

// Paths returns where bash finds the pipes.
func (c *Channel) Paths() arm.Paths {
	return arm.Paths{Channel: c.commands.path, Records: c.records.path, Thaw: c.thaw.path, Never: c.never.path}
}

// Send writes to the shell.
func (c *Channel) Send(p []byte) { c.writer.Send(p) }

// Empty reports whether the shell has read all that was sent.
func (c *Channel) Empty() bool { return c.writer.Send(nil) == 0 && !hasBytes(c.commands.theirs) }

// Clear drops what the shell has not read.
func (c *Channel) Clear() {
	c.writer.Discard()
	for buffer := make([]byte, 4096); hasBytes(c.commands.theirs); {
		if _, err := unix.Read(c.commands.theirs, buffer); err != nil {
			return
		}
	}
}

// Records returns what the shell has recorded since the last time.
func (c *Channel) Records() arm.Records {
	c.reader.Drain()
	c.lock.Lock()
	defer c.lock.Unlock()
	return c.parser.Take()
}

// Thaw makes the shell's frozen copy print its definitions.
func (c *Channel) Thaw() { writeSome(uintptr(c.thaw.own), []byte("\n")) }

// Stash holds text in memory in place of the last, and returns a path that leads to it, or "".
func (c *Channel) Stash(text string) (path string) {
	if c.stash != nil {
		_ = c.stash.Close()
		c.stash = nil
	}
	if text != "" && !c.portable {
		c.stash, path = stash(text)
	}
	return path
}

// Close closes the pipes, which also ends a frozen copy and a placeholder.
func (c *Channel) Close() {
	c.Stash("")
	c.writer.Discard()
	c.reader.Close()
	c.records.closeTheirs()
	for _, p := range []*pipe{c.commands, c.thaw, c.never} {
		p.close()
	}
}
