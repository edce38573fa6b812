package integration

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// Never worse than plain bash: ordinary commands give the same results through the published harness.
func TestOrdinaryCommandsAreTheSame(t *testing.T) {
	onLinux(t)
	need(t, "git", "make", "python3")
	text, err := os.ReadFile("testdata/ordinary.txt")
	must(t, err)
	commands := strings.Split(strings.TrimSpace(string(text)), "\n")[1:]
	if !inCI {
		commands = commands[:len(commands)/4] // each builds on those before
	}
	varying := regexp.MustCompile(`/ws-\w+`)
	eachBash(t, func(t *testing.T, b realBash) {
		var sides [2]func(string) string
		for i, mode := range []string{"off", "enforce"} {
			sides[i] = harnessSetup{argv: []string{dshell, "--shell", b.path, "--mode", mode}, noProbe: i == 0}.open(t)
		}
		for _, command := range commands {
			command = strings.ReplaceAll(command, "⏎", "\n")
			plain, ours := varying.ReplaceAllString(sides[0](command), ""), varying.ReplaceAllString(sides[1](command), "")
			if b.old() && like(`^bash: syntax error[^\n]*$`).MatchString(plain) {
				plain += "\n[exit code: 2]" // that bash gives none
			}
			if plain != ours {
				t.Errorf("%q\nplain  %.400q\ndshell %.400q", command, plain, ours)
			}
		}
		t.Logf("%d commands", len(commands))
	})
}
