package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"dshell/histexpand"
	"dshell/internal/bash"
	"dshell/proxy/check"
	"dshell/wrapper"
)

// checkJSON is the output of check --json.
type checkJSON struct {
	Verdict     string                  `json:"verdict"` // "run" or "refuse"
	Refused     bool                    `json:"refused"`
	Fate        histexpand.Fate         `json:"fate"`
	Bash        string                  `json:"bash"`
	Exempt      bool                    `json:"exempt"`
	Count       int                     `json:"designator_count"`
	Designators []histexpand.Designator `json:"designators"`
	Error       string                  `json:"error,omitempty"`
	Wrapper     string                  `json:"wrapper,omitempty"`
}

// runCheck gives the verdict on a command. It returns 1 for one that would be refused.
func runCheck(c *config) (int, error) {
	command, err := commandToCheck(c.args)
	if err != nil {
		return 0, misuse{err}
	}
	shell := histexpand.Shell{Enabled: !c.calls.Arm}
	if !c.calls.Policy.AsBash.IsBash() {
		path, err := c.findBash()
		if err != nil {
			return 0, err
		}
		shell.Version, err = bash.Version(path)
		if err != nil {
			return 0, misuse{err}
		}
	}
	call := check.Sample(command)
	result := c.calls.Policy.Judge(call, shell)
	if !c.json {
		fmt.Print(result.Explain(call))
		return boolToInt(result.Refused), nil
	}
	out := checkJSON{
		Verdict: "run", Refused: result.Refused, Fate: result.Verdict.Fate, Bash: result.Shell.Version.String(), Exempt: result.Exempt,
		Count: result.Verdict.Count, Designators: append([]histexpand.Designator{}, result.Verdict.Designators...),
	}
	if result.Refused {
		out.Verdict = "refuse"
	}
	if result.Err != nil {
		out.Error = result.Err.Error()
	} else {
		out.Wrapper = call.Line()
	}
	return boolToInt(result.Refused), printJSON(out)
}

func commandToCheck(args []string) (string, error) {
	switch len(args) {
	case 0:
		text, err := io.ReadAll(io.LimitReader(os.Stdin, wrapper.MaxCommand+1))
		if err == nil && len(text) == 0 {
			err = errors.New("check needs a command, as an argument or on standard input")
		}
		return string(text), err
	case 1:
		return args[0], nil
	}
	return "", fmt.Errorf("check takes one command, and got %d arguments; put the command in quotes", len(args))
}

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
