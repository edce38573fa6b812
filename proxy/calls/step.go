package calls

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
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
	callEnter = "dshell_enter"
	callLeave = "dshell_leave"
)

var callNames = []string{callInput, callKeys, callEOF, callWait, callStop, callJobs, callEnter, callLeave}

// A step is one dshell_* call.
type step struct {
	name  string
	job   int // 0 for the last
	words []string
	until *regexp.Regexp
	limit time.Duration // 0 for none
}

// atOnce is the limit of `dshell_wait 0`.
const atOnce = time.Nanosecond

func (s step) feeds() bool { return s.name == callInput || s.name == callKeys || s.name == callEOF }

func (s step) text() string { return strings.Join(s.words, " ") }

// parseStep reads a call's words. If the first argument was quoted, it is text to type even if it is --job.
func parseStep(words []string, firstIsQuoted bool) (step, error) {
	s := step{name: words[0], words: words[1:]}
	if !s.feeds() || !firstIsQuoted {
		if err := s.takeJob(); err != nil {
			return s, err
		}
	}
	switch s.name {
	case callWait:
		err := s.takeWaitArguments()
		return s, err
	case callKeys:
		if len(s.words) == 0 {
			return s, errors.New("dshell_keys needs keys, as in: dshell_keys Down Enter")
		}
	case callJobs, callLeave:
		if len(s.words) > 0 {
			return s, fmt.Errorf("%s takes no arguments", s.name)
		}
	case callEOF, callStop, callEnter:
		if len(s.words) == 1 && s.job == 0 && s.setJob(s.words[0]) == nil {
			s.words = nil
		}
		if len(s.words) > 0 {
			return s, fmt.Errorf("%s takes only --job N", s.name)
		}
	}
	return s, nil
}

// cutOption removes a leading --name VALUE or --name=VALUE from the words.
func (s *step) cutOption(name string) (value string, found bool) {
	switch {
	case len(s.words) == 0:
		return "", false
	case strings.HasPrefix(s.words[0], name+"="):
		value, s.words = s.words[0][len(name)+1:], s.words[1:]
	case s.words[0] != name:
		return "", false
	case len(s.words) == 1:
		s.words = nil
	default:
		value, s.words = s.words[1], s.words[2:]
	}
	return value, true
}

func (s *step) takeJob() error {
	if value, found := s.cutOption("--job"); found {
		return s.setJob(value)
	}
	return nil
}

func (s *step) setJob(word string) error {
	number, err := strconv.Atoi(strings.TrimPrefix(word, "%"))
	if err != nil || number < 1 {
		return errors.New("--job needs a job's number, as dshell_jobs lists it")
	}
	s.job = number
	return nil
}

func (s *step) takeWaitArguments() error {
	for len(s.words) > 0 {
		var err error
		switch word := s.words[0]; {
		case strings.HasPrefix(word, "--job=") || word == "--job":
			err = s.takeJob()
		case strings.HasPrefix(word, "--until=") || word == "--until":
			err = s.takePattern()
		case strings.HasPrefix(word, "%"):
			err, s.words = s.setJob(word), s.words[1:]
		default:
			err, s.words = s.setLimit(word), s.words[1:]
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *step) takePattern() (err error) {
	pattern, _ := s.cutOption("--until")
	if pattern == "" {
		return errors.New("--until needs a regular expression")
	}
	s.until, err = regexp.Compile(pattern)
	if err != nil {
		return fmt.Errorf("--until needs a regular expression (%w)", err)
	}
	return nil
}

func (s *step) setLimit(word string) error {
	if !strings.ContainsAny(word, "smh") {
		word += "s"
	}
	limit, err := time.ParseDuration(word)
	if err != nil || limit < 0 || s.limit != 0 {
		return errors.New("the form is: dshell_wait [--job N] [--until REGEX] [SECONDS]")
	}
	s.limit = max(limit, atOnce)
	return nil
}
