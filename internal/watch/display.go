// Package watch shows shells' records to an operator, live or from a log.
package watch

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"dshell/histexpand"
	"dshell/internal/printable"
	"dshell/proxy/findings"
)

const (
	// wideEnough is the width from which the columns mode and verdict leave room for a command.
	wideEnough = 110
	// margin starts a line that belongs to the call above it.
	margin = "          "
	// maxWrapped is how many lines one remark may take.
	maxWrapped = 4
)

// A Display prints records and counts them. All that they hold is untrusted.
type Display struct {
	Out   io.Writer
	Paint printable.Paint
	// Width returns the terminal's width at the moment. With 0, nothing is cut.
	Width func() int

	shells map[string]shell
	totals totals
}

// A shell holds what was last shown about one shell, so that only changes are shown again.
type shell struct {
	folder string
	jobs   int
}

func (d *Display) width() int { return cmp.Or(d.Width(), math.MaxInt) }

// Say prints a sentence.
func (d *Display) Say(text string) { d.wrap("", text, func(line string) string { return line }) }

func (d *Display) wrap(margin, text string, paint func(string) string) {
	if d.width() < 3*len(margin) {
		margin = ""
	}
	for _, line := range printable.Wrap(printable.Line(text), d.width()-len(margin), maxWrapped) {
		fmt.Fprintln(d.Out, margin+paint(line))
	}
}

// Heading prints the columns' names.
func (d *Display) Heading() {
	fmt.Fprintln(d.Out, d.Paint.Dim(d.row("time", "shell", "mode", "verdict", "outcome", "took", "command")))
}

func (d *Display) row(clock, shell, mode, verdict, outcome, took, command string) string {
	middle := fmt.Sprintf("%-14s", outcome)
	if d.width() >= wideEnough {
		middle = fmt.Sprintf("%-7s %-9s %-17s", mode, verdict, outcome)
	}
	line := fmt.Sprintf("%-8s  %-6s %s %8s  %s", clock, shell, middle, took, command)
	return printable.CutEnd(strings.TrimRight(printable.Line(line), " "), d.width())
}

// Show prints one record.
func (d *Display) Show(r findings.Record) {
	if r.Outcome == findings.AsksSecret {
		d.showSecretQuestion(r)
		return
	}
	d.totals.countMissed(r)
	if d.shells == nil {
		d.shells = map[string]shell{}
	}
	before := d.shells[r.Shell]
	now := shell{folder: cmp.Or(r.Folder, before.folder), jobs: before.jobs}
	clock := r.Time.Local().Format(time.TimeOnly)
	line := d.row(clock, r.Shell, r.Mode, verdictOf(r), outcomeOf(r), durationOf(r), cmp.Or(r.Excerpt, r.Program+r.Fault))
	if r.Outcome == findings.Started {
		fmt.Fprintln(d.Out, d.Paint.Dim(line))
	} else {
		now.jobs = r.Jobs
		d.showEnded(r, line, before)
		d.totals.count(r)
	}
	if now.folder != before.folder {
		folder := printable.CutStart(printable.Line(now.folder), d.width()-len(margin+"in "))
		d.wrap(margin, "in "+folder, d.Paint.Dim)
	}
	d.shells[r.Shell] = now
}

func (d *Display) showSecretQuestion(r findings.Record) {
	fmt.Fprintln(d.Out, d.row(r.Time.Local().Format(time.TimeOnly), r.Shell, r.Mode, "-", string(r.Outcome), "", r.Excerpt))
	d.wrap(margin, fmt.Sprintf("job %d waits for a hidden answer. Type it yourself with: dshell attach", r.Job), d.Paint.Bad)
}

// showEnded prints a call's line with its notes, which go below if they do not fit beside it.
func (d *Display) showEnded(r findings.Record, line string, before shell) {
	paint := d.Paint.Dim
	if len(r.Hazards) > 0 {
		paint = d.Paint.Bad
	}
	notes := printable.Line(notesOf(r, before))
	switch {
	case notes == "":
		fmt.Fprintln(d.Out, line)
	case printable.Width(line+"  "+notes) <= d.width():
		fmt.Fprintln(d.Out, line+"  "+paint(notes))
	default:
		fmt.Fprintln(d.Out, line)
		d.wrap(margin, notes, paint)
	}
	if r.Reason != "" {
		d.wrap(margin, strings.Join(strings.Fields(strings.TrimPrefix(r.Reason, "dshell: ")), " "), d.Paint.Bad)
	}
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

func notesOf(r findings.Record, before shell) string {
	var notes []string
	for _, hazard := range r.Hazards {
		notes = append(notes, string(hazard))
	}
	for _, d := range r.Designators {
		notes = append(notes, fmt.Sprintf("%s at %d:%d", d.Text, d.Line, d.Column))
	}
	if r.Job > 0 {
		notes = append(notes, fmt.Sprint("job ", r.Job))
	}
	if r.Jobs != before.jobs {
		notes = append(notes, plural(r.Jobs, "job")+" running")
	}
	if len(notes) == 0 {
		return ""
	}
	return "[" + strings.Join(notes, ", ") + "]"
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
