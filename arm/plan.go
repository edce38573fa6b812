package arm

import "strings"

// ChangingBuiltins are the builtins that can change what a checkpoint holds.
var ChangingBuiltins = strings.Fields(`. alias builtin cd command declare eval exec export fc getopts let local mapfile popd printf pushd
	read readarray readonly set shift shopt source trap typeset ulimit umask unalias unset wait`)

// A Plan says what dshell has to do between a call's commands. A wrong plan costs only time, or a checkpoint that is
// out of date: it never changes what the call does. The zero value suits one simple command that changes nothing.
type Plan struct {
	// Changes says that the call may change the shell's state. So may any of Names that is a function or an alias.
	Changes bool
	Names   []string

	Steps     bool // it has more than one command, so the step hook has to take checkpoints
	Functions bool // it defines one, which the hook does not see
	Subshell  bool // it waits for one that has a pipeline or follows other commands, which the hook only sees under `set -T`
	KeepsHook bool // what follows a loop matters too, so the hook stays on however long that is

	Pipelines      bool // the hook is to record those that hide a failure
	EndsInPipeline bool // eval replaces PIPESTATUS, so the hook needs one more command after the call's text

	Heavy bool // the shell's definitions are slow to print
}

// arguments returns those of __dshell_plan_steps: a letter for each part of the plan, then the names.
func (p Plan) arguments() string {
	if !p.Changes && !p.Pipelines && len(p.Names) == 0 {
		return ""
	}
	letters := []byte{'-'}
	// The script matches s and t before p and c.
	for i, isSet := range []bool{p.Steps, p.Subshell, p.Functions, p.KeepsHook, p.Pipelines, p.Changes} {
		if isSet {
			letters = append(letters, "stfkpc"[i])
		}
	}
	if p.Changes || len(p.Names) == 0 {
		return string(letters)
	}
	// The shell reads this a byte at a time, and each quote takes four.
	names := strings.Join(p.Names, " ")
	if strings.Trim(names, " abcdefghijklmnopqrstuvwxyz0123456789_-./") != "" {
		names = quoteAll(p.Names)
	}
	return string(letters) + " " + names
}

// lastStepLine returns a line that keeps the status, and is tested so that it runs no ERR trap.
func (s *Shell) lastStepLine() string {
	return `{ \__dshell_return "$?" && ((1)); } 2>/dev/null #` + s.Token
}
