package screen

import (
	"strings"
	"testing"
	"unicode/utf8"

	"dshell/proxy/escape"
)

type driver struct {
	*Screen
	answers string
}

func (d *driver) Sequence(p []byte) {
	answer, _ := d.Screen.Sequence(p)
	d.answers += string(answer)
}

// drive feeds output a byte at a time. If eager, the emulator runs after each.
func drive(output string, rows, columns int, eager bool) *driver {
	d := &driver{Screen: New(rows, columns)}
	var lexer escape.Lexer
	for _, c := range []byte(output) {
		if lexer.Feed([]byte{c}, d); eager {
			d.emulator()
		}
	}
	return d
}

func TestRender(t *testing.T) {
	for output, want := range map[string]string{
		"\x1b[2;1Hsecond\x1b[1;1Hstale\x1b[Hfirst": "first\nsecond\n",
		"old\x1b[?1049h\x1b[3;2Hx":                 "\n\n x\n",
		"完成ab\x1b[1;5HX":                           "完成Xb\n",
		"\x1b(B\x1b[1mé\xff\x1b]0;title\a.":        "é?.\n",
		"abc\x1b[2D\x1b[K\r\n1\r\n2\r\n3\r\n4":     "1\n2\n3\n4\n",
		"a\x1b[100000000I\x1b[-5@\x1b[99999999Pb":  "ab\n",
	} {
		for _, eager := range []bool{false, true} {
			if got := string(drive(output, 4, 10, eager).Render()); got != want {
				t.Errorf("%q: got %q, want %q", output, got, want)
			}
		}
	}
}

func TestActive(t *testing.T) {
	for output, want := range map[string]bool{
		"plain \x1b[1mbold\r\x1b[K\x1b[A": false, "\x1b[H\x1b[2J" + strings.Repeat("\n", 9): false, "\x1b[H\x1b[2J" + strings.Repeat("\n", 8): true, "\x1b[5;1H": true,
		"\x1b[?1049h": true, "\x1b[?47h\x1b[5;1H\x1b[?47l": false,
	} {
		if drive(output, 9, 9, false).Active() != want {
			t.Errorf("%q: want %v", output, want)
		}
	}
}

func TestQueries(t *testing.T) {
	if got := drive("ab\r\nc\x1b[6n\x1b[c\x1b[5n\x1b[>c", 0, 0, false).answers; got != "\x1b[2;2R\x1b[?1;2c\x1b[0n" {
		t.Errorf("got %q", got)
	}
}

func FuzzScreen(f *testing.F) {
	f.Add("\x1b[?1049h\x1b[9;2r\x1b[999L\x1b[500@\x1b[500P\x1b[500X完\x1b[6n\x1bM\x1b8", uint8(3), uint8(1))
	f.Fuzz(func(t *testing.T, output string, rows, columns uint8) {
		d := drive(output, int(rows%30), int(columns%90), false)
		if text := d.Render(); !utf8.Valid(text) || strings.Count(string(text), "\n") > d.rows || strings.Contains(string(text), "\x1b") {
			t.Errorf("got %q", text)
		}
	})
}
