package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
)

const sandboxExec = "/usr/bin/sandbox-exec"

// confinedVariable holds the id of the process that has entered the sandbox, so no other can inherit its meaning.
const confinedVariable = "DSHELL_CONFINED_PID"

// Confine restricts this process for good. With an error, it may not be restricted at all.
// Seatbelt is entered by way of a program, so the process starts again, and only its second call returns nil.
func Confine(policy Policy) error {
	pid := strconv.Itoa(os.Getpid())
	if os.Getenv(confinedVariable) == pid {
		return os.Unsetenv(confinedVariable)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	options := seatbeltOptions(policy)
	// After the exec, a failure could no longer be told to the client. It fails inside another sandbox, for one.
	if output, err := exec.Command(sandboxExec, append(options, "/usr/bin/true")...).CombinedOutput(); err != nil {
		return fmt.Errorf("the sandbox cannot be set up: %w: %s", err, output)
	}
	if err := os.Setenv(confinedVariable, pid); err != nil {
		return err
	}
	err = syscall.Exec(sandboxExec, slices.Concat([]string{sandboxExec}, options, []string{self}, os.Args[1:]), os.Environ())
	return fmt.Errorf("the sandbox cannot be set up: %w", err)
}

// seatbeltOptions passes paths as parameters, so that none is read as part of the profile.
func seatbeltOptions(policy Policy) (options []string) {
	profile := `(version 1) (allow default) (deny file-write*) (allow file-write*` +
		` (regex #"^/dev/(null|zero|tty|ttys[0-9]+|ptmx|dtracehelper)$") (subpath "/dev/fd")`
	for i, path := range policy.paths() {
		profile += fmt.Sprintf(` (subpath (param "PATH%d"))`, i)
		options = append(options, "-D", fmt.Sprintf("PATH%d=%s", i, path))
	}
	return append(options, "-p", profile+")")
}

// Confines reports whether a process is known to be in a sandbox. macOS does not tell without cgo.
func Confines(int) bool { return false }
