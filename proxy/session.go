// Package proxy is dshell's engine: a persistent bash that a running command never blocks.
//
// A Session gives each command to its current shell, and returns it as a Job. Wait returns when
// the job has exited, asks for input, serves or has taken too long. A job that is left running
// keeps its shell and its terminal, and a successor with the state from before it takes the next
// command. A successor also takes over from a shell that dies, unless that was meant.
//
// The engine knows no harness, leaves the process's own streams and signals alone, and words
// nothing. Package calls does the wording, and packages terminal and mcp are the front ends.
package proxy

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"dshell/histexpand"
	"dshell/markers"
	"dshell/proxy/inner"
	"dshell/proxy/output"
	"dshell/proxy/probe"
)

// MaxJobs is how many commands can be running at once.
const MaxJobs = 32

// The errors of Run. With each, nothing was run.
var (
	ErrEnded       = errors.New("the session has ended")
	ErrTooManyJobs = errors.New("too many jobs are running")
	// ErrBusy says that no successor can stand in for the busy shell, because that is nested or has left no checkpoint.
	ErrBusy = errors.New("the shell is busy")
)

// Config says what to run. Only Argv is needed.
type Config struct {
	Argv []string // an interactive bash's, with its path first
	Env  []string // nil for the process's own
	Dir  string
	Arm  bool // turn history expansion off

	Rows, Columns int             // 0 for 40 by 160
	Settings      *inner.Settings // the terminal's modes; nil for the system's
	// Lenders is the folder in which to look for a lender, where a terminal cannot be opened.
	Lenders string
	// MaxRead is the most that Job.Read will be asked for, in UTF-16 units; 0 for 16,000.
	MaxRead int
	// MaxLines is the most lines that Job.Read gives; 0 for what the harness keeps.
	MaxLines int

	// Show, if set, leaves bash at its terminal until the first command, and takes the output that is meant
	// for somebody who uses Keys. It may block. Prompt is shown to them when a command ends.
	Show   func([]byte)
	Prompt string

	// ForPerson makes Close only hang up on a bash that was never given a command, which spares its nohup jobs.
	ForPerson bool

	// Started and Reaped are told the id of each shell, which is also that of its session, when it starts and when nothing of that is left.
	Started, Reaped func(pid int)
	// Fault is told of a panic that the engine has recovered from.
	Fault func(any)
}

// A Session is a persistent shell with its jobs. It is safe for concurrent use, but only one Run may be under way at a time.
type Session struct {
	config  Config
	token   string
	store   *output.Store
	family  probe.Family
	done    chan struct{}
	release func() bool // stops watching the context

	lock       sync.Mutex
	changed    chan struct{} // is closed at the next event; nil while nobody waits
	current    *bash
	shells     []*bash
	jobs       []*Job // those that have been handed back and not closed
	lastJob    int
	background []*output.Log // of shells that are gone
	used       bool          // it has been given a command
	ended      bool
	status     syscall.WaitStatus
	closing    sync.Once
}

// Start starts the first shell. The session is closed when ctx ends.
func Start(ctx context.Context, config Config) (*Session, error) {
	if len(config.Argv) == 0 {
		return nil, errors.New("proxy: Config.Argv is empty")
	}
	if config.Env == nil {
		config.Env = os.Environ()
	}
	if config.Rows == 0 && config.Show == nil {
		config.Rows, config.Columns = markers.Rows, markers.Columns
	}
	if config.MaxRead == 0 {
		config.MaxRead = 16000
	}
	s := &Session{config: config, token: rand.Text()[:16], store: output.NewStore(TempFolders()...), done: make(chan struct{})}
	s.lock.Lock()
	defer s.lock.Unlock()
	var err error
	if s.current, err = s.startBash(config.Argv, config.Show == nil); err != nil {
		s.store.Remove()
		return nil, err
	}
	s.release = context.AfterFunc(ctx, s.Close)
	return s, nil
}

// TempFolders returns where a session may keep saved output, best first. A read-only bwrap sandbox can write to /dev/shm alone.
func TempFolders() []string {
	temp, _ := filepath.Abs(os.TempDir()) // without a working folder, the next one serves
	return []string{filepath.Clean("/" + temp), "/dev/shm"}
}

