package probe

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// startSession runs a script in a session of its own, and returns that session's id and the id that the script prints.
func startSession(t *testing.T, script string) (leader, printed int) {
	command := exec.Command("bash", "-c", script+"; read -r")
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, _ := command.StdinPipe()
	output, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = input.Close(), command.Wait() })
	if _, err := fmt.Fscan(output, &printed); err != nil {
		t.Fatal(err)
	}
	return command.Process.Pid, printed
}

// Signal 0 takes the same path as any other, and would harm nothing if the check failed.
func TestFamilySignalsOnlyItsOwn(t *testing.T) {
	const child, orphanGroup = `cat <&0 & echo $!`, `set -m; (cat <&0 &) <&0 & wait; echo $!`
	var family Family
	shell, own := startSession(t, child)
	other, group := startSession(t, orphanGroup)
	stranger, strangersChild := startSession(t, child)
	for _, pid := range []int{shell, other, 1, 0} {
		family.Add(pid)
	}
	for _, target := range []int{shell, -shell, own, -group} {
		if err := family.Signal(target, 0); err != nil {
			t.Errorf("%d: %v", target, err)
		}
	}
	family.Remove(other)
	for _, target := range []int{-1, 0, 1, stranger, -stranger, strangersChild, os.Getpid(), -syscall.Getpgrp(), -own, -group} {
		if err := family.Signal(target, 0); !errors.Is(err, ErrStranger) {
			t.Errorf("%d: got %v", target, err)
		}
	}
}
