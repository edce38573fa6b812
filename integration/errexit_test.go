package integration

import (
	"errors"
	"os/exec"
	"strings"
	"testing"
)

// Under errexit a call stops where a script would, with its status. The same bash running the script is the oracle.
func TestErrexitStopsWhereAScriptWould(t *testing.T) {
	slow(t)
	commands := []string{
		"cd missing", "no_such_command", "((0))", "let 0", "[[ a == b ]]", "(exit 3)", "x=$(exit 4)", "local x", "false | true", "true | false", "! true", "! false",
		"false && true", "true && false", "false || false", "for i in 1; do false; done", "while false; do :; done", "until false; do false; done",
		"case a in a) false ;; esac", "if true; then false; fi", "{ false; } >/dev/null", "echo >/no/such/file", "{ :; } >/no/such/file", "cat <(false)",
		"eval false", "source ./missing", "echo false > f; source ./f", "f() { return 5; }; f", "f() { false; echo in; }; f || echo no",
		"f() { local v=$(false); false; }; f", "f() { g() { false; }; g; echo in; }; f", "echo $unset", ": ${unset:?}", "echo ${a b}", "readonly ro=1; ro=2",
		"shopt -s failglob; echo no*such", "echo a | while read -r l; do false; echo in; done", "while read -r l; do false; done <<<a", "x=$(false; echo in); echo $x",
		"{ sh -c 'exit 6' & } 2>/dev/null; wait $!", "command -v no_such_command", "command false", "builtin false", "time false 2>/dev/null", "exec 7</no/such/file", "set +e; false",
		"set +Ee; set -e; :", "unset -v 1x", "shift 9", "x=1; x[-9]=2", "trap 'echo err' ERR; false", "echo $((1 / 0))",
	}
	eachBash(t, func(t *testing.T, b realBash) {
		home := newHome(t)
		for _, command := range commands {
			script := "set -euo pipefail\nexec 2>/dev/null\necho before\n" + command + "\necho after"
			oracle := exec.Command(b.path)
			oracle.Dir, oracle.Stdin = home, strings.NewReader(script)
			want, err := oracle.Output()
			status := 0
			if failure, failed := errors.AsType[*exec.ExitError](err); failed {
				status = failure.ExitCode()
			}
			s := launch{bash: b, home: home}.with("--arm").start(t)
			result := s.Call(script)
			got := like(`(?m)^dshell: [^\n]*\n`).ReplaceAllString(result.Text+"\n", "")
			if result.Exited || got != string(want) || result.Status != status {
				t.Errorf("%s: got %q, want %q and status %d", command, result, want, status)
			}
			s.Close()
		}
	})
}
