package calls

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"dshell/proxy"
	"dshell/wrapper"
)

// The dshell_* calls are commands in the shell; see requests.go. But those that start a command, with plain words,
// are carried out here. That needs no shell, so it reaches a busy or remote one, and costs a job no successor.

// What follows a call that has used up the time still gets minStep, within maxOvertime in all.
const minStep, maxOvertime = time.Second, 5 * time.Second

const blanks = " \t\r\n"

// A leadingCall is a dshell_* call with only others before it in its command.
type leadingCall struct {
	words         []string
	firstIsQuoted bool
	start, end    int                   // its offsets in the command
	operator      syntax.BinCmdOperator // && or || before it, or 0
}

// carryOutLeading carries out the calls that start command. If bash has more to do, it returns
// the whole command, with each of those calls replaced by a command that has its status.
func (c *call) carryOutLeading(ctx context.Context, command string) (rest string, more bool) {
	calls, isAll := leadingCalls(command)
	steps := make([]step, len(calls))
	for i, call := range calls {
		var err error
		steps[i], err = parseStep(call.words, call.firstIsQuoted)
		if err != nil {
			c.refuse(malformedNote(err))
			return "", false
		}
	}
	var replaced strings.Builder
	latest, status, copied := c.deadline.Add(maxOvertime), 0, 0
	for i, call := range calls {
		isSkipped := call.operator == syntax.AndStmt && status != 0 || call.operator == syntax.OrStmt && status == 0
		if !isSkipped {
			c.beginNextPart(latest)
			c.tellStart()
			c.callFollows = i+1 < len(calls)
			spared := 0
			if c.callFollows || !isAll {
				spared = c.room / 2 // what follows needs room too
			}
			c.room -= spared
			status = c.carryOut(ctx, steps[i])
			c.room, c.step, c.callFollows = c.room+spared, step{}, false
		}
		if c.SessionOver || ctx.Err() != nil {
			return "", false
		}
		// The line breaks keep $LINENO right.
		breaks := strings.Repeat("\n", strings.Count(command[call.start:call.end], "\n"))
		fmt.Fprintf(&replaced, "%s(%sexit %d)", command[copied:call.start], breaks, status)
		copied = call.end
	}
	if len(calls) == 0 {
		return command, true
	}
	if isAll || onlyFollows(command[copied:], status) {
		return "", false
	}
	c.beginNextPart(latest)
	return replaced.String() + command[copied:], true
}

// onlyFollows reports whether rest, which follows a command with that status, is one && or || list that bash would skip whole.
func onlyFollows(rest string, status int) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(": "+rest), "")
	if err != nil || len(file.Stmts) != 1 {
		return false
	}
	parts := appendParts(nil, file.Stmts[0], 0)[1:]
	return !slices.ContainsFunc(parts, func(p part) bool { return (p.operator == syntax.AndStmt) == (status == 0) })
}

// beginNextPart closes what the reply says of the last call, if there was one, since its status is no longer the result's.
func (c *call) beginNextPart(latest time.Time) {
	if c.State == "" {
		return
	}
	if c.State == proxy.Exited && !c.Refused && c.Job != 0 {
		c.note(jobStatusNote(c.Job, c.Status))
	}
	next := time.Now().Add(minStep)
	if !c.deadline.IsZero() && next.After(c.deadline) && next.Before(latest) {
		c.deadline = next
	}
	c.Job, c.Refused = 0, false
}

// A part is a command of an && or || list, with the operator before it.
type part struct {
	*syntax.Stmt
	operator syntax.BinCmdOperator
}

func appendParts(parts []part, s *syntax.Stmt, operator syntax.BinCmdOperator) []part {
	list, isList := s.Cmd.(*syntax.BinaryCmd)
	if !isList || s.Background || list.Op != syntax.AndStmt && list.Op != syntax.OrStmt {
		return append(parts, part{s, operator})
	}
	return appendParts(appendParts(parts, list.X, operator), list.Y, list.Op)
}

// leadingCalls returns the calls that start command, and whether they are all of it.
func leadingCalls(command string) (calls []leadingCall, isAll bool) {
	if !strings.HasPrefix(withoutComments(command), "dshell_") {
		return nil, false
	}
	isAll = true
	// After a stop the parser may still yield an error about the rest, which a range loop would panic at.
	syntax.NewParser().StmtsSeq(strings.NewReader(command))(func(statement *syntax.Stmt, err error) bool {
		if err != nil || !isAll {
			isAll = false
			return false
		}
		for _, p := range appendParts(nil, statement, 0) {
			call, isCall := plainCall(p)
			if !isCall {
				isAll = false
				return false
			}
			calls = append(calls, call)
		}
		return true
	})
	return calls, isAll
}

func plainCall(p part) (call leadingCall, isCall bool) {
	simple, isSimple := p.Cmd.(*syntax.CallExpr)
	if !isSimple || p.Background || p.Negated || len(simple.Assigns) > 0 || !slices.Contains(callNames, simple.Args[0].Lit()) {
		return call, false
	}
	call = leadingCall{start: int(p.Pos().Offset()), end: int(simple.End().Offset()), operator: p.operator}
	for _, r := range p.Redirs {
		// Errors and output come as one, so `2>&1` changes nothing.
		if r.N == nil || r.N.Value != "2" || r.Op != syntax.DplOut || r.Word.Lit() != "1" {
			return call, false
		}
		call.end = max(call.end, int(r.End().Offset()))
	}
	for _, word := range simple.Args {
		var text strings.Builder
		if !unquote(&text, word.Parts, false) {
			return call, false
		}
		call.words = append(call.words, text.String())
	}
	call.firstIsQuoted = len(simple.Args) > 1 && simple.Args[1].Lit() == ""
	return call, true
}

// unquote writes a word's text, and returns false if that takes an expansion. A pattern stays as it is.
func unquote(out *strings.Builder, parts []syntax.WordPart, inDouble bool) bool {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			for i := 0; i < len(part.Value); i++ {
				if part.Value[i] == '\\' && i+1 < len(part.Value) && (!inDouble || strings.Contains("$`\"\\", part.Value[i+1:i+2])) {
					i++
				}
				out.WriteByte(part.Value[i])
			}
		case *syntax.SglQuoted:
			text, err := part.Value, error(nil)
			if part.Dollar {
				text, err = wrapper.Decode([]byte(text))
			}
			out.WriteString(text)
			if err != nil {
				return false
			}
		case *syntax.DblQuoted:
			if !unquote(out, part.Parts, true) {
				return false
			}
		default:
			return false
		}
	}
	return true
}

// withoutComments returns command from its first word on.
func withoutComments(command string) string {
	command = strings.TrimLeft(command, blanks)
	for strings.HasPrefix(command, "#") {
		_, command, _ = strings.Cut(command, "\n")
		command = strings.TrimLeft(command, blanks)
	}
	return command
}
