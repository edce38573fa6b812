package integration

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// mixedCall makes one call of a random kind, whose result only that call could have given.
func mixedCall(s shell, random *rand.Rand, i int) {
	if random.IntN(10) == 0 {
		s.Type([]string{"\x1b[12;1R", "\x1b[?1;2c", "\x1b]11;rgb:0000/0000/0000\x1b\\"}[random.IntN(3)])
	}
	status := 1 + i%120
	switch kind := random.IntN(1000); {
	case kind < 2:
		s.expect(`read -r -p "Name? " n; echo "[$n]"`, waiting)
		s.expect(fmt.Sprint("dshell_input ", i), fmt.Sprintf("[%d]", i))
	case kind < 3:
		s.expect(`"$BASH" --norc -i`, like("next calls"))
		s.expect(fmt.Sprint("echo ", i), fmt.Sprint(i))
		s.expect("exit", nestedEnded)
	case kind < 10:
		s.expect(fmt.Sprint("seq 6000; echo ", i), both(fits, like(fmt.Sprint("\n", i, "$"))))
	case kind < 30:
		step := stored(strings.Repeat(fmt.Sprint("\t", i, " é\n"), random.IntN(2000)))
		s.expect(step.command.(string), step.want)
	case kind < 60:
		s.expect(fmt.Sprintf("set -e; echo %d; f() { return %d; }; f; echo no", i, status), stoppedBy(fmt.Sprint(i, "\n"), status))
	case kind < 80:
		s.expect(fmt.Sprintf("echo %d; sh -c 'kill -INT $$'", i), like(fmt.Sprintf(`^%d\n+\[exit code: 130\]$`, i)))
	case kind < 150:
		s.expect(fmt.Sprintf("cat <(echo %d) | cat", i), fmt.Sprint(i))
	case kind < 250:
		s.expect(fmt.Sprintf("echo '%d!x'", i), both(refusedForHistory, like(fmt.Sprint("column ", 7+len(fmt.Sprint(i))))))
	case kind < 500:
		s.expect(fmt.Sprintf("printf %d; f() { return %d; }; f", i, status), fmt.Sprintf("%d\n[exit code: %d]", i, status))
	default:
		s.expect(fmt.Sprintf("v=%d; echo $v >&2", i), fmt.Sprint(i))
	}
}

// A footprint is what a process holds.
type footprint struct{ kiB, descriptors int }

func footprintOf(t *testing.T, pid any) footprint {
	status, err := os.ReadFile(fmt.Sprint("/proc/", pid, "/status"))
	must(t, err)
	descriptors, _ := filepath.Glob(fmt.Sprint("/proc/", pid, "/fd/*"))
	return footprint{atoi(t, like(`VmRSS:\s+(\d+)`).FindStringSubmatch(string(status))[1]), len(descriptors)}
}

func TestSoakOneShell(t *testing.T) {
	slow(t)
	onLinux(t)
	eachSide(t, func(t *testing.T, l launch) {
		s := l.with(asOldBash...).start(t)
		random := rand.New(rand.NewPCG(11, 11))
		calls := scale(1500, 100_000)
		var dshells, bashes []footprint
		for i := range calls {
			if mixedCall(s, random, i); i == calls/3 || i == calls-1 {
				dshells = append(dshells, footprintOf(t, s.PID()))
				own := strings.Fields(s.Call(`awk '/VmRSS/ {print $2}' /proc/$$/status; set -- /proc/$$/fd/*; echo $#`).Text)
				bashes = append(bashes, footprint{atoi(t, own[0]), atoi(t, own[1])})
			}
		}
		t.Logf("after a third and after all of %d calls: dshell %+v, bash %+v", calls, dshells, bashes)
		for _, pair := range [][]footprint{dshells, bashes} {
			if pair[1].descriptors != pair[0].descriptors || !*race && pair[1].kiB > pair[0].kiB+8<<10 {
				t.Errorf("grew from %+v to %+v", pair[0], pair[1])
			}
		}
		s.expect("jobs; pgrep -P $$ | wc -l", like(`^ *[01]$`))
		saved := savedPath(s.Call("seq 9000").Text)
		if s.Call("exit"); exists(filepath.Dir(saved)) {
			t.Error("the saved output is still there")
		}
	})
}

func TestSoakManyShells(t *testing.T) {
	slow(t)
	onLinux(t)
	finished := make(chan struct{})
	shells := scale(12, 100)
	for n := range shells {
		go func() {
			defer func() { finished <- struct{}{} }()
			t.Run(fmt.Sprint(n), func(t *testing.T) {
				l := launch{bash: bashes[n%len(bashes)], flags: asOldBash, env: [][]string{nil, {noPTY}}[n/len(bashes)%2]}
				s, random := l.start(t), rand.New(rand.NewPCG(uint64(n), 13))
				for i := range scale(100, 1000) {
					mixedCall(s, random, n*10_000+i)
				}
			})
		}()
	}
	for range shells {
		<-finished
	}
}
