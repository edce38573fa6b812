package script

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"mvdan.cc/sh/v3/syntax"
)

// IsMalformed asks the bash at path whether it rejects command, which does not run.
func IsMalformed(path, command string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	check := exec.CommandContext(ctx, path, "--norc", "-n", "-O", "extglob")
	check.Stdin, check.Env = strings.NewReader(command), []string{}
	check.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // the harness takes a reader in dshell's group for a question
	failure, failed := errors.AsType[*exec.ExitError](check.Run())
	return failed && failure.Exited()
}

// HasHereDocumentInSubstitution reports whether command is valid, and has the form that bash 3.2 can misread.
func HasHereDocumentInSubstitution(command string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return false
	}
	for outer := range syntax.Preorder(file) {
		if substitution, is := outer.(*syntax.CmdSubst); is {
			for node := range syntax.Preorder(substitution) {
				if redirect, is := node.(*syntax.Redirect); is && redirect.Hdoc != nil {
					return true
				}
			}
		}
	}
	return false
}
