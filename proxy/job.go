package proxy

import (
	"slices"
	"strings"
	"syscall"
	"time"

	"dshell/proxy/output"
	"dshell/proxy/probe"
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
	end := j.work.ending()
	if end != nil {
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
