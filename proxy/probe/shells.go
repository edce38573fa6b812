package probe

import (
	"bytes"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"
)

var shellNames = []string{"bash", "sh", "dash", "ash", "hush", "ksh", "mksh", "zsh"}

// largestShell bounds the size of a program that is searched for the signs of a shell.
const largestShell = 8 << 20

func hasShellName(name string) bool { return slices.Contains(shellNames, family(path.Base(name))) }

// readsCommands reports whether p is a shell, under any name, with neither a script nor -c.
func readsCommands(p process) bool {
	args := withoutBusyBox(Arguments(p.pid))
	if len(args) == 0 {
		return false
	}
	file, inline := shellScript(args)
	if file != "" || inline {
		return false
	}
	if hasShellName(p.name) {
		return true
	}
	switch kindOfProgram(executableFile(p.pid)) {
	case shellProgram:
		return true
	case busyBoxProgram, unreadableProgram:
		return hasShellName(args[0])
	default:
		return false
	}
}

// withoutBusyBox turns the arguments of `busybox sh` into those of `sh`.
func withoutBusyBox(args []string) []string {
	if len(args) > 1 && strings.HasPrefix(path.Base(args[0]), "busybox") {
		return args[1:]
	}
	return args
}

// shellScript returns the file that a shell's arguments tell it to run, or whether they have -c.
func shellScript(args []string) (file string, inline bool) {
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case slices.Contains([]string{"--rcfile", "--init-file", "-o", "+o", "-O", "+O"}, arg):
			i++
		case strings.HasPrefix(arg, "--"), strings.HasPrefix(arg, "+"):
		case !strings.HasPrefix(arg, "-"):
			return arg, false
		case strings.Contains(arg, "c"):
			return "", true
		case strings.Contains(arg, "s"):
			return "", false
		case strings.HasSuffix(arg, "o"): // as in -euo pipefail
			i++
		}
	}
	return "", false
}

// A programKind is what an executable file's content shows it to be.
type programKind int

const (
	unreadableProgram programKind = iota
	otherProgram
	shellProgram
	busyBoxProgram // many programs in one, chosen by the first argument
)

// A fileVersion tells a file from other files, and from its own earlier content.
type fileVersion struct {
	size, modified int64
	inode          uint64
}

// programKinds maps a fileVersion to its programKind, so that each program is read once.
var programKinds sync.Map

func kindOfProgram(file string) programKind {
	info, err := os.Stat(file)
	if err != nil {
		return unreadableProgram
	}
	if info.Size() > largestShell {
		return otherProgram
	}
	version := fileVersion{info.Size(), info.ModTime().UnixNano(), info.Sys().(*syscall.Stat_t).Ino}
	if kind, ok := programKinds.Load(version); ok {
		return kind.(programKind)
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return unreadableProgram
	}
	kind := kindOfContent(content)
	programKinds.Store(version, kind)
	return kind
}

// kindOfContent looks for the variables that every POSIX shell must set up. They count only as whole
// C strings, since many programs mention them in a help text or a completion script.
func kindOfContent(content []byte) programKind {
	has := func(texts ...string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(content, []byte(text)) })
	}
	switch {
	case !has("OPTIND\x00", "OPTIND=1\x00") || !has("PS4\x00", "PS4=+ \x00") || !has("PS2\x00", "PS2=> \x00"):
		return otherProgram
	case has("BusyBox v"):
		return busyBoxProgram
	}
	return shellProgram
}
