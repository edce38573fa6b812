package main

import (
	"fmt"
	"os"

	"golang.org/x/term"

	"dshell/internal/client"
	"dshell/internal/printable"
	"dshell/internal/setup"
)

// runCalls plays each argument as one tool call, and returns the last one's status.
func runCalls(c *config) (int, error) {
	if len(c.args) == 0 {
		return 0, misusef("run needs a command, as in: dshell run 'echo hi'")
	}
	if _, err := c.findBash(); err != nil {
		return 0, err
	}
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	// A trial must not touch the user's history, in any mode.
	options := client.Options{Argv: append([]string{self}, c.flags...), Env: []string{"HISTFILE=" + os.DevNull}}
	options.Timeout = setup.Deadline(c.calls.YieldAfter)

	var session *client.Session
	defer func() {
		if session != nil {
			session.Close()
		}
	}()
	var result client.Result
	for _, command := range c.args {
		if session == nil {
			session, err = client.Start(options)
			if err != nil {
				return 0, err
			}
		}
		result = session.Call(command)
		show(command, result, len(c.args) > 1)
		if !result.Ended && !result.Exited {
			result.Status = 1 // the call has no status, but it has failed
		}
		if result.Exited || result.TimedOut {
			// The harness starts afresh too.
			session.Close()
			session = nil
		}
	}
	return result.Status, nil
}

func show(command string, result client.Result, headed bool) {
	text := result.String()
	if term.IsTerminal(1) {
		text = printable.Lines(text)
		if headed {
			fmt.Println(paint().Dim("$ " + printable.Line(command)))
		}
	}
	if text != "" {
		fmt.Println(text)
	}
	if !result.Ended && !result.Exited && !result.TimedOut && !result.HandedBack {
		fmt.Println("[no end marker: the call came back before its command had ended, or the line was lost]")
	}
}

func boolToInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

// paint returns the colours to use on standard output.
func paint() printable.Paint {
	return printable.Paint(term.IsTerminal(1) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb")
}
