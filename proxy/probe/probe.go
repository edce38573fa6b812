// Package probe finds the processes of a shell's command, and tells whether the command works,
// asks for input or serves.
//
// Take a [Mark] before the command. While it runs, give each [JobState] from [Target.Inspect] to a
// [Watch]. On Linux the kernel says what each thread is blocked in. Where it does not (macOS,
// gVisor, other users' processes, 32-bit programs), the Watch goes by what the terminal shows.
package probe

import "time"

// A Target is a shell whose command is to be probed.
type Target struct {
	PID int
	// ForegroundGroup is the terminal's foreground group, or 0 if that is unknown.
	// It is used where the process table does not give one, as under gVisor.
	ForegroundGroup int
	// Group, if not 0, is a process group of the shell's session to describe in place of the foreground,
	// such as a job that was started with &. The shell itself is never part of it.
	Group int
	// Pipe is the inode of the command's input, if that is not a terminal.
	// There is then no foreground group, and the job is what has started since the mark.
	Pipe  uint64
	Since Mark
	// Portable uses only what macOS supplies.
	Portable bool

	// isInnerTerminal is set when PID leads a terminal that a program such as sudo or script has opened.
	isInnerTerminal bool
}

// An InputWait says whether a job is waiting for input.
type InputWait int

// The values of InputWait, from least to most certain.
const (
	No           InputWait = iota
	Unknown                // the kernel cannot be asked
	InputOrEvent           // it would take input, but a timer or a socket can also wake it
	OnlyInput              // only input can wake it
)

// Stdin is what a job is blocked on at descriptor 0, which is all that the harness looks at.
type Stdin int

// The values of Stdin.
const (
	NotOnStdin Stdin = iota
	OnPipe
	OnTerminal
)

// A JobState describes a shell's foreground job at one moment.
type JobState struct {
	Gone    bool // there is no such shell, or no process is left in Target.Group
	Waits   InputWait
	Stdin   Stdin
	Program string // as a person would name it
	Filter  string // the last stage of the pipeline that holds output back, such as "tail", or ""

	// These describe the process that waits for input, or else the job's last.
	PID         int
	LongTimeout bool          // its wait has no timeout, or a long one
	Wakeups     uint64        // changes whenever it runs
	IsShell     bool          // it is a shell that reads its commands from the input
	Relays      bool          // it passes keys to a terminal that is out of sight, as ssh does
	Stopped     bool          // it was stopped for using the terminal from the background, so input cannot reach it
	TimeLimit   time.Duration // what timeout(1) allows it, or 0

	// These describe the whole job.
	Running   bool          // a thread is ready to run
	CPU       time.Duration // used by the live processes
	Processes uint64        // changes when a process starts or ends
	HasTimers bool          // a thread other than the reader waits for a timer or a socket
	OnSocket  bool          // it waits for another program, which may be using the terminal on its behalf
	// NotRaw says that the job's own terminal is not known to pass single keys. The shell's
	// terminal is then raw only because a program such as sudo relays it.
	NotRaw bool

	// These cost more to find, so they may be left unset while the job is Running.
	Ports      []int // TCP ports that it listens on, and UDP ports that are bound but not connected
	Serving    bool  // its purpose seems to be to listen on a port, to watch files or to follow a stream of events
	Occupied   bool  // it sleeps or waits for a reply
	Reruns     bool  // the server has just started a child that serves nothing, such as a test's worker
	Unprompted bool  // silence is the only sign there would be that it reads
}
