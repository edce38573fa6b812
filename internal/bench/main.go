// Bench prints dshell's speed and size beside plain bash's, measured in turns on a bare PTY.
// scripts/bench adds the rows that need the published harness.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"dshell/internal/client"
	"dshell/markers"
)

var (
	dshell   = flag.String("dshell", "./dshell", "the binary to measure")
	bashPath = flag.String("bash", "/bin/bash", "the bash to measure it with")
	state    = flag.String("state", "", "a command that loads a large state, such as '. ~/.nvm/nvm.sh', for more rows")
	remote   = flag.String("remote", "", "a command that opens a shell elsewhere, such as 'ssh -t HOST', for more rows")
	only     = flag.String("only", "", "run only the rows whose names contain this")
)

// A row is one workload. Plain bash does the same, unless it would take minutes.
type row struct {
	name, setup, command, want string
	flags, env                 []string
	block                      int // calls that one shell makes in a row, before the other has its turn
	runs                       int
	jobs                       int           // that wait beside it
	pause                      time.Duration // before each call
	enters, skipPlain          bool          // enters is for a setup that is to be followed by dshell_enter
}

func write(lines int) string {
	return "cat > big.txt <<'EOF'\n" + strings.Repeat("if (x < 1) { say(\"fifty bytes, or so\"); } // é\n", lines) + "EOF\nwc -l < big.txt"
}

func rows() []row {
	noPTY, report := []string{"DSHELL_TEST_NO_PTY=1"}, []string{"--mode", "report", "--log", os.DevNull}
	const nested, short, long = `"$BASH" --norc`, "seq 3000000", "head -c 200000000 /dev/zero | tr '\\0' x; echo; echo end"
	all := []row{
		{name: "round trip", command: "echo hi", want: "hi", runs: 40, block: 50},
		{name: "round trip, from idle", command: "echo hi", want: "hi", runs: 2000},
		{name: "round trip, from idle, 20 jobs", command: "echo hi", want: "hi", runs: 1000, jobs: 20},
		{name: "round trip, no PTY", command: "echo hi", want: "hi", runs: 40, block: 50, env: noPTY},
		{name: "round trip, nested", setup: nested, command: "echo hi", want: "hi", runs: 40, block: 50},
		{name: "round trip, report", command: "echo hi", want: "hi", runs: 40, block: 50, flags: report},
		{name: "write 4 KB", command: write(80), want: "80", runs: 51},
		{name: "write 64 KB", command: write(1300), want: "1300", runs: 5},
		{name: "write 1 MB", command: write(20_000), want: "20000", runs: 1},
		{name: "write 1 MB, no PTY", command: write(20_000), want: "20000", runs: 3, env: noPTY, skipPlain: true},
		{name: "write 1 MB, nested", setup: nested, command: write(20_000), want: "20000", runs: 3, skipPlain: true},
		{name: "write 10 MB", command: write(200_000), want: "200000", runs: 3, skipPlain: true},
		{name: "print 23 MB of short lines", command: short, want: "3000000", runs: 3},
		{name: "print 23 MB of short lines, report", command: short, want: "3000000", runs: 3, flags: report},
		{name: "print 23 MB of short lines, no PTY", command: short, want: "3000000", runs: 3, env: noPTY},
		{name: "print 200 MB in one line", command: long, want: "end", runs: 3},
		{name: "print 200 MB in one line, report", command: long, want: "end", runs: 3, flags: report},
	}
	if *state != "" {
		all = append(all,
			row{name: "round trip, large state", setup: *state, command: "echo hi", want: "hi", runs: 10, block: 50},
			row{name: "round trip, large state, paced", setup: *state, command: "echo hi", want: "hi", runs: 200, pause: 20 * time.Millisecond})
	}
	if *remote != "" {
		all = append(all,
			row{name: "round trip, entered", setup: *remote, enters: true, command: "echo hi", want: "hi", runs: 10, block: 20},
			row{name: "write 1 MB, entered", setup: *remote, enters: true, command: `(folder=$(mktemp -d) && cd "$folder" || exit; ` + write(20_000) + `; rm big.txt; rmdir "$folder")`, want: "20000", runs: 3, skipPlain: true},
			row{name: "print 23 MB of short lines, entered", setup: *remote, enters: true, command: short, want: "3000000", runs: 3})
	}
	return all
}

