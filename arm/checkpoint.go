package arm

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A Checkpoint is a shell's state between two commands, as __dshell_checkpoint prints it. It holds secrets.
type Checkpoint struct {
	Folder string
	Jobs   []BackgroundJob
	// Redirected says that its standard streams are, by exec.
	Redirected bool

	stack, arguments []string
	setOptions       []string
	shoptOptions     []string
	limits           string   // the output of umask and ulimit
	aliasesAndTraps  []string // statements
	variables        []variable
	functionNames    []string
	functions        []string
}

// StandsFor returns the id of the job that j is a stand-in for, or 0.
func (j BackgroundJob) StandsFor() (pid int) {
	_, _ = fmt.Sscanf(j.Text, "dshell_stand_in %d", &pid)
	return pid
}

type variable struct{ name, statement string }

// LastCheckpoint returns the last whole checkpoint in what a shell has printed, or nil.
func LastCheckpoint(printed []byte, token string) (checkpoint []byte) {
	start, end := []byte("\x00"+token+"\x00"), []byte("\x00"+token+".\x00")
	for {
		before, after, ended := bytes.Cut(printed, end)
		if !ended {
			return checkpoint
		}
		// An interrupt may have cut earlier ones short. Searching forwards is many times faster.
		for started := true; started; {
			if _, before, started = bytes.Cut(before, start); started {
				checkpoint = before
			}
		}
		printed = after
	}
}

// ParseCheckpoint reads what LastCheckpoint has found. It returns nil for one that is damaged.
func ParseCheckpoint(raw []byte) *Checkpoint {
	fields := strings.Split(string(raw), "\x00")
	c := &Checkpoint{Folder: fields[0]}
	fields = fields[1:]
	for _, list := range []*[]string{&c.stack, &c.arguments} {
		if len(fields) == 0 {
			return nil
		}
		n, err := strconv.Atoi(fields[0])
		if err != nil || n < 0 || n >= len(fields) {
			return nil
		}
		*list, fields = fields[1:1+n], fields[1+n:]
	}
	if len(fields) != 7 {
		return nil
	}
	c.setOptions, c.limits, c.Jobs = strings.Split(fields[0], ":"), fields[2], parseJobs(fields[3], fields[4])
	c.shoptOptions = slices.DeleteFunc(strings.Fields(strings.ReplaceAll(fields[1], ":", " ")), func(word string) bool { return word == "on" })
	for text := fields[5]; text != ""; {
		var statement string
		statement, text = cutStatement(text)
		c.aliasesAndTraps = append(c.aliasesAndTraps, statement)
	}
	variables, functions := parseVariables(fields[6])
	for _, v := range variables {
		if v.name == "__dshell_redirected" {
			c.Redirected = strings.ContainsAny(v.statement, "123456789")
		} else if carriesOver(v.name) {
			c.variables = append(c.variables, v)
		}
	}
	c.functions, c.functionNames = parseFunctions(functions)
	return c
}

// KeepsStreams reports whether fd is one on which the shell may keep a standard stream.
func KeepsStreams(fd int) bool {
	return slices.Contains([]int{231, 232, 233, 57, 58, 59, 27, 28, 29}, fd)
}

var patterns = sync.OnceValue(func() (p struct{ variable, limit *regexp.Regexp }) {
	p.variable = regexp.MustCompile(`^(?:(?:declare|export|readonly) (?:-\S+ )*)?([A-Za-z_]\w*)(?:=|\n|$)`)
	p.limit = regexp.MustCompile(`(-\w)\) (\w+)`)
	return p
})

// parseVariables returns the variables that start text, and the rest of text.
func parseVariables(text string) (variables []variable, rest string) {
	seen := map[string]int{} // by index
	for text != "" {
		statement, after := cutStatement(text)
		match := patterns().variable.FindStringSubmatch(statement[:min(len(statement), 512)])
		if match == nil && strings.HasSuffix(statement, " () ") {
			break
		}
		text = after
		if match == nil {
			continue
		}
		name := match[1]
		if i, again := seen[name]; !again {
			seen[name] = len(variables)
			variables = append(variables, variable{name, statement})
		} else if strings.HasPrefix(statement, name+"=$'") {
			// Bash 3.2 lists it twice: with attributes, and then with control characters as they really are.
			attributes, _, _ := strings.Cut(variables[i].statement, name+"=")
			variables[i].statement = attributes + statement
		}
	}
	return variables, text
}

// parseFunctions cuts the output of `declare -f` before each line that looks like the start of a function.
// It leaves out dshell's own, which name one shell's pipes.
func parseFunctions(text string) (definitions, names []string) {
	const header = " () \n{ \n"
	for text != "" {
		name, body, _ := strings.Cut(text, header)
		end := len(text)
		if next := strings.Index(body, header); next >= 0 {
			end -= len(body) - strings.LastIndexByte(body[:next], '\n') - 1
		}
		definition := text[:end]
		name, text = strings.TrimPrefix(name, "function "), text[end:]
		if strings.HasPrefix(name, "__dshell") || slices.Contains(ownFunctions, name) && strings.Contains(definition, "__dshell") {
			// Bash 3.2 lists the exported ones after the last.
			_, definition, _ = strings.Cut(definition, "\n}")
			_, definition, _ = strings.Cut(definition, "\n")
		} else {
			names = append(names, name+"()")
		}
		definitions = append(definitions, definition)
	}
	return slices.DeleteFunc(definitions, func(definition string) bool { return definition == "" }), names
}

var ownFunctions = []string{"exit", "trap", "dshell_stand_in"}

// ownVariables are those that every shell has its own of.
var ownVariables = strings.Fields(`_ BASH BASHOPTS BASHPID BASH_ALIASES BASH_ARGC BASH_ARGV BASH_ARGV0 BASH_CMDS BASH_COMMAND
	BASH_LINENO BASH_MONOSECONDS BASH_REMATCH BASH_SOURCE BASH_SUBSHELL BASH_VERSINFO BASH_VERSION BASH_XTRACEFD COMP_WORDBREAKS DIRSTACK
	EPOCHREALTIME EPOCHSECONDS EUID FUNCNAME GROUPS HISTCMD LINENO PIPESTATUS PPID PWD RANDOM SECONDS SHELLOPTS SRANDOM UID`)

func carriesOver(name string) bool {
	if strings.HasPrefix(name, "__dshell_") {
		return strings.HasPrefix(name, "__dshell_on_") || name == "__dshell_cleanup"
	}
	return !slices.Contains(ownVariables, name)
}

// cutStatement cuts text at the first line break that is outside bash's quotes.
func cutStatement(text string) (statement, rest string) {
	var closer byte // of the open quote; '$' stands for that of $'…'
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && closer != '\'':
			i++
		case closer != 0:
			if c == closer && c != '$' || closer == '$' && c == '\'' {
				closer = 0
			}
		case c == '$' && strings.HasPrefix(text[i+1:], "'"):
			closer = '$'
			i++
		case c == '\'' || c == '"':
			closer = c
		case c == '\n':
			return text[:i], text[i+1:]
		}
	}
	return text, ""
}

// MissingFrom returns the names of the variables and functions that c has and other has not.
func (c *Checkpoint) MissingFrom(other *Checkpoint) (names []string) {
	has := map[string]bool{}
	for _, name := range other.names() {
		has[name] = true
	}
	return slices.DeleteFunc(c.names(), func(name string) bool { return has[name] || strings.HasPrefix(name, "__dshell") })
}

func (c *Checkpoint) names() (names []string) {
	for _, v := range c.variables {
		names = append(names, v.name)
	}
	return append(names, c.functionNames...)
}
