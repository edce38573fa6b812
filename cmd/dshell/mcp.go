package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"dshell/internal/bash"
	"dshell/internal/sandbox"
	"dshell/markers"
	"dshell/proxy"
	"dshell/proxy/calls"
	"dshell/proxy/findings"
	"dshell/proxy/inner"
	"dshell/proxy/keeper"
	"dshell/proxy/mcp"
)

// runMCP serves one client on the standard streams.
func runMCP(c *config) (int, error) {
	bashArgs, err := c.serverBashArgs(c.args)
	if err != nil {
		return 0, err
	}
	path, err := c.findBash()
	if err != nil {
		return 0, err
	}
	runtime.GOMAXPROCS(1)   // see runShell
	debug.SetGCPercent(300) // the SDK allocates about 200 KB for each call

	options := mcp.Options{Version: buildVersion(), Room: c.calls.Room()}
	// A server that exits shows only as "failed" in most clients. So it stays, and gives the reason in each refusal.
	refusal := c.confine(&options)
	var guard keeper.Keeper
	defer guard.Dismiss()
	if refusal == nil {
		guard.Start()
	} else {
		warn("every call will be refused, because " + refusal.Error())
	}
	if c.calls.MaxOutput != 0 {
		c.calls.MaxLines = mcp.MaxLines
	}
	shell := proxy.Config{Argv: append([]string{path}, bashArgs...), Env: serverEnvironment(), Arm: true}
	options.Start = func() (*calls.Handler, error) {
		if refusal != nil {
			return nil, refusal
		}
		return calls.Start(shell, c.calls, &guard, findings.NewRecorder(c.mode, c.log).Record)
	}
	return 0, serveStandardStreams(options)
}

// serverBashArgs checks the server's settings, and returns bash's arguments for those that the user has given.
func (c *config) serverBashArgs(given []string) ([]string, error) {
	switch {
	case c.mode != "enforce":
		return nil, misusef("mcp has no mode %s; leave --mode and DSHELL_MODE out", c.mode)
	case len(given) == 0:
		return markers.Arguments(), nil
	case !onlyOptions(given) || !readsCommands(given):
		return nil, misusef("mcp takes only bash's options, as in: dshell mcp -- -l -i. To use another bash, give --shell PATH")
	case slices.Contains(given, "-i"):
		return given, nil
	}
	return append(given, "-i"), nil
}

// confine enters the sandbox unless that is turned off, and fills in the options' folder and what is writable.
func (c *config) confine(options *mcp.Options) (err error) {
	options.Folder, err = os.Getwd()
	if err != nil {
		return fmt.Errorf("the server's folder cannot be found: %w", err)
	}
	if c.sandbox == "off" {
		return nil
	}
	policy, err := sandbox.ForProject(options.Folder, c.writable)
	if err != nil {
		return fmt.Errorf("%w. The user can start dshell mcp in the project's folder, name that with --writable DIR, or give --sandbox off", err)
	}
	for _, path := range findings.LogFiles(c.log) {
		policy.AllowFile(path)
	}
	if err := sandbox.Confine(policy); err != nil {
		return fmt.Errorf("%w. The user can start dshell mcp with --sandbox off, which gives commands all their rights; --writable does not help here", err)
	}
	options.Writable = policy.String()
	return nil
}

// serverEnvironment returns this process's variables, with those that the harness would set.
func serverEnvironment() []string {
	env := os.Environ()
	for _, entry := range append(markers.Environment(), "HISTFILE="+os.DevNull) {
		name, value, _ := strings.Cut(entry, "=")
		env = bash.WithVariable(env, name, value)
	}
	return env
}

func serveStandardStreams(options mcp.Options) error {
	ctx, stop := signal.NotifyContext(context.Background(), endSignals...)
	defer stop()
	// The streams are made pollable, because a read that holds a thread would cost each call a hand-over.
	in, err := inner.Duplicate(0)
	if err != nil {
		return err
	}
	out := inner.Pollable(1)
	err = mcp.Serve(ctx, inner.Pollable(in), out, options)
	_, _ = syscall.SetNonblock(0, false), syscall.SetNonblock(1, false) // they may be a terminal's
	runtime.KeepAlive(out)
	return err
}
