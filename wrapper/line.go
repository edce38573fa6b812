// Package wrapper recognises, decodes and builds the line that a harness types for each tool call:
//
//	printf '%s\n' $'START'; eval -- $'COMMAND'; st=$?; printf '%s%s\n' $'END' "$st"
//
// The markers and the variable's name are free. It does no I/O.
package wrapper

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

// MaxCommand is the size in bytes of the longest command that is accepted.
const MaxCommand = 16 << 20

const (
	opening     = `printf '%s\n' $'`
	evalOpening = `'; eval -- $'`
	endOpening  = `=$?; printf '%s%s\n' $'`

	// maxEdge bounds the text on either side of the command.
	maxEdge = 2048
)

var (
	// ErrNotWrapper reports a line of another shape.
	ErrNotWrapper = errors.New("not a wrapper line")
	// ErrTooLong reports a command past MaxCommand.
	ErrTooLong = fmt.Errorf("the command is longer than the limit of %d MiB", MaxCommand>>20)
	// ErrNUL reports a command that bash cannot hold.
	ErrNUL = errors.New("the command contains a NUL byte, which bash cannot hold")
)

// A Call is a decoded wrapper line.
type Call struct {
	Start, End string // the markers
	Variable   string // holds the status
	Command    string
}

// New returns the call that the published harness makes for command, with the given nonce.
func New(command, nonce string) Call {
	return Call{
		Start:    "__DSH_PERSISTENT_BASH_START_" + nonce + "__",
		End:      "__DSH_PERSISTENT_BASH_END_" + nonce + ":",
		Variable: "__dsh_persistent_bash_status",
		Command:  command,
	}
}

// Parts returns the call's line in three parts: before, inside and after the command's quotes.
func (c Call) Parts() (head, body, tail string) {
	head = `printf '%s\n' ` + Quote(c.Start) + `; eval -- $'`
	tail = `'; ` + c.Variable + `=$?; printf '%s%s\n' ` + Quote(c.End) + ` "$` + c.Variable + `"`
	return head, harnessEscapes.Replace(c.Command), tail
}

// Line returns the line that the harness types, without its CR.
func (c Call) Line() string {
	head, body, tail := c.Parts()
	return head + body + tail
}

// Check returns ErrTooLong or ErrNUL for a command that cannot be run exactly.
func Check(command string) error {
	switch {
	case len(command) > MaxCommand:
		return ErrTooLong
	case strings.IndexByte(command, 0) >= 0:
		return ErrNUL
	}
	return nil
}

// Parse decodes a line that has no terminator.
func Parse(line []byte) (Call, error) {
	call, body, err := parseEdges(line)
	if err != nil {
		return Call{}, err
	}
	call.Command, err = Decode(body)
	if err != nil {
		return Call{}, ErrNotWrapper
	}
	return call, nil
}

// parseEdges decodes all but the command, and returns that still quoted.
func parseEdges(line []byte) (call Call, body []byte, err error) {
	head, _ := matchHead(line)
	if head == 0 {
		return Call{}, nil, ErrNotWrapper
	}
	from := max(head, len(line)-maxEdge)
	assignment, printed, found := cutLast(line[from:], endOpening)
	rest, variable, named := cutLast(assignment, `'; `)
	end, closed := bytes.CutSuffix(printed, []byte(`' "$`+string(variable)+`"`))
	if !found || !named || !closed || !isName(variable) {
		return Call{}, nil, ErrNotWrapper
	}
	call.Variable = string(variable)
	call.Start, err = Decode(line[len(opening) : head-len(evalOpening)])
	if err == nil {
		call.End, err = Decode(end)
	}
	if err != nil {
		return Call{}, nil, ErrNotWrapper
	}
	return call, line[head : from+len(rest)], nil
}

// matchHead returns the length of the line's text up to the command. If that is 0,
// possible says whether more bytes could still complete it.
func matchHead(line []byte) (length int, possible bool) {
	if !agrees(line, opening) {
		return 0, false
	}
	for i := len(opening); i < min(len(line), maxEdge); i++ {
		switch line[i] {
		case '\\':
			i++
		case '\'':
			if bytes.HasPrefix(line[i:], []byte(evalOpening)) {
				return i + len(evalOpening), true
			}
			return 0, agrees(line[i:], evalOpening)
		}
	}
	return 0, len(line) < maxEdge
}

// agrees reports whether one of the two is a prefix of the other.
func agrees(p []byte, s string) bool {
	n := min(len(p), len(s))
	return string(p[:n]) == s[:n]
}

func cutLast(p []byte, separator string) (before, after []byte, found bool) {
	i := bytes.LastIndex(p, []byte(separator))
	if i < 0 {
		return nil, nil, false
	}
	return p[:i], p[i+len(separator):], true
}

func isName(name []byte) bool {
	for i, c := range name {
		letter := c == '_' || c|0x20 >= 'a' && c|0x20 <= 'z'
		if !letter && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return len(name) > 0
}
