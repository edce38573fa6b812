package probe

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// eachShell runs a test on a terminal and on pipes, for each route.
func eachShell(t *testing.T, test func(t *testing.T, s *testShell, isPortable bool)) {
	for _, way := range routes() {
		for _, terminal := range []bool{true, false} {
			t.Run(fmt.Sprintf("%s terminal=%t", way, terminal), func(t *testing.T) {
				test(t, startShell(t, terminal), way == portable)
			})
		}
	}
}

// sleeps returns the arguments of those processes that are sleep(1), which the tests use as labels.
func sleeps(pids []int) string {
	var labels []string
	for _, pid := range pids {
		if args := Arguments(pid); len(args) == 2 && args[0] == "sleep" {
			labels = append(labels, args[1])
		}
	}
	slices.Sort(labels)
	return strings.Join(labels, " ")
}

func TestStarted(t *testing.T) {
	eachShell(t, func(t *testing.T, s *testShell, isPortable bool) {
		s.run("mkfifo go; sleep 901 & (sleep 902 &); (read <go; sleep 903; true) &")
		since := s.mark(isPortable)
		s.send("echo >go; sleep 911 & (sleep 912 &); sh -c 'sleep 913; true' & true & sleep 914")
		eventually(t, "all have started", func() bool { return sleeps(Members(s.pid)) == "901 902 903 911 912 913 914" })
		started := s.target(isPortable, since).Started()
		if got := sleeps(started); got != "911 912 913 914" || slices.Contains(started, s.pid) {
			t.Errorf("started %v, with the sleeps %s", started, got)
		}
		if got := sleeps(s.target(isPortable, Mark{}).Started()); !strings.Contains(got, "901") {
			t.Errorf("the zero mark gives the sleeps %s", got)
		}
	})
}

func TestStartedFollowsDescentAndGroups(t *testing.T) {
	needs(t, false, "timeout", "setsid")
	for _, way := range routes() {
		s := startShell(t, true)
		s.run("mkfifo go; (read <go; (sleep 901 &)) &")
		since := s.mark(way == portable)
		s.send("echo >go; sh -c 'setsid sleep 911 & timeout 900 sleep 912; true'")
		eventually(t, "all have started", func() bool { return sleeps(Members(s.pid)) == "901 911 912" })
		if got := sleeps(s.target(way == portable, since).Started()); got != "911 912" {
			t.Errorf("%s: started the sleeps %s", way, got)
		}
	}
}

func TestMarkSeparatesCloseStarts(t *testing.T) {
	start := func() int {
		sleep := exec.Command("sleep", "900")
		check(t, sleep.Start())
		t.Cleanup(func() {
			check(t, sleep.Process.Kill())
			_ = sleep.Wait() // it was killed
		})
		return sleep.Process.Pid
	}
	for _, way := range routes() {
		before := start()
		for range 20 {
			target := Target{PID: os.Getpid(), Portable: way == portable}
			target.Since = target.Mark()
			after := start()
			if started := target.Started(); slices.Contains(started, before) || !slices.Contains(started, after) {
				t.Fatalf("%s: started %v, want %d and not %d", way, started, after, before)
			}
			before = after
		}
	}
}

func TestMarkAcrossAWrapOfIDs(t *testing.T) {
	if mark := (Mark{tick: 5, lastPID: 32767}); !mark.isNew(process{pid: 301, start: 5}) || mark.isNew(process{pid: 32766, start: 5}) {
		t.Error("wrong just before the wrap")
	}
	if mark := (Mark{tick: 5, lastPID: 301}); !mark.isNew(process{pid: 302, start: 5}) || mark.isNew(process{pid: 32767, start: 5}) {
		t.Error("wrong just after the wrap")
	}
}

func TestMembersOutliveTheLeader(t *testing.T) {
	s := startShell(t, false)
	s.run("(sleep 901 &)")
	check(t, syscall.Kill(s.pid, syscall.SIGKILL))
	eventually(t, "only the orphan is left", func() bool { members := Members(s.pid); return len(members) == 1 && sleeps(members) == "901" })
	if !s.target(false, Mark{}).Inspect().Gone {
		t.Error("the shell is not gone")
	}
}

func TestForegroundTargetsSpareEarlierProcesses(t *testing.T) {
	eachShell(t, func(t *testing.T, s *testShell, isPortable bool) {
		s.run("sleep 901 & exec 7> >(sleep 902)")
		for _, command := range []string{"sleep 911", "x=$(exec sleep 911)"} {
			since := s.mark(isPortable)
			s.send(command)
			eventually(t, "it has started", func() bool { return sleeps(Members(s.pid)) == "901 902 911" })
			targets, withShell := s.target(isPortable, since).ForegroundTargets()
			if hasGroup := s.terminal && command == "sleep 911"; len(targets) != 1 || withShell == hasGroup {
				t.Fatalf("%s: targets %v, with the shell %t", command, targets, withShell)
			}
			check(t, syscall.Kill(targets[0], syscall.SIGTERM))
			eventually(t, "it alone has ended", func() bool { return s.atRest() && sleeps(Members(s.pid)) == "901 902" })
		}
	})
}

