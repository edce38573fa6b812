package proxy

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"dshell/proxy/output"
	"dshell/proxy/probe"
	"dshell/proxy/script"
	"dshell/proxy/shell"
)

// maxSummary is how much of its command a job keeps after its end.
const maxSummary = 200

// A Job is one command, or what one has left running, from its start until it is closed.
type Job struct {
	session *Session
	shell   *bash
	work    work
	text    string
	origin  Origin
	began   time.Time
	number  int
	saved   bool    // its file has been named
	result  *Result // once it has ended
	remote  *bash   // the shell that it relays to, once that has been entered
}

// An Origin is how a job came about.
type Origin int

// The origins.
const (
	FromCall      Origin = iota // it is a call's whole command
	FromAmpersand               // a call has started it with &, or it was suspended
	FromScript                  // a program has left it behind
)

// A work is what runs for a job: a call's command, or a process group. Its methods need the session's lock.
type work interface {
	// log returns where its output goes now.
	log() *output.Log
	// ending returns nil until it is over.
	ending() *shell.Ending
	// watch starts afresh on a verdict, and tick carries that on. A doubted job is slower to be taken as asking.
	watch(doubted bool)
	tick() time.Duration
	verdict() (probe.Verdict, probe.JobState)
	target() probe.Target
	// ids returns the process ids by which the user may know it, with the first process's first.
	ids() []int
	// takeInput makes it the one that reads its shell's terminal, and reports whether that could be done. It may wait.
	takeInput() bool
	signal(syscall.Signal)
	// stop ends it, if it can be ended, and waits for that.
	stop()
}

// A State is what a job is doing.
type State string

// The states.
const (
	Exited     State = "exited"
	Running    State = "running"
	NeedsInput State = "needs input"
	Serving    State = "serving" // it listens on a port or watches for changes, and is idle
)

// A Result is a job's state when a wait has ended. Job.Read has its output.
type Result struct {
	State State
	// Succession is set in the first result of a job for which a successor had to take over.
	Succession *Succession
	// Failures are those that its pipelines have hidden since the last result.
	Failures []script.Failure

	// These are for a job that has exited.
	shell.Ending
	Malformed   bool        // bash has rejected its syntax
	Successor   *Succession // is set if the job has cost its shell
	SessionOver bool        // it has ended the session
	// Left is the number of the entered job whose shell it has ended, and ConnectionLost says that this was no bare exit.
	Left           int
	ConnectionLost bool

	// These are for one that has not.
	Program    string // as a person would name it
	Filter     string // the last stage of its pipeline, if that holds output back
	Ports      []int
	Sure       bool // only input can wake it
	Keys       bool // it takes each key at once
	Secret     bool // it seems to ask for a password
	AtPrompt   bool // it seems to relay to a shell that waits at its prompt; see Session.Enter
	NoTerminal bool
	Stopped    bool // it has used the terminal from the background, so input cannot reach it
	Blocks     bool // no command can run beside it; see ErrBusy

	Matched bool // it has printed the line that was awaited
}

// Until says what, besides the job's end and its questions, ends a wait.
type Until struct {
	Line *regexp.Regexp // matches output that has not been read
	// Patient is slower to believe that the job asks. It stops for a job that serves or asks for a password only if there is unread output.
	Patient bool
	// End stops only for the end, or as bash's wait does for a job that the terminal has stopped.
	End bool
}

// Wait returns when the job has exited, needs input or serves, or else when ctx ends.
func (j *Job) Wait(ctx context.Context, until Until) Result {
	s := j.session
	s.lock.Lock()
	defer s.lock.Unlock()
	for {
		log := j.work.log()
		if j.work.ending() == nil {
			j.work.watch(until.Patient)
		}
		if until.Line != nil {
			log.Find(until.Line)
		}
		matched := func() bool { return until.Line != nil && log.Found() }
		s.awaitTicking(ctx, j.shell, j.work.tick, func() bool { return j.endsWait(until) || matched() || log != j.work.log() })
		hasMatched := matched()
		if until.Line != nil {
			log.Find(nil)
		}
		hasMoved := log != j.work.log() && !hasMatched && ctx.Err() == nil
		if !hasMoved && !j.retry(ctx) {
			result := j.report(ctx)
			result.Matched = hasMatched
			return result
		}
	}
}

