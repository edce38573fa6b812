package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/term"

	"dshell/markers"
	"dshell/proxy/findings"
	"dshell/proxy/terminal"
)

// runShell is dshell as a shell.
func runShell(c *config) (int, error) {
	path, err := c.findBash()
	if err != nil {
		return 0, err
	}
	args := c.args
	if len(args) == 0 && term.IsTerminal(0) {
		args = markers.Arguments()
	}
	argv := append([]string{path}, args...)
	if c.mode == "off" || !term.IsTerminal(0) || !term.IsTerminal(1) || !readsCommands(args) {
		return 0, fmt.Errorf("cannot run %s: %w", path, syscall.Exec(path, argv, os.Environ()))
	}
	// With spare processors, the runtime polls for 10 ms after each wake, which costs more than the probe does.
	runtime.GOMAXPROCS(1)
	options := terminal.Options{Argv: argv, Report: c.mode == "report", Calls: c.calls, Log: c.log}
	if options.Report && options.Log == "" {
		options.Log = findings.DefaultLog()
	}
	status, err := terminal.Run(options)
	if err != nil || !status.Signaled() {
		return status.ExitStatus(), err
	}
	// Go's runtime keeps most signals for itself. In this process's place, sh can die of any.
	signal := int(status.Signal())
	_ = syscall.Exec("/bin/sh", []string{"sh", "-c", "ulimit -c 0; kill -" + strconv.Itoa(signal) + " $$; exit " + strconv.Itoa(128+signal)}, nil)
	return 128 + signal, nil
}