func TestIsShell(t *testing.T) {
	eachShell(t, func(t *testing.T, s *testShell, isPortable bool) {
		since := s.mark(isPortable)
		inspect := func() JobState { return s.target(isPortable, since).Inspect() }
		s.send("echo started; exec bash --norc")
		eventually(t, "the new shell is seen", func() bool { return strings.Contains(s.text(), "started") && inspect().IsShell })
		s.send("bash -c 'echo started; read; true'")
		eventually(t, "the script reads", func() bool { state := inspect(); return state.PID != s.pid && state.Waits > No && !state.IsShell })
	})
}

func TestShellOnAFurtherTerminal(t *testing.T) {
	needs(t, true, "python3")
	for _, way := range routes() {
		s := startShell(t, true)
		since := s.mark(way == portable)
		s.send(`python3 -c 'import pty; pty.spawn("sh")'`)
		eventually(t, "the shell is seen", func() bool {
			state := s.target(way == portable, since).Inspect()
			return state.IsShell && state.Program == "sh"
		})
	}
}

func TestPipelineIsNamedAfterItsWork(t *testing.T) {
	eachShell(t, func(t *testing.T, s *testShell, isPortable bool) {
		s.run("echo 'sleep 900; true' >build.sh")
		since := s.mark(isPortable)
		s.send("cat build.sh | sh build.sh | tail -1")
		eventually(t, "it is named", func() bool {
			target := s.target(isPortable, since)
			return sleeps(target.Started()) == "900" && target.Inspect().Program == "build.sh"
		})
	})
}

func TestPorts(t *testing.T) {
	needs(t, true, "python3")
	s := startShell(t, true)
	since := s.mark(false)
	s.send(`python3 -c 'from socket import *
tcp, udp, connected = create_server(("127.0.0.1", 0)), socket(type=SOCK_DGRAM), socket(type=SOCK_DGRAM)
udp.bind(("127.0.0.1", 0)); connected.connect(udp.getsockname()); client = create_connection(tcp.getsockname())
print("ports", sorted({s.getsockname()[1] for s in (tcp, udp)})); input()'`)
	printed := regexp.MustCompile(`ports (\[.*\])`)
	eventually(t, "it listens", func() bool { return printed.MatchString(s.text()) })
	want := strings.ReplaceAll(printed.FindStringSubmatch(s.text())[1], ",", "")
	if got := fmt.Sprint(s.target(false, since).Ports()); got != want {
		t.Errorf("ports %s, want %s", got, want)
	}
}

func TestFolderAndDescriptors(t *testing.T) {
	s := startShell(t, true)
	s.run("mkdir 'a b'; cd 'a b'; exec 7>f 12<f")
	if got := Folder(s.pid); filepath.Base(got) != "a b" {
		t.Errorf("folder %q", got)
	}
	// Bash's own descriptor 255 closes on exec.
	if got := Descriptors(s.pid); !slices.Contains(got, 7) || !slices.Contains(got, 12) || slices.Contains(got, 255) || slices.Contains(got, 1) {
		t.Errorf("descriptors %v", got)
	}
	const noSuchPID = 1 << 30
	if Folder(noSuchPID) != "" || Descriptors(noSuchPID) != nil {
		t.Error("a missing process has a folder or descriptors")
	}
}

func TestForeignProgramIsUnknown(t *testing.T) {
	s := startShell(t, true)
	s.run(`echo 'int main() { write(1, "Name: ", 6); return getchar(); }' | cc -m32 -w -std=c89 -x c - && ./a.out </dev/null`)
	if !strings.Contains(s.text(), "Name: "+endMarker) {
		t.Skip("32-bit programs cannot be built and run here")
	}
	since := s.mark(false)
	s.send("./a.out")
	eventually(t, "it is Unknown", func() bool {
		state := s.target(false, since).Inspect()
		return state.Program == "a.out" && state.Waits == Unknown
	})
}

func BenchmarkMark(b *testing.B) {
	for b.Loop() {
		Target{PID: os.Getpid()}.Mark()
	}
}

// BenchmarkInspect looks at an idle job, which is the dearest kind.
func BenchmarkInspect(b *testing.B) {
	for name, command := range map[string]string{"sleep": "sleep 300", "node server": `node -e 'http.createServer().listen(0, "127.0.0.1")'`} {
		b.Run(name, func(b *testing.B) {
			needs(b, false, strings.Fields(command)[0])
			s := startShell(b, true)
			since := s.mark(false)
			s.send(command)
			eventually(b, "it is idle", func() bool { state := s.target(false, since).Inspect(); return state.Occupied || state.Serving })
			target := s.target(false, since)
			for b.Loop() {
				target.Inspect()
			}
		})
	}
}