func (j *Job) endsWait(until Until) bool {
	if j.work.ending() != nil {
		return true
	}
	switch verdict, state := j.work.verdict(); {
	case verdict == probe.Working:
		return false
	case until.End:
		return state.Stopped && j.origin == FromAmpersand
	case !until.Patient:
		return true
	case verdict == probe.Serves:
		return until.Line == nil && j.work.log().Unread()
	case j.asksForSecret(state) || len(j.shell.viewers) > 0:
		return j.work.log().Unread() // a person is to answer
	}
	return true
}

func (j *Job) report(ctx context.Context) (result Result) {
	if j.work.ending() == nil {
		result = j.state()
	} else {
		if j.result == nil {
			j.result = &Result{State: Exited, Ending: *j.work.ending()}
			j.conclude(ctx)
		}
		result = *j.result
	}
	if c := j.call(); c != nil {
		result.Succession, c.succession = c.succession, nil
		result.Failures, c.command.Pipelines = c.script.Failures(c.command.Pipelines), nil
	}
	return result
}

func (j *Job) state() Result {
	b, modes := j.shell, j.shell.streams.Modes()
	j.session.update(b, b.TakeRecords)
	verdict, state := j.work.verdict()
	result := Result{
		State: Running, Program: state.Program, Filter: state.Filter, Ports: state.Ports, Stopped: state.Stopped,
		Keys: modes.Raw && b.via == nil, NoTerminal: !modes.Terminal,
	}
	result.Blocks = b == j.session.active() && j.call() != nil && j.call().command.Begun() && !b.CanBeSucceeded()
	switch verdict {
	case probe.Asks, probe.SeemsToAsk:
		result.State, result.Sure, result.Secret = NeedsInput, verdict == probe.Asks, j.asksForSecret(state)
		result.AtPrompt = j.mayRelay(state) && probe.LooksLikeShellPrompt(j.work.log().LastLine())
	case probe.Serves:
		result.State = Serving
	case probe.Working:
	}
	return result
}

func (j *Job) asksForSecret(state probe.JobState) bool {
	modes := j.shell.streams.Modes()
	return modes.Terminal && probe.AsksForSecret(state, j.work.log().LastLine(), modes.Raw, modes.EchoWasTurnedOff)
}

func (j *Job) summary() string { return strings.Clone(j.text[:min(len(j.text), maxSummary)]) }

// Read returns the output since the last Read, in at most room UTF-16 units. Describe words a note about what is left out.
// With whole set, a screen is given in full, and not only where it has changed.
func (j *Job) Read(room int, whole bool, describe func(output.Omission) string) output.View {
	j.session.lock.Lock()
	defer j.session.lock.Unlock()
	log := j.work.log()
	if whole {
		log.ForgetScreen()
	}
	view := log.Read(room, j.result == nil, describe)
	j.saved = j.saved || view.Saved != ""
	return view
}

// News returns what the job has printed since the last News or Read, and leaves that unread.
func (j *Job) News(room int) output.News {
	j.session.lock.Lock()
	defer j.session.lock.Unlock()
	return j.work.log().News(room)
}

// HasUnread reports whether the job has printed anything since the last Read.
func (j *Job) HasUnread() bool {
	j.session.lock.Lock()
	defer j.session.lock.Unlock()
	return j.work.log().Unread()
}

// StartedBy reports whether a call has left this job running.
func (j *Job) StartedBy(call *Job) bool {
	return call != nil && j.group() != nil && j.group().call == call
}

// SharesOutputWith reports whether both jobs print to one terminal, as those that one call has started do.
func (j *Job) SharesOutputWith(other *Job) bool {
	j.session.lock.Lock()
	defer j.session.lock.Unlock()
	return other != nil && j.work.log() == other.work.log()
}

// HandBack makes the job one of Session.Jobs, and returns its number.
func (j *Job) HandBack() int {
	j.session.lock.Lock()
	defer j.session.lock.Unlock()
	j.handBack()
	return j.number
}

