// Package check decides whether a command would be refused, and explains that without running it.
package check

import (
	"fmt"
	"slices"
	"strings"

	"dshell/histexpand"
	"dshell/internal/printable"
	"dshell/wrapper"
)

// A Policy is the operator's settings for history refusals.
type Policy struct {
	AsBash         histexpand.Version // if set, stands in for the shell's version
	Exempt         []string
	MaxDesignators int
	MaxReasonChars int
}

// A Result is the verdict on one command.
type Result struct {
	Refused bool
	Exempt  bool
	Err     error // a cause other than history expansion
	Shell   histexpand.Shell
	Verdict histexpand.Verdict
}

// Judge returns the verdict on call in the given shell.
func (p Policy) Judge(call wrapper.Call, shell histexpand.Shell) Result {
	if p.AsBash.IsBash() {
		shell.Version = p.AsBash
	}
	result := Result{Shell: shell, Err: wrapper.Check(call.Command), Verdict: histexpand.Judge(call, shell, p.MaxDesignators)}
	lost := result.Verdict.Fate != histexpand.Intact
	result.Exempt = lost && slices.ContainsFunc(p.Exempt, func(text string) bool { return strings.Contains(call.Command, text) })
	result.Refused = result.Err != nil || lost && !result.Exempt
	return result
}

// Sample returns the call that the harness would make for command, with a blank for its UUID.
func Sample(command string) wrapper.Call { return wrapper.New(command, "UUID") }

// Explain returns the verdict, the designators and the wrapper line as text.
func (r Result) Explain(call wrapper.Call) string {
	version := r.Shell.Version
	var verdict string
	switch {
	case r.Err != nil:
		return fmt.Sprintf("dshell: would be refused: %v.\n", r.Err)
	case r.Refused:
		verdict = "would be refused: " + r.Verdict.Effect(version) + ". To run it, first send `set +o histexpand`"
	case r.Exempt:
		verdict = "would run, being exempt, though " + r.Verdict.Effect(version)
	case !version.IsBash():
		verdict = "would run: this shell is not bash"
	case !r.Shell.Enabled:
		verdict = "would run: history expansion is off in this bash " + version.String()
	default:
		verdict = fmt.Sprintf("would run: history expansion in bash %s leaves this command alone", version)
	}
	return "dshell: " + verdict + ".\n" + printable.Lines(r.Verdict.Places(len(r.Verdict.Designators))+"wrapper line: "+call.Line()+"\n")
}
