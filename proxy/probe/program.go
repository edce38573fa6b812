package probe

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	// Launchers only start the program that matters.
	launchers = []string{"timeout", "gtimeout", "time", "env", "nice", "nohup", "setsid", "stdbuf", "sudo", "doas"}
	// Filters wait for nothing but their input and output.
	filters = []string{
		"cat", "tee", "head", "tail", "grep", "egrep", "rg", "sed", "awk", "gawk", "mawk",
		"sort", "uniq", "wc", "cut", "tr", "jq", "base64", "bc", "patch",
	}
	watchers    = []string{"nodemon", "vitest", "entr", "watchexec", "fswatch", "inotifywait", "cargo-watch"}
	testRunners = []string{"pytest", "unittest", "tox", "jest", "vitest", "mocha", "ava", "rspec", "phpunit", "ctest"}
)

// followers lists the arguments that make a client print events until it is stopped. Nothing that the
// kernel shows tells such a client from one that awaits a slow reply. With none listed, the program always does.
var followers = map[string][]string{
	"redis-cli":  {"monitor", "subscribe", "psubscribe", "ssubscribe"},
	"valkey-cli": {"monitor", "subscribe", "psubscribe", "ssubscribe"},
	"docker":     {"events", "--follow"},
	"podman":     {"events", "--follow"},
	"kubectl":    {"--follow", "-w"},
	"journalctl": {"--follow", "-f"},
	"nats":       {"sub", "subscribe"},

	"mosquitto_sub": nil, //nolint:misspell // the program's name
	"dbus-monitor":  nil,
}

// An interpreter is known by its options.
type interpreter struct {
	inline    []string // give the program's text
	withValue []string // take the next argument
}

var interpreters = map[string]interpreter{
	"python": {inline: []string{"-c"}, withValue: []string{"-W", "-X"}},
	"node":   {inline: []string{"-e", "-p", "-pe", "--eval", "--print"}, withValue: []string{"-r", "--require", "--import", "--loader", "--conditions"}},
	"ruby":   {inline: []string{"-e", "-ne", "-pe"}, withValue: []string{"-I", "-r"}},
	"perl":   {inline: []string{"-e", "-E", "-ne", "-pe", "-le", "-lne"}, withValue: []string{"-I"}},
	"java":   {withValue: []string{"-cp", "-classpath", "--class-path", "-p", "--module-path", "--add-opens", "--add-modules"}},
}

// family returns a program's name without its version: "python" for python3.12.
func family(name string) string {
	return strings.ToLower(strings.TrimRight(strings.TrimPrefix(name, "-"), "0123456789.-"))
}

// words returns a process's arguments. One that has set its title, as npm does, has them all in the first.
func words(p process) []string {
	args := Arguments(p.pid)
	for len(args) > 0 && args[len(args)-1] == "" {
		args = args[:len(args)-1]
	}
	if len(args) == 1 && !strings.HasPrefix(args[0], "/") {
		args = strings.Fields(args[0])
	}
	if len(args) == 0 {
		return []string{p.name}
	}
	return withoutBusyBox(args)
}

// programName returns the name that a person would use for a process.
func programName(p process) string { return nameFrom(words(p)) }

func nameFrom(args []string) string {
	name := strings.Trim(path.Base(args[0]), "-:")
	if hasShellName(name) {
		script, _ := shellScript(args)
		if script != "" {
			return path.Base(script)
		}
		return name
	}
	options, interprets := interpreters[family(name)]
	for i := 1; interprets && i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-" || slices.Contains(options.inline, arg):
			return name
		case slices.Contains(options.withValue, arg):
			i++
		case arg != "" && arg[0] != '-':
			return scriptName(arg)
		}
	}
	return name
}

