package integration

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"dshell/internal/client"
)

// A scriptWriter writes a random script about traps, options and ways to end. It keeps clear of the known
// differences, each of which has a comment where it is avoided.
type scriptWriter struct {
	*rand.Rand
	files   map[string]string // to be sourced
	trapped map[string]bool
	names   int
	old     bool // bash 3.2
	// Tracing allows -x, -v and -T in place of DEBUG and RETURN traps, which -T would run inside dshell's functions.
	tracing bool
	hooks   []string // DEBUG, RETURN or both
}

// A place says what a statement is inside of.
type place struct {
	depth    int
	scoped   bool // a function, a sourced file or a subshell
	subshell bool
}

func newScriptWriter(seed int, b realBash) *scriptWriter {
	w := &scriptWriter{Rand: rand.New(rand.NewPCG(uint64(seed), 12)), files: map[string]string{}, trapped: map[string]bool{}, old: b.old(), tracing: seed%3 == 0}
	switch {
	case w.tracing:
	case w.old:
		w.hooks = []string{w.pick("DEBUG", "RETURN")} // there, a DEBUG trap makes dshell's `trap` run the RETURN trap
	default:
		w.hooks = []string{"DEBUG", "RETURN"}
	}
	return w
}

func (w *scriptWriter) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w *scriptWriter) name(prefix string) string {
	w.names++
	return fmt.Sprint(prefix, w.names)
}

func (w *scriptWriter) list(at place, most int) string {
	text := w.statement(at)
	for range w.IntN(most) {
		text += w.pick("; ", "\n") + w.statement(at)
	}
	return text
}

func (w *scriptWriter) statement(at place) string {
	switch n := w.IntN(20); {
	case n < 4:
		return "echo " + w.name("mark") + ` "$?"`
	case n < 7:
		// A pipeline's parts are traced in any order.
		if !w.tracing && w.IntN(4) == 0 {
			return w.pick("false | true", "true | false")
		}
		return w.pick("false", "sh -c 'exit 3'", "((0))", "[[ a == b ]]", "! true", "false && true", "v=$(exit 4)")
	case n < 8:
		return w.pick("exit", "exit 0", "exit 5", "false || exit", "false || exit 6", "true || exit 1")
	case n < 10:
		return w.option()
	case n < 14 || at.depth == 2:
		return w.trap(at)
	}
	return w.compound(at)
}

func (w *scriptWriter) option() string {
	if w.tracing && w.IntN(3) == 0 {
		return w.pick("set -x", "set +x", "set -T", "set -v")
	}
	return w.pick("set -e", "set -e", "set -eu", "set -Eeuo pipefail", "set +e", "set -E", "set -a", "set -o pipefail", "set -k", "set -f +B", "set -C",
		"shopt -s nocasematch", "IFS=0123456789-_e", "ulimit -n 64")
}

func (w *scriptWriter) trap(at place) string {
	condition := w.pick(append([]string{"EXIT", "EXIT", "0", "ERR", "ERR", "USR1", "INT TERM", "EXIT USR2"}, w.hooks...)...)
	// Bash hides these from a scope, and others at times from a subshell. To dshell's `trap` they are global.
	hidden := at.scoped && (condition == "ERR" || slices.Contains(w.hooks, condition))
	if hidden && w.old && w.trapped[condition] {
		condition = "USR1" // bash 3.2 puts the caller's back, even if the function has set its own
	}
	w.trapped[condition] = true
	if n := w.IntN(10); n < 4 && !hidden && !at.subshell && (n > 0 || !at.scoped) {
		return []string{
			w.pick("trap", "trap -p"), "trap - " + condition, "trap -p " + condition,
			"old=$(trap -p " + condition + "); trap - " + condition + `; eval "$old"`,
		}[n]
	}
	action := "echo " + w.name("action") + ` "$?"`
	switch condition {
	case "DEBUG":
		// It also runs for the wrapper line, or for what dshell has in its place.
		action = `case $BASH_COMMAND in "echo mark"*) echo debug ;; esac`
	case "RETURN":
		action = "echo " + w.name("return")
	case "ERR":
		action += w.pick("", " >&2", "; exit 7", "; false && true")
		if !w.tracing && w.IntN(2) == 0 {
			action = `echo "$? $* ${FUNCNAME-} ${PIPESTATUS[*]}"`
		}
	case "EXIT", "0":
		action += w.pick("", "", " >&2", "; exit 8", "; trap - EXIT")
		// An ERR action in here would see dshell's functions, and a DEBUG trap makes bash forget the status.
		if w.tracing {
			action += w.pick("", "; false; echo more", "; exit")
		}
	}
	return "trap '" + action + "' " + condition
}

