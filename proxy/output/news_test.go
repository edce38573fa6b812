package output

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestNews(t *testing.T) {
	trace := "/app/a.js:3\n\nSyntaxError: bad\n" + each("    at frame %d\n", 9) + "\nNode.js v24\n"
	for name, steps := range map[string][]step{
		"lines":      {{"a\n\n b \n", "2 [a| b]"}, {"", "0 []"}, {" \n\n", "0 []"}, {"a\n", "1 [a]"}},
		"unfinished": {{"Name? ", "1 [Name?]"}, {"Ada\n", "1 [Name? Ada]"}},
		"progress":   {{each("\r%d%%", 50), "1 [50%]"}, {"\r51%", "1 [51%]"}, {"\r51%", "0 []"}},
		"scrolled":   {{each("a%d\n", 30), "30 [a26|a27|a28|a29|a30]"}, {each("b%d\n", 70), "70 [b66|b67|b68|b69|b70]"}},
		"bulk":       {{"a\n", "1 [a]"}, {each("%d\n\n", 90000), "90000 [89996|89997|89998|89999|90000]"}, {"b\n", "1 [b]"}},
		"trace":      {{trace, "12 [/app/a.js:3|SyntaxError: bad|    at frame 9|Node.js v24]"}},
		"long":       {{strings.Repeat("x", 500), "1 [" + strings.Repeat("x", 58) + "…]"}},
		"screen":     {{alternate + "a\nb\nc", "3 [a|b|c]"}, {"\x1b[2;1HB", "1 [B]"}},
	} {
		log, silent := newLog(t, newStore(t), 2000), newLog(t, newStore(t), 2000)
		for i, step := range steps {
			send(log, step.printed, 4096)
			send(silent, step.printed, 4096)
			news := log.News(60)
			if got := fmt.Sprintf("%d [%s]", news.Lines, strings.Join(news.Last, "|")); got != step.want {
				t.Errorf("%s, step %d: got %q, want %q", name, i+1, got, step.want)
			}
		}
		if got, want := brief(log.Read(2000, true, describe)), brief(silent.Read(2000, true, describe)); got != want {
			t.Errorf("%s: News changed the View to %q from %q", name, got, want)
		}
		send(log, "\x1b[m", 4096)
		if news := log.News(60); news.Lines != 0 {
			t.Errorf("%s: got %+v after a Read", name, news)
		}
	}
}

func TestWordScansAgreeWithByteScans(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		text := make([]byte, random.IntN(40))
		for i := range text {
			text[i] = "\n\n  \t\va!\x01\x7f"[random.IntN(10)]
		}
		blank := 0
		for i, line := range bytes.SplitAfter(text, lineBreak) {
			if i > 0 && bytes.HasSuffix(line, lineBreak) && isBlank(line) {
				blank++
			}
		}
		if got := blankLines(text); got != blank {
			t.Fatalf("%q has %d blank lines, not %d", text, blank, got)
		}
		stop := "\x00\a\b\r\x0e\x0f\x1b\xff"[random.IntN(8)]
		if got := textLength(append(append(text, stop), "12345678"...)); got != len(text) {
			t.Fatalf("%q before %q is taken for %d bytes of text", text, stop, got)
		}
	}
}
