package main

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"dshell/histexpand"
	"dshell/internal/bash"
	"dshell/internal/setup"
	"dshell/proxy/calls"
	"dshell/proxy/check"
)

// A config holds the settings from the command line and the DSHELL_* variables.
type config struct {
	mode, shell, log string
	calls            calls.Options
	help, version    bool
	json, list       bool
	write            string
	sandbox          string
	writable         []string // absolute paths

	subcommand string
	flags      []string // dshell's own, each as --name=value
	args       []string // the subcommand's, or bash's
}

// subcommandFlags maps each flag that only some subcommands have to those subcommands.
var subcommandFlags = map[string][]string{
	"json": {"check", "doctor"}, "write": {"setup"}, "list": {"attach"}, "sandbox": {"mcp", "setup"}, "writable": {"mcp", "setup"},
}

// invocationFlags concern only this run of dshell. They have no variable, and are never passed on.
var invocationFlags = []string{"help", "version", "json", "write", "list"}

func (c *config) flagSet() *flag.FlagSet {
	set := flag.NewFlagSet("dshell", flag.ContinueOnError)
	policy := &c.calls.Policy
	set.Func("mode", "", oneOf(&c.mode, "enforce", "report", "off"))
	set.Func("sandbox", "", oneOf(&c.sandbox, "workspace", "off"))
	set.Func("writable", "", func(text string) error {
		path, err := absolutePath(text)
		c.writable = append(c.writable, path)
		return err
	})
	set.BoolVar(&c.calls.Arm, "arm", false, "")
	set.Func("exempt", "", func(text string) error {
		if text == "" {
			return errors.New("give some text; to refuse nothing, use --arm")
		}
		policy.Exempt = append(policy.Exempt, text)
		return nil
	})
	set.BoolVar(&c.calls.Tool, "tool", true, "")
	set.Func("max-reason-chars", "", atLeast(1, &policy.MaxReasonChars))
	set.Func("max-designators", "", atLeast(1, &policy.MaxDesignators))
	set.StringVar(&c.shell, "shell", "", "")
	set.Func("as-bash", "", func(text string) (err error) {
		policy.AsBash, err = histexpand.ParseVersion(text)
		if err != nil {
			return errors.New("use a bash version such as 3.2 or 5.2")
		}
		return nil
	})
	set.Func("max-output", "", atLeast(0, &c.calls.MaxOutput))
	set.Func("yield-after", "", func(text string) (err error) {
		c.calls.YieldAfter, err = time.ParseDuration(text)
		if err != nil || c.calls.YieldAfter < 0 {
			return errors.New("use a duration such as 90s or 4m, or 0")
		}
		return nil
	})
	set.Func("log", "", func(text string) (err error) {
		c.log = ""
		if text != "" {
			c.log, err = absolutePath(text)
		}
		return err
	})
	set.BoolVar(&c.help, "help", false, "")
	set.BoolVar(&c.version, "version", false, "")
	set.BoolVar(&c.json, "json", false, "")
	set.BoolVar(&c.list, "list", false, "")
	set.StringVar(&c.write, "write", "", "")
	return set
}

func oneOf(target *string, choices ...string) func(string) error {
	return func(text string) error {
		if !slices.Contains(choices, text) {
			last := len(choices) - 1
			return errors.New("use " + strings.Join(choices[:last], ", ") + " or " + choices[last])
		}
		*target = text
		return nil
	}
}

// absolutePath also expands a leading ~/, since no shell reads the arguments in a client's configuration.
func absolutePath(path string) (string, error) {
	if path == "" {
		return "", errors.New("give a path")
	}
	if below, found := strings.CutPrefix(path+"/", "~/"); found {
		home, err := os.UserHomeDir()
		return filepath.Join(home, below), err
	}
	return filepath.Abs(path)
}

func atLeast(least int64, target *int) func(string) error {
	return func(text string) error {
		n, err := strconv.ParseInt(text, 10, 32)
		if err != nil || n < least {
			return errors.New("use a whole number, " + strconv.FormatInt(least, 10) + " or more")
		}
		*target = int(n)
		return nil
	}
}

