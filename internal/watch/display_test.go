package watch

import (
	"strings"
	"testing"
	"time"

	"dshell/internal/printable"
	"dshell/proxy/findings"
)

func shown(width int) string {
	var out strings.Builder
	display := Display{Out: &out, Width: func() int { return width }}
	display.Heading()
	for _, r := range []findings.Record{
		{Excerpt: "npm run dev", Folder: "/home/ada/app", Outcome: findings.HandedBack, Job: 1, Jobs: 1},
		{Excerpt: "git log --stat --patch -- 文档/数据/数据/数据/数据.md", Folder: "/home/ada/app", Jobs: 1, Hazards: []findings.Hazard{findings.LongOutput}},
		{Excerpt: "echo 'hi!'", Outcome: findings.Refused, Jobs: 1, Reason: "dshell: nothing was run, because history expansion in bash 3.2 would drop this command.\n  line 1: \x1b[2J"},
		{Excerpt: "dshell_stop; cd deep", Folder: strings.Repeat("/deep", 20) + "/end", Job: 1},
	} {
		r.Time, r.Shell, r.Mode, r.Millis = time.Date(2027, 1, 2, 10, 0, 0, 0, time.Local), "abcdef", "enforce", 2
		if r.Outcome == "" {
			r.Outcome, r.Status = findings.Completed, new(0)
		}
		display.Show(r)
	}
	display.Summary()
	return out.String()
}

func TestNarrowTerminal(t *testing.T) {
	const want = `time      shell  outcome            took  command
10:00:00  abcdef handed-back      2.0 ms  npm run dev  [job 1, 1 job running]
          in /home/ada/app
10:00:00  abcdef completed, 0     2.0 ms  git log --stat --patch -- 文档/数据/…
          [long-output]
10:00:00  abcdef refused          2.0 ms  echo 'hi!'
          nothing was run, because history expansion in bash 3.2 would drop this
          command. line 1: \x1b[2J
10:00:00  abcdef completed, 0     2.0 ms  dshell_stop; cd deep
          [job 1, 0 jobs running]
          in …ep/deep/deep/deep/deep/deep/deep/deep/deep/deep/deep/deep/deep/end
`
	if got, _, _ := strings.Cut(shown(80), "\nSummary"); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestEveryWidthIsKept(t *testing.T) {
	for width := 1; width < 200; width++ {
		for line := range strings.SplitSeq(shown(width), "\n") {
			if printable.Width(line) > width {
				t.Fatalf("too wide for %d columns: %s", width, line)
			}
		}
	}
	if whole := shown(0); strings.Contains(whole, "…") {
		t.Errorf("cut, with no terminal:\n%s", whole)
	}
}

func TestMissedCallsAreCountedBeforeTheNextOneEnds(t *testing.T) {
	var out strings.Builder
	display := Display{Out: &out, Width: func() int { return 0 }}
	display.Show(findings.Record{Call: 1, Excerpt: "echo first", Outcome: findings.Completed})
	display.Show(findings.OfSecretQuestion(3, "ssh host", time.Now()))
	display.Show(findings.Record{Call: 50, Excerpt: "echo last", Outcome: findings.Started})
	display.Summary()
	for _, want := range []string{"job 3 waits for a hidden answer", "Summary: 1 call ", "Missed: 48 calls"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in %s", want, &out)
		}
	}
}
