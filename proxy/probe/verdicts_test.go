package probe

import (
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

var long = flag.Bool("long", false, "run the whole table of programs")

// A route is a way to probe.
type route int

const (
	linux route = 1 << iota
	portable
)

func (p route) String() string { return map[route]string{linux: "linux", portable: "portable"}[p] }

func routes() []route {
	if CanAsk {
		return []route{linux, portable}
	}
	return []route{portable}
}

// A program is a command with the verdict that it deserves. Asks stands for SeemsToAsk too.
type program struct {
	name, setup, command string
	needs                string // programs, separated by spaces
	want                 Verdict
	named                string // the Program that goes with the verdict, on the Linux path
	ports                bool
	wrongOn              route // where it is a known miss or false alarm
	quick                bool
	onPipe               bool
}

// An observer follows one command on one route, until it would hand the call back.
type observer struct {
	route   route
	since   Mark
	watch   Watch
	state   JobState
	verdict Verdict
}

// missedAfter is how long a job must be idle and silent for a known miss to count as one.
const missedAfter = steadyIdle + 2*time.Second

func (p program) observe(s *testShell) []*observer {
	var observers []*observer
	for _, way := range routes() {
		observers = append(observers, &observer{route: way, since: s.mark(way == portable)})
	}
	s.send(p.command)
	for start := time.Now(); time.Since(start) < testDeadline; time.Sleep(pollInterval) {
		settled := true
		for _, o := range observers {
			if o.verdict != Working {
				continue
			}
			state, clues := s.target(o.route == portable, o.since).Inspect(), s.clues()
			if s.atRest() {
				return observers
			}
			o.state, o.verdict = state, o.watch.Observe(state, clues, time.Now())
			missed := p.want != Working && p.wrongOn&o.route != 0 && time.Since(clues.LastOutput) > missedAfter
			settled = settled && (o.verdict != Working || missed)
		}
		if settled {
			break
		}
	}
	return observers
}

// A tally lists, for each route, the programs that ran and those that were misjudged.
type tally struct {
	sync.Mutex
	names map[string][]string
}

func (c *tally) add(way route, kind, name string) {
	c.Lock()
	defer c.Unlock()
	key := way.String() + " " + kind
	c.names[key] = append(c.names[key], name)
}

func (c *tally) log(t *testing.T) {
	for _, way := range routes() {
		of := func(kind string) []string { return slices.Sorted(slices.Values(c.names[way.String()+" "+kind])) }
		t.Logf("%s: %d asking, %d serving, %d working; %d misses %v; %d false alarms %v; %d of the wrong kind %v", way,
			len(of("asks")), len(of("serves")), len(of("working")),
			len(of("miss")), of("miss"), len(of("alarm")), of("alarm"), len(of("kind")), of("kind"))
	}
}

func (p program) test(t *testing.T, counts *tally, env []string) {
	needs(t, p.quick, strings.Fields(p.needs)...)
	if strings.Contains(p.needs, "sshd") {
		env = append(slices.Clone(env), "SSH="+startSSHServer(t))
	}
	s := startShell(t, !p.onPipe, env...)
	s.run(p.setup)
	for _, o := range p.observe(s) {
		counts.add(o.route, p.want.String(), p.name)
		right := o.verdict == p.want || p.want == Asks && o.verdict == SeemsToAsk
		switch {
		case right:
		case o.verdict == Working:
			counts.add(o.route, "miss", p.name)
		case p.want == Working:
			counts.add(o.route, "alarm", p.name)
		default:
			counts.add(o.route, "kind", p.name)
		}
		switch known := p.wrongOn&o.route != 0; {
		case !right && !known:
			t.Errorf("%s: %s, want %s\n%+v\n%+v", o.route, o.verdict, p.want, o.state, s.clues())
		case right && known && p.want != Working: // a slow machine may hide a false alarm
			t.Errorf("%s: no longer a miss", o.route)
		}
		if o.route == linux && p.named != "" && o.state.Program != p.named {
			t.Errorf("named %q, want %q", o.state.Program, p.named)
		}
		if right && p.ports && len(o.state.Ports) == 0 {
			t.Errorf("%s: no ports", o.route)
		}
	}
	if text := s.text(); t.Failed() || p.want == Working && p.wrongOn == 0 && !strings.Contains(text, "finished") {
		t.Errorf("its output ends in %q", text[max(len(text)-600, 0):])
	}
}

func TestPrograms(t *testing.T) {
	if testing.Short() {
		t.Skip("each verdict takes seconds")
	}
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(steadyIdle + time.Second)
		fmt.Fprintln(w, "finished")
	}))
	defer slow.Close()
	data, err := filepath.Abs("testdata")
	check(t, err)
	env := []string{"SLOW_URL=" + slow.URL, "DATA=" + data}

	// The programs mostly wait, so more can run at once than t.Parallel would allow.
	slots := make(chan struct{}, 12)
	counts := &tally{names: map[string][]string{}}
	var running sync.WaitGroup
	for _, p := range programs {
		if p.quick || *long {
			slots <- struct{}{}
			running.Go(func() {
				defer func() { <-slots }()
				t.Run(p.name, func(t *testing.T) { p.test(t, counts, append(slices.Clone(env), "PORT="+freePort(t))) })
			})
		}
	}
	running.Wait()
	counts.log(t)
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// startSSHServer starts an sshd on loopback with keys of its own, and returns the command that logs in to it.
func startSSHServer(t *testing.T) string {
	folder, port := t.TempDir(), freePort(t)
	key := filepath.Join(folder, "key")
	check(t, exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).Run())
	program, err := exec.LookPath("sshd")
	check(t, err)
	args := []string{"-D", "-f", os.DevNull, "-h", key, "-p", port, "-o", "ListenAddress=127.0.0.1", "-o", "PidFile=none",
		"-o", "AuthorizedKeysFile=" + key + ".pub", "-o", "StrictModes=no", "-o", "PasswordAuthentication=no", "-o", "KbdInteractiveAuthentication=no"}
	if problem, err := exec.Command(program, append(args, "-t")...).CombinedOutput(); err != nil {
		t.Skipf("sshd cannot run here: %s", problem)
	}
	server := exec.Command(program, args...)
	check(t, server.Start())
	t.Cleanup(func() {
		check(t, server.Process.Kill())
		_ = server.Wait() // it was killed
	})
	eventually(t, "sshd listens", func() bool {
		connection, err := net.Dial("tcp", "127.0.0.1:"+port)
		return err == nil && connection.Close() == nil
	})
	return "ssh -F /dev/null -o IdentitiesOnly=yes -o UserKnownHostsFile=/dev/null -o LogLevel=ERROR -i " + key + " -p " + port + " 127.0.0.1"
}
