package proxy

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"time"

	"dshell/arm"
	"dshell/markers"
	"dshell/proxy/probe"
	"dshell/proxy/shell"
)

// successionLimit bounds the wait for a successor. One whose prompt hook is slower than this takes the command when it can.
const successionLimit = 60 * time.Second

// A Succession tells how a successor has replaced a shell.
type Succession struct {
	// Beside says that the old shell goes on with its jobs. Else it is dead, and Unresponsive says that dshell has killed it.
	Beside, Unresponsive bool
	Carried              Carried
	// Lost names the variables and functions that should have carried over and have not.
	Lost        []string
	FolderLost  bool
	Descriptors []int // were open in the old shell, and are not now
	Redirected  bool  // its standard streams were, by exec, and are not now
}

// Carried says which state a successor has.
type Carried int

// The values of Carried.
const (
	Everything        Carried = iota
	UpToALoop                 // the call's changes from within a long loop on are missing
	UpToAStep                 // the shell died with no last checkpoint, after one between two of the call's commands
	BeforeLastCommand         // the shell died with no last checkpoint
	Nothing
)

// replaceShell starts a successor to the current shell, and makes that the current one.
func (s *Session) replaceShell(ctx context.Context) (*Succession, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), successionLimit)
	defer cancel()
	old := s.current
	s.update(old, old.TakeRecords)
	checkpoint, _ := old.Checkpoint()
	if checkpoint == nil {
		b, err := s.startBash(startOptions{argv: s.config.Argv, attach: true})
		if err != nil {
			return nil, err
		}
		s.makeCurrent(b, nil)
		return &Succession{Unresponsive: old.Death().Abandoned, Carried: Nothing}, nil
	}
	succession := describeSuccession(old, checkpoint)
	files, streams := copyDescriptors(old, checkpoint, succession)
	defer func() {
		for _, file := range files {
			_ = file.Close() // the successor has its own copy
		}
	}()
	// The checkpoint has all that start-up files would give.
	b, err := s.startBash(startOptions{argv: slices.Concat(s.config.Argv[:1], markers.Arguments()), files: files, heavy: old.Heavy(), attach: true})
	if err != nil {
		return nil, err
	}
	var options arm.Options
	if s.await(ctx, old, func() bool { return old.Thaw() || probe.LifeOf(old.Frozen(), old.pid) == probe.Ended }) && !old.Thaw() {
		succession.Carried = Nothing
	}
	checkpoint, options = old.Checkpoint()
	folder := probe.Folder(old.pid)
	if !old.Dead() && folder != "" && !sameFile(folder, checkpoint.Folder) {
		checkpoint.Folder = folder // a function or a sourced file has changed it
	}
	restore := &shell.Command{Text: checkpoint.Restore(s.config.Env, s.token, streams), Kind: arm.Chore, Plan: arm.Plan{Changes: true}, Log: s.newLog()}
	defer restore.Log.Close()
	b.chore = restore
	s.update(b, func() { b.Run(restore) })
	if !s.await(ctx, b, func() bool { return restore.Ending != nil }) || b.Dead() {
		b.retirement = &retirement{}
		b.Abandon()
		return nil, errors.New("the new shell did not start")
	}
	s.awaitSettled(ctx, b)
	b.SetOptions(options)
	restored, _ := b.Checkpoint()
	if restored != nil {
		succession.FolderLost = restored.Folder != checkpoint.Folder
		if !b.Heavy() {
			succession.Lost = checkpoint.MissingFrom(restored)
		}
	}
	s.makeCurrent(b, slices.Collect(maps.Keys(files)))
	return succession, nil
}

// makeCurrent makes b the current shell. The old one is to close the given descriptors.
func (s *Session) makeCurrent(b *bash, descriptors []int) {
	old := s.current
	s.current, old.retirement = b, &retirement{cleansUp: old.isBusy(), descriptors: descriptors}
	s.update(old, old.DropCheckpoint)
}

func describeSuccession(old *bash, checkpoint *arm.Checkpoint) *Succession {
	death := old.Death()
	succession := &Succession{Beside: !old.Dead(), Unresponsive: death.Abandoned}
	switch {
	case checkpoint.Moment == arm.InLoop:
		succession.Carried = UpToALoop
	case !old.Dead() || death.StateKept:
	case checkpoint.Moment == arm.AtStep:
		succession.Carried = UpToAStep
	default:
		succession.Carried = BeforeLastCommand
	}
	return succession
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
