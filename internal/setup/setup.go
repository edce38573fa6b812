// Package setup writes the harness configuration that makes dshell its shell.
package setup

import (
	"embed"
	"encoding/json"
	"slices"
	"strings"
	"time"
)

//go:embed *.yml
var files embed.FS

const harnessMaxOutput = 16000

// Routes are the ways to run the harness. Each has a file here.
var Routes = []string{"headless", "web-0.1", "web-0.2", "sdk"}

// A Shell is how the harness is to run dshell.
type Shell struct {
	Path       string
	Args       []string
	MaxOutput  int
	YieldAfter time.Duration
}

// Config returns the configuration for a route, as YAML whose comments say where it goes.
func Config(route string, shell Shell) (string, error) {
	text, err := files.ReadFile(route + ".yml")
	if shell.MaxOutput == 0 {
		shell.MaxOutput = harnessMaxOutput
	}
	return strings.NewReplacer(
		"$PATH", asYAML(shell.Path), "$ARGS", asYAML(shell.Args),
		"$TIMEOUT", asYAML(Deadline(shell.YieldAfter).Milliseconds()), "$MAX_OUTPUT", asYAML(shell.MaxOutput),
	).Replace(string(text)), err
}

// asYAML writes a value as JSON, which is YAML that nothing in a path can break out of.
func asYAML(value any) string {
	text, _ := json.Marshal(value) // strings and numbers always encode
	return string(text)
}

// Deadline returns a deadline for the harness that leaves dshell time to hand a command back.
func Deadline(yieldAfter time.Duration) time.Duration {
	return max(300*time.Second, yieldAfter+20*time.Second)
}

// Hidden reports whether the bwrap sandbox, which has its own of some folders, cannot see path.
func Hidden(path string) bool {
	return slices.ContainsFunc([]string{"/tmp/", "/dev/"}, func(folder string) bool { return strings.HasPrefix(path, folder) })
}