func TestGroup(t *testing.T) {
	needs(t, true, "python3")
	for _, way := range routes() {
		s := startShell(t, true)
		groupOf := func(command string) Target {
			s.run(command + ` & echo "group $!"`)
			target := s.target(way == portable, Mark{})
			_, err := fmt.Sscan(regexp.MustCompile(`group (\d+)`).FindStringSubmatch(s.text())[1], &target.Group)
			check(t, err)
			return target
		}
		server, orphan := groupOf(httpServer+" >/dev/null"), groupOf("sh -c '"+httpServer+" >/dev/null &'")
		reader, setter, sleeper := groupOf("sh -c 'cat; true'"), groupOf("stty raw"), groupOf("sleep 300")
		s.send("read busy")
		for _, target := range []Target{server, orphan} {
			eventually(t, "it serves on one port", func() bool {
				state := target.Inspect()
				return state.Serving && !state.Occupied && state.Waits == No && state.Program == "http.server" && len(target.Ports()) == 1
			})
		}
		for name, target := range map[string]Target{"cat": reader, "stty": setter} {
			eventually(t, name+" is stopped", func() bool {
				state := target.Inspect()
				return state.Stopped && state.Waits == InputOrEvent && state.Program == name
			})
		}
		if state := sleeper.Inspect(); state.Gone || state.Waits != No || state.Serving || len(state.Ports) > 0 {
			t.Errorf("%s: a sleep is %+v", way, state)
		}
		check(t, syscall.Kill(sleeper.Group, syscall.SIGKILL))
		eventually(t, "the group is gone", func() bool { return sleeper.Inspect().Gone })
	}
}

func TestFilter(t *testing.T) {
	for command, want := range map[string]string{
		"sleep 900 | tail -3":             "tail",
		"sleep 900 | grep x | sort | cat": "sort",
		"sh -c 'sleep 900 | wc -l'":       "wc",
		"sleep 900 | cat":                 "",
		"sort | sleep 900":                "",
		"echo 'sleep 900 | tail' >build.sh; sh build.sh; echo $?": "",
	} {
		t.Run(command, func(t *testing.T) {
			eachShell(t, func(t *testing.T, s *testShell, isPortable bool) {
				since := s.mark(isPortable)
				s.send(command)
				eventually(t, "the filter is "+want, func() bool {
					target := s.target(isPortable, since)
					state := target.Inspect()
					return sleeps(target.Started()) == "900" && !state.Running && state.Filter == want
				})
			})
		})
	}
}

func TestRelays(t *testing.T) {
	needs(t, true, "python3")
	script, err := filepath.Abs("testdata/keys.py")
	check(t, err)
	for kind, relaysOn := range map[string]route{
		"socket": linux | portable, "thread": linux | portable, "pipe": linux,
		"keys": 0, "editor": 0, "own-pipe": 0, "own-socket": 0,
	} {
		s := startShell(t, true)
		s.send("python3 " + script + " " + kind)
		for _, way := range routes() {
			eventually(t, fmt.Sprintf("%s is judged rightly on %s", kind, way), func() bool {
				isReady := strings.Contains(s.text(), "ready")
				state := s.target(way == portable, Mark{}).Inspect()
				return isReady && state.Waits > No && state.Relays == (relaysOn&way != 0)
			})
		}
	}
}

func TestShellIsKnownByWhatItIs(t *testing.T) {
	for command, want := range map[string]bool{
		"bash --norc": true, "dash": true, "zsh -f": true, "busybox sh": true,
		"bash -c 'read x; true'": false, "python3 -q": false, "gdb -q": false, "busybox cat": false, "busybox vi": false,
	} {
		t.Run(command, func(t *testing.T) {
			program, args, _ := strings.Cut(command, " ")
			needs(t, program == "bash", program)
			s := startShell(t, true)
			// BusyBox goes by the start of its own name, and Python finds its library by its path.
			copied := "./" + program + "-other"
			s.run("cp $(command -v " + program + ") " + copied)
			if program == "python3" {
				copied = program
			}
			// Ignoring SIGTTOU makes any program look as if it controls jobs.
			s.send("trap '' TTOU; " + copied + " " + args)
			for _, way := range routes() {
				var state JobState
				eventually(t, "it waits", func() bool {
					state = s.target(way == portable, Mark{}).Inspect()
					return state.PID != s.pid && state.Waits > No && Executable(state.PID) != Executable(s.pid) && (state.IsShell || !want)
				})
				if state.IsShell != want {
					t.Errorf("%s: %+v", way, state)
				}
			}
		})
	}
}

func TestRerunIsAServersLateChild(t *testing.T) {
	needs(t, true, "python3")
	s := startShell(t, true)
	since := s.mark(false)
	s.send(`python3 -c 'import socket, subprocess
server, helper = socket.create_server(("127.0.0.1", 0)), subprocess.Popen(["sleep", "901"])
input(); subprocess.run(["sleep", "902"])'`)
	target := s.target(false, since)
	var state JobState
	eventually(t, "it has served for a while", func() bool {
		state = target.Inspect()
		server, _ := readTable().read(state.PID)
		return state.Serving && age(server) > steadyIdle+steadyBlocked
	})
	if state.Reruns {
		t.Error("a helper that started with the server counts as a rerun")
	}
	_, err := s.input.WriteString("\n")
	check(t, err)
	eventually(t, "it reruns", func() bool { return target.Inspect().Reruns })
}
