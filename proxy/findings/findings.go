// Package findings describes calls for the operator, and gets the descriptions to the log and to a watcher.
package findings

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"dshell/histexpand"
)

// FormatVersion is the version of a Record's JSON form.
const FormatVersion = 1

// A Record describes one call.
type Record struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"` // when the call arrived
	Shell   string    `json:"shell"`
	Call    int       `json:"call"` // counts the shell's calls
	Mode    string    `json:"mode"`
	Bash    string    `json:"bash,omitempty"` // the version that Verdict holds for

	// Only a watcher gets these three fields. The log holds Program instead.
	Excerpt string `json:"excerpt,omitempty"` // the command's start
	Folder  string `json:"folder,omitempty"`  // the shell's working folder
	Reason  string `json:"reason,omitempty"`  // why the call was refused

	Program string `json:"program,omitempty"`
	Job     int    `json:"job,omitempty"`  // the job that the call made or acted on
	Jobs    int    `json:"jobs,omitempty"` // how many run after the call

	Verdict     histexpand.Fate         `json:"verdict,omitempty"`
	Designators []histexpand.Designator `json:"designators,omitempty"`
	Hazards     []Hazard                `json:"hazards,omitempty"`
	Fault       string                  `json:"fault,omitempty"`

	Outcome   Outcome `json:"outcome"`
	EndMarker bool    `json:"end_marker"`
	Status    *int    `json:"status,omitempty"`
	Millis    float64 `json:"ms"`

	secret bool // the command may hold an answer to a program, so nothing may quote it
}

// A Hazard is a way in which a plain bash loses a call. A record that has a hazard is a finding.
type Hazard string

// The hazards.
const (
	History     Hazard = "history-expansion"
	Readline    Hazard = "readline-bytes"
	Unsendable  Hazard = "unsendable"
	NoEndMarker Hazard = "no-end-marker"
	LostPrompt  Hazard = "lost-prompt"
	Input       Hazard = "waits-for-input"
	EarlyReturn Hazard = "early-return"
	Errexit     Hazard = "errexit"
	LongOutput  Hazard = "long-output"
	Fault       Hazard = "dshell-fault"
)

// An Outcome is what became of a call.
type Outcome string

// The outcomes.
const (
	Started     Outcome = "started"     // sent only to a watcher
	AsksSecret  Outcome = "asks-secret" // sent only to a watcher; it is about a job and not a call
	Completed   Outcome = "completed"
	Refused     Outcome = "refused"
	HandedBack  Outcome = "handed-back"
	Dropped     Outcome = "dropped"
	Rewritten   Outcome = "rewritten"
	Unfinished  Outcome = "unfinished"
	ShellExited Outcome = "shell-exited"
	PassedOn    Outcome = "passed-on" // to bash, after a fault
)

const (
	maxExcerpt = 200
	maxReason  = 400
	maxFolder  = 1024
	maxProgram = 24
	maxFault   = 200
)

const ellipsis = "…"

// clip returns a copy of text's first limit bytes, marked if there were more.
func clip(text string, limit int) string {
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + ellipsis
	}
	return strings.Clone(strings.ToValidUTF8(text, ""))
}

// Begin returns the record of a call that has just arrived. Of a command that names dshell_input or dshell_keys,
// it keeps that name alone, and the record's designators and reason are never passed on.
func Begin(command string, now time.Time) Record {
	record := Record{Time: now, Excerpt: answerExcerpt(command), Outcome: Started}
	record.secret = record.Excerpt != ""
	if record.secret {
		record.Program = strings.Trim(record.Excerpt, ellipsis+" ")
	} else {
		record.Excerpt = clip(command, maxExcerpt)
		record.Program = programOf(record.Excerpt)
	}
	for i := range len(command) {
		// The harness escapes CR and LF. Readline acts on the other control bytes.
		c := command[i]
		if c < ' ' && c != '\n' && c != '\r' || c == 0x7f {
			record.Add(Readline)
			break
		}
	}
	return record
}

// programOf returns a command's first word, unless that may be more than a program's name.
func programOf(command string) string {
	words := strings.Fields(command)
	if len(words) == 0 || len(words[0]) > maxProgram || strings.ContainsAny(words[0], `='"`) {
		return ""
	}
	return words[0]
}

// Add notes a hazard, once.
func (r *Record) Add(hazard Hazard) {
	if !slices.Contains(r.Hazards, hazard) {
		r.Hazards = append(r.Hazards, hazard)
	}
}

// Judge notes the verdict on history expansion.
func (r *Record) Judge(verdict histexpand.Verdict, version histexpand.Version) {
	r.Verdict = verdict.Fate
	if !r.secret {
		r.Designators = verdict.Designators
	}
	if version.IsBash() {
		r.Bash = version.String()
	}
	if verdict.Fate != histexpand.Intact {
		r.Add(History)
	}
}

// End notes the outcome.
func (r *Record) End(outcome Outcome, now time.Time) {
	r.Outcome, r.Millis = outcome, float64(now.Sub(r.Time).Microseconds())/1000
}

// OfSecretQuestion returns the record of a job that has started to read a line with echo off.
func OfSecretQuestion(job int, command string, now time.Time) Record {
	record := Begin(command, now)
	record.Job, record.Outcome, record.Hazards = job, AsksSecret, nil
	return record
}

// OfFault returns the record of a panic in dshell.
func OfFault(fault any, now time.Time) Record {
	text := fmt.Sprint(fault)
	return Record{Time: now, Hazards: []Hazard{Fault}, Fault: text[:min(len(text), maxFault)], Outcome: PassedOn}
}
