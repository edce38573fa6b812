// Package watch shows shells' records to an operator, live or from a log.
package watch

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"dshell/histexpand"
	"dshell/internal/findings"
	"dshell/internal/printable"
)

// A Display prints records and counts them. All that they hold is untrusted.
type Display struct {
	Out   io.Writer
	Paint printable.Paint

	calls, findings, missed, compared, agreed int
	lastCall                                  map[string]int
	hazards                                   map[findings.Hazard]int
}

// Show prints one record.
func (d *Display) Show(r findings.Record) {
	what := r.Excerpt
	if what == "" {
		what = r.Program + r.Fault
	}
	line := fmt.Sprintf("%s  %-6s %-7s %-9s %-17s %8s  %s",
		r.Time.Local().Format(time.TimeOnly), r.Shell, r.Mode, verdictOf(r), outcomeOf(r), durationOf(r), what)
	line = strings.TrimRight(printable.Line(line), " ")
	if r.Outcome == findings.Started {
		fmt.Fprintln(d.Out, d.Paint.Dim(line))
		return
	}
	if notes := notesOf(r); notes != "" {
		line += "  " + d.Paint.Bad("["+printable.Line(notes)+"]")
	}
	fmt.Fprintln(d.Out, line)
	d.count(r)
}

// Heading prints the columns' names.
func (d *Display) Heading() {
	fmt.Fprintln(d.Out, d.Paint.Dim(fmt.Sprintf("%-8s  %-6s %-7s %-9s %-17s %8s  %s", "time", "shell", "mode", "verdict", "outcome", "took", "command")))
}

func verdictOf(r findings.Record) string {
	switch r.Verdict {
	case "":
		return "-"
	case histexpand.Lost:
		return "lost"
	}
	return string(r.Verdict)
}

func outcomeOf(r findings.Record) string {
	switch {
	case r.Outcome == findings.Started:
		return "running"
	case r.Outcome == findings.Completed && r.Status != nil:
		return fmt.Sprintf("completed, %d", *r.Status)
	}
	return string(r.Outcome)
}

func durationOf(r findings.Record) string {
	switch {
	case r.Outcome == findings.Started:
		return ""
	case r.Millis < 1000:
		return fmt.Sprintf("%.1f ms", r.Millis)
	}
	return fmt.Sprintf("%.1f s", r.Millis/1000)
}

func notesOf(r findings.Record) string {
	var notes []string
	for _, hazard := range r.Hazards {
		notes = append(notes, string(hazard))
	}
	for _, d := range r.Designators {
		notes = append(notes, fmt.Sprintf("%s at %d:%d", d.Text, d.Line, d.Column))
	}
	return strings.Join(notes, ", ")
}

func (d *Display) count(r findings.Record) {
	if d.hazards == nil {
		d.hazards, d.lastCall = map[findings.Hazard]int{}, map[string]int{}
	}
	d.calls++
	if len(r.Hazards) > 0 {
		d.findings++
	}
	for _, hazard := range r.Hazards {
		d.hazards[hazard]++
	}
	// A log skips calls by design, and its records have no excerpt.
	if last, seen := d.lastCall[r.Shell]; seen && r.Excerpt != "" {
		d.missed += max(0, r.Call-last-1)
	}
	d.lastCall[r.Shell] = max(d.lastCall[r.Shell], r.Call)
	// Only a plain bash shows whether the verdict was right.
	lost := r.Outcome == findings.Dropped || r.Outcome == findings.Rewritten
	if r.Mode == "report" && r.Verdict != "" && (lost || r.EndMarker) {
		d.compared++
		if lost == (r.Verdict != histexpand.Intact) {
			d.agreed++
		}
	}
}

// Summary prints the totals.
func (d *Display) Summary() {
	fmt.Fprintf(d.Out, "\nSummary: %s from %s, %d with findings.\n", plural(d.calls, "call"), plural(len(d.lastCall), "shell"), d.findings)
	for _, hazard := range slices.Sorted(maps.Keys(d.hazards)) {
		fmt.Fprintf(d.Out, "  %5d  %s\n", d.hazards[hazard], printable.Line(string(hazard)))
	}
	if d.missed > 0 {
		fmt.Fprintf(d.Out, "Missed: %s, while this watcher was not keeping up.\n", plural(d.missed, "call"))
	}
	if d.compared > 0 {
		fmt.Fprintf(d.Out, "Agreement between verdict and outcome: %d of %d.\n", d.agreed, d.compared)
	} else {
		fmt.Fprintln(d.Out, "Agreement between verdict and outcome: nothing to compare; that takes report mode.")
	}
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// maxLine is far more than a record takes.
const maxLine = 1 << 20

// Read calls take for each record in r, and complain for each line that is none.
func Read(r io.Reader, take func(findings.Record), complain func(error)) {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine)
	number := 1
	for ; lines.Scan(); number++ {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		var record findings.Record
		switch err := json.Unmarshal(line, &record); {
		case record.Version > findings.FormatVersion:
			complain(fmt.Errorf("line %d has format version %d; read it with a newer dshell", number, record.Version))
		case err != nil:
			complain(fmt.Errorf("line %d is not a record in UTF-8 JSON: %w", number, err))
		case record.Version < 1:
			complain(fmt.Errorf("line %d is not one of dshell's records: it has no version", number))
		default:
			take(record)
		}
	}
	if err := lines.Err(); err != nil {
		complain(fmt.Errorf("line %d: %w", number, err))
	}
}
