package probe

import (
	"math"
	"time"
)

// How long a job must be seen to wait, by what is known of it.
const (
	steadyBlocked = 100 * time.Millisecond
	steadyPrompt  = 150 * time.Millisecond
	// steadyRelayed is for a doubtful prompt from behind a relay, where only the text tells.
	steadyRelayed = 600 * time.Millisecond
	// steadyAmidWork is for a reader whose job may yet end by itself, and for a screen that is redrawn, such as top's.
	steadyAmidWork = time.Second
	// steadyIdle is for a server, and for a reader that gives no sign.
	steadyIdle = 3 * time.Second
	// steadyKnownServer is for a job that has been seen to serve before.
	steadyKnownServer = 400 * time.Millisecond
	// steadyDoubted is for when the model has asked to keep waiting.
	steadyDoubted = 5 * time.Second
	// steadyAmbiguous is for signs that work shows too, such as "Building: " from ssh.
	steadyAmbiguous = 10 * time.Second

	never = time.Duration(math.MaxInt64)
)

// briefRuns is how many states in a row may be Running before the job counts as computing.
const briefRuns = 3

// longTimeLimit is the shortest timeout(1) that is not simply waited out when its command asks.
const longTimeLimit = 30 * time.Second

// A Verdict is what a job is doing.
type Verdict int

// The verdicts.
const (
	Working    Verdict = iota
	Asks               // only input can wake it
	SeemsToAsk         // it looks as if it waits for input
	Serves             // it listens on a port, watches files or follows a stream, and is idle
)

func (v Verdict) String() string { return [...]string{"working", "asks", "seems to ask", "serves"}[v] }

// Clues are what the terminal shows.
type Clues struct {
	LastLine   string // the cursor's line
	LastOutput time.Time
	Raw        bool // the terminal passes each key on at once
	Screen     bool // a full-screen program is showing
}

// A Watch comes to a verdict from a series of states. The zero value is ready.
type Watch struct {
	// Doubted makes the Watch slower to say that a job asks, where the kernel does not settle it.
	Doubted bool
	// HasServed makes the Watch quicker to say that a job serves. The verdict Serves sets it.
	HasServed bool

	began     time.Time // of the first state
	last      JobState
	waiting   period    // of waiting for input without computing
	idle      period    // of doing nothing
	onScreen  period    // of holding the screen without computing
	blockedAt time.Time // when the reader last ran
	suspected time.Time // when the job went from working to waiting; renewed only rarely, since probing speeds up after it
	runs      int       // how many states in a row were Running
}

// A period is a stretch of time, with the CPU time that the job had used at its start.
type period struct {
	start time.Time
	cpu   time.Duration
}

// usedMoreThan reports whether the job has used more CPU time in the period than an allowance and a share of the period.
func (p period) usedMoreThan(allowance time.Duration, share float64, state JobState, now time.Time) bool {
	return state.CPU-p.cpu > allowance+time.Duration(share*float64(now.Sub(p.start)))
}

// Observe takes the job's next state and returns the verdict so far. A later state may take a verdict back.
func (w *Watch) Observe(state JobState, clues Clues, now time.Time) Verdict {
	if w.began.IsZero() {
		w.began = now
	}
	prompt := promptIn(clues.LastLine)
	clues.Raw = clues.Raw && !state.NotRaw
	if state.Waits == No && state.OnSocket && !state.Running && clues.Raw && (clues.Screen || prompt > noPrompt) {
		// A daemon reads the terminal for it, as tmux's server and gpg's pinentry do.
		state.Waits = Unknown
	}
	w.runs++
	if !state.Running {
		w.runs = 0
	}
	w.trackWaiting(state, now)
	w.trackIdle(state, clues, now)
	w.trackScreen(state, clues, now)
	w.last = state

	if state.TimeLimit > 0 && state.TimeLimit < longTimeLimit {
		return Working
	}
	if state.Waits > No && w.asks(state, clues, prompt, now) {
		if state.Waits == OnlyInput {
			return Asks
		}
		return SeemsToAsk
	}
	idle := now.Sub(w.idle.start)
	switch {
	case state.Serving && !state.Occupied && !state.Reruns && (idle >= steadyIdle || w.HasServed && idle >= steadyKnownServer):
		w.HasServed = true
		return Serves
	case state.Unprompted && !w.Doubted && idle >= steadyIdle:
		return SeemsToAsk
	case w.restsOnScreen(state, now):
		return SeemsToAsk
	}
	return Working
}

