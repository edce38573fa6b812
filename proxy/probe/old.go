package probe

import "time"

// Sight is the former name of JobState.
type Sight = JobState

// The former names of InputOrEvent and OnlyInput.
const (
	Perhaps = InputOrEvent
	Surely  = OnlyInput
)

// Look is the former name of Inspect.
func (t Target) Look() JobState { return t.Inspect() }

// Foreground is the former name of ForegroundTargets.
func (t Target) Foreground() (targets []int, withShell bool) { return t.ForegroundTargets() }

// Children returns the shell's children, for Earlier.
func (t Target) Children() []int { return pids(readTable().children(t.PID)) }

// Image is the former name of ExecID.
func Image(pid int) string { return ExecID(pid) }

// Waiting is Observe for a caller that knows only of questions.
func (w *Watch) Waiting(state JobState, clues Clues, now time.Time) bool {
	state.Serving, state.Unprompted = false, false
	return w.Observe(state, clues, now) != Working
}