func isBool(f *flag.Flag) bool {
	_, ok := f.Value.(interface{ IsBoolFlag() bool })
	return ok
}

// setFlag gives a flag its value, which came from source.
func setFlag(f *flag.Flag, value, source string) error {
	err := f.Value.Set(value)
	if err != nil && isBool(f) {
		err = errors.New("use true or false")
	}
	if err != nil {
		return misusef("bad value %q for %s: %w", value, source, err)
	}
	return nil
}

// parse reads the command line. dshell's flags may stand among bash's options, up to the first operand.
func parse(args []string) (*config, error) {
	c := &config{mode: "enforce", sandbox: "workspace", calls: calls.Options{
		Policy:    check.Policy{MaxReasonChars: 1600, MaxDesignators: 3},
		MaxOutput: 16000, YieldAfter: 280 * time.Second,
	}}
	set, given := c.flagSet(), map[string]bool{}
	for len(args) > 0 {
		arg := args[0]
		name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		f := set.Lookup(name)
		taken := 1
		switch {
		case c.subcommand == "" && len(c.args) == 0 && subcommands[arg] != nil:
			c.subcommand = arg
		case c.subcommand != "" && arg == "--":
			c.args, taken = append(c.args, args[1:]...), len(args)
		case arg == "-h" && (c.subcommand != "" || len(args) == 1 && len(c.args) == 0):
			c.help = true
		case f != nil && strings.HasPrefix(arg, "--"):
			owners := subcommandFlags[name]
			if owners != nil && !slices.Contains(owners, c.subcommand) {
				return nil, misusef("--%s goes after `dshell %s`", name, strings.Join(owners, "` or `dshell "))
			}
			switch {
			case hasValue:
			case isBool(f):
				value = "true"
			case len(args) == 1:
				return nil, misusef("%s needs a value; see dshell --help", arg)
			default:
				value, taken = args[1], 2
			}
			if err := setFlag(f, value, "--"+name); err != nil {
				return nil, err
			}
			given[name] = true
			if !slices.Contains(invocationFlags, name) {
				c.flags = append(c.flags, "--"+name+"="+value)
			}
		case len(arg) > 1 && arg[0] == '-' && (c.subcommand != "" || !isBashOption(arg) || f != nil):
			return nil, unknownFlag(set, arg, name)
		case c.subcommand != "":
			c.args = append(c.args, arg)
		default:
			taken = bashOptionLength(args)
			c.args = append(c.args, args[:taken]...)
		}
		args = args[taken:]
	}
	if c.subcommand == "mcp" && !given["yield-after"] {
		c.calls.YieldAfter = setup.MCPYieldAfter
	}
	return c, readVariables(set, given)
}

func readVariables(set *flag.FlagSet, given map[string]bool) (err error) {
	set.VisitAll(func(f *flag.Flag) {
		variable := "DSHELL_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		value := os.Getenv(variable)
		if value != "" && !given[f.Name] && !slices.Contains(invocationFlags, f.Name) && err == nil {
			err = setFlag(f, value, variable)
		}
	})
	return err
}

// unknownFlag names the flag, and the nearest that dshell has.
func unknownFlag(set *flag.FlagSet, arg, name string) error {
	advice, least := "see dshell --help", 3
	set.VisitAll(func(f *flag.Flag) {
		d := distance(strings.ToLower(name), f.Name)
		if len(name) > 2 && strings.HasPrefix(f.Name, name) {
			d = min(d, 2)
		}
		if d < least && d < len(name) {
			advice, least = "did you mean --"+f.Name+"?", d
		}
	})
	shown, _, _ := strings.Cut(arg, "=")
	return misusef("unknown flag %s; %s", shown, advice)
}

// distance returns the number of single-byte edits between two names.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// findBash returns the real bash's path.
func (c *config) findBash() (string, error) {
	path, err := bash.Find(c.shell)
	if err != nil {
		return "", misuse{err}
	}
	return path, nil
}
