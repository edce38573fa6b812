// Package setup writes the configuration that makes dshell a harness's shell, or a client's MCP server.
package setup

import (
	"embed"
	"slices"
	"strconv"
	"strings"
	"time"

	"dshell/proxy/calls"
)

// In these files, a line "include NAME" stands for rows/NAME.yml at that indentation, and $NAME for a value.
//
//go:embed routes rows
var files embed.FS

const harnessMaxOutput = 16000

// Routes are the ways to run the harness. MCP is not one: there dshell would run outside the harness's sandbox.
var Routes = []string{"headless", "web-0.1", "web-0.2", "sdk"}

// A Shell is how dshell is to be run. Its texts must be UTF-8.
type Shell struct {
	Path       string
	Flags      []string
	Mode       string
	MaxOutput  int
	YieldAfter time.Duration
}

// Config returns the configuration for one of Routes, as YAML whose comments say where it goes.
func Config(route string, shell Shell) string {
	if shell.MaxOutput == 0 {
		shell.MaxOutput = harnessMaxOutput
	}
	return strings.NewReplacer(
		"$PATH", quote(shell.Path),
		"$ARGS", quoteAll(append([]string{"--arm"}, shell.Flags...)),
		"$TIMEOUT", strconv.FormatInt(Deadline(shell.YieldAfter).Milliseconds(), 10),
		"$MAX_OUTPUT", strconv.Itoa(shell.MaxOutput),
	).Replace(shell.expand("routes/" + route + ".yml"))
}

// expand returns a file with all that it includes.
func (s Shell) expand(path string) string {
	text, err := files.ReadFile(path)
	if err != nil {
		panic(err) // the names are this package's own
	}
	var out strings.Builder
	for line := range strings.Lines(string(text)) {
		margin, name, _ := strings.Cut(line, "include ")
		if name == "" || strings.TrimSpace(margin) != "" {
			out.WriteString(line)
		} else {
			out.WriteString(indent(margin, s.part(strings.TrimSpace(name))))
		}
	}
	return out.String()
}

// part returns what an include stands for. Only enforce mode has the calls that the description teaches.
func (s Shell) part(name string) string {
	switch {
	case s.Mode != "enforce" && (name == "description" || strings.HasPrefix(name, "reminder")):
		return ""
	case s.Mode == "off" && name == "lender":
		return ""
	case name == "description":
		return "description: |-\n" + indent("  ", calls.Description+"\n")
	}
	return s.expand("rows/" + name + ".yml")
}

func indent(margin, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(margin + line)
	}
	return out.String()
}

// Deadline returns a deadline for the harness that leaves dshell time to hand a command back.
func Deadline(yieldAfter time.Duration) time.Duration {
	return max(300*time.Second, yieldAfter+20*time.Second)
}

// Hidden reports whether the bwrap sandbox, which has its own of some folders, cannot see path.
func Hidden(path string) bool {
	return slices.ContainsFunc([]string{"/tmp/", "/dev/"}, func(folder string) bool { return strings.HasPrefix(path, folder) })
}
