package proxy

import (
	"context"
	"regexp"

	"dshell/proxy/probe"
	"dshell/proxy/script"
	"dshell/proxy/shell"
)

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
	c := j.call()
	if c != nil {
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
	result.Blocks = b == j.session.active() && j.call() != nil && j.call().command.Begun() && !b.CanHaveSuccessor()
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
