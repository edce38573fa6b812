// Package proxy is dshell's engine: a persistent bash that a running command never blocks.
//
// A Session gives each command to its current shell, and returns it as a Job. Wait returns when
// the job has exited, asks for input, serves or has taken too long. Whatever a command leaves running
// is a job too. Jobs keep their shell and its terminal, and a successor with the state of that moment
// takes the next command. A successor also takes over from a shell that dies, unless that was meant.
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
	"dshell/proxy/request"
)

const (
	// MaxJobs is how many commands can be running at once.
	MaxJobs = 32
	// maxShells bounds the shells that stay for jobs in the background. Past it, later commands share a terminal with those.
	maxShells = 2 * MaxJobs
)

// The errors of Run. With each, nothing was run.
var (
	ErrEnded       = errors.New("the session has ended")
	ErrTooManyJobs = errors.New("too many jobs are running")
	// ErrBusy says that no successor can stand in for the busy shell, because that is nested or has left no checkpoint.
	ErrBusy = errors.New("the shell is busy")
	// ErrConnectionLost says that the entered shell has ended. The next command goes to the one before.
	ErrConnectionLost = errors.New("the entered shell has ended")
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

	// Answer, if set, answers the shells' commands that are named in Calls, and the job builtins for earlier shells'
	// jobs. Caller is the call in whose shell the command runs. The program must call request.Main when it is asked to.
	Answer func(ctx context.Context, caller *Job, words []string) request.Answer
	Calls  []string

	// Started and Reaped are told the id of each shell, which is also that of its session, when it starts and when nothing of that is left.
	Started, Reaped func(pid int)
	// Fault is told of a panic that the engine has recovered from.
	Fault func(any)
}

// A Session is a persistent shell with its jobs. It is safe for concurrent use, but only one Run may be under way at a time.
type Session struct {
	config   Config
	token    string
	store    *output.Store
	family   probe.Family
	requests *requestServer // nil if there is none
	done     chan struct{}
	release  func() bool // stops watching the context
	closing  sync.Once

	lock    sync.Mutex
	changed chan struct{} // is closed at the next event; nil while nobody waits
	shells  []*bash
	current *bash         // the local shell that takes the next command
	entered *bash         // the remote shell that does in its place, or nil
	untold  *Succession   // is for the next command's result
	oldLogs []*output.Log // the background output of shells that are gone

	jobs     []*Job // in the order of their numbers
	newest   int    // what $! is
	statuses statuses
	disowned []int // process groups

	used   bool // it has been given a command
	ended  bool
	status syscall.WaitStatus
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
	if config.Answer != nil {
		s.serveRequests()
	}
	var err error
	s.current, err = s.startBash(startOptions{argv: config.Argv, attach: config.Show == nil})
	if err != nil {
		if s.requests != nil {
			err = errors.Join(err, s.requests.Close())
		}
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

// ReadBackground is as Job.Read, for what has been printed outside any command or job. Each shell has a view of its own.
func (s *Session) ReadBackground(room int, describe func(output.Omission) string) (views []output.View) {
	s.lock.Lock()
	shells := slices.Clone(s.shells)
	s.lock.Unlock()
	for _, b := range shells {
		b.streams.Output().Drain()
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	belongsToJob := func(log *output.Log) bool {
		return slices.ContainsFunc(s.jobs, func(j *Job) bool { return j.group() != nil && j.shell.Background() == log })
	}
	logs := slices.Clone(s.oldLogs)
	for _, b := range s.shells {
		logs = append(logs, b.Background())
	}
	if s.entered != nil {
		logs = append(logs, s.entered.Background())
	}
	logs = slices.DeleteFunc(logs, func(log *output.Log) bool { return !log.Unread() || belongsToJob(log) })
	for _, log := range logs {
		views = append(views, log.Read(room/len(logs), false, describe))
	}
	s.oldLogs = slices.DeleteFunc(s.oldLogs, func(log *output.Log) bool {
		isDone := !belongsToJob(log)
		if isDone {
			log.Close()
		}
		return isDone
	})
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

func (s *Session) newLog() *output.Log {
	return output.NewLog(s.store, output.Options{Limit: s.config.MaxRead, MaxLines: s.config.MaxLines, Rows: s.config.Rows, Columns: s.config.Columns})
}

// History returns what decides whether the shell that takes the next command would expand history. It waits until that is set up.
func (s *Session) History(ctx context.Context) histexpand.Shell {
	s.lock.Lock()
	defer s.lock.Unlock()
	b := s.active()
	s.await(ctx, b, func() bool {
		s.update(b, b.Attach)
		return !b.Greeting() && !b.Releasing() || b.Dead() || b.Unanswered()
	})
	return b.History()
}

// Shell describes the shell that takes the next command.
type Shell struct {
	Folder string
	Nested string // its name, if another has started it
	// Entered is the number of the job that leads to it, if it is remote. Its folder is then unknown.
	Entered int
}

// Shell returns the one that takes the next command.
func (s *Session) Shell() Shell {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.entered != nil {
		return Shell{Entered: s.entered.via.number}
	}
	return Shell{Folder: probe.Folder(s.current.PID()), Nested: s.current.Nested()}
}

func (s *Session) end(status syscall.WaitStatus) {
	if !s.ended {
		s.ended, s.status = true, status
		close(s.done)
	}
}

// Done is closed when the current shell has ended as it was meant to: by a bare exit, with a program that took its place, or by a kill.
func (s *Session) Done() <-chan struct{} { return s.done }

// Status returns how it ended.
func (s *Session) Status() syscall.WaitStatus {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.status
}
