// Dshell is a shell for agent harnesses. It runs a real bash behind it, and sees to it that
// every command arrives exact, every call ends, and the shell survives.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"syscall"

	"dshell/internal/printable"
	"dshell/proxy/keeper"
	"dshell/proxy/request"
)

const usage = `Example:
  dshell run --as-bash 3.2 "echo 'hi!'"    # one tool call, with no harness

Usage:
  dshell [flags] [bash arguments]          be the shell of a harness, or of a person
  dshell run [flags] COMMAND...            play each argument as one tool call
  dshell check [--json] [--] [COMMAND]     say whether a command would be refused
  dshell doctor [--json]                   measure this machine's bash, without and with dshell
  dshell watch [FILE]                      show live shells' calls, or a log's
  dshell attach [--list]                   take the keyboard of a live job, as to type a password
  dshell setup [--write FILE] [ROUTE]      print the harness configuration for this binary
  dshell setup [--write FILE] mcp          print the configuration for MCP clients
  dshell lend                              hand terminals to shells whose sandbox denies them
  dshell mcp [flags] [-- bash options]     be an MCP server with one tool, bash

Flags:
  --mode enforce|report|off   keep the promises; only record; or be plain bash (default enforce)
  --arm                       turn history expansion off, so that nothing needs refusing
  --exempt TEXT               never refuse a command that contains TEXT; repeatable
  --tool=false                turn histexpand_check off
  --max-reason-chars N        bound a refusal's text (default 1600)
  --max-designators N         how many ! one refusal names (default 3)
  --shell PATH                the real bash (default /bin/bash, else bash on PATH)
  --as-bash VERSION           judge history expansion as that version would
  --max-output N              the harness's maxOutputChars; 0 for no bound (default 16000)
  --yield-after DURATION      hand a running command back after this; 0 for never (default 280s; mcp: 50s)
  --log FILE                  write findings as JSON Lines (default in report mode: the state folder)
  --help, --version

Flags of mcp:
  --sandbox workspace|off     let commands write only to the project, temporary folders and caches (default workspace)
  --writable DIR              let them write there too; repeatable

Each flag has a variable, such as DSHELL_AS_BASH. The flag wins.
`

// version is set when an archive is built.
var version string

// endSignals make a subcommand that runs until it is stopped clean up and end.
var endSignals = []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP}

// A misuse is an error in how dshell was called.
type misuse struct{ error }

func misusef(format string, args ...any) error { return misuse{fmt.Errorf(format, args...)} }

// A subcommand returns the exit code.
type subcommand func(*config) (int, error)

var subcommands = map[string]subcommand{
	"run":    runCalls,
	"check":  runCheck,
	"doctor": runDoctor,
	"watch":  runWatch,
	"attach": runAttach,
	"setup":  runSetup,
	"lend":   runLend,
	"mcp":    runMCP,
}

func main() {
	if os.Getenv(request.Variable) != "" {
		os.Exit(request.Main())
	}
	if os.Getenv(keeper.Variable) != "" {
		keeper.Main()
		return
	}
	code, err := dispatch(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "dshell: "+printable.Line(err.Error()))
		code = 1
		if errors.As(err, new(misuse)) {
			code = 2
		}
	}
	os.Exit(code)
}

func dispatch(args []string) (int, error) {
	c, err := parse(args)
	switch {
	case err != nil:
		return 0, err
	case c.help:
		fmt.Print(usage)
		return 0, nil
	case c.version:
		fmt.Println("dshell", buildVersion())
		return 0, nil
	case c.subcommand != "":
		return subcommands[c.subcommand](c)
	}
	return runShell(c)
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
