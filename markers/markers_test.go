package markers

import (
	"bytes"
	"strings"
	"testing"
)

func TestFindEnd(t *testing.T) {
	for text, want := range map[string]int{"aE:0\r\n": 0, "E:1\nE:130\r\nx": 130, "E:' \"$st\"\r\n": -1, "E:12": -1, "E:\r\n": -1, "E:-1\n": -1, "none": -1} {
		if _, status, found := FindEnd([]byte(text), "E:"); found != (want >= 0) || found && status != want {
			t.Errorf("%q: got %d, %v", text, status, found)
		}
	}
	if at, status, _ := FindEnd(append(Start("S"), End("E:", 7)...), "E:"); at != 3 || status != 7 {
		t.Errorf("got %d at %d", status, at)
	}
}

func TestPrompt(t *testing.T) {
	prompt := string(Prompt("$ ", 1))
	for text, want := range map[string]bool{"a" + prompt: true, prompt: true, PromptIntro + "0\a\n$ ": false, prompt + "x": false, "$ ": false, prompt + "x\n$ ": false, PromptIntro + "$ ": false} {
		if EndsInPrompt([]byte(text), "$ ") != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
	if _, found := AfterPrompt([]byte("no prompt"), "$ "); found || EndsInPrompt([]byte(PromptIntro+"0\a"), "") {
		t.Error("a prompt is found where none is shown")
	}
	if after, found := AfterPrompt([]byte("$ "+prompt+"rest"+prompt), "$ "); !found || string(after) != "rest"+prompt {
		t.Errorf("got %q, %v", after, found)
	}
}

func TestWindow(t *testing.T) {
	var w Window
	var all []byte
	for i := range 200 {
		p := bytes.Repeat([]byte{byte(i)}, i*17%1500)
		w.Add(p)
		if all = append(all, p...); !bytes.HasSuffix(w.Bytes(), all[max(0, len(all)-windowSize):]) {
			t.Fatalf("after %d writes", i)
		}
	}
}

// scan returns a stream with each signal in angle brackets.
func scan(stream []byte, size int) string {
	var out strings.Builder
	s := NewScanner("T")
	for ; len(stream) > 0; stream = stream[min(size, len(stream)):] {
		s.Feed(stream[:min(size, len(stream))], func(p []byte) { out.Write(p) }, func(text string) { out.WriteString("<" + text + ">") })
	}
	return out.String()
}

func TestScanner(t *testing.T) {
	const stream = "a\x1b\x1b]7770;T;one\a\x1b]7770;U;other\a\x1b]77\x1b]7770;T;two\ab"
	for size := 1; size <= len(stream); size++ {
		if got := scan([]byte(stream), size); got != "a\x1b<one>\x1b]7770;U;other\a\x1b]77<two>b" {
			t.Errorf("pieces of %d: got %q", size, got)
		}
	}
	endless := strings.Repeat("x", 2*maxSignal)
	if got := scan([]byte("\x1b]7770;T;"+endless), 100); got != endless {
		t.Errorf("got %d bytes", len(got))
	}
}

func FuzzScanner(f *testing.F) {
	f.Add([]byte("a\x1b]7770;T;one\a\x1b]7770;T"), uint8(2))
	f.Fuzz(func(t *testing.T, stream []byte, size uint8) {
		stream = append(stream, "\a."...)
		got := scan(stream, 1+int(size))
		if want := scan(stream, len(stream)); got != want {
			t.Errorf("in pieces %q, whole %q", got, want)
		}
		if !bytes.Contains(stream, []byte(SignalIntro("T"))) && got != string(stream) {
			t.Errorf("got %q", got)
		}
	})
}

func BenchmarkScanner(b *testing.B) {
	chunk, s := bytes.Repeat([]byte("some \x1b[1mordinary\x1b[0m output, a line at a time\r\n"), 85), NewScanner("ABCDEFGHIJKLMNOP")
	b.SetBytes(int64(len(chunk)))
	for b.Loop() {
		s.Feed(chunk, func([]byte) {}, func(string) {})
	}
}
