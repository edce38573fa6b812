package call

import (
	"errors"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"dshell/wrapper"
)

// The calls that dshell answers itself.
const (
	verbCheck = "histexpand_check"
	verbInput = "dshell_input"
	verbEOF   = "dshell_eof"
	verbWait  = "dshell_wait"
	verbStop  = "dshell_stop"
)

// cutVerb returns the verb that starts command, if one does, and what follows the next character.
func cutVerb(command string) (verb, rest string) {
	command = strings.TrimLeft(command, " \t\r\n")
	for _, verb := range []string{verbCheck, verbInput, verbEOF, verbWait, verbStop} {
		if rest, found := strings.CutPrefix(command, verb); found && (rest == "" || strings.Contains(" \t\r\n;&|", rest[:1])) {
			return verb, rest[min(1, len(rest)):]
		}
	}
	return "", ""
}

var errExpansion = errors.New("the shell is busy and cannot expand TEXT. Put it in single quotes")

// parseControl checks that command is the verb alone, or dshell_input with words, and returns those joined by spaces.
func parseControl(verb, command string) (string, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return "", fmt.Errorf("the call is not well quoted (%w). Quote TEXT as for any command", err)
	}
	statement := file.Stmts[0]
	call, simple := statement.Cmd.(*syntax.CallExpr)
	if !simple || len(file.Stmts) > 1 || statement.Background || len(statement.Redirs) > 0 {
		return "", fmt.Errorf("%s must be the whole command. Send it alone, with any TEXT in quotes", verb)
	}
	if verb != verbInput && len(call.Args) > 1 {
		return "", fmt.Errorf("%s takes no arguments. Send it alone", verb)
	}
	var text strings.Builder
	for i, word := range call.Args[1:] {
		if i > 0 {
			text.WriteByte(' ')
		}
		if err := unquote(&text, word.Parts, false); err != nil {
			return "", err
		}
	}
	return text.String(), nil
}

func unquote(out *strings.Builder, parts []syntax.WordPart, inDouble bool) error {
	for _, part := range parts {
		var err error
		switch part := part.(type) {
		case *syntax.Lit:
			for i := 0; i < len(part.Value); i++ {
				if part.Value[i] == '\\' && i+1 < len(part.Value) && (!inDouble || strings.Contains("$`\"\\", part.Value[i+1:i+2])) {
					i++
				}
				out.WriteByte(part.Value[i])
			}
		case *syntax.SglQuoted:
			text := part.Value
			if part.Dollar {
				text, err = wrapper.Decode([]byte(text))
			}
			out.WriteString(text)
		case *syntax.DblQuoted:
			err = unquote(out, part.Parts, true)
		default:
			err = errExpansion
		}
		if err != nil {
			return err
		}
	}
	return nil
}
