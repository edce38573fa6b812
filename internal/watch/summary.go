package watch

import (
	"fmt"
	"maps"
	"slices"

	"dshell/histexpand"
	"dshell/proxy/findings"
)

// totals holds the figures for the summary.
type totals struct {
	calls, findings, missed, compared, agreed int
	lastCall                                  map[string]int
	hazards                                   map[findings.Hazard]int
}

// countMissed counts the calls between a shell's last record and this one, which may be of a call that still runs.
func (t *totals) countMissed(r findings.Record) {
	if t.lastCall == nil {
		t.lastCall = map[string]int{}
	}
	// A log skips calls by design, and its records have no excerpt.
	if last, seen := t.lastCall[r.Shell]; seen && r.Excerpt != "" {
		t.missed += max(0, r.Call-last-1)
	}
	t.lastCall[r.Shell] = max(t.lastCall[r.Shell], r.Call)
}

// count counts a call that has ended.
func (t *totals) count(r findings.Record) {
	if t.hazards == nil {
		t.hazards = map[findings.Hazard]int{}
	}
	t.calls++
	if len(r.Hazards) > 0 {
		t.findings++
	}
	for _, hazard := range r.Hazards {
		t.hazards[hazard]++
	}
	// Only a plain bash shows whether the verdict was right.
	lost := r.Outcome == findings.Dropped || r.Outcome == findings.Rewritten
	if r.Mode == "report" && r.Verdict != "" && (lost || r.EndMarker) {
		t.compared++
		if lost == (r.Verdict != histexpand.Intact) {
			t.agreed++
		}
	}
}

// Summary prints the totals.
func (d *Display) Summary() {
	t := d.totals
	d.Say("")
	d.Say(fmt.Sprintf("Summary: %s from %s, %d with findings.", plural(t.calls, "call"), plural(len(t.lastCall), "shell"), t.findings))
	for _, hazard := range slices.Sorted(maps.Keys(t.hazards)) {
		d.Say(fmt.Sprintf("  %5d  %s", t.hazards[hazard], hazard))
	}
	if t.missed > 0 {
		d.Say(fmt.Sprintf("Missed: %s, while this watcher was not keeping up.", plural(t.missed, "call")))
	}
	if t.compared > 0 {
		d.Say(fmt.Sprintf("Agreement between verdict and outcome: %d of %d.", t.agreed, t.compared))
	} else {
		d.Say("Agreement between verdict and outcome: nothing to compare; that takes report mode.")
	}
}
