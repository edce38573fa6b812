package shell

import (
	"dshell/arm"
)

// A checkpoint is the top shell's state as of its last rest, unparsed, since few are ever needed.
type checkpoint struct {
	raw     []byte // lies in buffer
	buffer  []byte
	spare   []byte
	options arm.Options
}

// rested takes in that the top shell is idle, and has left a checkpoint.
func (s *Shell) rested(l *level) {
	s.takeCheckpoint(l)
	l.since = s.config.Processes.Mark(s.target(l))
}

func (s *Shell) takeCheckpoint(l *level) (found bool) {
	d, onChannel := l.delivery.(*channelDelivery)
	if !onChannel {
		return false
	}
	c := &s.checkpoint
	c.spare = d.channel.Printed(c.spare)
	raw := arm.LastCheckpoint(c.spare, s.config.Token)
	if raw != nil {
		c.raw, c.buffer, c.spare, c.options = raw, c.spare, c.buffer, l.options
	}
	return raw != nil
}

// Checkpoint returns the top shell's state from before its present command, or from its death. It is nil if there is none.
func (s *Shell) Checkpoint() (*arm.Checkpoint, arm.Options) {
	return arm.ParseCheckpoint(s.checkpoint.raw), s.checkpoint.options
}

// CanBeSucceeded reports whether a successor would be the same shell for the next command.
// Until a command has begun, the checkpoint may be from before the last one.
func (s *Shell) CanBeSucceeded() bool {
	return s.checkpoint.raw != nil && s.Nested() == "" && (s.command == nil || s.command.stage != queued)
}

// SetOptions gives a successor its predecessor's options.
func (s *Shell) SetOptions(options arm.Options) {
	if len(s.levels) > 0 {
		s.levels[0].options, s.checkpoint.options = options, options
	}
}
