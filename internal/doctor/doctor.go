// Package doctor measures a bash: each hazard without and with dshell, and the history rule's agreement with it.
// It also tries the sandbox of the MCP server.
package doctor

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"dshell/histexpand"
	"dshell/internal/bash"
	"dshell/internal/client"
	"dshell/internal/corpus"
	"dshell/internal/printable"
	"dshell/markers"
)

const (
	// Plain bash is expected to hang, so it gets little time. dshell gets plenty, in case the machine is busy.
	plainTimeout  = 3 * time.Second
	dshellTimeout = 15 * time.Second
	silence       = 300 * time.Millisecond
)

var utf8Locale = map[string]string{"linux": "C.UTF-8", "darwin": "en_US.UTF-8"}[runtime.GOOS]

// A Report is all that was measured.
type Report struct {
	Shell     string      `json:"shell"`
	Bash      string      `json:"bash"`
	Terminal  Terminal    `json:"terminal"`
	SecondPTY bool        `json:"second_pty"` // Terminal is Own
	Lender    bool        `json:"lender"`     // one answers
	Hazards   []Row       `json:"hazards"`    // empty without a PTY to play the harness on
	History   Calibration `json:"history"`
	Sandbox   Sandbox     `json:"sandbox"`
	OK        bool        `json:"ok"`
}

// A Row is one hazard's outcomes: Passed, or what went wrong.
type Row struct {
	Hazard string `json:"hazard"`
	Plain  string `json:"plain"`
	Dshell string `json:"dshell"`
}

// Examine measures the bash at path. Dshell is the command line that runs it behind dshell.
// The rule is that for asBash, if that is set.
func Examine(path string, dshell []string, asBash histexpand.Version) (Report, error) {
	version, err := bash.Version(path)
	if err != nil {
		return Report{}, err
	}
	report := Report{Shell: path, Bash: version.String(), Hazards: []Row{}}
	report.Terminal, report.Lender = findTerminal()
	report.SecondPTY = report.Terminal == Own
	records, err := corpus.Records()
	if err != nil {
		return Report{}, err
	}
	commands := make([]string, len(records))
	for i, record := range records {
		commands[i] = record.Command
	}
	if asBash.IsBash() {
		version = asBash
	}
	report.History, err = Calibrate(path, histexpand.Shell{Version: version, Enabled: true}, commands)
	if err != nil {
		return Report{}, err
	}
	if report.SecondPTY {
		report.Hazards, err = playAll(append([]string{path}, markers.Arguments()...), dshell)
	}
	report.Sandbox = trySandbox(dshell[0], path)
	failed := slices.ContainsFunc(report.Hazards, func(row Row) bool { return row.Dshell != Passed })
	report.OK = !failed && report.Sandbox.Outcome != SandboxFails && report.History.Agreed == report.History.Commands
	return report, err
}

func playAll(plain, dshell []string) ([]Row, error) {
	scratch, err := os.MkdirTemp("", "dshell-doctor-")
	if err != nil {
		return nil, fmt.Errorf("%w; set TMPDIR to a folder that can be written", err)
	}
	defer os.RemoveAll(scratch)
	play := func(h hazard, argv []string, timeout time.Duration) string {
		home, err := os.MkdirTemp(scratch, "")
		if err != nil {
			return err.Error()
		}
		env := []string{"HOME=" + home, "XDG_STATE_HOME=" + home, "HISTFILE=" + filepath.Join(home, ".bash_history"), "LC_ALL=" + utf8Locale}
		session, err := client.Start(client.Options{Argv: argv, Dir: home, Env: append(env, h.env...), Timeout: timeout, Silence: silence})
		if err != nil {
			return err.Error()
		}
		defer session.Close()
		return h.play(session)
	}
	rows := make([]Row, len(hazards))
	var running sync.WaitGroup
	for i, h := range hazards {
		rows[i].Hazard = h.name
		running.Go(func() { rows[i].Plain = play(h, plain, plainTimeout) })
		running.Go(func() { rows[i].Dshell = play(h, slices.Concat(dshell, h.flags), dshellTimeout) })
	}
	running.Wait()
	return rows, nil
}

// Print writes the report for a person.
func (r Report) Print(w io.Writer, paint printable.Paint) {
	cell := func(outcome string, width int) string {
		text := fmt.Sprintf("%-*s", width, printable.Line(outcome))
		if outcome == Passed {
			return paint.Good(text)
		}
		return paint.Bad(text)
	}
	fmt.Fprintf(w, "%s is bash %s.\n\n", printable.Line(r.Shell), r.Bash)
	if r.SecondPTY {
		fmt.Fprintln(w, paint.Dim(fmt.Sprintf("%-32s %-20s %s", "Hazard", "Plain bash", "dshell --arm")))
		for _, row := range r.Hazards {
			fmt.Fprintf(w, "%-32s %s %s\n", row.Hazard, cell(row.Plain, 20), cell(row.Dshell, 0))
		}
	} else {
		fmt.Fprintln(w, "The hazards were not measured. Run doctor outside the sandbox for them.")
	}
	fmt.Fprintln(w, "\n"+r.describeTerminal())
	fmt.Fprintln(w, printable.Line(r.Sandbox.String()))
	h := r.History
	fmt.Fprintf(w, "History rule: agrees with this bash on %d of %d commands; it loses %d of them.\n", h.Agreed, h.Commands, h.Lost)
	for _, kind := range []struct {
		name     string
		commands []string
	}{{"false refusals", h.FalseRefusals}, {"misses", h.Misses}} {
		if len(kind.commands) > 0 {
			fmt.Fprintf(w, "  %d %s, such as: %s\n", len(kind.commands), kind.name, printable.Line(kind.commands[0]))
		}
	}
	switch {
	case r.OK:
		fmt.Fprintln(w, paint.Good("\nAll is well."))
	case r.Sandbox.Outcome == SandboxFails:
		fmt.Fprintln(w, paint.Bad("\nDo not rely on the sandbox of dshell mcp here."))
	case h.Agreed < h.Commands:
		fmt.Fprintln(w, paint.Bad("\nThe rule does not fit this bash. Use --arm, which needs no rule."))
	default:
		fmt.Fprintln(w, paint.Bad("\ndshell fails with this bash. Try another with --shell, or use --mode report."))
	}
}
