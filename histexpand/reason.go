package histexpand

import (
	"fmt"
	"strings"
	"unicode/utf16"
)

const advice = "Send `set +o histexpand`, then the same command again."

// Effect says in words what the given bash would do to the line.
func (v Verdict) Effect(version Version) string {
	verb := map[Fate]string{Intact: "leave alone", Dropped: "drop", Rewritten: "rewrite", Lost: "drop or rewrite"}[v.Fate]
	return fmt.Sprintf("history expansion in bash %s would %s this command", version, verb)
}

// Places returns a line for each of the first n designators, and one that counts the rest.
func (v Verdict) Places(n int) string {
	var text strings.Builder
	n = min(n, len(v.Designators))
	for _, d := range v.Designators[:n] {
		fmt.Fprintf(&text, "  line %d, column %d: %s\n", d.Line, d.Column, d.Text)
	}
	if n > 0 && v.Count > n {
		fmt.Fprintf(&text, "  and %d more\n", v.Count-n)
	}
	return text.String()
}

// Reason returns a refusal's text in at most limit UTF-16 units. The advice is the last thing to go.
func (v Verdict) Reason(version Version, limit int) string {
	// No place takes fewer than 20 units.
	for n := min(len(v.Designators), limit/20); n >= 0; n-- {
		text := "dshell: nothing was run, because " + v.Effect(version) + ".\n" + v.Places(n) + advice
		if len(utf16.Encode([]rune(text))) <= limit {
			return text
		}
	}
	const brief = "dshell: history expansion; send set +o histexpand, then retry."
	return brief[:min(len(brief), limit)]
}
