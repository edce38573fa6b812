package arm

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A JobTable is a shell's list of its jobs.
type JobTable struct {
	Jobs []BackgroundJob
	// Whole says that it also has the jobs that are stopped or have ended.
	Whole bool
	// Newest is $!, or 0.
	Newest int
	// Statuses are those of children that have ended, by their ids.
	Statuses map[int]int
}

// A BackgroundJob is an entry of a JobTable.
type BackgroundJob struct {
	Slot int // its number there
	PID  int // of its first process
	// State, such as "Exit 3", and Text are only for showing.
	State, Text string
}

// parseJobTable reads the fields that __dshell_list_jobs prints.
func parseJobTable(fields []string) (table JobTable, ok bool) {
	if len(fields) != 5 {
		return table, false
	}
	table = JobTable{Jobs: parseJobs(fields[2], fields[3]), Whole: fields[0] == "-l", Statuses: map[int]int{}}
	table.Newest, _ = strconv.Atoi(fields[1]) // empty before the first job
	for pairs := numbersIn(fields[4]); len(pairs) >= 2; pairs = pairs[2:] {
		table.Statuses[pairs[0]] = pairs[1]
	}
	return table, true
}

var jobPatterns = sync.OnceValue(func() (p struct{ header, state, nextStage, end *regexp.Regexp }) {
	p.header = regexp.MustCompile(`(?m)^\[(\d{1,6})\][-+ ] +(\d+) `)
	p.state = regexp.MustCompile(`^(.{0,22}?  +|.{23,}? +)`)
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
		job.Slot, _ = strconv.Atoi(listing[match[2]:match[3]])
		job.PID, _ = strconv.Atoi(id)
		jobs = append(jobs, job)
	}
	for i, job := range jobs {
		state := patterns.state.FindString(job.Text)
		text := job.Text[len(state):]
		jobs[i].State = strings.TrimSpace(state)
		jobs[i].Text = patterns.end.ReplaceAllString(patterns.nextStage.ReplaceAllString(text, " | "), "")
	}
	return jobs
}
