// Package printable makes untrusted text safe to show on a terminal.
package printable

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns text on one line. Whatever a terminal would act on is written as in $'…'.
func Line(text string) string { return escape(text, "") }

// Lines is as Line, but keeps line breaks and tabs.
func Lines(text string) string { return escape(text, "\n\t") }

func escape(text, kept string) string {
	var out strings.Builder
	out.Grow(len(text))
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1), strings.ContainsRune(kept, r):
			out.WriteString(text[:size])
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\t':
			out.WriteString(`\t`)
		default:
			for _, c := range []byte(text[:size]) {
				fmt.Fprintf(&out, `\x%02x`, c)
			}
		}
		text = text[size:]
	}
	return out.String()
}
