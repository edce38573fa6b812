package client

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"dshell/markers"
	"dshell/proxy/probe"
	"dshell/wrapper"
)

// A Result is how one call came back.
type Result struct {
	Text   string // as the model reads it, less the status line
	Status int

	Ended      bool // the end marker came
	Prompted   bool // the prompt came
	HandedBack bool // only the prompt came, after a note of dshell's
	Exited     bool // the shell is gone, and Status is its own, or 128 plus its fatal signal
	TimedOut   bool
}

// String returns the result as the harness words it.
func (r Result) String() string {
	var status string
	switch {
	case r.TimedOut:
		status = "[timed out]"
	case r.Exited:
		status = fmt.Sprintf("[shell exited: code %d]", r.Status)
	case r.Status != 0:
		status = fmt.Sprintf("[exit code: %d]", r.Status)
	}
	if r.Text != "" && status != "" {
		return r.Text + "\n" + status
	}
	return r.Text + status
}

// Call runs one tool call.
func (s *Session) Call(command string) Result { return s.Await(s.Send(command)) }

// Send types a call's line, and does not wait.
func (s *Session) Send(command string) wrapper.Call {
	call := wrapper.New(command, strings.ToLower(rand.Text()))
	// The harness, too, does not look at what has come between two calls.
	for n := len(s.buffer); n == len(s.buffer); {
		n, _ = unix.Read(s.fd, s.buffer)
	}
	s.output = s.output[:0]
	s.Type(call.Line() + "\r")
	return call
}

// Await waits for a call's result, until the harness would take the shell to be ready.
func (s *Session) Await(call wrapper.Call) Result {
	began, lastOutput, seen, leftInput := time.Now(), time.Now(), -1, false
	var result Result
	ready := s.pump(func(idle bool) bool {
		if len(s.output) != seen {
			lastOutput, seen = time.Now(), len(s.output)
			last := s.output[max(0, seen-4096):]
			result.Prompted = markers.EndsInPrompt(last, Prompt)
			_, _, ended := markers.FindEnd(last, call.End)
			result.Ended = result.Ended || ended
		}
		if !idle || len(s.unsent) > 0 {
			return result.Ended && result.Prompted
		}
		state := probe.Target{PID: s.PID()}.Inspect()
		waits := state.Stdin != probe.NotOnStdin
		leftInput = leftInput || !waits || state.PID != s.PID()
		// Bash drops a line without running the prompt hook. The harness would wait out its deadline.
		dropped := bytes.HasSuffix(s.output, []byte("\n"+Prompt)) && !bytes.Contains(s.output, markers.Start(call.Start))
		result.Prompted = result.Prompted || dropped
		return result.Prompted || waits && leftInput && time.Since(began) > probeAfter || result.Ended && time.Since(lastOutput) > s.options.Silence
	})
	text := visible(s.output)
	end, status, ended := markers.FindEnd([]byte(text), call.End)
	result.Ended = ended
	if ended {
		text, result.Status, s.output = text[:end], status, s.output[:0]
	} else if code, exited := s.ExitCode(); exited {
		result.Exited, result.Status = true, code
	} else {
		result.TimedOut = !ready
	}
	i := strings.LastIndex(text, call.Start+"\n")
	if i >= 0 {
		text = text[i+len(call.Start)+1:]
	}
	// The harness leaves its prompt in such a result. dshell repeats the prompt for a reader that is slow.
	for !ended && strings.HasSuffix(text, Prompt+Prompt) {
		text = strings.TrimSuffix(text, Prompt)
	}
	if body, found := strings.CutSuffix(text, "\n"+Prompt); found && !ended {
		lastLine := body[strings.LastIndexByte(body, '\n')+1:]
		result.HandedBack = strings.HasPrefix(lastLine, "dshell: ")
		if result.HandedBack {
			text, s.output = body, s.output[:0]
		}
	}
	result.Text = strings.TrimSuffix(text, "\n")
	return result
}
