package client

import "testing"

func TestVisible(t *testing.T) {
	for output, want := range map[string]string{
		"a\x1b[1;31mb\x1b[0m\r\n": "ab\n", "a\x1b]0;title\ab\x1b]8;;x\x1b\\c": "abc", "a\x1b7b\x1b(Bc": "abBc", "a\rb\ac": "a\nbc",
		"a\x1b]open\nb": "a\nb", "a\x1b[3\r\nb": "a\nb", "a\x1bé": "aé", "a\x1b": "a",
	} {
		if got := visible([]byte(output)); got != want {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}
