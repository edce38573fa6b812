package mcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

const (
	defaultShell  = "default"
	maxShellName  = 100
	maxYieldAfter = 24 * time.Hour
)

// arguments are those of one call of the tool.
type arguments struct {
	command    string
	shell      string
	workdir    string        // "" to stay
	yieldAfter time.Duration // 0 for the server's setting
}

// parseArguments reads the arguments from a tool call's parameters. Its error is for the model.
func parseArguments(params json.RawMessage) (arguments, error) {
	call, err := members(params)
	if err != nil {
		return arguments{}, fmt.Errorf(`"params" %w`, err)
	}
	given, err := members(call["arguments"])
	if err != nil {
		return arguments{}, fmt.Errorf(`"arguments" %w; give one with "command"`, err)
	}
	var args arguments
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if err := args.set(name, given[name]); err != nil {
			return arguments{}, fmt.Errorf("the argument %.64q %w", name, err)
		}
	}
	if given["command"] == nil {
		return arguments{}, errors.New(`the argument "command" is missing`)
	}
	args.shell = cmp.Or(args.shell, defaultShell)
	return args, nil
}

func (a *arguments) set(name string, value json.RawMessage) (err error) {
	switch name {
	case "command":
		a.command, _, err = cutString(value)
	case "shell":
		a.shell, err = optionalString(value)
		if len(a.shell) > maxShellName {
			err = fmt.Errorf("is longer than %d bytes", maxShellName)
		}
	case "workdir":
		a.workdir, err = optionalString(value)
	case "yield_after":
		a.yieldAfter, err = optionalSeconds(value)
	default:
		err = errors.New("is unknown; the tool takes command, shell, workdir and yield_after")
	}
	return err
}

// isNull reports whether a value is null, which some models send for each argument that they do not use.
func isNull(value json.RawMessage) bool { return string(value) == "null" }

func optionalString(value json.RawMessage) (text string, err error) {
	if !isNull(value) {
		text, _, err = cutString(value)
	}
	return text, err
}

func optionalSeconds(value json.RawMessage) (time.Duration, error) {
	if isNull(value) {
		return 0, nil
	}
	var seconds float64
	if json.Unmarshal(value, &seconds) != nil || seconds <= 0 || seconds > maxYieldAfter.Seconds() {
		return 0, fmt.Errorf("must be a number of seconds, over 0 and at most %.0f", maxYieldAfter.Seconds())
	}
	return max(time.Millisecond, time.Duration(seconds*float64(time.Second))), nil
}
