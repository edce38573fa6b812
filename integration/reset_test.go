package integration

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"dshell/proxy/keeper"
)

// The harness checks for a descendant as soon as its shell has gone, and takes a zombie for one that lives.
// It also ends a plain bash's orphans. Both must hold for a raw terminal too, which makes no call.
func TestResetLeavesNoProcess(t *testing.T) {
	const background = `sh -c 'trap "" TERM; echo $$ >child; sleep 60' & ` +
		`(sh -c 'trap "" HUP TERM; echo $$ >orphan; exec sleep 60' &)`
	eachSide(t, func(t *testing.T, l launch) {
		for name, send := range map[string]func(shell){
			"called": func(s shell) { s.Call(background) },
			"typed":  func(s shell) { s.Type(background + "\r") },
		} {
			s := l.spawn(t)
			send(s)
			var child, orphan, canary []byte
			eventually(t, name+": the programs and the canary have started", func() bool {
				child, _ = os.ReadFile(s.home + "/child")
				orphan, _ = os.ReadFile(s.home + "/orphan")
				canary, _ = exec.Command("pgrep", "-P", fmt.Sprint(s.PID()), "-f", keeper.Variable).Output()
				return len(child) > 0 && len(orphan) > 0 && len(canary) > 0
			})
			// The harness sends bash TERM too. At a prompt, 4.4 and 5.0 then exit and can reap nothing.
			must(t, syscall.Kill(atoi(t, string(canary)), syscall.SIGTERM))
			s.rest()
			if syscall.Kill(atoi(t, string(child)), 0) == nil {
				t.Errorf("%s: the child was not reaped", name)
			}
			eventually(t, name+": the orphan has ended", func() bool { return !alive(strings.TrimSpace(string(orphan))) })
		}
	})
}
