// Package keeper cleans up after a dshell that is killed, and tells it of a harness's reset.
//
// It takes two small processes, which both wait on a pipe from dshell:
//   - The keeper is nobody's descendant, so it outlives a harness that kills all of its own. When the
//     pipe ends, it ends the shells' sessions and removes the saved output.
//   - The canary is an sh. A harness resets a shell by sending TERM to all its descendants, or to all of its processes
//     at once, and then waits 3 s for bash, which ignores that. The canary does not, and nothing that a command is
//     likely to kill has its name. So its death tells a reset from a `kill $$` or a `pkill dshell`.
package keeper

import (
	"bufio"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"dshell/proxy"
	"dshell/proxy/inner"
	"dshell/proxy/output"
	"dshell/proxy/probe"
)

// Variable is set in the keeper's environment. A program that uses a Keeper must then call Main.
const Variable = "DSHELL_KEEPER"

// startDelay keeps the keeper's start out of the way of bash's.
const startDelay = 15 * time.Millisecond

// canary starts the keeper as an orphan, with the pipe at 3, and then waits on that at 4.
const canary = `printf canary >/proc/self/comm; ("$` + Variable + `" <&3 4<&- &); read -r _ <&4`

// A Keeper is dshell's side. The zero value is ready, and all else works if it cannot start.
type Keeper struct {
	lock    sync.Mutex
	pipes   []*os.File // the keeper's, then the canary's
	shells  []int
	folders []string
	done    bool
}

// Add tells the keeper of a shell, which leads a session.
func (k *Keeper) Add(pid int) {
	k.lock.Lock()
	defer k.lock.Unlock()
	k.shells = append(k.shells, pid)
	k.tell(pid)
}

// Remove tells it that nothing is left of one.
func (k *Keeper) Remove(pid int) {
	k.lock.Lock()
	defer k.lock.Unlock()
	k.shells = slices.DeleteFunc(k.shells, func(other int) bool { return other == pid })
	k.tell(-pid)
}

// AddFolders tells it of folders to remove.
func (k *Keeper) AddFolders(folders []string) {
	k.lock.Lock()
	defer k.lock.Unlock()
	k.folders = append(k.folders, folders...)
	k.tellFolders(folders)
}

func (k *Keeper) tellFolders(folders []string) {
	for _, folder := range folders {
		k.tell(strconv.Quote(folder))
	}
}

func (k *Keeper) tell(message any) {
	if len(k.pipes) > 0 {
		_, _ = fmt.Fprintln(k.pipes[0], message) // nothing can be done for a keeper that has gone
	}
}

// Start starts the processes, and returns a channel that is closed at a reset.
func (k *Keeper) Start() (reset <-chan struct{}) {
	terminated := make(chan struct{})
	time.AfterFunc(startDelay, func() {
		pid := k.fork()
		output.Sweep(proxy.TempFolders()...)
		if pid > 0 {
			if status, _ := inner.Wait(pid, "", func() {}); status.Signal() == syscall.SIGTERM {
				close(terminated)
			}
		}
	})
	return terminated
}

// fork returns the canary's id, or 0.
func (k *Keeper) fork() int {
	k.lock.Lock()
	defer k.lock.Unlock()
	self, err := os.Executable()
	null, nullErr := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil || nullErr != nil || k.done {
		return 0
	}
	defer null.Close()
	files := []uintptr{null.Fd(), null.Fd(), null.Fd()}
	for range 2 {
		theirs, ours, err := os.Pipe()
		if err != nil {
			return 0
		}
		defer theirs.Close()
		files, k.pipes = append(files, theirs.Fd()), append(k.pipes, ours)
	}
	for _, pid := range k.shells {
		k.tell(pid)
	}
	k.tellFolders(k.folders)
	program := "/bin/sh"
	if file, err := os.Open(program); err == nil && runtime.GOOS == "linux" {
		// A process is named after the path that started it, and a sandbox may keep it from changing that.
		defer file.Close()
		program, files = "/proc/self/fd/"+strconv.Itoa(len(files)), append(files, file.Fd())
	}
	pid, _ := syscall.ForkExec(program, []string{"sh", "-c", canary}, &syscall.ProcAttr{
		Env: []string{Variable + "=" + self, "GOMAXPROCS=1"}, Dir: "/", Files: files, Sys: &syscall.SysProcAttr{Setsid: true},
	})
	return pid
}

// Dismiss lets both processes end.
func (k *Keeper) Dismiss() {
	k.lock.Lock()
	defer k.lock.Unlock()
	for _, pipe := range k.pipes {
		_ = pipe.Close()
	}
	k.pipes, k.done = nil, true
}

// Main is the keeper's main function. Each line of its input is a shell's id, the negative of that, or a quoted folder.
func Main() {
	signal.Ignore(syscall.SIGTERM, syscall.SIGHUP)
	var family probe.Family
	var shells []int
	var folders []string
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if folder, err := strconv.Unquote(lines.Text()); err == nil {
			folders = append(folders, folder)
		} else if pid, _ := strconv.Atoi(lines.Text()); pid > 1 {
			family.Add(pid)
			shells = append(shells, pid)
		} else {
			family.Remove(-pid)
			shells = slices.DeleteFunc(shells, func(other int) bool { return other == -pid })
		}
	}
	if len(shells) > 0 {
		proxy.EndSessions(&family, shells, shells)
	}
	for _, folder := range folders {
		_ = os.RemoveAll(folder) // nobody is left to tell
	}
}
