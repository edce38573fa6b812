package script

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"mvdan.cc/sh/v3/syntax"

	"dshell/arm"
)

// A Failure is a stage that has failed in a pipeline that has succeeded.
type Failure struct {
	Program string // "" for a stage that is not a simple command
	Status  int

	cutAfter int // a later stage stops reading after this many lines of output; -1 if none does
}

type pipeline struct {
	stages      []stage
	isCondition bool
}

type stage struct {
	start string   // as bash prints it, less the redirections; "" if it is not a simple command
	words []string // from the program that matters on; one that is not literal is ""
}

// comparedLength is how much of a stage's text tells it from others.
const comparedLength = 60

var (
	// launchers only start the program that matters.
	launchers = []string{"timeout", "env", "sudo", "nice", "nohup", "time", "stdbuf", "command", "xargs", "npx"}
	// searchers answer "no" with status 1.
	searchers = []string{"grep", "egrep", "fgrep", "zgrep", "pgrep", "rg", "ag", "diff", "cmp", "which"}
	// brokenPipeStatuses are what programs that catch a broken pipe then exit with: most, make, Rust's and Python.
	brokenPipeStatuses = []int{1, 2, 101, 120}
)

func appendStages(stages []*syntax.Stmt, s *syntax.Stmt) []*syntax.Stmt {
	if pipe, is := s.Cmd.(*syntax.BinaryCmd); is && (pipe.Op == syntax.Pipe || pipe.Op == syntax.PipeAll) {
		return appendStages(appendStages(stages, pipe.X), pipe.Y)
	}
	return append(stages, s)
}

func newPipeline(source string, stages []*syntax.Stmt, isCondition bool) pipeline {
	p := pipeline{isCondition: isCondition}
	textOf := func(node syntax.Node) string { return source[node.Pos().Offset():node.End().Offset()] }
	for _, s := range stages {
		var next stage
		if call, isSimple := s.Cmd.(*syntax.CallExpr); isSimple {
			var texts []string
			for _, assign := range call.Assigns {
				texts = append(texts, textOf(assign))
			}
			for _, word := range call.Args {
				texts, next.words = append(texts, textOf(word)), append(next.words, word.Lit())
			}
			// Bash prints what follows a dollar sign or a line break in forms of its own.
			next.start = strings.Join(texts, " ")
			next.start = next.start[:min(len(next.start), comparedLength)]
			i := strings.IndexAny(next.start, "$`<>\\\n")
			if i >= 0 {
				next.start = next.start[:i]
			}
			next.start, next.words = " "+next.start, withoutLaunchers(next.words)
		}
		p.stages = append(p.stages, next)
	}
	return p
}

func withoutLaunchers(words []string) []string {
	for len(words) > 1 && slices.Contains(launchers, words[0]) {
		words = words[1:]
		for len(words) > 1 && (strings.Contains(words[0], "=") || strings.IndexAny(words[0], "-0123456789") == 0) {
			words = words[1:]
		}
	}
	return words
}

// ran reports whether the pipeline is the one that a record is about. Bash runs the hook for each stage that is a simple command.
func (p pipeline) ran(record arm.Pipeline) bool {
	if len(p.stages) != len(record.Statuses) {
		return false
	}
	commands := record.Commands
	for _, s := range slices.Backward(p.stages) {
		if s.start == "" {
			continue
		}
		if len(commands) == 0 || !strings.HasPrefix(" "+commands[len(commands)-1], s.start) {
			return false
		}
		commands = commands[:len(commands)-1]
	}
	return true
}

// Failures returns the failures in the recorded pipelines that are worth knowing of, each once.
func (s Script) Failures(records []arm.Pipeline) (failures []Failure) {
	for _, record := range records {
		i := slices.IndexFunc(s.pipelines, func(p pipeline) bool { return p.ran(record) })
		if i < 0 || s.pipelines[i].isCondition {
			continue
		}
		failure, found := s.pipelines[i].firstFailure(record.Statuses)
		if found && !slices.Contains(failures, failure) {
			failures = append(failures, failure)
		}
	}
	return failures
}

func (p pipeline) firstFailure(statuses []int) (Failure, bool) {
	for i, s := range p.stages {
		if !s.hasFailed(statuses[i]) {
			continue
		}
		failure := Failure{Status: statuses[i], cutAfter: -1}
		if len(s.words) > 0 && s.words[0] != "" {
			failure.Program = path.Base(s.words[0])
		}
		for _, later := range slices.Backward(p.stages[i+1:]) {
			if lines, stops := later.stopsReading(); stops {
				failure.cutAfter = lines
			}
		}
		return failure, true
	}
	return Failure{}, false
}

func (s stage) hasFailed(status int) bool {
	const xargsCommandFailed, xargsCommandKilled = 123, 125
	if status == 0 || status == 128+int(syscall.SIGPIPE) {
		return false
	}
	if len(s.words) == 0 {
		return status != 1 // a loop's last test, as often as not
	}
	name := path.Base(s.words[0])
	searches := slices.Contains(searchers, name) || name == "git" && (slices.Contains(s.words, "grep") || slices.Contains(s.words, "diff"))
	underXargs := strings.HasPrefix(s.start, " xargs")
	answersNo := searches && (status == 1 || underXargs && status == xargsCommandFailed)
	return !answersNo && (!underXargs || status != xargsCommandKilled) && !strings.HasPrefix(name, "dshell_")
}

// stopsReading reports whether the stage can end before its input does, and after how many lines of its own output.
func (s stage) stopsReading() (lines int, stops bool) {
	if len(s.words) == 0 {
		return 0, false
	}
	switch s.words[0] {
	case "head":
		for _, word := range s.words[1:] {
			if strings.HasPrefix(word, "-c") {
				return 0, true
			}
			if n, err := strconv.Atoi(strings.TrimLeft(word, "-lines=")); err == nil {
				return n, true
			}
		}
		return 10, true
	case "grep", "rg":
		return 0, slices.ContainsFunc(s.words, func(word string) bool { return strings.HasPrefix(word, "-") && strings.ContainsAny(word, "qm") })
	}
	return 0, false
}

// MayBeBrokenPipe reports whether the program may have failed only because a later stage stopped reading. It takes the call's output.
func (f Failure) MayBeBrokenPipe(output string) bool {
	if mentions(output, "Broken pipe", "BrokenPipe", "broken pipe", "EPIPE") {
		return true
	}
	wasCut := f.cutAfter >= 0 && strings.Count(output, "\n") >= f.cutAfter
	// Some programs, such as pytest, say nothing of it.
	return wasCut && slices.Contains(brokenPipeStatuses, f.Status)
}
