package proxy

import (
	"io"
	"os"
	"strconv"
	"syscall"
	"time"

	"dshell/proxy/fit"
	"dshell/proxy/inner"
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
func startKeeper(shell *inner.Shell, folders []string) (dismiss func()) {
	started, gone := make(chan int, 1), make(chan struct{})
	timer := time.AfterFunc(keeperDelay, func() {
		defer close(gone)
		pid := forkKeeper(shell, folders)
		if started <- pid; pid > 0 && inner.Wait(pid).Signal() == syscall.SIGTERM {
			_ = syscall.Kill(shell.PID, syscall.SIGKILL)
		}
	})
	return func() {
		if timer.Stop() {
			return
		}
		select {
		case <-gone:
		default:
			if pid := <-started; pid > 0 {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
			<-gone
		}
	}
}

// forkKeeper returns the keeper's id, or 0.
func forkKeeper(shell *inner.Shell, folders []string) int {
	self, _ := os.Executable()
	lifeline, _, err := inner.NewPipe(false, false)
	if err != nil {
		return 0
	}
	defer syscall.Close(lifeline)
	// It holds the channel open, since a bash that reads to the end of that exits without hanging up on its jobs.
	pid, _ := syscall.ForkExec(self, append([]string{KeeperName, strconv.Itoa(shell.PID)}, folders...), &syscall.ProcAttr{
		Env: []string{"GOMAXPROCS=1"}, Dir: "/", Sys: &syscall.SysProcAttr{Setsid: true},
		Files: []uintptr{uintptr(lifeline), uintptr(lifeline), uintptr(lifeline), uintptr(shell.Channel)},
	})
	return pid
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
