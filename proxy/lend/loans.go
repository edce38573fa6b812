package lend

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
)

// MaxLoans is how many of one lender's terminals can be in use at once. It is half of what macOS has in all.
const MaxLoans = 256

// loans holds the names of the lent terminals that may still be in use. A lender keeps no terminal open and
// trusts no client, so it learns of a return from the kernel alone.
type loans struct {
	names map[string]bool
	limit int
}

func newLoans(limit int) *loans { return &loans{names: map[string]bool{}, limit: limit} }

// add counts a terminal that has just been opened. It returns false if the terminal would be one too many.
func (l *loans) add(name string) bool {
	delete(l.names, name)
	if len(l.names) >= l.limit {
		// The kernel gives out the lowest free number, so all lower numbers are in use. A missing device proves
		// nothing for them: Linux removes a device with its master, though whoever holds the slave still holds the number.
		maps.DeleteFunc(l.names, func(lent string, _ bool) bool { return numberedAfter(lent, name) && isGone(lent) })
	}
	if len(l.names) >= l.limit {
		return false
	}
	l.names[name] = true
	return true
}

// numberedAfter compares two names that differ only in the number at their end.
func numberedAfter(a, b string) bool { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) > 0 }

func isGone(device string) bool {
	_, err := os.Stat(device)
	return errors.Is(err, fs.ErrNotExist)
}
