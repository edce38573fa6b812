// Package probe finds a shell's foreground job, and whether that waits for input.
//
// On Linux it asks the kernel what each thread is blocked in. Elsewhere, and for processes of
// other users, the answer is Unknown, and a Watch goes by the terminal's modes and the screen.
package probe

import (
	"slices"
	"strings"
	"time"
)

// A Target is a shell to look at.
type Target struct {
	PID int
	// Pipe is the inode of the shell's input, if that is not a terminal. There is then no
	// foreground group, and the job is made of the shell's children that are not in Earlier.
	Pipe    uint64
	Earlier []int
	// Portable uses only what macOS offers.
	Portable bool
}

// Certainty is how sure it is that a job waits for input.
type Certainty int

// The degrees of Certainty.
const (
	No      Certainty = iota
	Unknown           // the kernel cannot be asked
	Perhaps           // it would take input, but has other things to wait for
	Surely            // only input can wake it
)

// Stdin is what a job is blocked on at descriptor 0, which is all that the harness looks at.
type Stdin int

// The values of Stdin.
const (
	NotOnStdin Stdin = iota
	OnPipe
	OnTerminal
)

// A Sight is the foreground job at one moment.
type Sight struct {
	Gone  bool // there is no such shell
	Waits Certainty
	Stdin Stdin
	CPU   time.Duration // used by the job so far

	// The process that waits, or else the job's last.
	PID     int
	Program string
	Patient bool   // it has no timeout, or a long one
	Wakeups uint64 // changes whenever it runs
	IsShell bool   // it is a shell that reads commands from the terminal
}

type process struct {
	pid, parent, group int
	foreground         int    // its terminal's foreground group
	terminal           uint64 // a device number, or 0
	name               string
	running            bool // macOS does not say
	cpu                time.Duration
	controlsJobs       bool
}

// job returns the foreground job, parents first, and the leaders of terminals that it has opened.
func (t Target) job(processes table, shell process) (members, sessions []process) {
	var visit func(p process)
	visit = func(p process) {
		switch {
		case t.Pipe == 0 && p.terminal != shell.terminal:
			if p.terminal != 0 && slices.ContainsFunc(members, func(m process) bool { return m.pid == p.parent }) {
				sessions = append(sessions, p)
			}
			return
		case t.Pipe != 0 && slices.Contains(t.Earlier, p.pid):
			return
		case t.Pipe != 0 || p.group == shell.foreground:
			members = append(members, p)
		}
		for _, child := range processes.children(p.pid) {
			visit(child)
		}
	}
	visit(shell)
	return members, sessions
}

// Children returns the shell's children, for Earlier.
func (t Target) Children() []int {
	var pids []int
	for _, child := range snapshot().children(t.PID) {
		pids = append(pids, child.pid)
	}
	return pids
}

// Foreground returns what to give kill(2) to signal the job but not the shell,
// and whether a terminal would signal the shell too.
func (t Target) Foreground() (targets []int, withShell bool) {
	processes := snapshot()
	shell, found := processes.get(t.PID)
	if !found {
		return nil, true
	}
	if t.Pipe == 0 && shell.foreground > 0 && shell.foreground != shell.group {
		return []int{-shell.foreground}, false
	}
	members, _ := t.job(processes, shell)
	withShell = true
	for _, p := range members {
		switch {
		case p.group == shell.group && p.pid != shell.pid:
			targets = append(targets, p.pid)
		case p.group != shell.group && !slices.Contains(targets, -p.group):
			targets, withShell = append(targets, -p.group), false
		}
	}
	return targets, withShell
}

// Look returns the state of the shell's foreground job.
func (t Target) Look() Sight {
	processes := snapshot()
	shell, found := processes.get(t.PID)
	if !found {
		return Sight{Gone: true}
	}
	return t.look(processes, shell)
}

func (t Target) look(processes table, shell process) Sight {
	members, sessions := t.job(processes, shell)
	if len(members) == 0 {
		return Sight{}
	}
	var sight Sight
	var best activity
	var running, working bool
	chosen := members[len(members)-1]
	for _, p := range members {
		doing := activity{waits: Unknown}
		if !t.Portable {
			doing = ask(p, input{terminal: shell.terminal, pipe: t.Pipe})
		}
		if doing.waits > No && doing.waits >= best.waits {
			best, chosen = doing, p
		}
		running, working = running || doing.running, working || doing.working
		sight.Stdin, sight.CPU = max(sight.Stdin, doing.stdin), sight.CPU+p.cpu
	}
	if best.waits > No && len(sessions) > 0 {
		// It relays to a terminal of its own, as script and sudo do, so what runs there decides.
		inner := t.look(processes, sessions[len(sessions)-1])
		inner.Stdin = sight.Stdin
		return inner
	}
	sight.PID, sight.Program, sight.Patient, sight.Wakeups = chosen.pid, chosen.name, best.patient, best.wakeups
	switch {
	case running, best.waits == Unknown && chosen.name == "sleep":
	case working:
		sight.Waits = min(best.waits, Perhaps)
	default:
		sight.Waits = best.waits
	}
	sight.IsShell = sight.Waits > No && (chosen.controlsJobs || t.Pipe != 0) && readsCommands(chosen)
	return sight
}

// An input is the terminal or pipe that a shell gives its commands.
type input struct{ terminal, pipe uint64 }

// An activity is what one process is doing.
type activity struct {
	waits   Certainty
	stdin   Stdin
	running bool
	working bool // it sleeps, or waits for the network
	patient bool
	wakeups uint64
}

var shells = []string{"bash", "sh", "dash", "ash", "ksh", "mksh", "zsh"}

// readsCommands reports whether p is a shell with neither a script nor -c.
func readsCommands(p process) bool {
	name := strings.TrimRight(strings.TrimPrefix(p.name, "-"), "0123456789.-")
	if !slices.Contains(shells, name) {
		return false
	}
	args := arguments(p.pid)
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case slices.Contains([]string{"--rcfile", "--init-file", "-o", "+o", "-O", "+O"}, arg):
			i++
		case strings.HasPrefix(arg, "--"), strings.HasPrefix(arg, "+"):
		case !strings.HasPrefix(arg, "-") || strings.Contains(arg, "c"):
			return false
		case strings.Contains(arg, "s"):
			return true
		}
	}
	return len(args) > 0
}
