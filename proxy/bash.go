package proxy

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"dshell/markers"
	"dshell/proxy/inner"
	"dshell/proxy/probe"
	"dshell/proxy/shell"
)

// These make a Linux machine stand in for a sandbox that denies terminals, and for macOS.
var (
	noTerminal = os.Getenv("DSHELL_TEST_NO_PTY") != ""
	portable   = os.Getenv("DSHELL_TEST_PORTABLE") != ""
)

// canSetNewestJob says whether a successor can be given its predecessor's $!.
var canSetNewestJob = runtime.GOOS == "linux" && !portable

// A bash is a shell.Shell, wired to its process and its jobs.
type bash struct {
	*shell.Shell
	pid      int
	streams  inner.Streams
	terminal bool // its streams are one

	job        *Job           // its last command
	chore      *shell.Command // dshell's own last command, if none of the user's has come since
	activeAt   time.Time      // when that chore began, or that command was last seen to run
	table      table
	retirement *retirement // is set once it has a successor
	via        *Job        // for a remote shell, the job that relays to it

	viewers     []*viewer
	lastOutput  time.Time
	tickIsTimed bool // a tick is on its way that no waiter has asked for
}

// startOptions are how a bash differs from the session's first.
type startOptions struct {
	argv   []string
	files  map[int]*os.File
	heavy  bool
	attach bool // set it up for commands at once
}

func (s *Session) startBash(start startOptions) (*bash, error) {
	config := s.config
	options := inner.Options{
		Argv: start.argv, Env: config.Env, Dir: config.Dir, Files: start.files,
		Modes: config.Settings, Silent: start.attach, Rows: config.Rows, Columns: config.Columns,
		Lenders: config.Lenders, Scratch: s.store.Folder, NoTerminal: noTerminal, Portable: portable,
	}
	pid, streams, err := inner.Start(options)
	if err != nil {
		return nil, err
	}
	s.family.Add(pid)
	b := &bash{pid: pid, streams: streams, terminal: streams.Modes().Terminal}
	b.Shell = shell.New(shell.Config{
		PID: pid, Token: s.token, Arm: config.Arm, Prompt: config.Prompt, Heavy: start.heavy,
		PromptHook: harnessHook(config.Env), Requests: s.requestsFrom(pid),
		Terminal: streams, Processes: processes{&s.family}, NewLog: s.newLog, Now: time.Now, Printed: b.printed,
		OpenChannel: func() (shell.Channel, error) { return inner.OpenChannel(options, s.token) },
	})
	s.shells = append(s.shells, b)
	if config.Started != nil {
		config.Started(pid)
	}
	streams.Output().Start(func(p []byte) { s.handleEvent(b, func() { b.Output(p) }) })
	go s.awaitExit(b, filepath.Base(start.argv[0]))
	if start.attach {
		b.Attach()
	}
	return b, nil
}

// harnessHook returns the environment's prompt hook if that is the harness's, which only prints a marker and sets PS1.
func harnessHook(env []string) string {
	for _, entry := range env {
		hook, found := strings.CutPrefix(entry, "PROMPT_COMMAND=")
		if found && strings.Contains(hook, markers.PromptIntro[1:]) {
			return hook
		}
	}
	return ""
}

func (s *Session) awaitExit(b *bash, name string) {
	status, wasBash := inner.Wait(b.pid, name, func() { _ = s.family.Signal(b.pid, syscall.SIGCONT) })
	b.streams.Output().Drain()
	s.handleEvent(b, func() {
		if runtime.GOOS != "linux" || portable {
			// The kernel does not tell, so only a command that may have run exec counts as having done so.
			wasBash = b.isBusy() && !b.job.call().script.MayExec
		}
		b.Exited(status, wasBash)
		if b == s.current && b.Death().Intended {
			s.end(status)
		}
	})
}

// isBusy reports whether the shell has a command of the user's.
func (b *bash) isBusy() bool { return b.Command() != nil && b.Command() != b.chore }

// processes is the real shell.Processes.
type processes struct{ family *probe.Family }

func onThisSystem(target probe.Target) probe.Target {
	target.Portable = portable
	return target
}

func (processes) Mark(t probe.Target) probe.Mark        { return onThisSystem(t).Mark() }
func (processes) Inspect(t probe.Target) probe.JobState { return onThisSystem(t).Inspect() }
func (processes) Started(t probe.Target) []int          { return onThisSystem(t).Started() }
func (processes) Arguments(pid int) []string            { return probe.Arguments(pid) }

func (p processes) Kill(target int, signal syscall.Signal) error {
	return p.family.Signal(target, signal)
}

func (processes) ForegroundTargets(t probe.Target) ([]int, bool) {
	return onThisSystem(t).ForegroundTargets()
}

func (processes) ExecID(pid int) string {
	if portable {
		return ""
	}
	return probe.ExecID(pid)
}
