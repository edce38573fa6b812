package mcp

import (
	"encoding/json"
	"strings"
	"testing"
)

// The standard decoder is the oracle. cutString may refuse only what that refuses or mends with U+FFFD.
func FuzzCutString(f *testing.F) {
	for _, seed := range []string{``, `a\n\t\"\\\/\r\b\f`, `\u00e9\ud83d\ude00é`, `\ufffd`, `\ud83d`, `\ude00\ud83d`, `\u+123`, `\u12`, `\x`, `\`, "\xff", "\xc3\\u00a9", "\t", `a"b`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, inside string) {
		data := []byte(`"` + inside + `"`)
		var want string
		valid := json.Unmarshal(data, &want) == nil
		got, rest, err := cutString(data)
		accepted := err == nil && len(rest) == 0
		if accepted && (!valid || got != want) || !accepted && valid && !strings.Contains(want, "\ufffd") {
			t.Errorf("%q gave %q, %v; want %q", data, got, err, want)
		}
	})
}
