// Package terminal is the front end for a harness that types at a shell. It takes each wrapper
// line as a call, and prints that call's markers and prompt itself. All other keys pass through.
// It owns the process's standard streams and its signals.
package terminal

import (
	"os"
	"os/signal"
	"strings"
	"syscall"

	"dshell/internal/bash"
	"dshell/proxy"
	"dshell/proxy/calls"
	"dshell/proxy/findings"
	"dshell/proxy/inner"
	"dshell/proxy/keeper"
)

// Options say what to run, and how.
type Options struct {
	Argv   []string // bash's
	Report bool     // report mode; else enforce
	Calls  calls.Options
	Log    string
}

// A mode decides what to do about each event. Its methods are called one at a time, and must not wait.
type mode interface {
	// input takes bytes from the harness. They are only lent.
	input(p []byte)
	// output takes what the shell prints for the keyboard.
	output(p []byte)
	interrupt()
	// finish is called when the shell has ended or the terminal has gone. It may wait.
	finish()
}

// Run runs bash to its end, and returns how it ended.
func Run(options Options) (syscall.WaitStatus, error) {
	outer, err := openOuter()
	if err != nil {
		return 0, err
	}
	recorder := findings.NewRecorder("enforce", options.Log)
	l := &link{outer: outer, prompt: os.Getenv("PS1"), harness: strings.Contains(os.Getenv("PROMPT_COMMAND"), "]133;D;")}
	config := proxy.Config{
		Argv: options.Argv, Env: os.Environ(), Arm: options.Calls.Arm, Settings: inner.SettingsOf(outer.in),
		Show: l.show, Prompt: l.prompt, ForPerson: !l.harness,
	}
	config.Rows, config.Columns = outer.size()
	if l.harness && !options.Report {
		// Bash would cut the user's history file to 500 lines as it starts. Nested shells inherit this too.
		config.Env = bash.WithVariable(config.Env, "HISTFILE", os.DevNull)
	}
	// Bash starts with the default action for all that are caught here.
	signals := make(chan os.Signal, 16)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGTSTP, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGWINCH)

	var guard keeper.Keeper
	l.lock.Lock()
	handler, err := calls.Start(config, options.Calls, &guard, recorder.Record)
	if err != nil {
		return 0, err
	}
	l.session = handler.Session()
	defer guard.Dismiss()
	defer l.session.Close()
	outer.take()
	defer outer.restore()
	l.hasCR = l.session.Keyboard().Terminal
	if options.Report {
		recorder.Mode = "report"
		l.mode = newReporter(l, options, recorder.Record)
	} else {
		l.mode = &enforcer{link: l, handler: handler, record: recorder.Record, armed: options.Calls.Arm}
	}
	l.lock.Unlock()

	l.serve(signals, guard.Start())
	l.session.Close()
	l.mode.finish()
	outer.linger()
	return l.session.Status(), nil
}

// serve returns when the shell has ended, the terminal has gone or the harness resets the shell.
func (l *link) serve(signals <-chan os.Signal, reset <-chan struct{}) {
	gone := l.listen()
	for {
		select {
		case received := <-signals:
			l.signal(received.(syscall.Signal))
		case <-reset:
			return
		case <-l.session.Done():
			return
		case <-gone:
			return
		}
	}
}
