// Package script reads a command's text for what has to be known before bash runs it. The text itself goes to
// bash unchanged, and where it cannot be read, the answers are the cautious ones.
package script

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"dshell/arm"
)

const (
	// maxWhole is the length from which here-documents are taken out before parsing, and maxParsed is the most that is parsed.
	maxWhole  = 32 << 10
	maxParsed = 256 << 10
)

// A Script is what is known of a command.
type Script struct {
	// Kind tells a command that is only `exit`, which ends the shell.
	Kind arm.CommandKind
	// OnlySetsOptions says that it has only `set` and `shopt`, so that its strict mode is to last.
	OnlySetsOptions bool
	// MayExec says that it has the word that lets a program take the shell's place.
	MayExec bool
	Plan    arm.Plan

	pipelines []pipeline
}

// Read reads a command.
func Read(command string) Script {
	text := command
	if len(text) > maxWhole {
		text = withoutHereDocuments(text)
	}
	mayExec := strings.Contains(text, "exec")
	unknown := Script{MayExec: mayExec, Plan: arm.Plan{Changes: true, Steps: true, Functions: true}}
	if len(text) > maxParsed {
		return unknown
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return unknown
	}
	p := planner{source: text}
	p.statements(file.Stmts, false)
	s := Script{MayExec: mayExec, Plan: p.finish(), pipelines: p.pipelines}
	// A line can follow the text only if all of that has been parsed, and so is known to be complete.
	s.Plan.EndsInPipeline = s.Plan.Pipelines && len(text) == len(command)
	if strings.HasSuffix(strings.TrimRight(text, "\n"), `\`) {
		s.Plan = arm.Plan{Changes: true} // bash 3.2 would join the hook's text to it
	}
	if (strings.Contains(text, "<(") || strings.Contains(text, ">(")) && holdsProcessSubstitution(file) {
		s.Plan = arm.Plan{Changes: true} // bash closes it when the hook's function returns
	}

	var names []string
	for _, statement := range file.Stmts {
		names = appendNames(names, statement)
	}
	if len(names) == 1 && (names[0] == "exit" || names[0] == "logout") {
		s.Kind = arm.LastExit
	}
	s.OnlySetsOptions = len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return name != "set" && name != "shopt" })
	return s
}

// holdsProcessSubstitution reports whether a process substitution may have to stay open from one command to the next.
// That is so for any that is not part of a redirection, or of an argument of a command other than eval.
func holdsProcessSubstitution(file *syntax.File) bool {
	isEval := func(word *syntax.Word) bool { return strings.TrimPrefix(word.Lit(), `\`) == "eval" }
	usedAtOnce := map[*syntax.Word]bool{}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.Redirect:
			usedAtOnce[node.Word] = true
		case *syntax.CallExpr:
			hasEval := slices.ContainsFunc(node.Args, isEval)
			for _, word := range node.Args {
				usedAtOnce[word] = !hasEval
			}
		case *syntax.Word:
			if !usedAtOnce[node] && slices.ContainsFunc(node.Parts, isProcessSubstitution) {
				return true
			}
		}
	}
	return false
}

func isProcessSubstitution(part syntax.WordPart) bool {
	_, is := part.(*syntax.ProcSubst)
	return is
}

// appendNames appends the names of a statement's simple commands, and "" for anything else.
func appendNames(names []string, statement *syntax.Stmt) []string {
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		if command.Op == syntax.AndStmt {
			return appendNames(appendNames(names, command.X), command.Y)
		}
	case *syntax.CallExpr:
		for _, word := range command.Args {
			name := strings.TrimPrefix(word.Lit(), `\`)
			if name != "builtin" && name != "command" && !statement.Background {
				return append(names, name)
			}
		}
	}
	return append(names, "")
}

var quotedHereDocument = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^<< *['"\\](\w+)`) })

// withoutHereDocuments empties the here-documents that expand nothing, which are most of any long command.
func withoutHereDocuments(text string) string {
	var kept strings.Builder
	for {
		start := strings.Index(text, "<<")
		if start < 0 {
			return kept.String() + text
		}
		line, _, _ := strings.Cut(text[start:min(len(text), start+maxWhole)], "\n")
		lineEnd, bodyLength := start+len(line), 0
		match := quotedHereDocument().FindStringSubmatch(line)
		if match != nil {
			bodyLength = strings.Index(text[lineEnd:], "\n"+match[1]+"\n")
			if bodyLength < 0 && strings.HasSuffix(text[lineEnd:], "\n"+match[1]) {
				bodyLength = len(text[lineEnd:]) - len(match[1]) - 1
			} else if bodyLength < 0 {
				return kept.String() + text
			}
		}
		kept.WriteString(text[:lineEnd])
		text = text[lineEnd+bodyLength:]
	}
}
