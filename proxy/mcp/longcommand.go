package mcp

import (
	"bytes"
	"crypto/rand"
	"slices"
)

// minLongLine is the size from which a line's command is worth setting aside.
const minLongLine = 1 << 10

// A longCommand is a command that was taken out of its line before the line was parsed. The decoders would
// otherwise go over it a dozen times, which takes longer than bash takes to run it. The zero value holds none.
type longCommand struct {
	placeholder string // the random text that the line has in its place
	text        string
}

// setCommandAside replaces the first string that is a member named "command". It needs no knowledge of the line's
// structure: the placeholder is parsed as the command would have been, and only restore gives it a meaning.
func setCommandAside(line []byte) ([]byte, longCommand) {
	name := []byte(`"command":`)
	at := bytes.Index(line, name)
	// After a backslash, the quote would be inside a longer name.
	if len(line) < minLongLine || at < 1 || line[at-1] == '\\' {
		return line, longCommand{}
	}
	start := at + len(name)
	text, rest, err := cutString(bytes.TrimLeft(line[start:], " \t"))
	if err != nil {
		return line, longCommand{} // the usual way names the fault
	}
	long := longCommand{placeholder: rand.Text(), text: text}
	return slices.Concat(line[:start], []byte(`"`+long.placeholder+`"`), rest), long
}

// restore returns the command that a parsed one stands for.
func (l longCommand) restore(command string) string {
	if command == l.placeholder {
		return l.text
	}
	return command
}
