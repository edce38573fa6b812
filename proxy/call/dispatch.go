package call

import (
	"fmt"

	"dshell/histexpand"
	"dshell/internal/check"
	"dshell/internal/findings"
	"dshell/wrapper"
)

const (
	statusRefused = 125
	choices       = "Send one of these as the whole command: dshell_input 'TEXT' (types TEXT and Enter), dshell_eof, dshell_wait or dshell_stop."
)

// open starts to answer a call.
func (m *Machine) open(piece wrapper.Piece) {
	m.calls++
	text := piece.Call.Command
	m.frame = &frame{host: m.host, start: piece.Call.Start, end: piece.Call.End, record: findings.Begin(text, m.host.Now())}
	m.frame.record.Call, m.transparent = m.calls, false
	m.dispatch(piece)
	if m.frame != nil {
		m.host.Record(m.frame.record)
	}
}

func (m *Machine) dispatch(piece wrapper.Piece) {
	verb, rest := cutVerb(piece.Call.Command)
	switch {
	case piece.Cancelled:
		m.say(findings.Refused, statusInterrupted, "dshell: nothing was run, because the call was interrupted while it arrived.")
	case piece.Err != nil:
		m.frame.record.Add(findings.Unsendable)
		m.refuse(fmt.Sprintf("nothing was run, because %v. %s", piece.Err, unsendableAdvice[piece.Err]))
	case verb == verbCheck && m.options.Tool:
		m.check(rest)
	case verb != "" && verb != verbCheck:
		m.frame.record.Excerpt = verb // the rest may be a password
		m.control(verb, piece.Call.Command)
	case m.command != nil:
		m.refuse("nothing was run, because the last command is still running. " + choices)
	default:
		if result := m.judge(piece.Call); result.Refused {
			m.say(findings.Refused, statusRefused, result.Verdict.Reason(result.Shell.Version, m.options.Policy.MaxReasonChars))
		} else {
			m.deliver(piece.Call.Command)
		}
	}
}

var unsendableAdvice = map[error]string{
	wrapper.ErrNUL:     `To write that byte, use printf '\0'.`,
	wrapper.ErrTooLong: "Split it over several calls.",
}

func (m *Machine) refuse(reason string) { m.say(findings.Refused, statusRefused, "dshell: "+reason) }

// judge returns the verdict on a call. If that panics, the call proceeds.
func (m *Machine) judge(call wrapper.Call) (result check.Result) {
	defer func() {
		if fault := recover(); fault != nil {
			m.host.Record(findings.OfFault(fault, m.host.Now()))
			result = check.Result{Verdict: histexpand.Verdict{Fate: histexpand.Intact}}
		}
	}()
	result = m.options.Judge(call, m.top().history)
	m.frame.record.Judge(result.Verdict, result.Shell.Version)
	return result
}

func (m *Machine) check(command string) {
	if command == "" {
		m.say(findings.Refused, 2, "dshell: histexpand_check needs a command after it, unquoted.")
		return
	}
	call := check.Sample(command)
	result, status := m.judge(call), 0
	if result.Refused {
		status = 1
	}
	m.frame.record.Hazards = nil // nothing was at stake
	m.say(findings.Completed, status, result.Explain(call))
}
