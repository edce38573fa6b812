package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

// Version 1 of Landlock forbids moving a file to another folder, which most build tools do.
const minLandlockVersion = 2

const (
	writeFile   = ll.AccessFSWriteFile | ll.AccessFSTruncate
	writeFolder = writeFile | ll.AccessFSRefer | ll.AccessFSRemoveDir | ll.AccessFSRemoveFile |
		ll.AccessFSMakeDir | ll.AccessFSMakeReg | ll.AccessFSMakeSym | ll.AccessFSMakeSock | ll.AccessFSMakeFifo |
		ll.AccessFSMakeChar | ll.AccessFSMakeBlock
)

// devices are patterns for the files that can be written but not created or removed. Debuggers write to their
// programs through /proc; Landlock keeps the processes outside the sandbox out of reach there.
var devices = []string{
	"/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts", "/proc",
	"/dev/dri", "/dev/nvidia*", "/dev/kfd", "/dev/dxg", "/dev/kvm",
}

// Confine restricts this process for good. With an error, it may not be restricted at all.
func Confine(policy Policy) error {
	// Without this check, BestEffort would succeed by doing nothing. With it, it only gives up on truncation before Linux 6.2.
	version, _ := ll.LandlockGetABIVersion()
	if version < minLandlockVersion {
		return errors.New("this system has no usable sandbox, which takes Linux 5.19 or later with Landlock enabled")
	}
	var rules []landlock.Rule
	for _, pattern := range devices {
		found, _ := filepath.Glob(pattern) // the patterns are valid
		rules = append(rules, landlock.PathAccess(writeFile, found...).IgnoreIfMissing())
	}
	for _, path := range policy.paths() {
		access := landlock.AccessFSSet(writeFile)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			access = writeFolder
		}
		rules = append(rules, landlock.PathAccess(access, path).IgnoreIfMissing())
	}
	config := landlock.Config{HandledAccessFS: writeFolder}
	if err := config.BestEffort().RestrictPaths(rules...); err != nil {
		return fmt.Errorf("the sandbox cannot be set up: %w", err)
	}
	return nil
}

// Confines reports whether a process is in a sandbox, or cannot be looked at. Landlock and bubblewrap both set a
// flag, no_new_privs, that no descendant can clear. In a container where every process has it, it tells nothing.
func Confines(pid int) bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return true
	}
	const flag = "\nNoNewPrivs:\t1\n"
	first, _ := os.ReadFile("/proc/1/status")
	allHaveFlag := strings.Contains(string(first), flag) && !strings.HasPrefix(string(first), "Name:\tbwrap\n")
	return strings.Contains(string(status), flag) && !allHaveFlag
}
