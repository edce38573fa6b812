package arm

import (
	"math"
	"strconv"
	"strings"

	"dshell/histexpand"
)

// A Report is what a shell tells dshell in a private signal.
type Report struct {
	Kind    Kind
	Options *Options // nil if it does not say

	// For Greeted.
	PID         int
	Version     histexpand.Version
	Interactive bool
	MaxFiles    int

	// For the others.
	Level, ID int

	// For Ended and Ready. Dying has only How.
	Status       int
	How          How
	Extglob      bool
	Relayed      bool // output passes through a process, and may come after the report
	ErrorsHidden bool // standard error is redirected
}

// Kind says what a Report is about.
type Kind string

// The kinds of Report.
const (
	Greeted  Kind = "hello"
	Begun    Kind = "begun"
	Ended    Kind = "end"
	Ready    Kind = "ready"    // it waits on the channel; the rest repeats Ended
	Released Kind = "released" // it is an ordinary shell at its terminal again
	Dying    Kind = "dying"    // it has begun to exit, which was to end only the call
	Recorded Kind = "recorded" // it has printed a record that is not to wait

	// These follow a change to the trap for SIGINT.
	TrappedInterrupt   Kind = "trapped"
	UntrappedInterrupt Kind = "untrapped"
)

// How says in which way a call ended.
type How string

// The ways.
const (
	Whole   How = "whole"   // eval returned
	Cut     How = "cut"     // bash dropped the line, as after an interrupt
	Exit    How = "exit"    // the command ran exit
	Errexit How = "errexit" // a command failed under set -e
)

// fieldCounts gives each kind's length. The fields are:
//
//	hello;PID;BASH_VERSION;$-;SHELLOPTS;ulimit -n
//	begun;LEVEL;ID
//	end;LEVEL;ID;status of `shopt -q extglob`;STREAMS;STATUS;HOW;$-;SHELLOPTS
//	released;LEVEL
//	trapped;LEVEL
//	recorded;LEVEL
//	dying;LEVEL;$-
//
// STREAMS has p for Relayed and e for ErrorsHidden.
var fieldCounts = map[Kind]int{Greeted: 6, Begun: 3, Ended: 9, Ready: 9, Released: 2, Dying: 3, Recorded: 2, TrappedInterrupt: 2, UntrappedInterrupt: 2}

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
	switch report.Kind {
	case Greeted:
		report.PID, report.Interactive = number(fields[1]), strings.Contains(fields[3], "i")
		report.Version, _ = histexpand.ParseVersion(fields[2]) // other shells have none
		report.Options = new(parseOptions(fields[3], fields[4]))
		var err error
		report.MaxFiles, err = strconv.Atoi(strings.TrimSpace(fields[5]))
		if err != nil {
			report.MaxFiles = math.MaxInt // "unlimited"
		}
	case Dying:
		report.Level, report.How = number(fields[1]), Exit
		if strings.Contains(fields[2], "e") {
			report.How = Errexit
		}
	case TrappedInterrupt, UntrappedInterrupt, Recorded, Released:
		report.Level = number(fields[1])
	case Begun:
		report.Level, report.ID = number(fields[1]), number(fields[2])
	case Ended, Ready:
		report.Level, report.ID = number(fields[1]), number(fields[2])
		report.Relayed, report.ErrorsHidden = strings.Contains(fields[4], "p"), strings.Contains(fields[4], "e")
		report.Status, report.How = number(fields[5]), How(fields[6])
		report.Extglob = fields[3] == "0"
		if fields[7] != "" {
			report.Options = new(parseOptions(fields[7], fields[8]))
			report.Options.Extglob = report.Extglob
		}
	}
	return report, ok
}
