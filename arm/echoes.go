package arm

import (
	"bytes"
	"regexp"
)

// WithoutEchoes returns output less dshell's own text, where the shell has echoed that:
// the guard's traps under `set -v`, and a fence on a terminal that echoes.
func WithoutEchoes(output []byte, token string) []byte {
	if !bytes.Contains(output, []byte(token)) {
		return output
	}
	trap := `\{ (case \$SHELLOPTS in \*errexit\*\) )?\\__dshell_.*?` + token + `.*?\} 2>/dev/null(; )?(\r?\n)?`
	return regexp.MustCompile(trap+`|\r?\n: `+token+`\r?\n`).ReplaceAll(output, nil)
}
