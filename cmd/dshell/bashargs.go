package main

import (
	"slices"
	"strings"
)

var bashLongOptions = []string{
	"debug", "debugger", "dump-po-strings", "dump-strings", "init-file", "login", "noediting", "noprofile", "norc",
	"posix", "pretty-print", "protected", "rcfile", "restricted", "rpm-requires", "verbose", "wordexp",
}

// isBashOption reports whether bash knows an argument that starts with a dash.
func isBashOption(arg string) bool {
	if arg == "--" || slices.Contains(bashLongOptions, strings.TrimLeft(arg, "-")) {
		return true
	}
	return strings.Trim(arg[1:], "abcefhiklmnoprstuvxBCDEHOPT") == ""
}

func isLongOption(arg string) bool {
	return arg[0] == '-' && slices.Contains(bashLongOptions, strings.TrimLeft(arg, "-"))
}

func isOption(arg string) bool {
	return len(arg) > 1 && (arg[0] == '-' || arg[0] == '+') && arg != "--"
}

// bashOptionLength returns how many arguments the first one takes, itself included. An operand takes all the rest.
func bashOptionLength(args []string) int {
	arg := args[0]
	switch {
	case !isOption(arg):
		return len(args)
	case strings.HasSuffix(arg, "-rcfile"), strings.HasSuffix(arg, "-init-file"):
		return min(2, len(args))
	case isLongOption(arg):
		return 1
	default:
		return min(1+strings.Count(strings.ToLower(arg), "o"), len(args))
	}
}

// readsCommands reports whether bash, given args, reads its commands from standard input.
func readsCommands(args []string) bool {
	fromStdin := false
	for ; len(args) > 0 && isOption(args[0]); args = args[bashOptionLength(args):] {
		short := args[0]
		if !isLongOption(short) {
			if strings.Contains(short, "c") {
				return false
			}
			fromStdin = fromStdin || strings.Contains(short, "s")
		}
	}
	return fromStdin || len(args) == 0 || len(args) == 1 && (args[0] == "-" || args[0] == "--")
}

// onlyOptions reports whether args has nothing but options that bash knows, with their values.
func onlyOptions(args []string) bool {
	for ; len(args) > 0; args = args[bashOptionLength(args):] {
		if !isOption(args[0]) || !isBashOption(args[0]) {
			return false
		}
	}
	return true
}
