package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"dshell/internal/bash"
	"dshell/internal/findings"
	"dshell/markers"
	"dshell/proxy"
	"dshell/proxy/calls"
	"dshell/proxy/inner"
	"dshell/proxy/keeper"
	"dshell/proxy/mcp"
)

// runMCP serves one client on the standard streams.
func runMCP(c *config) (int, error) {
	if len(c.args) > 0 {
		return 0, misusef("mcp takes only flags; to use another bash, give --shell PATH")
	}
	if c.mode != "enforce" {
		return 0, misusef("mcp has no mode %s; leave --mode and DSHELL_MODE out", c.mode)
	}
	path, err := c.findBash()
	if err != nil {
		return 0, err
	}
	runtime.GOMAXPROCS(1)   // see runShell
	debug.SetGCPercent(300) // the SDK allocates about 200 KB for each call
	env := os.Environ()
	for _, entry := range append(markers.Environment(), "HISTFILE="+os.DevNull) {
		name, value, _ := strings.Cut(entry, "=")
		env = bash.WithVariable(env, name, value)
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	var guard keeper.Keeper
	defer guard.Dismiss()
	guard.Start()
	recorder := findings.NewRecorder(c.mode, c.log)
	start := func() (*calls.Handler, error) {
		config := proxy.Config{Argv: append([]string{path}, bash.DefaultArgs()...), Env: env, Arm: true}
		return calls.Start(config, c.calls, &guard, recorder.Record)
	}
	// A read that holds a thread would cost each call a hand-over.
	in, err := inner.Duplicate(0)
	if err != nil {
		return 0, err
	}
	out := inner.Pollable(1)
	err = mcp.Serve(ctx, inner.Pollable(in), out, mcp.Options{Version: buildVersion(), Start: start})
	_, _ = syscall.SetNonblock(0, false), syscall.SetNonblock(1, false) // they may be a terminal's
	runtime.KeepAlive(out)
	return 0, err
}
