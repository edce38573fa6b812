package calls

import (
	"errors"
	"fmt"
	"strings"

	"dshell/proxy/output"
)

// describe words what a view of output leaves out. The path comes last, so that no full stop is taken for part of it.
func describe(o output.Omission) string {
	words := describeScreen(o)
	if words != "" {
		return notePrefix + words
	}
	var parts []string
	switch {
	case o.Lines > 0 || o.Bytes > 0:
		parts = append(parts, fmt.Sprintf("%d lines (%d bytes) are left out here", o.Lines, o.Bytes))
	case o.Redrawn:
		parts = append(parts, "redrawn lines show their last state")
	}
	if o.Escaped {
		parts = append(parts, `NULs and bytes that are not UTF-8 show as \xNN`)
	}
	if len(parts) == 0 {
		return ""
	}
	note := notePrefix + strings.Join(parts, ", and ") + "."
	switch {
	case o.Path == "" && o.Err == nil:
		return note
	case o.Err == nil:
		return note + " The whole output is in " + o.Path
	case o.SavedBytes == 0 || o.Path == "":
		return fmt.Sprintf("%s The whole output could not be saved (%v); to see more, filter the command's output.", note, cause(o.Err))
	}
	return fmt.Sprintf("%s Only the first %d bytes could be saved (%v); they are in %s", note, o.SavedBytes, cause(o.Err), o.Path)
}

// describeScreen words how a screen is shortened or incomplete, or returns "".
func describeScreen(o output.Omission) string {
	switch {
	case o.Unchanged && o.CursorRow > 0:
		return fmt.Sprintf("the screen is unchanged. The cursor is now at row %d, column %d.", o.CursorRow, o.CursorColumn)
	case o.Unchanged:
		return "the screen is unchanged."
	case o.ChangedRows:
		return "changed rows (dshell_wait 0 shows all):"
	case o.Repeats > 0:
		return fmt.Sprintf("%d more identical rows.", o.Repeats)
	case o.Dumb:
		return "this program cannot draw its whole screen under TERM=dumb. To see it, stop it and run it with TERM=xterm."
	}
	return ""
}

func cause(err error) error {
	inner := errors.Unwrap(err)
	if inner != nil {
		return inner
	}
	return err
}
