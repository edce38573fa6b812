package main

import (
	"os"
	"path/filepath"

	"dshell/internal/doctor"
)

// runDoctor returns 1 if dshell fails a hazard, or the history rule disagrees with this bash.
func runDoctor(c *config) (int, error) {
	if len(c.args) > 0 {
		return 0, misusef("doctor takes no arguments; to measure another bash, use --shell PATH")
	}
	path, err := c.findBash()
	if err != nil {
		return 0, err
	}
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	path, err = filepath.Abs(path)
	if err != nil {
		return 0, err
	}
	report, err := doctor.Examine(path, append(append([]string{self, "--arm"}, c.flags...), "--shell", path), c.calls.Policy.AsBash)
	switch {
	case err != nil:
		return 0, misuse{err}
	case c.json:
		err = printJSON(report)
	default:
		report.Print(os.Stdout, paint())
	}
	return boolToInt(!report.OK), err
}
