package calls

import (
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"dshell/proxy"
	"dshell/proxy/output"
)

const (
	// newsRoom is for the news of all jobs in one result, and minNewsRoom is the least that is worth giving one.
	newsRoom    = 500
	minNewsRoom = 160
	// chattyAfter is how many results in a row tell a job's news before that is thinned out.
	chattyAfter = 2
	// maxAlarms bounds the alarming lines that are remembered of a job.
	maxAlarms = 32
)

var alarming = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)error|fail|fatal|panic|exception|traceback|crash|refused|cannot|denied`)
})

// A newsMemory keeps a chatty job from taxing every result.
type newsMemory struct {
	streak int      // results in a row before which it has printed
	lines  int      // that it has printed since its news was last told
	alarms []string // the letters of its last alarming lines
}

// admit takes a job's news, and returns how many lines to report, or 0 to say nothing this time.
// The news of a job that always has some is told ever more rarely, unless it looks like new trouble.
func (m *newsMemory) admit(news output.News) (lines int) {
	if news.Lines == 0 {
		m.streak, m.alarms = 0, nil
		return 0
	}
	m.streak++
	m.lines += news.Lines
	isDue := m.streak <= chattyAfter || m.streak > 4 && bits.OnesCount(uint(m.streak)) == 1
	for _, line := range news.Last {
		letters := strings.Join(strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsLetter(r) }), "")
		if alarming().MatchString(line) && !slices.Contains(m.alarms, letters) {
			isDue, m.alarms = true, append(m.alarms[max(0, len(m.alarms)-maxAlarms):], letters)
		}
	}
	if isDue {
		lines, m.lines = m.lines, 0
	}
	return lines
}

// tellNews says how much each running job has newly printed, with its last lines. That stays unread.
func (c *call) tellNews(jobs []*proxy.Job, except *proxy.Job) {
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(job *proxy.Job) bool { return job.Info().Ended || job.SharesOutputWith(except) })
	withNews := 0
	for _, job := range jobs {
		if job.HasUnread() {
			withNews++
		}
	}
	room := min(newsRoom, c.room/backgroundShare)
	share := max(room/max(withNews, 1), minNewsRoom)
	for _, job := range jobs {
		if room < minNewsRoom {
			return // the others' news waits for the next result
		}
		// Each line has a prefix, and the first says which job this is.
		news, lines := job.News((min(share, room)-50)*4/5), 0
		c.memory.use(func() { lines = c.memory.of(job).news.admit(news) })
		if lines == 0 {
			continue
		}
		before := c.room
		for _, note := range newsNotes(job.Info().Number, lines, news.Last) {
			c.note(note)
		}
		room -= before - c.room
	}
}
