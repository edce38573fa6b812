package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"dshell/proxy/attach"
	"dshell/proxy/findings"
)

// runAttach puts the person at the keyboard of a live job.
func runAttach(c *config) (int, error) {
	if len(c.args) > 0 {
		return 0, misusef("attach takes no arguments; to choose among all jobs, use --list")
	}
	if !term.IsTerminal(0) || !term.IsTerminal(1) {
		return 0, misusef("attach needs a terminal for its input and output")
	}
	ctx, stop := signal.NotifyContext(context.Background(), append(endSignals, syscall.SIGQUIT)...)
	defer stop()
	return 0, attach.Run(ctx, findings.StateFolder(), os.Stdin, os.Stdout, c.list)
}
