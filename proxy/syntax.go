package proxy

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"dshell/arm"
)

// maxBare is the length of the longest command that is read for being only `exit` or `set`.
const maxBare = 2 << 10

// classify tells a command that is only `exit`, which ends the shell, and one that only sets options, which then last.
func classify(command string) (kind arm.CommandKind, keepsOptions bool) {
	if len(command) > maxBare || !slices.ContainsFunc([]string{"exit", "logout", "set", "shopt"}, func(word string) bool { return strings.Contains(command, word) }) {
		return arm.Ordinary, false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return arm.Ordinary, false
	}
	var names []string
	for _, statement := range file.Stmts {
		names = appendNames(names, statement)
	}
	if len(names) == 1 && (names[0] == "exit" || names[0] == "logout") {
		return arm.LastExit, false
	}
	return arm.Ordinary, !slices.ContainsFunc(names, func(name string) bool { return name != "set" && name != "shopt" })
}

// appendNames appends the names of a statement's simple commands, and "" for anything else.
func appendNames(names []string, statement *syntax.Stmt) []string {
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		if command.Op == syntax.AndStmt {
			return appendNames(appendNames(names, command.X), command.Y)
		}
	case *syntax.CallExpr:
		for _, word := range command.Args {
			if name := strings.TrimPrefix(word.Lit(), `\`); name != "builtin" && name != "command" && !statement.Background {
				return append(names, name)
			}
		}
	}
	return append(names, "")
}

// isMalformed asks the bash at path whether it rejects command, which does not run.
func isMalformed(path, command string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	check := exec.CommandContext(ctx, path, "--norc", "-n", "-O", "extglob")
	check.Stdin, check.Env = strings.NewReader(command), []string{}
	check.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // the harness takes a reader in dshell's group for a question
	failure, failed := errors.AsType[*exec.ExitError](check.Run())
	return failed && failure.Exited()
}
