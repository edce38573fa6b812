package probe

import "slices"

// withholdingFilters print nothing until their input ends, or may drop all of it.
var withholdingFilters = []string{
	"tail", "head", "sort", "tac", "wc", "uniq", "column", "sponge",
	"grep", "egrep", "fgrep", "rg", "sed", "awk", "gawk", "mawk", "jq",
}

// withholdingFilter returns the name of the last stage of the command's pipeline that holds output back, or "".
// A pipeline inside a script or a build does not count.
func (in inspection) withholdingFilter() string {
	for i, p := range slices.Backward(in.foreground) {
		if !slices.Contains(withholdingFilters, p.name) || !readsPipe(p.pid) {
			continue
		}
		// With no terminal, a first stage reads a pipe too.
		isFirstStage := in.Pipe != 0 && !slices.ContainsFunc(in.foreground[:i], func(earlier process) bool { return earlier.parent == p.parent })
		isInProgram := slices.ContainsFunc(in.ancestors(p), func(above process) bool { return above.pid != in.shell.pid && !isLauncher(above) })
		if !isFirstStage && !isInProgram {
			return p.name
		}
	}
	return ""
}
