package arm

import "strings"

// plain marks the bytes that need no escape. The rest could mean something to a terminal, to
// readline, to history expansion or to printf, or could open a quote, comment or group.
var plain = func() (table [256]bool) {
	for c := byte(' '); c <= '~'; c++ {
		table[c] = !strings.ContainsRune("\\'\"`!%#<{(", rune(c))
	}
	return table
}()

// appendEscaped appends text as printable ASCII that $'…' and a printf format both decode, in any locale.
func appendEscaped(out []byte, text string) []byte {
	for i := range len(text) {
		switch c := text[i]; {
		case plain[c]:
			out = append(out, c)
		case c == '\n':
			out = append(out, `\n`...)
		case c == '\t':
			out = append(out, `\t`...)
		default:
			out = append(out, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		}
	}
	return out
}

// quote returns text as one word of bash's.
func quote(text string) string { return string(appendEscaped([]byte("$'"), text)) + "'" }

// singleQuote is as quote, for code that no terminal or readline will see. Bash reads it much faster.
func singleQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