func (j *Job) handBack() {
	if j.number == 0 {
		j.session.update(j.shell, j.shell.TakeRecords) // the jobs that it has started have their numbers already
		j.session.list(j, 0)
	}
}

// Info describes a job at one moment.
type Info struct {
	Number  int    // 0 until it has been handed back
	Command string // its start
	Origin  Origin
	Age     time.Duration
	Ended   bool
	// Asks and Secret are as of the last wait, or the last keys since. See Result.
	Asks, Secret bool
	// Entered says that its remote shell takes the next commands.
	Entered bool
}

// Info returns what is known at no cost.
func (j *Job) Info() Info {
	s := j.session
	s.lock.Lock()
	defer s.lock.Unlock()
	info := Info{Number: j.number, Command: j.summary(), Origin: j.origin, Age: time.Since(j.began), Ended: j.work.ending() != nil}
	for remote := s.entered; remote != nil && remote.via != nil; remote = remote.via.shell {
		info.Entered = info.Entered || remote.via == j
	}
	verdict, state := j.work.verdict()
	info.Asks = !info.Ended && !info.Entered && (verdict == probe.Asks || verdict == probe.SeemsToAsk)
	info.Secret = info.Asks && j.asksForSecret(state)
	return info
}

// Observe looks at a job that nobody waits for, so that Info comes to show a question that it asks late.
// A question comes with a prompt, so this costs nothing unless the job has just printed.
func (j *Job) Observe() {
	const lately = 5 * time.Second
	j.session.lock.Lock()
	defer j.session.lock.Unlock()
	verdict, _ := j.work.verdict()
	if j.work.ending() == nil && verdict != probe.Serves && time.Since(j.shell.lastOutput) < lately {
		j.session.update(j.shell, func() { j.work.tick() })
	}
}

// Inspect returns the job's state as the kernel gives it now, and the file that has its output so far, or "".
func (j *Job) Inspect() (result Result, saved string) {
	j.session.lock.Lock()
	defer j.session.lock.Unlock()
	j.saved = true
	if end := j.work.ending(); end != nil {
		return Result{State: Exited, Ending: *end}, j.work.log().Save()
	}
	result = j.state()
	if j.shell.via == nil {
		target := onThisSystem(j.work.target())
		result.Ports = target.Ports()
		switch state := target.Inspect(); {
		case state.Waits == probe.OnlyInput && result.State != Serving:
			result.State = NeedsInput
		case state.Serving:
			result.State = Serving
		case state.Waits == probe.No:
			result.State = Running
		}
	}
	return result, j.work.log().Save()
}

// Close lets go of a job that has ended. Saved output that a Read has named stays until the session ends.
func (j *Job) Close() {
	j.session.lock.Lock()
	defer j.session.lock.Unlock()
	if j.work.ending() == nil {
		return
	}
	j.session.unlist(j)
	c := j.call()
	if c == nil {
		return
	}
	c.command.Log.Close()
	// Bash cannot know of the number that a call gets when it is handed back, and gives that to the call's next job.
	for _, heir := range slices.Clone(j.session.jobs) {
		g := heir.group()
		if g != nil && g.call == j && g.slot == j.number && g.outlivesCall {
			j.session.jobs = slices.DeleteFunc(j.session.jobs, func(other *Job) bool { return other == heir })
			j.session.list(heir, g.slot)
		}
	}
}

// list makes a job one of the session's. Its number is wanted if that is free, or else one above the highest, as in bash.
func (s *Session) list(j *Job, wanted int) {
	j.number = wanted
	if wanted == 0 || slices.ContainsFunc(s.jobs, func(other *Job) bool { return other.number == wanted }) {
		j.number = s.highestNumber() + 1
	}
	s.jobs = append(s.jobs, j)
	slices.SortStableFunc(s.jobs, func(a, b *Job) int { return a.number - b.number })
}

func (s *Session) unlist(j *Job) {
	s.jobs = slices.DeleteFunc(s.jobs, func(other *Job) bool { return other == j })
	if g := j.group(); g != nil {
		g.exit.Close()
	}
}

func (s *Session) highestNumber() int {
	if len(s.jobs) == 0 {
		return 0
	}
	return s.jobs[len(s.jobs)-1].number
}