// scriptName names an npm package's script after the package, since many are called cli.js.
func scriptName(script string) string {
	const packages = "node_modules/"
	i := strings.LastIndex(script, packages)
	if i >= 0 {
		parts := strings.Split(script[i+len(packages):], "/")
		if len(parts) > 1 && (parts[0] == ".bin" || strings.HasPrefix(parts[0], "@")) {
			return parts[1]
		}
		return parts[0]
	}
	return strings.Trim(path.Base(script), "()") // as in the title "node (vitest)"
}

func runsInlineScript(p process) bool {
	if !hasShellName(p.name) {
		return false
	}
	_, inline := shellScript(Arguments(p.pid))
	return inline
}

// isLauncher reports whether p is a launcher, a subshell or `sh -c`.
func isLauncher(p process) bool {
	if !hasShellName(p.name) {
		return slices.Contains(launchers, p.name)
	}
	file, _ := shellScript(Arguments(p.pid))
	return file == ""
}

func isFilter(p process) bool { return slices.Contains(filters, p.name) && !followsFile(p) }

func followsFile(p process) bool {
	return p.name == "tail" && slices.ContainsFunc(words(p), func(arg string) bool {
		return strings.HasPrefix(arg, "--follow") || strings.HasPrefix(arg, "-") && strings.ContainsAny(arg, "fF")
	})
}

// followsProcess reports whether p is `tail --pid`, which ends when that process does.
func followsProcess(p process) bool {
	return p.name == "tail" && slices.ContainsFunc(words(p), func(arg string) bool { return strings.HasPrefix(arg, "--pid") })
}

// followsStream reports whether p is a client that prints events until it is stopped.
func followsStream(p process) bool {
	signs, known := followers[p.name]
	if !known {
		return false
	}
	args := words(p)
	logs := slices.Index(args, "logs")
	followsLogs := logs >= 0 && slices.Contains(args[logs:], "-f") // elsewhere, -f names a file
	return signs == nil || followsLogs ||
		slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(signs, strings.ToLower(arg)) })
}

// hasWatchFlag reports whether p was told to watch files, which it may do by polling.
func hasWatchFlag(p process) bool {
	args := words(p)
	return slices.Contains(args, "--watch") || slices.Contains(args, "--watchAll") || slices.Contains(args, "-w") && nameFrom(args) == "tsc"
}

// isWatcher reports whether p is a program that usually watches files.
func isWatcher(p process) bool {
	args := words(p)
	runsOnce := slices.Contains(args, "run") || slices.Contains(args, "--run")
	return followsFile(p) || slices.Contains(watchers, nameFrom(args)) && !runsOnce
}

// runsTests reports whether p is a test runner, or a command such as `go test`.
func runsTests(p process) bool {
	args := words(p)
	return slices.Contains(testRunners, nameFrom(args)) || slices.Contains(args, "--test") ||
		slices.Contains(args[1:min(len(args), 3)], "test")
}

// timeoutOf returns the time that p allows its command if it is timeout(1), and otherwise 0.
func timeoutOf(p process) time.Duration {
	if p.name != "timeout" && p.name != "gtimeout" {
		return 0
	}
	args := words(p)
	for i := 1; i < len(args); i++ {
		if slices.Contains([]string{"-s", "--signal", "-k", "--kill-after"}, args[i]) {
			i++
		} else if !strings.HasPrefix(args[i], "-") {
			return parseInterval(args[i])
		}
	}
	return 0
}

// sleepOf returns the time that sleep(1) was given.
func sleepOf(p process) time.Duration {
	args := words(p)
	return parseInterval(args[len(args)-1])
}

var intervalUnits = map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour}

// parseInterval reads a time as sleep and timeout do. It returns 0 for anything else.
func parseInterval(text string) time.Duration {
	unit := time.Second
	if text != "" {
		if given, ok := intervalUnits[text[len(text)-1]]; ok {
			text, unit = text[:len(text)-1], given
		}
	}
	count, _ := strconv.ParseFloat(text, 64)
	const year = 365 * 24 * time.Hour // stands for "infinity"
	return time.Duration(min(count*float64(unit), float64(year)))
}
