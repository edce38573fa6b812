package printable

import (
	"strings"
	"testing"
)

func TestCuts(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{CutEnd("abcde", 5), "abcde"},
		{CutEnd("abcdef", 5), "abcd…"},
		{CutEnd("数据数据", 6), "数据…"},
		{CutEnd("e\u0301e\u0301", 2), "e\u0301e\u0301"},
		{CutStart("/home/ada/app", 8), "…ada/app"},
		{strings.Join(Wrap("one two three four", 7, 9), "|"), "one two|three|four"},
		{strings.Join(Wrap("abcdefghijkl", 4, 2), "|"), "abcd|efg…"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
