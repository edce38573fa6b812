package calls

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"dshell/proxy"
)

// A memory is what a Handler keeps of its jobs from one call to the next. Commands in the shells use it too, at any time.
type memory struct {
	lock sync.Mutex

	known       map[*proxy.Job]*jobMemory
	last        numbered // the last job to be handed back or started with &
	lastFed     numbered // the same, less those that were only waited for or have not asked
	lastEntered numbered
	statuses    map[int]int // of the jobs whose ends have been told, by number

	open openCall
}

type numbered struct {
	number int
	job    *proxy.Job
}

type jobMemory struct {
	wasNamed bool // a result has listed the calls for it
	news     newsMemory
}

// An openCall is the tool call that is being answered.
type openCall struct {
	job      *proxy.Job // its command, once that has been started
	deadline time.Time
	answers  map[*proxy.Job]string // what jobs have printed after input
	jobsText strings.Builder       // all that it has read of other jobs, which a cancel would lose
	// lastRequest is the reply to the last request from its command.
	lastRequest       Reply
	lastRequestStatus int
}

// use runs a function that reads or changes the memory.
func (m *memory) use(f func()) {
	m.lock.Lock()
	defer m.lock.Unlock()
	f()
}

// of returns what is kept of a job. It needs the lock.
func (m *memory) of(job *proxy.Job) *jobMemory {
	if m.known[job] == nil {
		m.known[job] = &jobMemory{}
	}
	return m.known[job]
}

// notice takes the present jobs. A new one in the background becomes the last.
func (m *memory) notice(jobs []*proxy.Job) {
	for _, job := range jobs {
		info := job.Info()
		m.use(func() {
			// What a script has left may be a mere helper, so it is the last only if no other job is.
			if m.known[job] == nil && !job.StartedBy(m.last.job) && (info.Origin == proxy.FromAmpersand || info.Origin == proxy.FromScript && !slices.Contains(jobs, m.last.job)) {
				m.last = numbered{info.Number, job}
				if !slices.Contains(jobs, m.lastFed.job) {
					m.lastFed = m.last
				}
			}
			m.of(job)
		})
	}
	m.use(func() {
		maps.DeleteFunc(m.known, func(job *proxy.Job, _ *jobMemory) bool { return !slices.Contains(jobs, job) && job != m.last.job })
	})
}

// handedBack notes a job that a result leaves running, and reports whether that is the first such result.
func (m *memory) handedBack(job *proxy.Job, number int, getsInput bool) (isFirst bool) {
	m.use(func() {
		m.last = numbered{number, job}
		if getsInput {
			m.lastFed = m.last
		}
		isFirst = !m.of(job).wasNamed
		m.of(job).wasNamed = true
	})
	return isFirst
}

// defaultJob returns the job that a call with no --job means. If that is gone, only its number is returned.
func (m *memory) defaultJob(jobs []*proxy.Job, step step) (number int, job *proxy.Job) {
	var meant numbered
	m.use(func() {
		meant = m.last
		if step.feeds() || step.name == callEnter {
			meant = m.lastFed
		}
		if step.name == callEnter && !slices.Contains(jobs, meant.job) {
			meant = m.lastEntered // the last job may be one that ran in the remote shell
		}
	})
	// The job that leads to the entered shell is not one to answer or stop unasked.
	if !slices.Contains(jobs, meant.job) || step.name != callEnter && meant.job.Info().Entered {
		return meant.number, nil
	}
	return meant.number, meant.job
}

func (m *memory) statusOf(number int) (status int, ended bool) {
	m.use(func() { status, ended = m.statuses[number] })
	return status, ended
}

// read notes output that has been taken from a job other than the open call's command.
func (m *memory) read(job *proxy.Job, text string, followsInput bool) {
	m.use(func() {
		m.open.jobsText.WriteString(text)
		delete(m.open.answers, job)
		if followsInput {
			m.open.answers = map[*proxy.Job]string{job: text}
		}
	})
}

func (m *memory) answerOf(job *proxy.Job) (text string) {
	m.use(func() { text = m.open.answers[job] })
	return text
}
