package integration

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A toolResult is a call's structured content.
type toolResult struct {
	output, state string
	status, job   int
}

func (s server) result(command string) toolResult {
	s.t.Helper()
	content := s.call(command).StructuredContent.(map[string]any)
	status, _ := content["status"].(float64)
	job, _ := content["job"].(float64)
	return toolResult{content["output"].(string), content["state"].(string), int(status), int(job)}
}

// finish makes a call, and waits its command out. That must print want and end with status.
func (s server) finish(command, want string, status int) {
	s.t.Helper()
	r := s.result(command)
	printed := r.output
	for ; r.state != "exited"; printed += "\n" + r.output {
		r = s.result(fmt.Sprint("dshell_wait --job ", r.job))
	}
	own := like(`(?m)^(dshell: |\[exit code: )[^\n]*$`).ReplaceAllString(printed, "")
	if strings.Join(strings.Fields(own), "") != want || r.status != status {
		s.t.Fatalf("%s: got %q and status %d, want %q and %d", command, printed, r.status, want, status)
	}
}

func TestSoakJobs(t *testing.T) {
	onLinux(t)
	slow(t)
	need(t, "pgrep")
	eachBash(t, func(t *testing.T, b realBash) {
		t.Run("own terminals", func(t *testing.T) { soakJobs(t, launch{bash: b, home: newHome(t)}, scale(60, 10_000)) })
		t.Run("lent terminals", func(t *testing.T) {
			l := sandboxed(t, "--tmpfs", "/dev/pts", "--bind", "/var/tmp", "/var/tmp")
			l.bash, l.home = b, newHome(t)
			runLender(t, l.home)
			soakJobs(t, l, scale(60, 2000))
		})
	})
}

func soakJobs(t *testing.T, l launch, count int) {
	const secret = "checkpoint-secret"
	temp := l.home + "/tmp"
	must(t, os.Mkdir(temp, 0o700))
	l.env = []string{"TMPDIR=" + temp}
	s := l.with("--yield-after=5ms").serve(t)
	s.finish("n=0 secret="+secret+"; [ -t 0 ] && echo $PPID >pid", "", 0)
	pidText, err := os.ReadFile(l.home + "/pid")
	must(t, err)
	pid := strings.TrimSpace(string(pidText))

	random := rand.New(rand.NewPCG(17, 17))
	var waiting [][2]int // each job's number, and the round that started it
	var footprints []footprint
	for i := range count {
		job := s.result(fmt.Sprintf(`read -r a; echo "%d-$a"; exit %d`, i, i%100))
		waiting = append(waiting, [2]int{job.job, i})
		switch random.IntN(8) {
		case 0:
			s.finish("set -e; f() { n=$((n + 1)); echo $n; false; }; f", fmt.Sprint(i+1), 1)
		case 1:
			s.finish(fmt.Sprintf("n=$((n + 1)); { (until [ -e go$n ]; do sleep 0.01; done; exit %d) & } 2>/dev/null", i%100), "", 0)
			s.finish("touch go$n; wait $!; status=$?; rm go$n; (exit $status)", "", i%100)
		default:
			s.finish("n=$((n + 1)); [ -t 0 ] && echo $n", fmt.Sprint(i+1), 0)
		}
		measure := i == count/3 || i == count-1
		for len(waiting) > 0 && (measure || random.IntN(24) < len(waiting)) {
			at := random.IntN(len(waiting))
			number, round := waiting[at][0], waiting[at][1]
			waiting = append(waiting[:at], waiting[at+1:]...)
			if random.IntN(4) == 0 {
				s.finish(fmt.Sprint("dshell_stop --job ", number), "", 130)
			} else {
				s.finish(fmt.Sprint("dshell_input --job ", number, " x"), fmt.Sprint(round, "-x"), round%100)
			}
		}
		if measure {
			eventually(t, "only one shell and the canary are left", func() bool {
				s.finish(":", "", 0)
				children, _ := exec.Command("pgrep", "-P", pid).Output()
				return len(strings.Fields(string(children))) == 2
			})
			footprints = append(footprints, footprintOf(t, pid))
		}
	}
	t.Logf("after a third and after all of %d jobs: %+v", count, footprints)
	eventually(t, "the descriptors are level", func() bool { return footprintOf(t, pid).descriptors <= footprints[0].descriptors })
	if !*race && footprints[1].kiB > footprints[0].kiB+24<<10 {
		t.Errorf("grew from %+v to %+v", footprints[0], footprints[1])
	}
	if files, _ := exec.Command("grep", "-rl", secret, l.home).Output(); len(files) > 0 {
		t.Errorf("a checkpoint is in %s", files)
	}
	must(t, s.Close())
	if left, _ := filepath.Glob(temp + "/*"); len(left) > 0 {
		t.Errorf("%s are left", left)
	}
}