// Folders returns the private folders that the session may make. Close removes them.
func (s *Session) Folders() []string { return s.store.Folders() }

// Run starts a command. If the current shell is busy, it first waits for a successor to take over.
func (s *Session) Run(ctx context.Context, command string) (*Job, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.used = true
	s.tidy()
	job := &Job{session: s, text: command}
	if err := s.makeRoom(ctx, job); err != nil {
		return nil, err
	}
	job.start()
	return job, nil
}

// makeRoom sees to it that the current shell can take job.
func (s *Session) makeRoom(ctx context.Context, job *Job) (err error) {
	b := s.current
	if b.Command() != nil {
		// It may not have begun, be over but for its last output, or have started a shell by now.
		b.job.awaitBegin()
		s.event(b, func() { b.Tick() })
		s.await(ctx, b, func() bool { return b.Command() == nil || !b.Settling() && !b.Greeting() })
	}
	switch {
	case s.ended:
		return ErrEnded
	case b.Dead():
		job.takeover, err = s.succeed(ctx)
	case b.Command() == nil:
	case s.running() >= MaxJobs:
		return ErrTooManyJobs
	case !b.CanBeSucceeded():
		return ErrBusy
	default:
		b.job.handBack()
		job.takeover, err = s.succeed(ctx)
	}
	return err
}

func (s *Session) running() (n int) {
	for _, b := range s.shells {
		if b.job != nil && b.job.command.Ending == nil {
			n++
		}
	}
	return n
}

// Jobs returns the jobs that have been handed back and not closed, in order.
func (s *Session) Jobs() []*Job {
	s.lock.Lock()
	defer s.lock.Unlock()
	return slices.Clone(s.jobs)
}

// ReadBackground is as Job.Read, for what has been printed outside any command. Each shell has a view of its own.
func (s *Session) ReadBackground(room int, describe func(output.Omission) string) (views []output.View) {
	s.lock.Lock()
	shells := slices.Clone(s.shells)
	s.lock.Unlock()
	for _, b := range shells {
		b.streams.Output().Drain()
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	for _, b := range s.shells {
		s.keepBackground(b.Background())
	}
	for _, log := range s.background {
		views = append(views, log.Read(room/len(s.background), false, describe))
		log.Close()
	}
	s.background = nil
	return views
}

// Fit is as Job.Read, for a text of the caller's.
func (s *Session) Fit(text string, room int, describe func(output.Omission) string) output.View {
	s.lock.Lock()
	defer s.lock.Unlock()
	log := s.newLog()
	defer log.Close()
	log.Write([]byte(text), false)
	return log.Read(room, false, describe)
}

func (s *Session) keepBackground(log *output.Log) {
	switch {
	case log == nil:
	case log.Unread():
		s.background = append(s.background, log)
	default:
		log.Close()
	}
}

func (s *Session) newLog() *output.Log {
	return output.NewLog(s.store, output.Options{Limit: s.config.MaxRead, MaxLines: s.config.MaxLines, Rows: s.config.Rows, Columns: s.config.Columns})
}

// History returns what decides whether the shell that takes the next command would expand history. It waits until that is set up.
func (s *Session) History(ctx context.Context) histexpand.Shell {
	s.lock.Lock()
	defer s.lock.Unlock()
	b := s.current
	s.await(ctx, b, func() bool {
		s.event(b, b.Attach)
		return !b.Greeting() && !b.Releasing() || b.Dead() || b.Unanswered()
	})
	return b.History()
}

// Shell describes the shell that takes the next command.
type Shell struct {
	Folder string
	Nested string // its name, if another has started it
}

// Shell returns the current one.
func (s *Session) Shell() Shell {
	s.lock.Lock()
	defer s.lock.Unlock()
	return Shell{Folder: probe.Folder(s.current.PID()), Nested: s.current.Nested()}
}

// Done is closed when the current shell has ended as it was meant to: by a bare exit, with a program that took its place, or by a kill.
func (s *Session) Done() <-chan struct{} { return s.done }

// Status returns how it ended.
func (s *Session) Status() syscall.WaitStatus {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.status
}