func main() {
	flag.Parse()
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run() error {
	folder, err := os.MkdirTemp("", "dshell-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	for _, r := range rows() {
		if strings.Contains(r.name, *only) {
			if err := r.measure(folder); err != nil {
				return fmt.Errorf("%s: %w", r.name, err)
			}
		}
	}
	if strings.Contains("successor", *only) {
		if err := successors(folder); err != nil {
			return err
		}
	}
	if strings.Contains("footprint", *only) {
		return footprint(folder)
	}
	return nil
}

func start(folder string, argv, env []string) (*client.Session, error) {
	return client.Start(client.Options{Argv: argv, Dir: folder, Timeout: 30 * time.Second, Env: append([]string{"HOME=" + folder, "LC_ALL=C.UTF-8"}, env...)})
}

func proxied(flags ...string) []string {
	path, _ := filepath.Abs(*dshell) // an error shows when it is started
	return append([]string{path, "--arm", "--shell", *bashPath}, flags...)
}

func (r row) measure(folder string) error {
	sides := [][]string{proxied(r.flags...), append([]string{*bashPath}, markers.Arguments()...)}
	if r.skipPlain {
		sides = sides[:1]
	}
	var sessions []*client.Session
	for i, argv := range sides {
		session, err := start(folder, argv, r.env)
		if err != nil {
			return err
		}
		defer session.Close()
		if r.setup != "" && i == 0 {
			session.Call(r.setup)
		}
		if r.enters && i == 0 {
			result := session.Call("dshell_enter")
			if result.Status != 0 {
				return fmt.Errorf("dshell_enter gave %.200q", result)
			}
		}
		for range r.jobs * (1 - i) {
			session.Call(question)
		}
		session.Call("true")
		sessions = append(sessions, session)
	}
	times := make([][]time.Duration, len(sides))
	for run := range max(r.runs, 3) {
		for i, session := range sessions {
			if i > 0 && run >= r.runs {
				continue
			}
			for range max(r.block, 1) {
				time.Sleep(r.pause)
				began := time.Now()
				result := session.Call(r.command)
				times[i] = append(times[i], time.Since(began))
				if !result.Ended || !strings.HasSuffix(result.Text, r.want) {
					return fmt.Errorf("%s gave %.200q", sides[i][0], result)
				}
			}
		}
	}
	ours := median(times[0])
	if r.skipPlain {
		fmt.Printf("%-36s %22s dshell %10.3f ms\n", r.name, "", ours)
	} else {
		plain := median(times[1])
		fmt.Printf("%-36s plain %10.3f ms    dshell %10.3f ms  %6.2fx\n", r.name, plain, ours, plain/ours)
	}
	return nil
}

const question = "read -p 'Go? '"

// successors times the first call beside a job, which has to start a shell and give it the state.
func successors(folder string) error {
	for _, setup := range slices.Compact([]string{"", *state}) {
		session, err := start(folder, proxied(), nil)
		if err != nil {
			return err
		}
		defer session.Close()
		session.Call(setup)
		var times []time.Duration
		for range 20 {
			session.Call(question)
			began := time.Now()
			result := session.Call("echo hi")
			if !strings.HasSuffix(result.Text, "hi") {
				return fmt.Errorf("a successor gave %.300q", result)
			}
			times = append(times, time.Since(began))
		}
		fmt.Printf("%-59s dshell %10.3f ms\n", "successor "+setup, median(times))
	}
	return nil
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}

// footprint prints memory and CPU use, which it reads from Linux's /proc.
func footprint(folder string) error {
	session, err := start(folder, proxied(), nil)
	if err != nil {
		return err
	}
	defer session.Close()
	session.Call("echo hi")
	time.Sleep(time.Second)
	idle, err := statusKiB(session.PID(), "VmRSS")
	if err != nil {
		return err
	}
	const window = 10 * time.Second
	atPrompt := cpuShare(session.PID(), func() { time.Sleep(window) })
	probing := cpuShare(session.PID(), func() { session.Call(fmt.Sprint("sleep ", window.Seconds(), " | cat")) })
	session.Call("yes 'one line of ordinary output, about fifty bytes long' | head -c 1000000000")
	peak, err := statusKiB(session.PID(), "VmHWM")
	time.Sleep(window)
	after, _ := statusKiB(session.PID(), "VmRSS") // err tells of that too
	fmt.Printf("resident: %.1f MiB idle, at most %.1f MiB while 1 GB passes, %.1f MiB at rest after that\n", idle/1024, peak/1024, after/1024)
	fmt.Printf("CPU: %.3f%% of a core at the prompt, %.2f%% during a long command\n", atPrompt, probing)
	return err
}

func statusKiB(pid int, name string) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, found := strings.Cut(string(status), name+":")
	if err != nil || !found {
		return 0, errors.New("memory is measured only on Linux")
	}
	return strconv.ParseFloat(strings.Fields(rest)[0], 64)
}

func cpuShare(pid int, during func()) (percent float64) {
	used := func() (total float64) {
		threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
		for _, thread := range threads {
			text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%s/schedstat", pid, thread.Name()))
			nanoseconds, _, _ := strings.Cut(string(text), " ")
			n, _ := strconv.ParseFloat(nanoseconds, 64)
			total += n
		}
		return total
	}
	before, began := used(), time.Now()
	during()
	return 100 * (used() - before) / float64(time.Since(began))
}
