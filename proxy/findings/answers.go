package findings

import (
	"strings"
	"unicode"
)

// answerExcerpt returns all that may be shown of a command that names dshell_input or dshell_keys, or "" for any
// other command. An answer may be a password, and a malformed call can have it anywhere, as in
// `echo secret | dshell_input`. So nothing but the call's name is kept, and near misses of that name count too.
func answerExcerpt(command string) string {
	for _, stem := range []string{"dshell", "Dshell", "DSHELL"} {
		for _, rest, found := strings.Cut(command, stem); found; _, rest, found = strings.Cut(rest, stem) {
			name := answerCall(rest)
			switch {
			case name == "":
			case len(strings.TrimSpace(command[:len(command)-len(rest)])) == len(stem):
				return name + " " + ellipsis
			default:
				return ellipsis + " " + name + " " + ellipsis
			}
		}
	}
	return ""
}

// answerCall returns the call whose name goes on with text after "dshell", whatever its case and quoting, or "".
func answerCall(text string) string {
	letters := strings.Map(func(r rune) rune {
		if strings.ContainsRune(`_- '"\`, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text[:min(len(text), 16)])
	switch {
	case strings.HasPrefix(letters, "input"):
		return "dshell_input"
	case strings.HasPrefix(letters, "key"):
		return "dshell_keys"
	}
	return ""
}
