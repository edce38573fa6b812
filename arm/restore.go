package arm

import (
	"fmt"
	"slices"
	"strings"
)

// restoredSetOptions are those that a successor sets as its predecessor had them. Options has the rest.
var restoredSetOptions = strings.Fields("braceexpand hashall history ignoreeof keyword noclobber noglob nolog notify physical posix")

// defineThoseThatParse defines the functions in its arguments: all at once, or else one by one. Bash prints some
// here-documents in a form that it cannot read, and after the syntax error bash 3.2 would run the rest of the body.
const defineThoseThatParse = `__dshell_define() { (builtin eval "if ((0)); then $1"$'\nfi') && builtin eval "$1"; }
\builtin printf -v __dshell_functions %s "$@"
__dshell_define "$__dshell_functions" || for __dshell_functions; do __dshell_define "$__dshell_functions"; done
\builtin unset __dshell_define __dshell_functions`

// longStatement is the length from which a variable is restored in the quickest way.
const longStatement = 64 << 10

// Restore returns a command that gives the checkpoint's state to a new shell that was started with env.
// Streams gives the descriptors that are to become its standard streams, or 0.
func (c *Checkpoint) Restore(env []string, token string, streams [3]int) string {
	var script strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&script, format+"\n", args...) }
	// Each part is in an eval of its own, so that a fault in one spares the rest.
	eval := func(code string) { line(`\builtin eval %s`, singleQuote(code)) }

	for i := len(c.stack) - 1; i > 0; i-- {
		line(`builtin pushd -n -- %s`, quote(c.stack[i]))
	}
	line(`builtin cd -- %s`, quote(c.Folder))

	// The old shell may have unset what a new one starts with.
	for _, entry := range append([]string{"PATH=", "PS1=", "PS2=", "PS4=", "TERM=", "SHELL=", "OLDPWD="}, env...) {
		name, _, _ := strings.Cut(entry, "=")
		if function, isFunction := strings.CutPrefix(name, "BASH_FUNC_"); isFunction {
			line(`builtin unset -f %s`, quote(strings.TrimRight(function, "%()")))
		} else if carriesOver(name, AtRest) {
			line(`builtin unset -v %s`, quote(name))
		}
	}
	line(`builtin shopt -s extglob`) // functions may have been defined under it
	for _, v := range c.variables {
		if len(v.statement) < longStatement {
			eval(v.statement)
			continue
		}
		// Each pass of bash's over a long value counts, so it goes in no eval and no declare.
		attributes, assignment, _ := strings.Cut(v.statement, " "+v.name+"=")
		if attributes != "declare --" && attributes != "declare -x" {
			script.WriteString(v.statement)
		} else {
			script.Grow(len(v.statement) + longStatement)
			script.WriteString(v.name + "=")
			script.WriteString(assignment)
			script.WriteString("\n" + attributes + " " + v.name)
		}
		script.WriteByte('\n')
	}
	functions := strings.Join(c.functions, "")
	if strings.Contains(strings.ReplaceAll(functions, "<<<", ""), "<<") {
		line(`\builtin set -- %s`, quoteAll(c.functions))
		line("%s", defineThoseThatParse)
	} else {
		line(`\builtin eval %s`, singleQuote(functions))
	}
	for _, statement := range c.aliasesAndTraps {
		switch {
		case strings.HasPrefix(statement, "alias "):
			eval(`\builtin alias -- ` + strings.TrimPrefix(strings.TrimPrefix(statement, "alias "), "-- "))
		case !strings.Contains(statement, token) && !strings.HasPrefix(statement, "trap -- - "):
			eval(`\` + statement) // the guard's function
		}
	}

	line(`\builtin set -- %s`, quoteAll(c.arguments))
	umask, limits, _ := strings.Cut(c.limits, "\n")
	line(`\builtin umask %s`, quote(umask))
	for _, match := range patterns().limit.FindAllStringSubmatch(limits, -1) {
		line(`\builtin ulimit -S %s %s`, match[1], match[2])
	}
	line(`\builtin shopt -u %s`, "checkwinsize cmdhist complete_fullquote expand_aliases extglob extquote force_fignore globasciiranges "+
		"globskipdots hostcomplete interactive_comments patsub_replacement progcomp promptvars sourcepath")
	line(`\builtin shopt -s %s`, quoteAll(c.shoptOptions))
	for _, option := range restoredSetOptions {
		if slices.Contains(c.setOptions, option) {
			line(`\builtin set -o %s`, option)
		} else {
			line(`\builtin set +o %s`, option)
		}
	}
	line(`[[ $__dshell_on_RETURN == - ]] || \builtin trap -- "$__dshell_on_RETURN" RETURN`)
	line(`[[ $__dshell_on_DEBUG == - ]] || \trap -- "$__dshell_on_DEBUG" DEBUG`) // by the guard's function, or bash 3.2 could not clear it
	for stream, fd := range streams {
		if fd != 0 {
			line(`\exec %d>&%d %[2]d>&-`, stream, fd)
		}
	}
	return script.String()
}

func quoteAll(texts []string) string {
	words := make([]string, len(texts))
	for i, text := range texts {
		words[i] = singleQuote(text)
	}
	return strings.Join(words, " ")
}
