package shell

import (
	"bytes"
	"slices"
	"syscall"

	"dshell/arm"
)

// heavySize is the size from which a checkpoint costs more to print than a frozen copy of the shell does to make.
const heavySize = 256 << 10

// maxDying is more frozen copies than can have been killed and not yet be gone.
const maxDying = 16

// A checkpoint is the top shell's newest state, unparsed, since few are ever needed.
type checkpoint struct {
	state       []byte
	frozen      int    // the process that has the definitions, or 0 if state has them
	definitions []byte // as that process has printed them
	thawed      bool   // it has been asked to
	isBare      bool   // the shell has no function or alias of the user's
	options     arm.Options
}

// TakeRecords takes in what the top shell has recorded.
func (s *Shell) TakeRecords() {
	if s.channel == nil {
		return
	}
	records := s.channel.pipes.Records()
	for _, frozen := range records.Frozen {
		s.dropFrozen()
		s.checkpoint = checkpoint{state: records.State, frozen: frozen, options: s.checkpoint.options}
		if frozen != 0 {
			s.copies = append(s.copies[max(0, len(s.copies)-maxDying):], frozen)
		}
	}
	if len(records.Frozen) > 0 {
		s.checkpoint.isBare = s.checkpoint.frozen == 0 && !arm.MayDefineCommands(records.State)
	}
	if records.Definitions != nil && s.checkpoint.thawed {
		s.checkpoint.definitions = records.Definitions
	}
	if len(records.State) > heavySize && bytes.HasPrefix(records.State, []byte(arm.AtRest)) {
		s.config.Heavy = true
	}
	s.tables = append(s.tables, records.Tables...)
	if s.command != nil {
		s.command.Pipelines = append(s.command.Pipelines, records.Pipelines...)
	}
}

// JobTables returns the lists of jobs that have been taken in since the last time, in order.
func (s *Shell) JobTables() (tables []arm.JobTable) {
	tables, s.tables = s.tables, nil
	return tables
}

// Frozen returns the id of the copy of the shell that holds its checkpoint, or 0.
func (s *Shell) Frozen() int { return s.checkpoint.frozen }

// Copies returns the ids of the last frozen copies. They are in the shell's session, but no command has started them.
func (s *Shell) Copies() []int { return slices.Clone(s.copies) }

// dropFrozen ends the copy that holds the checkpoint.
func (s *Shell) dropFrozen() {
	if s.checkpoint.frozen != 0 {
		_ = s.config.Processes.Kill(s.checkpoint.frozen, syscall.SIGKILL) // it ends by itself once it has printed
	}
}

// Heavy reports whether the shell's definitions are slow to print.
func (s *Shell) Heavy() bool { return s.config.Heavy }

// Thaw asks for the part of the checkpoint that a frozen copy holds, and reports whether the checkpoint is whole.
func (s *Shell) Thaw() (whole bool) {
	s.TakeRecords()
	c := &s.checkpoint
	if c.frozen != 0 && !c.thawed {
		c.thawed = true
		s.channel.pipes.Thaw()
	}
	return c.frozen == 0 || c.definitions != nil
}

// Checkpoint returns the top shell's newest state, or nil, and the options that go with it. See Thaw.
func (s *Shell) Checkpoint() (*arm.Checkpoint, arm.Options) {
	parsed := arm.ParseCheckpoint(s.checkpoint.state, s.checkpoint.definitions)
	if parsed == nil {
		return nil, arm.Options{}
	}
	return parsed, parsed.Options(s.checkpoint.options)
}

// DropCheckpoint frees the checkpoint of a shell that has a successor.
func (s *Shell) DropCheckpoint() {
	s.dropFrozen()
	s.checkpoint = checkpoint{}
}

// CanHaveSuccessor reports whether a successor would be the same shell for the next command.
// Until a command has begun, the checkpoint may be from before the last one.
func (s *Shell) CanHaveSuccessor() bool {
	return s.checkpoint.state != nil && s.Nested() == "" && (s.command == nil || s.command.stage != queued)
}

// SetOptions gives a successor its predecessor's options.
func (s *Shell) SetOptions(options arm.Options) {
	if len(s.levels) > 0 {
		s.levels[0].options, s.checkpoint.options = options, options
	}
}
