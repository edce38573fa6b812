package calls

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"dshell/wrapper"
)

// The calls that dshell answers itself.
const (
	callCheck = "histexpand_check"
	callInput = "dshell_input"
	callKeys  = "dshell_keys"
	callEOF   = "dshell_eof"
	callWait  = "dshell_wait"
	callStop  = "dshell_stop"
	callJobs  = "dshell_jobs"
)

const blanks = " \t\r\n"

// cutName returns what follows name and the next character, if name is command's first word.
func cutName(command, name string) (rest string, found bool) {
	rest, found = strings.CutPrefix(command, name)
	return rest[min(1, len(rest)):], found && (rest == "" || strings.Contains(blanks+";&|<>", rest[:1]))
}

func cutCheck(command string) (rest string, found bool) {
	return cutName(strings.TrimLeft(command, blanks), callCheck)
}

// withoutComments returns command from its first word on.
func withoutComments(command string) string {
	for command = strings.TrimLeft(command, blanks); strings.HasPrefix(command, "#"); command = strings.TrimLeft(command, blanks) {
		_, command, _ = strings.Cut(command, "\n")
	}
	return command
}

func startsWithCall(command string) bool {
	command = withoutComments(command)
	return slices.ContainsFunc([]string{callInput, callKeys, callEOF, callWait, callStop, callJobs}, func(name string) bool {
		_, found := cutName(command, name)
		return found
	})
}

// A step is one dshell_* call.
type step struct {
	name  string
	job   int // 0 for the last
	words []string
	until *regexp.Regexp
	limit time.Duration

	links []link // the && and || after it, in order
	end   int    // the offset of the next statement
}

type link struct {
	onSuccess bool
	at        int // the offset of what follows it
}

func (s step) feeds() bool { return s.name == callInput || s.name == callKeys || s.name == callEOF }

func (s step) text() string { return strings.Join(s.words, " ") }

// next returns what bash would go on with after the call, or "".
func (s step) next(command string, succeeded bool) string {
	at := s.end
	if i := slices.IndexFunc(s.links, func(l link) bool { return l.onSuccess == succeeded }); i >= 0 {
		at = s.links[i].at
	}
	if withoutComments(command[at:]) == "" {
		return ""
	}
	return strings.TrimLeft(command[at:], blanks)
}

// parseCall reads the call that starts command.
func parseCall(command string) (s step, err error) {
	var statement *syntax.Stmt
	// After a stop the parser may still yield an error about the rest, which a range loop would panic at.
	syntax.NewParser().StmtsSeq(strings.NewReader(command))(func(next *syntax.Stmt, nextErr error) bool {
		if statement == nil && err == nil {
			statement, err = next, nextErr
		}
		return false
	})
	if err != nil {
		return s, fmt.Errorf("the call is not well quoted (%w). Quote TEXT as for any command", err)
	}
	s.end = int(statement.End().Offset())
	plain := !statement.Background
	for {
		list, isList := statement.Cmd.(*syntax.BinaryCmd)
		if !isList || list.Op != syntax.AndStmt && list.Op != syntax.OrStmt {
			break
		}
		s.links, statement = slices.Insert(s.links, 0, link{list.Op == syntax.AndStmt, int(list.OpPos.Offset()) + len("&&")}), list.X
	}
	// Errors and output come as one, so `2>&1` changes nothing.
	plain = plain && !slices.ContainsFunc(statement.Redirs, func(r *syntax.Redirect) bool { return r.N == nil || r.N.Value != "2" })
	simple, isSimple := statement.Cmd.(*syntax.CallExpr)
	if !isSimple || !plain {
		return s, errors.New("dshell's calls take no pipe, redirection or &. Send the call without, and with any TEXT in quotes")
	}
	s.name = simple.Args[0].Lit()
	for _, word := range simple.Args[1:] {
		var text strings.Builder
		if err := unquote(&text, word.Parts, false); err != nil {
			return s, err
		}
		s.words = append(s.words, text.String())
	}
	// A quoted --job is text to type.
	if len(s.words) > 0 && (!s.feeds() || simple.Args[1].Lit() != "") {
		err = s.takeJob()
	}
	if err == nil {
		err = s.takeArguments()
	}
	return s, err
}

// cutOption removes a leading --name VALUE or --name=VALUE from the words.
func (s *step) cutOption(name string) (value string, found bool) {
	if len(s.words) == 0 {
		return "", false
	}
	if value, found = strings.CutPrefix(s.words[0], name+"="); found {
		s.words = s.words[1:]
	} else if found = s.words[0] == name; found {
		value, s.words = strings.Join(s.words[1:min(2, len(s.words))], ""), s.words[min(2, len(s.words)):]
	}
	return value, found
}

func (s *step) takeJob() (err error) {
	if value, found := s.cutOption("--job"); found {
		if s.job, err = strconv.Atoi(strings.TrimPrefix(value, "%")); err != nil || s.job < 1 {
			return errors.New("--job needs a job's number, as dshell_jobs lists it")
		}
	}
	return nil
}

func (s *step) takeArguments() error {
	switch {
	case s.name == callWait:
		return s.takeWaitArguments()
	case s.name == callKeys && len(s.words) == 0:
		return errors.New("dshell_keys needs keys, as in: dshell_keys Down Enter")
	case s.name == callJobs && len(s.words) > 0:
		return errors.New("dshell_jobs takes no arguments")
	case (s.name == callEOF || s.name == callStop) && len(s.words) > 0:
		return fmt.Errorf("%s takes only --job N", s.name)
	}
	return nil
}

func (s *step) takeWaitArguments() (err error) {
	for len(s.words) > 0 {
		before := len(s.words)
		if err = s.takeJob(); err != nil {
			return err
		}
		if pattern, found := s.cutOption("--until"); found {
			if s.until, err = regexp.Compile(pattern); err != nil {
				return fmt.Errorf("--until needs a regular expression (%w)", err)
			} else if pattern == "" {
				return errors.New("--until needs a regular expression")
			}
		}
		if len(s.words) < before {
			continue
		}
		limit, err := time.ParseDuration(s.words[0] + "s")
		if strings.ContainsAny(s.words[0], "smh") {
			limit, err = time.ParseDuration(s.words[0])
		}
		if err != nil || limit < 0 || s.limit != 0 {
			return errors.New("the form is: dshell_wait [--job N] [--until REGEX] [SECONDS]")
		}
		s.limit, s.words = max(limit, time.Nanosecond), s.words[1:]
	}
	return nil
}

var errExpansion = errors.New("dshell's calls expand nothing. Put the text in single quotes")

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

// hasHereDocumentInSubstitution reports whether command is valid, and has the form that bash 3.2 can misread.
func hasHereDocumentInSubstitution(command string) (found bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return false
	}
	for outer := range syntax.Preorder(file) {
		if substitution, is := outer.(*syntax.CmdSubst); is {
			for node := range syntax.Preorder(substitution) {
				if redirect, is := node.(*syntax.Redirect); is && redirect.Hdoc != nil {
					return true
				}
			}
		}
	}
	return false
}
