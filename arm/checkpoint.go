package arm

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A Checkpoint is a shell's state at one moment, as __dshell_checkpoint prints it. It holds secrets.
type Checkpoint struct {
	Moment Moment
	Folder string
	// Descriptors are those that were open, dshell's and bash's own among them.
	Descriptors []int
	// Streams gives the descriptor that holds each standard stream that exec has redirected, or 0.
	Streams [3]int

	options          Options
	stack, arguments []string
	setOptions       []string
	shoptOptions     []string
	limits           string   // the output of umask and ulimit
	aliasesAndTraps  []string // statements
	variables        []variable
	functionNames    []string
	functions        []string
}

// A Moment is when a checkpoint was taken.
type Moment string

// The moments.
const (
	AtRest  Moment = "rest"  // between two calls
	AtStep  Moment = "step"  // between two commands of a call
	InLoop  Moment = "loop"  // in a long loop, after which the call takes no more
	AtDeath Moment = "death" // as the shell began to exit
)

type variable struct{ name, statement string }

// The fields of a state record. The lists of folders and of arguments stand at fieldLists, each after its length.
const (
	fieldMoment = iota
	fieldFolder
	fieldFlags
	fieldSetOptions
	fieldFrozen
	fieldStreams
	fieldLists
)

// ParseCheckpoint reads a state record, with the definitions that its frozen copy has printed, if it has one.
// It returns nil for a record that is damaged.
func ParseCheckpoint(state, definitions []byte) *Checkpoint {
	fields := strings.Split(string(state), "\x00")
	if len(fields) < fieldLists {
		return nil
	}
	c := &Checkpoint{
		Moment: Moment(fields[fieldMoment]), Folder: fields[fieldFolder],
		options: parseOptions(fields[fieldFlags], fields[fieldSetOptions]), setOptions: strings.Split(fields[fieldSetOptions], ":"),
	}
	for i, number := range strings.SplitN(fields[fieldStreams], ",", len(c.Streams)) {
		c.Streams[i], _ = strconv.Atoi(number) // most are empty
	}
	fields = fields[fieldLists:]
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
	if len(fields) != 5 {
		return nil
	}
	c.shoptOptions = slices.DeleteFunc(strings.Fields(strings.ReplaceAll(fields[0], ":", " ")), func(word string) bool { return word == "on" })
	c.limits, c.Descriptors = fields[1], numbersIn(fields[2])
	for text := fields[3]; text != ""; {
		var statement string
		statement, text = cutStatement(text)
		c.aliasesAndTraps = append(c.aliasesAndTraps, statement)
	}
	variables, functions := parseVariables(cmp.Or(fields[4], string(definitions)))
	c.variables = slices.DeleteFunc(variables, func(v variable) bool { return !carriesOver(v.name, c.Moment) })
	c.functions, c.functionNames = parseFunctions(functions)
	return c
}

// MayDefineCommands returns false only if an unparsed state record that is whole by itself has no function and no alias.
func MayDefineCommands(state []byte) bool {
	return bytes.Contains(state, []byte(" ()")) || bytes.Contains(state, []byte("alias "))
}

// Options returns the options that a successor is to have. Before is what the shell had when it was last at rest.
func (c *Checkpoint) Options(before Options) Options {
	if c.Moment == AtRest {
		return before
	}
	options := c.options.WithStrictModeOf(before)
	options.Extglob, options.Editor = slices.Contains(c.shoptOptions, "extglob"), before.Editor
	if !before.Has("T") {
		return options.WithoutTracing() // it was most likely the step hook's
	}
	return options
}

func numbersIn(text string) (numbers []int) {
	for word := range strings.FieldsSeq(text) {
		if n, err := strconv.Atoi(word); err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// ErrorsDescriptor is where dshell's shell functions keep standard error while they hide their own lines from xtrace.
const ErrorsDescriptor = 19

// StreamDescriptors are those on which a shell may keep its standard streams between calls, best first.
// Bash saves its own just above them, where they must not look like a coprocess's, from 40 to 63.
var StreamDescriptors = []int{231, 232, 233, 33, 34, 35, 27, 28, 29}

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
		next := strings.Index(body, header)
		if next >= 0 {
			end -= len(body) - strings.LastIndexByte(body[:next], '\n') - 1
		}
		definition := text[:end]
		name, text = strings.TrimPrefix(name, "function "), text[end:]
		mayBeOwn := slices.Contains(builtinFunctions, name) || strings.HasPrefix(name, "dshell_")
		if strings.HasPrefix(name, "__dshell") || mayBeOwn && strings.Contains(definition, "__dshell") {
			// Bash 3.2 lists the exported ones after the last.
			_, exports, found := strings.Cut(definition, "\ndeclare -")
			definition = ""
			if found {
				definition = "declare -" + exports
			}
		} else {
			names = append(names, name+"()")
		}
		definitions = append(definitions, definition)
	}
	return slices.DeleteFunc(definitions, func(definition string) bool { return definition == "" }), names
}

// builtinFunctions are the builtins that dshell replaces with functions.
var builtinFunctions = []string{"exit", "trap", "jobs", "kill", "wait", "disown", "fg", "bg"}

// ownVariables are those that every shell has its own of.
var ownVariables = strings.Fields(`_ BASH BASHOPTS BASHPID BASH_ALIASES BASH_ARGC BASH_ARGV BASH_ARGV0 BASH_CMDS BASH_COMMAND
	BASH_LINENO BASH_MONOSECONDS BASH_REMATCH BASH_SOURCE BASH_SUBSHELL BASH_VERSINFO BASH_VERSION BASH_XTRACEFD COMP_WORDBREAKS DIRSTACK
	EPOCHREALTIME EPOCHSECONDS EUID FUNCNAME GROUPS HISTCMD LINENO PIPESTATUS PPID PWD RANDOM SECONDS SHELLOPTS SRANDOM UID`)

// carriesOver reports whether a successor gets a variable. The EXIT action that a running call has set stays with that call.
func carriesOver(name string, moment Moment) bool {
	if strings.HasPrefix(name, "__dshell_") {
		return strings.HasPrefix(name, "__dshell_on_") || name == "__dshell_cleanup" && moment == AtRest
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
