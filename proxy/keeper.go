package proxy

import (
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"time"

	"dshell/proxy/fit"
)

// KeeperName is the keeper's argv[0].
//
// The keeper is a second dshell process that only waits. It is there for two events:
//   - The harness resets a shell by sending TERM to all its descendants, then waits 3 s for bash,
//     which ignores that. The keeper does not, and its death tells a reset from a `kill $$`.
//   - If dshell is killed, the keeper ends bash and removes the saved output.
const KeeperName = "dshell-keeper"

// keeperDelay keeps the keeper's start out of the way of bash's.
const keeperDelay = 15 * time.Millisecond

// startKeeper starts the keeper, and returns the function that dismisses it. All else works without one.
func startKeeper(shell int, folders []string) (dismiss func()) {
	var lock sync.Mutex
	var process *os.Process
	dismissed, gone := false, make(chan struct{})
	time.AfterFunc(keeperDelay, func() {
		defer close(gone)
		self, _ := os.Executable()
		keeper := &exec.Cmd{
			Path: self, Args: append([]string{KeeperName, strconv.Itoa(shell)}, folders...),
			Env: []string{"GOMAXPROCS=1"}, Dir: "/", SysProcAttr: &syscall.SysProcAttr{Setsid: true},
		}
		lock.Lock()
		if _, err := keeper.StdinPipe(); err == nil && !dismissed && keeper.Start() == nil {
			process = keeper.Process
		}
		lock.Unlock()
		if keeper.Process == nil {
			return
		}
		_ = keeper.Wait()
		if keeper.ProcessState.Sys().(syscall.WaitStatus).Signal() == syscall.SIGTERM {
			_ = syscall.Kill(shell, syscall.SIGKILL)
		}
	})
	return func() {
		lock.Lock()
		defer lock.Unlock()
		if dismissed = true; process != nil {
			_ = process.Kill()
			<-gone
		}
	}
}

// Keep is the keeper's main function. Its input ends when dshell does.
func Keep(args []string) {
	_, _ = io.Copy(io.Discard, os.Stdin)
	(&fit.Store{Folders: args[1:]}).Remove()
	shell, err := strconv.Atoi(args[0])
	if err != nil || shell <= 1 {
		return
	}
	signal := syscall.SIGHUP
	for deadline := time.Now().Add(hangUpGrace); time.Now().Before(deadline); signal = 0 {
		if syscall.Kill(-shell, signal) != nil {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	_ = syscall.Kill(shell, syscall.SIGKILL)
}
