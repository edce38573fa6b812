package integration

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// jobCalls returns random calls that start, signal and wait for jobs, and change the state meanwhile. What they print
// does not depend on timing: each job waits for a file, and the call that lets it end also waits for it.
func jobCalls(random *rand.Rand) (calls []string) {
	var live []int // in the order of their start
	numbers := map[int]int{}
	for n := range 14 {
		if len(live) == 0 || random.IntN(5) < 2 {
			body := fmt.Sprintf(`sh -c ': >up%d; until [ -e go%[1]d ]; do sleep 0.01; done; exit %[2]d'`, n, random.IntN(4))
			form := []string{"%s &", "( %s; exit 9 ) &", "true | %s &"}[random.IntN(3)]
			calls = append(calls, fmt.Sprintf("v=${v}%d; "+form+" p%d=$!; until [ -e up%[3]d ]; do sleep 0.01; done", n, body, n))
			numbers[n] = 1
			if len(live) > 0 {
				numbers[n] += numbers[live[len(live)-1]]
			}
			live = append(live, n)
			continue
		}
		at := random.IntN(len(live))
		job := fmt.Sprint("%", numbers[live[at]])
		waited := []string{job, fmt.Sprint("$p", live[at])}[random.IntN(2)]
		switch random.IntN(6) {
		case 0:
			calls = append(calls, `jobs -r | cut -c1-3; echo "$v"; kill -0 `+job)
			continue
		case 1:
			calls = append(calls, fmt.Sprintf("touch%s; wait; echo $?; jobs -r", forEach(" go%d", live)))
			live = nil
			continue
		case 2:
			calls = append(calls, fmt.Sprintf("kill -%s %s; wait $p%d; echo $?", []string{"9", "TERM", "s HUP"}[random.IntN(3)], job, live[at]))
		default:
			calls = append(calls, fmt.Sprintf(": >go%d; wait %s; echo $?", live[at], waited))
		}
		live = slices.Delete(live, at, at+1)
	}
	return calls
}

func forEach(format string, numbers []int) (text string) {
	for _, n := range numbers {
		text += fmt.Sprintf(format, n)
	}
	return text
}

var (
	// Bash tells of a job's end whenever it gets to it, and dshell in words of its own.
	jobNotices = regexp.MustCompile(`(?m)^(dshell: .*|\[\d+\][-+ ]  \w.*|Killed|Terminated|Hangup) *\n`)
	processID  = regexp.MustCompile(`(?m)^(\[\d+\]) \d+$`)
)

// The oracle is the same bash with no help from dshell. Between the calls, only dshell's shell is handed questions.
func TestJobsAreAsInPlainBash(t *testing.T) {
	slow(t)
	eachBash(t, func(t *testing.T, b realBash) {
		for seed := range scale(6, 300) {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				random := rand.New(rand.NewPCG(uint64(seed), 20))
				env := [][]string{nil, {portable}}[seed%2]
				plain, guarded := launch{bash: b}.with("--mode=off").start(t), launch{bash: b, env: env}.with("--arm").start(t)
				plain.Call("set +H")
				calls := jobCalls(random)
				for i, call := range calls {
					if random.IntN(5) == 0 {
						guarded.expect("printf 'Go? '; read -r", waiting)
						guarded.expect("true", prints(""))
						guarded.expect("dshell_input", prints(""))
					}
					var texts [2]string
					for side, s := range []shell{plain, guarded} {
						texts[side] = strings.TrimSpace(processID.ReplaceAllString(jobNotices.ReplaceAllString(s.awaitEnd(s.Send(call)).String()+"\n", ""), "$1"))
					}
					if texts[0] != texts[1] {
						t.Fatalf("calls %s\nwant %q\ngot  %q", strings.Join(calls[:i+1], "\n"), texts[0], texts[1])
					}
				}
			})
		}
	})
}
