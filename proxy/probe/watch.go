package probe

import (
	"math"
	"strings"
	"time"
)

// How long a job must be seen to wait, by what is known of it.
const (
	steadySurely  = 100 * time.Millisecond
	steadyPerhaps = 150 * time.Millisecond
	// steadyScreen is for a screen that keeps being redrawn, such as top's.
	steadyScreen = time.Second
	// steadyDoubted is for when the model has asked to keep waiting.
	steadyDoubted = 5 * time.Second
)

// Clues are what the terminal shows.
type Clues struct {
	LastLine   string // the cursor's line
	LastOutput time.Time
	Raw        bool // the terminal passes each key on at once
	Screen     bool
}

// A Watch decides from a series of sights whether a job waits for input. The zero value is ready.
type Watch struct {
	// Doubted makes it slower to say so, where it cannot be sure.
	Doubted bool

	first, last Sight
	since       time.Time // of first
	suspected   time.Time // when it went from working to waiting; not renewed at once, as that makes probing dearer
	stillSince  time.Time // when it last ran
}

// Waiting takes the next sight.
func (w *Watch) Waiting(sight Sight, clues Clues, now time.Time) bool {
	if w.first.Waits == No && sight.Waits >= Perhaps && now.Sub(w.suspected) > steadyDoubted {
		w.suspected = now
	}
	computing := sight.CPU-w.first.CPU > 10*time.Millisecond+now.Sub(w.since)/4
	if sight.Waits == No || w.first.Waits == No || sight.PID != w.first.PID || computing {
		w.first, w.last, w.since, w.stillSince = sight, sight, now, now
		return false
	}
	if sight.Wakeups != w.last.Wakeups || w.last.Waits != Surely {
		w.stillSince = now
	}
	w.last = sight
	// Output does not count against this, since it may be a background job's.
	if sight.Waits == Surely && now.Sub(w.stillSince) >= steadySurely {
		return true
	}
	steady := steadyPerhaps
	if w.Doubted {
		steady = steadyDoubted
	}
	if clues.Screen && now.Sub(w.since) >= max(steady, steadyScreen) {
		return true
	}
	asked := asks(clues.LastLine) || clues.Screen || clues.Raw && (sight.Patient || sight.Waits == Unknown)
	return asked && now.Sub(w.since) >= steady && now.Sub(clues.LastOutput) >= steady
}

// Suspected returns for how long the job has looked as if it might wait, or forever if it does not.
func (w *Watch) Suspected(now time.Time) time.Duration {
	if w.first.Waits < Perhaps {
		return math.MaxInt64
	}
	return now.Sub(w.suspected)
}

// asks reports whether a line that the cursor rests on looks like a prompt, and not like progress.
func asks(line string) bool {
	trimmed := strings.TrimRight(line, " ")
	if trimmed == "" {
		return false
	}
	last := trimmed[len(trimmed)-1]
	return strings.Contains(trimmed, "?") || last == ':' || last == '>' || trimmed != line && strings.IndexByte("$#%])", last) >= 0
}
