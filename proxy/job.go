package proxy

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"dshell/proxy/output"
	"dshell/proxy/probe"
	"dshell/proxy/shell"
)

// maxSummary is how much of its command a job keeps after its end.
const maxSummary = 200

// A Job is one command, from its start until it is closed.
type Job struct {
	session  *Session
	text     string
	shell    *bash
	command  *shell.Command
	began    time.Time
	number   int
	takeover *Takeover // that no result has told of yet
	saved    bool      // its file has been named
	retried  bool
	result   *Result // once it has ended
}

// A State is what a job is doing.
type State string

// The states.
const (
	Exited     State = "exited"
	Running    State = "running"
	NeedsInput State = "needs input"
	Serving    State = "serving" // it listens on a port or watches files, and is idle
)

// A Result is a job's state when a wait has ended. Job.Read has its output.
type Result struct {
	State State
	// Takeover is set in the first result of a job for which a successor has had to take over.
	Takeover *Takeover

	// These are for a job that has exited.
	shell.Ending
	Malformed   bool      // bash has rejected its syntax
	Successor   *Takeover // is set if the job has cost its shell
	SessionOver bool      // it has ended the session

	// These are for one that has not.
	Program    string // as a person would name it
	Ports      []int
	Sure       bool // only input can wake it
	Keys       bool // it takes each key at once
	NoTerminal bool
	Stopped    bool // it has used the terminal from the background, so input cannot reach it
	Blocks     bool // no command can run beside it; see ErrBusy
	Matched    bool // it has printed the line that was awaited
}

// Until says what, besides the job's end and its questions, ends a wait.
type Until struct {
	Line *regexp.Regexp // matches output that has not been read
	// Patient does not stop for serving, and is slower to believe that the job asks.
	Patient bool
}

func (j *Job) start() {
	s := j.session
	kind, keepsOptions := classify(j.text)
	j.command = &shell.Command{Text: j.text, Kind: kind, KeepsOptions: keepsOptions, Log: s.newLog()}
	j.shell, j.began, s.current.job = s.current, time.Now(), j
	s.event(j.shell, func() { j.shell.Run(j.command) })
}

// Wait returns when the job has exited, needs input or serves, or else when ctx ends.
func (j *Job) Wait(ctx context.Context, until Until) Result {
	j.session.lock.Lock()
	defer j.session.lock.Unlock()
	for {
		c := j.command
		if c.Ending == nil {
			j.shell.Await(until.Patient)
		}
		c.Log.Find(until.Line)
		j.session.await(ctx, j.shell, func() bool {
			return c.Ending != nil || c.Verdict != probe.Working && (c.Verdict != probe.Serves || !until.Patient) || c.Log.Found()
		})
		matched := c.Log.Found()
		c.Log.Find(nil)
		if !j.retry(ctx) {
			result := j.report(ctx)
			result.Matched = matched
			return result
		}
	}
}

// retry gives a successor the command that a shell died before taking.
func (j *Job) retry(ctx context.Context) bool {
	s, end := j.session, j.command.Ending
	if end == nil || end.Cause != shell.NotRun || end.EndedShell != "" || j.retried || j.shell != s.current || !j.shell.Dead() || s.ended {
		return false
	}
	takeover, err := s.succeed(ctx)
	if j.retried = true; err != nil {
		return false
	}
	j.command.Log.Close()
	j.takeover = takeover
	j.start()
	return true
}

func (j *Job) report(ctx context.Context) (result Result) {
	s, c := j.session, j.command
	if c.Ending == nil {
		result = j.state()
	} else {
		if j.result == nil {
			j.conclude(ctx)
		}
		result = *j.result
		s.current.passOnKills(&s.family)
	}
	result.Takeover, j.takeover = j.takeover, nil
	return result
}

func (j *Job) state() Result {
	c, modes := j.command, j.shell.streams.Modes()
	result := Result{State: Running, Program: c.State.Program, Ports: c.State.Ports, Keys: modes.Raw, NoTerminal: !modes.Terminal}
	result.Stopped, result.Blocks = c.State.Stopped, j.shell == j.session.current && c.Begun() && !j.shell.CanBeSucceeded()
	switch c.Verdict {
	case probe.Asks, probe.SeemsToAsk:
		result.State, result.Sure = NeedsInput, c.Verdict == probe.Asks
	case probe.Serves:
		result.State = Serving
	case probe.Working:
	}
	return result
}

func (j *Job) conclude(ctx context.Context) {
	s, b := j.session, j.shell
	j.result = &Result{State: Exited, Ending: *j.command.Ending, SessionOver: s.ended && b == s.current && b.job == j}
	if j.result.MayBeMalformed && isMalformed(s.config.Argv[0], j.text) {
		if j.result.Malformed = true; j.result.Status == 0 {
			j.result.Status = 2
		}
	}
	j.text = j.summary()
	if b == s.current && b.Dead() && !s.ended {
		// If this fails, the next command tries again.
		j.result.Successor, _ = s.succeed(ctx)
	}
}

func (j *Job) summary() string { return strings.Clone(j.text[:min(len(j.text), maxSummary)]) }

// Read returns the output since the last Read, in at most room UTF-16 units. Describe words a note about what is left out.
func (j *Job) Read(room int, describe func(output.Omission) string) output.View {
	j.session.lock.Lock()
	defer j.session.lock.Unlock()
	view := j.command.Log.Read(room, j.result == nil, describe)
	j.saved = j.saved || view.Saved != ""
	return view
}

// HandBack makes the job one of Session.Jobs. It returns its number, which counts from 1.
func (j *Job) HandBack() int {
	j.session.lock.Lock()
	defer j.session.lock.Unlock()
	j.handBack()
	return j.number
}

func (j *Job) handBack() {
	if s := j.session; j.number == 0 {
		s.lastJob++
		j.number, s.jobs = s.lastJob, append(s.jobs, j)
	}
}

// Info describes a job at one moment.
type Info struct {
	Number  int    // 0 until it has been handed back
	Command string // its start
	Age     time.Duration
	Ended   bool
}

// Info returns what is known at no cost.
func (j *Job) Info() Info {
	j.session.lock.Lock()
	defer j.session.lock.Unlock()
	return Info{Number: j.number, Command: j.summary(), Age: time.Since(j.began), Ended: j.command.Ending != nil}
}

// Inspect returns the state of a job that has not ended, and the file that has its output so far, or "".
func (j *Job) Inspect() (result Result, saved string) {
	j.session.lock.Lock()
	defer j.session.lock.Unlock()
	if j.saved = true; j.command.Ending != nil {
		return Result{State: Exited, Ending: *j.command.Ending}, j.command.Log.Save()
	}
	result = j.state()
	result.Ports = onThisSystem(j.shell.Target()).Ports()
	switch state := j.shell.Inspect(); {
	case state.Waits == probe.OnlyInput && result.State != Serving:
		result.State = NeedsInput
	case state.Serving:
		result.State = Serving
	case state.Waits == probe.No:
		result.State = Running
	}
	return result, j.command.Log.Save()
}

// Close lets go of a job that has ended. Saved output that a Read has named stays until the session ends.
func (j *Job) Close() {
	j.session.lock.Lock()
	defer j.session.lock.Unlock()
	if j.command.Ending != nil {
		j.session.jobs = slices.DeleteFunc(j.session.jobs, func(other *Job) bool { return other == j })
		j.command.Log.Close()
	}
}
