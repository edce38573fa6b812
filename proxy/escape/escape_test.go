package escape

import (
	"reflect"
	"strings"
	"testing"
)

func TestVisible(t *testing.T) {
	for output, want := range map[string]string{
		"a\x1b[1;31mb\x1b[0m\r\n": "ab\n", "a\x1b]0;title\ab\x1b]8;;x\x1b\\c": "abc", "a\x1b7b\x1b(Bc": "abBc", "a\rb\ac": "a\nbc",
		"a\x1b]open\nb": "a\nb", "a\x1b[3\r\nb": "a\nb", "a\x1bé": "aé", "a\x1b]" + strings.Repeat("x", 999) + "\ab": "ab", "a\x1b": "a",
	} {
		if got := Visible([]byte(output)); got != want {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}

type collector struct{ text, all string }

func (c *collector) Text(p []byte)     { c.text, c.all = c.text+string(p), c.all+string(p) }
func (c *collector) Sequence(p []byte) { c.all += string(p) }

func FuzzLexer(f *testing.F) {
	f.Add([]byte("a\x1b[1mb\x1b]x\x1b\\c\x1b\n\x1b["), uint8(0))
	f.Fuzz(func(t *testing.T, output []byte, size uint8) {
		var whole, pieces collector
		new(Lexer).Feed(output, &whole)
		var l Lexer
		for rest := output; len(rest) > 0; rest = rest[min(len(rest), 1+int(size)):] {
			l.Feed(rest[:min(len(rest), 1+int(size))], &pieces)
		}
		if l.Flush(&pieces); pieces.all != string(output) || pieces.text != whole.text || strings.Contains(whole.text, "\x1b") {
			t.Errorf("in pieces %q, whole %q", pieces, whole)
		}
	})
}

func TestParseCSI(t *testing.T) {
	csi, ok := ParseCSI([]byte("\x1b[?7;;99999999999999999999h"))
	if !ok || csi.Private != '?' || csi.Final != 'h' || !reflect.DeepEqual(csi.Numbers(50), []int{7, 0, 50}) {
		t.Errorf("got %+v, %v", csi, csi.Numbers(50))
	}
	for _, sequence := range []string{"\x1b[", "\x1b[-5@", "\x1b[1", "\x1b[1 q", "\x1b7"} {
		if _, ok := ParseCSI([]byte(sequence)); ok {
			t.Errorf("%q is accepted", sequence)
		}
	}
}