func (w *Watch) trackWaiting(state JobState, now time.Time) {
	if w.last.Waits == No && state.Waits >= InputOrEvent && now.Sub(w.suspected) > steadyDoubted {
		w.suspected = now
	}
	isNew := state.Waits == No || w.last.Waits == No || state.PID != w.last.PID
	computes := w.waiting.usedMoreThan(10*time.Millisecond, 0.25, state, now)
	if isNew || computes {
		w.waiting = period{now, state.CPU}
	}
	if isNew || state.Wakeups != w.last.Wakeups || w.last.Waits != OnlyInput {
		w.blockedAt = now
	}
}

// trackIdle allows for housekeeping: a server's timers may be caught running, and cost a little.
func (w *Watch) trackIdle(state JobState, clues Clues, now time.Time) {
	computes := w.runs > briefRuns || w.idle.usedMoreThan(100*time.Millisecond, 0.1, state, now)
	rests := state.Running || state.Serving && !state.Occupied || state.Unprompted
	if w.idle.start.IsZero() || computes || !rests || state.Processes != w.last.Processes {
		w.idle = period{now, state.CPU}
	} else if clues.LastOutput.After(w.idle.start) {
		w.idle = period{clues.LastOutput, state.CPU}
	}
}

// trackScreen allows for a screen that is redrawn, by a new process each time in the case of watch(1).
func (w *Watch) trackScreen(state JobState, clues Clues, now time.Time) {
	computes := w.runs > briefRuns || w.onScreen.usedMoreThan(100*time.Millisecond, 0.25, state, now)
	if w.onScreen.start.IsZero() || computes || !clues.Screen || !clues.Raw {
		w.onScreen = period{now, state.CPU}
	}
}

// restsOnScreen reports whether the job has taken over the screen and the keyboard and does little, whether or not it reads.
// A build that draws a status row leaves the keyboard alone.
func (w *Watch) restsOnScreen(state JobState, now time.Time) bool {
	return !w.Doubted && !state.Running && !state.Serving && state.TimeLimit == 0 && now.Sub(w.onScreen.start) >= steadyAmidWork
}

// asks reports whether the signs that the job waits for input have lasted long enough.
func (w *Watch) asks(state JobState, clues Clues, prompt promptKind, now time.Time) bool {
	waited, quiet := now.Sub(w.waiting.start), now.Sub(clues.LastOutput)
	if state.Waits == OnlyInput && (!state.Serving || prompt > noPrompt) {
		// Output does not count against this, since it may be a background job's.
		blocked, steady := now.Sub(w.blockedAt), steadyBlocked
		if state.HasTimers || state.Running {
			steady = steadyAmidWork
		}
		if min(blocked, waited) >= steady || prompt > noPrompt && min(blocked, quiet) >= steadyAmidWork {
			return true
		}
	}
	steady := w.steadyFor(state, clues, prompt)
	if clues.Screen || state.Stopped {
		// A screen need not be quiet.
		return min(waited, quiet) >= steady || waited >= max(steady, steadyAmidWork)
	}
	return min(waited, quiet) >= steady
}

// steadyFor returns how long the signs must last that a job asks, where the kernel does not settle it.
func (w *Watch) steadyFor(state JobState, clues Clues, prompt promptKind) time.Duration {
	if state.Relays {
		return w.steadyBehindRelay(clues, prompt)
	}
	restsInRawMode := clues.Raw && (state.LongTimeout || state.Waits == Unknown)
	steady := steadyPrompt
	switch {
	case state.Stopped:
		steady = steadyAmidWork
	case prompt == clearPrompt, prompt == weakPrompt && (clues.Raw || !state.Occupied):
		// The prompt settles it.
	case state.TimeLimit > 0, prompt == noPrompt && !clues.Screen && !restsInRawMode:
		return never
	case state.Serving && !clues.Screen:
		return never // it reads shortcuts
	case state.Serving, state.Occupied && !clues.Screen:
		if w.Doubted {
			return never
		}
		return steadyAmbiguous
	}
	if w.Doubted {
		return steadyDoubted
	}
	return steady
}

// steadyBehindRelay is steadyFor where the job's state is only the relay's, which always waits for keys.
func (w *Watch) steadyBehindRelay(clues Clues, prompt promptKind) time.Duration {
	const firstLookDelay = 100 * time.Millisecond // a wait begins a little before its first state
	isFresh := clues.LastOutput.After(w.began.Add(-firstLookDelay))
	switch {
	case w.Doubted && isFresh && prompt == clearPrompt:
		return steadyRelayed
	case w.Doubted:
		return never
	case prompt == clearPrompt, clues.Screen:
		return steadyPrompt
	case prompt == weakPrompt, unusualPrompt.MatchString(endOf(clues.LastLine)):
		return steadyRelayed
	}
	return never
}

// Suspected returns for how long the job has looked as if it might wait, or forever if it does not.
func (w *Watch) Suspected(now time.Time) time.Duration {
	if w.last.Waits < InputOrEvent {
		return never
	}
	return now.Sub(w.suspected)
}
