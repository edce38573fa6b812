package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"

	"golang.org/x/term"

	"dshell/proxy/findings"
	"dshell/proxy/lend"
)

// runLend lends terminals until a signal or the end of its input, so that it ends with whatever started it.
func runLend(c *config) (int, error) {
	if len(c.args) > 0 {
		return 0, misusef("lend takes no arguments; XDG_STATE_HOME moves its socket")
	}
	ctx, stop := signal.NotifyContext(context.Background(), endSignals...)
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // an error is an end too
		stop()
	}()
	if term.IsTerminal(0) {
		fmt.Println("Lending terminals to this user's sandboxed shells. Ctrl-C ends it.")
	}
	return 0, lend.Serve(ctx, findings.StateFolder())
}