// body returns a list that runs as one command. If it sets an ERR trap it succeeds, because bash runs
// none for a command that began without one, and dshell's is always there.
func (w *scriptWriter) body(at place) string {
	text := w.list(at, 3)
	if strings.Contains(text, "' ERR") || strings.Contains(text, ". ./") {
		text += "; true"
	}
	return text
}

func (w *scriptWriter) compound(at place) string {
	at.depth++
	scope := place{at.depth, true, at.subshell}
	switch w.IntN(10) {
	case 0, 1, 2:
		name := w.name("f")
		return name + "() { " + w.body(scope) + "; }; " + name + " argument" + w.pick("", "", "", " || echo failed", " && echo passed")
	case 3, 4:
		scope.subshell = true
		form := w.pick("( %s )", "( %s ) || echo failed", `v=$( %s ); echo "[$v]"`)
		if !w.tracing && w.IntN(4) == 0 {
			form = "{ %s; } 2>&1 | cat"
		}
		return fmt.Sprintf(form, w.list(scope, 3))
	case 5:
		name := w.name("file")
		w.files[name] = w.body(scope)
		return ". ./" + name
	case 6:
		return "eval '" + strings.ReplaceAll(w.body(at), "'", `'\''`) + "'"
	}
	return fmt.Sprintf(w.pick("for i in 1 2; do %s; done", "if %s; then echo yes; fi", "{ %s; } || echo failed", "true && { %s; }", "while read -r l; do %s; done <<<a"), w.list(at, 3))
}

var (
	// These lines are dshell's notes, an interactive bash's farewell and the trace of the wrapper line.
	notTheScript = regexp.MustCompile(`(?m)^(dshell: .*|exit|.*(__dsh_persistent|__DSH_PERSISTENT).*)\n`)
	traceDepth   = regexp.MustCompile(`(?m)^\++ `)
)

// comparableResult gives the end of plain bash and the end of dshell's call the same form.
func comparableResult(result client.Result) string {
	text := traceDepth.ReplaceAllString(notTheScript.ReplaceAllString(result.Text+"\n", ""), "+ ")
	return fmt.Sprintf("%s\nstatus %d", strings.Trim(text, "\n"), result.Status)
}

// The oracle is the same bash with no help from dshell. Where that dies, dshell's call ends with the same output and status.
func TestScriptsRunAsInPlainBash(t *testing.T) {
	slow(t)
	eachBash(t, func(t *testing.T, b realBash) {
		for seed := range scale(80, 3000) {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				w := newScriptWriter(seed, b)
				script := w.list(place{}, 3) + "\n" + w.list(place{}, 5) + "\necho end $?; set +evx"
				l := launch{bash: b, home: newHome(t)}
				for name, text := range w.files {
					must(t, os.WriteFile(l.home+"/"+name, []byte(text+"\n"), 0o600))
				}
				plain, guarded := l.with("--mode=off").start(t), l.with("--arm").start(t)
				plain.Call("set +H; unset PIPESTATUS") // the harness's prompt hook has left it empty for good
				for i, call := range []string{script, "trap; false", "exit 9"} {
					want, got := plain.awaitEnd(plain.Send(call)), guarded.Call(call)
					if want.Exited && i == 1 {
						break // the EXIT trap is an earlier call's, and waits
					}
					if comparableResult(got) != comparableResult(want) || got.Exited && call != "exit 9" {
						t.Fatalf("script %q\nfiles %q\ncall %.12q\nwant %q\ngot  %q", script, w.files, call, want, got)
					}
					if want.Exited && !got.Exited {
						guarded.expect("{ set +vx; } 2>/dev/null; echo next", like(`(?m)^next$`))
						break
					}
				}
			})
		}
	})
}
