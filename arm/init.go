package arm

import "bytes"

const (
	initCommand = "stty -echo"
	maxInitLine = 256
)

// An InitFinder finds the end of the harness's init line, which is the session's first:
// `stty -echo`, alone or followed by more commands. The zero value is ready.
type InitFinder struct {
	line []byte
	done bool
}

// Stop notes that the session has gone on without one.
func (f *InitFinder) Stop() { f.done = true }

// Feed takes the next keys. If the init line ends in them, it returns its terminator's offset, else -1.
func (f *InitFinder) Feed(keys []byte) int {
	if f.done {
		return -1
	}
	end := bytes.IndexAny(keys, "\r\n")
	if end < 0 {
		f.line = append(f.line, keys...)
		f.done = len(f.line) > maxInitLine
		return -1
	}
	rest, found := bytes.CutPrefix(append(f.line, keys[:end]...), []byte(initCommand))
	*f = InitFinder{done: true}
	if found && (len(rest) == 0 || rest[0] == ';' && rest[len(rest)-1] != ';') {
		return end
	}
	return -1
}
