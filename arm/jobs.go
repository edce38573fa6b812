package arm

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A BackgroundJob is an entry of a shell's job table.
type BackgroundJob struct {
	Number int
	PID    int    // of its first process
	Text   string // only for showing
}

var jobPatterns = sync.OnceValue(func() (p struct{ header, state, nextStage, end *regexp.Regexp }) {
	p.header = regexp.MustCompile(`(?m)^\[(\d{1,6})\][-+ ] +(\d+) `)
	p.state = regexp.MustCompile(`^.*?  +`)
	p.nextStage = regexp.MustCompile(`\n +\d+ [^|\n]*\| `)
	p.end = regexp.MustCompile(`( &)?(  \(wd: .*\))?\s*$`)
	return p
})

// parseJobs reads the output of `jobs -p` and of `jobs -l`. The ids come from the first alone, because the
// second holds the commands' own text, which can look like more jobs.
func parseJobs(ids, listing string) (jobs []BackgroundJob) {
	patterns := jobPatterns()
	unlisted := map[string]bool{}
	for id := range strings.FieldsSeq(ids) {
		unlisted[id] = true
	}
	textStart := 0
	for _, match := range patterns.header.FindAllStringSubmatchIndex(listing, -1) {
		id := listing[match[4]:match[5]]
		if !unlisted[id] {
			continue
		}
		delete(unlisted, id)
		if len(jobs) > 0 {
			jobs[len(jobs)-1].Text = listing[textStart:match[0]]
		}
		textStart = match[1]
		job := BackgroundJob{Text: listing[textStart:]}
		job.Number, _ = strconv.Atoi(listing[match[2]:match[3]])
		job.PID, _ = strconv.Atoi(id)
		jobs = append(jobs, job)
	}
	for i, job := range jobs {
		text := job.Text[len(patterns.state.FindString(job.Text)):]
		jobs[i].Text = patterns.end.ReplaceAllString(patterns.nextStage.ReplaceAllString(text, " | "), "")
	}
	return jobs
}
