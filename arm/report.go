package arm

import (
	"strconv"
	"strings"

	"dshell/histexpand"
)

// A Report is what a shell tells dshell in a private signal.
type Report struct {
	Kind Kind

	// For Greeted.
	PID     int
	Version histexpand.Version

	// For Begun and Ended.
	Level, ID int

	// For Ended.
	Status                       int
	How                          How
	Histexpand, Extglob, Errexit bool
}

// Forgotten is the ID that a shell reports if its command has unset dshell's variables.
const Forgotten = -1

// Kind says what a Report is about.
type Kind string

// The kinds of Report.
const (
	Greeted Kind = "hello"
	Begun   Kind = "begun"
	Ended   Kind = "end"
)

// How says in which way a call ended.
type How string

// The ways.
const (
	Whole   How = "whole"   // eval returned
	Cut     How = "cut"     // bash dropped the line, as after an interrupt
	Errexit How = "errexit" // the guard stopped it
)

// fieldCounts gives each kind's length. The fields are:
//
//	hello;PID;BASH_VERSION
//	begun;LEVEL;ID
//	end;LEVEL;ID;status of `shopt -q extglob`;STATUS;HOW;$-;SHELLOPTS
var fieldCounts = map[Kind]int{Greeted: 3, Begun: 3, Ended: 8}

// ParseReport reads a signal's text. A prompt that a command prints unexpanded is not a report.
func ParseReport(text string) (report Report, ok bool) {
	fields := strings.Split(text, ";")
	report.Kind = Kind(fields[0])
	ok = len(fields) == fieldCounts[report.Kind]
	if !ok {
		return Report{}, false
	}
	number := func(field string) int {
		n, err := strconv.Atoi(field)
		ok = ok && err == nil
		return n
	}
	if report.Kind == Greeted {
		report.PID = number(fields[1])
		report.Version, _ = histexpand.ParseVersion(fields[2]) // other shells have none
		return report, ok
	}
	report.Level, report.ID = number(fields[1]), number(fields[2])
	if report.Kind == Ended {
		report.Status, report.How = number(fields[4]), How(fields[5])
		// With history off, bash expands nothing. With histchars set, the rule does not know what it would do.
		options := ":" + fields[7] + ":"
		report.Histexpand = strings.Contains(fields[6], "H") && strings.Contains(options, ":history:") && !strings.Contains(options, ":histchars:")
		report.Extglob, report.Errexit = fields[3] == "0", strings.Contains(fields[6], "e")
	}
	return report, ok
}
