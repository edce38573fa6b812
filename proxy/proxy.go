// Package proxy runs a real bash behind dshell's terminal. It owns the descriptors, the signals
// and the event loop; what to do about each event is up to package call or package report.
package proxy

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"dshell/histexpand"
	"dshell/internal/bash"
	"dshell/internal/findings"
	"dshell/proxy/call"
	"dshell/proxy/fit"
	"dshell/proxy/host"
	"dshell/proxy/inner"
	"dshell/proxy/probe"
	"dshell/proxy/report"
)

// Options say what to run, and how.
type Options struct {
	Argv   []string // bash's
	Report bool     // report mode; else enforce
	Calls  call.Options
	Log    string

	Pipes    bool // act as if a second PTY were denied
	Portable bool // act as if the kernel could not be asked what a job waits for
}

// Run runs bash to its end, and returns how it ended.
func Run(options Options) (syscall.WaitStatus, error) {
	// With spare processors, the runtime polls for 10 ms after each wake, which costs more than the probe does.
	runtime.GOMAXPROCS(1)
	session := host.Session{
		Token:   rand.Text()[:16],
		Prompt:  os.Getenv("PS1"),
		Harness: strings.Contains(os.Getenv("PROMPT_COMMAND"), "]133;D;"),
	}
	env := os.Environ()
	if session.Harness && !options.Report {
		// Bash would cut the user's history file to 500 lines as it starts. Nested shells inherit this too.
		env = bash.WithVariable(env, "HISTFILE", os.DevNull)
	}
	outer, err := openOuter()
	if err != nil {
		return 0, err
	}
	l, err := newLoop(outer)
	if err != nil {
		return 0, err
	}
	l.shell, err = inner.Start(inner.Options{Argv: options.Argv, Env: env, Outer: outer.in, Pipes: options.Pipes, Channel: !options.Report})
	if err != nil {
		return 0, err
	}
	outer.take()
	defer outer.restore()

	session.PID = l.shell.PID
	l.portable = options.Portable || !probe.CanAsk
	l.recorder = findings.Recorder{Shell: shellID(), Mode: "enforce", Log: options.Log, Socket: findings.Socket()}
	store := newStore()
	defer store.Remove()
	defer startKeeper(l.shell, store.Folders)()

	if options.Report {
		l.recorder.Mode = "report"
		l.handler = report.New(l, session, report.Options{
			Policy: options.Calls.Policy, Arm: options.Calls.Arm, MaxOutput: options.Calls.MaxOutput,
			Version: versionOf(l.shell.PID, options.Argv[0]), Disarmed: report.StartsDisarmed(options.Argv[1:]),
		})
	} else {
		options.Calls.Store, options.Calls.Blind = store, l.portable && l.shell.Pipe() != 0
		l.handler = call.New(l, session, options.Calls)
	}
	return l.run(), nil
}

// shellID names this shell to a watcher. A process id would not do, since each sandbox counts from 1.
func shellID() string { return strings.ToLower(rand.Text()[:6]) }

func newStore() *fit.Store {
	name := "dshell-" + strings.ToLower(rand.Text()[:12])
	temp, _ := filepath.Abs(os.TempDir()) // without a working folder, the next one serves
	return &fit.Store{
		// A read-only bwrap sandbox can write to /dev/shm alone.
		Folders: []string{filepath.Join(filepath.Clean("/"+temp), name), filepath.Join("/dev/shm", name)},
		MaxFile: fit.MaxFile, MaxTotal: fit.MaxTotal,
	}
}

// versionOf returns a function that tells the version of the bash that pid runs, also after an exec.
func versionOf(pid int, started string) func() histexpand.Version {
	var path string
	var version histexpand.Version
	return func() histexpand.Version {
		now := probe.Executable(pid)
		if !strings.HasPrefix(filepath.Base(now), "bash") {
			now = started
		}
		if now != path {
			path = now
			version, _ = bash.Version(path) // with none, nothing is judged lost
		}
		return version
	}
}
