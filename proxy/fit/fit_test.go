package fit

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"dshell/proxy/escape"
)

func newStore(t testing.TB) *Store {
	return &Store{Folders: []string{filepath.Join(t.TempDir(), "kept")}, MaxFile: MaxFile, MaxTotal: MaxTotal}
}

// fitted returns the result for what a command prints through a terminal. If eager, text is released after each piece.
func fitted(store *Store, printed string, limit, size int, eager bool) string {
	output := New(limit, store)
	output.AddsCR = true
	var lexer escape.Lexer
	var result []byte
	for rest := []byte(strings.ReplaceAll(printed, "\n", "\r\n")); len(rest) > 0; rest = rest[min(size, len(rest)):] {
		if lexer.Feed(rest[:min(size, len(rest))], output); eager {
			result = append(result, output.Release(limit/3)...)
		}
	}
	lexer.Flush(output)
	return string(append(result, output.Finish(limit)...))
}

var note = regexp.MustCompile(`(?m)^dshell: .* in (/.*)\n`)

func numbered(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintln(&text, i)
	}
	return text.String()
}

func TestOutputThatFitsIsUntouched(t *testing.T) {
	store := newStore(t)
	for printed, want := range map[string]string{
		"a\rb\r": "a\nb\n", "a\r\nb\r\r\n": "a\nb\n\n", "\x1b[1ma\x1b[0m\b\a": "a\b", "\xff\x00": "\xff\x00",
		strings.Repeat("😀", 250) + "\n": strings.Repeat("😀", 250) + "\n", strings.Repeat("完", 500) + "\n": strings.Repeat("完", 500) + "\n",
		strings.Repeat("\x1b[0m", 99_999) + "a": "a",
	} {
		for _, size := range []int{1, 3, 4096} {
			if got := fitted(store, printed, 500, size, size == 3); got != want {
				t.Errorf("%.40q in pieces of %d: got %.80q", printed, size, got)
			}
		}
	}
	if files, _ := os.ReadDir(store.Folders[0]); len(files) > 0 {
		t.Errorf("%d files are left", len(files))
	}
}

func TestLongOutputKeepsBothEnds(t *testing.T) {
	for _, n := range []int{600, 3000, 90_000} {
		for _, eager := range []bool{false, true} {
			printed := numbered(n)
			got := fitted(newStore(t), printed, 2000, 1000, eager)
			parts := regexp.MustCompile(`^([\d\n]+\n)dshell: (\d+) lines \((\d+) bytes\) .* in (/.*)\n([\d\n]+)$`).FindStringSubmatch(got)
			if parts == nil || len(got) > 2000-20 || len(got) < 1800 {
				t.Fatalf("%d lines: got %d bytes, %q", n, len(got), got)
			}
			start, end := parts[1], parts[5]
			left, isEnd := strings.CutSuffix(strings.TrimPrefix(printed, start), "\n"+end)
			if !isEnd || parts[2] != strconv.Itoa(strings.Count(left, "\n")+1) || parts[3] != strconv.Itoa(len(left)+1) {
				t.Errorf("%d lines: got %q", n, got)
			}
			if whole, _ := os.ReadFile(parts[4]); string(whole) != printed {
				t.Errorf("%d lines: the file has %d bytes", n, len(whole))
			}
		}
	}
}

func TestRedrawsCollapse(t *testing.T) {
	for frame, want := range map[string]string{
		"\r%d%%":                   "999%",
		"%d%%\r":                   "999%",
		"\x1b[2K\x1b[1G%d":         "999",
		"%3d\b\b\b":                "",
		"\x1b[2A\ra %d\nb %[1]d\n": "a 999\nb 999\n",
		"\x1b[2A\ra %d\r\x1b[2B":   "a 999\nb\n",
	} {
		printed := "start\n"
		if strings.Contains(frame, "[2A") {
			printed += "a\nb\n"
		}
		for i := range 1000 {
			printed += fmt.Sprintf(frame, i)
		}
		got := fitted(newStore(t), printed+"\nend", 1000, 7, false)
		if !note.MatchString(got) || note.ReplaceAllString(got, "") != "start\n"+want+"\nend" {
			t.Errorf("%q: got %q", frame, got)
		}
	}
}

func TestCaps(t *testing.T) {
	store := newStore(t)
	store.MaxFile, store.MaxTotal = 5000, 12_000
	var paths []string
	for range 4 {
		got := fitted(store, numbered(9000), 1000, 4096, false)
		if !strings.Contains(got, "Only the first 5000 bytes") || !strings.HasSuffix(got, "\n8999\n") {
			t.Fatalf("got %q", got)
		}
		paths = append(paths, note.FindStringSubmatch(got)[1])
	}
	if kept, _ := filepath.Glob(store.Folders[0] + "/*"); strings.Join(kept, " ") != strings.Join(paths[2:], " ") {
		t.Errorf("kept %v of %v", kept, paths)
	}
	store.Remove()
	if got := fitted(store, numbered(900), 1000, 4096, false); !strings.Contains(got, "The whole output is in") {
		t.Errorf("after the folder was removed: %q", got)
	}
}

func TestFolderThatIsNotOurs(t *testing.T) {
	store := newStore(t)
	if err := os.Symlink(t.TempDir(), store.Folders[0]); err != nil {
		t.Fatal(err)
	}
	if got := fitted(store, numbered(900), 1000, 4096, false); !strings.Contains(got, "could not be saved (permission denied)") {
		t.Errorf("got %q", got)
	}
}

func FuzzOutput(f *testing.F) {
	f.Add("a\rb\r\n\x1b[2Ac\b😀\n", uint8(99), uint8(5), true)
	f.Add("完\x1b[A\x1b[B\x1b[J\x1b[G", uint8(255), uint8(0), false)
	store := newStore(f)
	store.MaxFile, store.MaxTotal = 1<<20, 2<<20
	f.Fuzz(func(t *testing.T, part string, repeats, size uint8, eager bool) {
		const limit = 600
		printed := strings.Repeat(part[:min(len(part), 200)], int(repeats))
		got := fitted(store, printed, limit, 1+int(size), eager)
		if Units(bytes.TrimSuffix([]byte(got), []byte("\n"))) > limit || utf8.ValidString(printed) && !utf8.ValidString(got) {
			t.Fatalf("got %d units: %q", Units([]byte(got)), got)
		}
		if match := note.FindStringSubmatch(got); match != nil && !strings.Contains(printed, "dshell") {
			if whole, _ := os.ReadFile(match[1]); string(whole) != printed {
				t.Fatalf("the file has %q", whole)
			}
		} else if want := escape.Visible([]byte(printed)); got != want && !strings.ContainsAny(printed, "\a\x1b") {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func BenchmarkOutput(b *testing.B) {
	for name, line := range map[string]string{"short-lines": "123456\r\n", "coloured": "\x1b[32mok\x1b[0m a test with a name\r\n", "progress": "\rfetching 45%"} {
		b.Run(name, func(b *testing.B) {
			store := newStore(b)
			store.MaxFile = 1 << 20
			chunk, output := bytes.Repeat([]byte(line), 4096/len(line)), New(16000, store)
			output.AddsCR = true
			var lexer escape.Lexer
			b.SetBytes(int64(len(chunk)))
			for b.Loop() {
				lexer.Feed(chunk, output)
			}
		})
	}
}
