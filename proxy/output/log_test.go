package output

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

const (
	home      = "\x1b[H"
	wipe      = "\x1b[H\x1b[2J"
	alternate = "\x1b[?1049h"
	primary   = "\x1b[?1049l"
)

func newStore(t testing.TB) *Store {
	parent, err := os.MkdirTemp("", "") // shorter than the test's own
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(parent) })
	store := NewStore(parent)
	t.Cleanup(store.Remove)
	return store
}

func newLog(t testing.TB, store *Store, limit int) *Log {
	log := NewLog(store, Options{Limit: limit, Rows: 40, Columns: 160})
	t.Cleanup(log.Close)
	return log
}

// noteWidth keeps the length of a note apart from that of the temporary folder's path.
const noteWidth = 100

// describe writes a note whose first words list the Omission.
func describe(o Omission) string {
	var words []string
	if o.Bytes > 0 {
		words = append(words, fmt.Sprintf("cut %d %d", o.Lines, o.Bytes))
	}
	for i, set := range []bool{o.Redrawn, o.Escaped, o.Screen, o.Unchanged, o.ChangedRows, o.Dumb} {
		if set {
			words = append(words, []string{"redrawn", "escaped", "screen", "unchanged", "changed", "dumb"}[i])
		}
	}
	if o.Repeats > 0 {
		words = append(words, fmt.Sprint(o.Repeats, " more"))
	}
	if o.CursorRow > 0 {
		words = append(words, fmt.Sprintf("at %d,%d", o.CursorRow, o.CursorColumn))
	}
	if o.Path == "" && o.Err == nil {
		return fmt.Sprintf("dshell: <%s> (no file is named)", strings.Join(words, " "))
	}
	if o.Err != nil {
		words = append(words, fmt.Sprintf("only %d: %v", o.SavedBytes, o.Err))
	}
	return fmt.Sprintf("dshell: <%s> %-*s", strings.Join(words, " "), noteWidth, o.Path)
}

var (
	note     = regexp.MustCompile(`(?m)^dshell: (<.*>) .*$`)
	fileNote = regexp.MustCompile(`<(cut|redrawn|escaped)`)
)

// brief returns a View's text with each note cut down to its list.
func brief(view View) string { return note.ReplaceAllString(view.Text, "$1") }

// send prints through a terminal, in pieces of some size.
func send(log *Log, printed string, size int) (answers string) {
	for rest := []byte(strings.ReplaceAll(printed, "\n", "\r\n")); len(rest) > 0; rest = rest[min(size, len(rest)):] {
		answers += string(log.Write(rest[:min(size, len(rest))], true))
	}
	return answers
}

// each formats every number from 1 to n.
func each(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i+1)
	}
	return text.String()
}

func contents(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

// A step is what a command prints before a Read, and what that shows.
type step struct{ printed, want string }

// play checks each step, whole and in pieces. The command ends with the last, unless it is to run on.
func play(t *testing.T, runsOn bool, cases map[string][]step) {
	for name, steps := range cases {
		t.Run(name, func(t *testing.T) {
			for _, size := range []int{1, 3, 4096} {
				log, all := newLog(t, newStore(t), 16000), ""
				for i, step := range steps {
					send(log, step.printed, size)
					all += step.printed
					view := log.Read(16000, runsOn || i < len(steps)-1, describe)
					if got := brief(view); got != step.want {
						t.Fatalf("step %d, in pieces of %d:\n got %.600q\nwant %.600q", i+1, size, got, step.want)
					}
					if fileNote.MatchString(view.Text) && strings.TrimSuffix(contents(view.Saved), "\r") != strings.TrimSuffix(all, "\r") {
						t.Fatalf("step %d: the file has %.200q", i+1, contents(view.Saved))
					}
				}
			}
		})
	}
}

func untouched(text string) []step { return []step{{text, text}} }

func TestText(t *testing.T) {
	play(t, false, map[string][]step{
		"nothing":           untouched(""),
		"lines":             untouched(each("%d\n", 3400)),
		"blanks":            untouched("\n\n a\t b  \n\n\x01\x0e\x0f\x7f\f "),
		"exactly the room":  untouched(strings.Repeat("0", 16000) + "\n"),
		"two units each":    untouched(strings.Repeat("😀", 8000)),
		"three bytes each":  untouched(strings.Repeat("完", 16000)),
		"many blanks":       untouched(strings.Repeat(" ", 9000) + "x"),
		"colours":           {{strings.Repeat("\x1b[1mx\x1b[0m\x1b[K", 16000), strings.Repeat("x", 16000)}},
		"CR":                {{"a\rb", "a\nb"}},
		"CRLF":              {{"a\r\nb\r\nc", "a\nb\nc"}},
		"CR line ends":      {{"a\rab\r\rabc\r", "a\nab\n\nabc\n"}},
		"leftovers":         {{"\x1b[1ma\x1b(B\x1b[m \x1bPq#0\x1b\\N\bNo\a\n", "a No\n"}},
		"strings":           {{"a\x1b]0;title\ab\x1b]8;;x\x1b\\c\x1b_G\x1b\\d\x1b[m\x0f\x1b[1 q\x1b[38:5:1m\x1b#8", "abcd"}},
		"underlined":        {{"_\bo_\bk\n", "ok\n"}},
		"open string":       {{"a\x1b]0;title\nb\x1b[3\nc\x1bé\x1b", "a\nb\ncé"}},
		"NUL":               {{"a\x00b\x00", "a\\x00b\\x00\n<escaped>\n"}},
		"not UTF-8":         {{"one\ncaf\xe9\n\xf0\x9f\nend\xe5", "one\ncaf\\xe9\n<escaped>\n\\xf0\\x9f\nend\\xe5"}},
		"split across read": {{"a\xe5\xae", "a"}, {"\x8c\x1b[3", "完"}, {"1mb\r", "b"}, {"\nc", "\nc"}},
		"answer":            {{"Name? ", "Name? "}, {"hello\n", "hello\n"}},
	})
}

func TestRedraws(t *testing.T) {
	long := strings.Repeat("x", 400)
	play(t, false, map[string][]step{
		"CR last":            {{each("Receiving: %3d%%\r", 100) + "\ndone\n", "Receiving: 100%\ndone\n<redrawn>\n"}},
		"CR first":           {{"start\n" + each("\rat %4d", 9000) + "\nend\n", "start\nat 9000\nend\n<redrawn>\n"}},
		"too few":            {{each("\r%d%%", 3) + "\n", "\n1%\n2%\n3%\n"}},
		"column":             {{each("\x1b[2K\x1b[1G%d", 999), "999\n<redrawn>\n"}},
		"backspace":          {{"at " + each("%3d\b\b\b", 999) + "\n", "at 999\n<redrawn>\n"}},
		"blanked":            {{each("step %d\r", 99) + "        \rok\n", "ok\n<redrawn>\n"}},
		"block":              {{each("\x1b[2KTests %d\n\x1b[2KTime %[1]ds\n\x1b[2A", 60) + "\x1b[2Bdone\n", "Tests 60\nTime 60s\ndone\n<redrawn>\n"}},
		"erased block":       {{"a\n" + each("one %d\ntwo\n\x1b[2K\x1b[A\x1b[2K\x1b[A\x1b[2K\x1b[G", 60) + "b\n", "a\nb\n<redrawn>\n"}},
		"wrapped block":      {{each(long+"%d\n\x1b[3A\x1b[J", 9) + "end", "end\n<redrawn>\n"}},
		"text beside":        {{"\ta\u0301 完 \n" + long + "\n" + each("\r%d", 99) + "\n\tb", "\ta\u0301 完 \n" + long + "\n99\n\tb\n<redrawn>\n"}},
		"after bulk":         {{each("%d\n", 2000) + each("\x1b[Aat %d\n", 99), each("%d\n", 1999) + "at 99\n<redrawn>\n"}},
		"already read":       {{"a\nat 1\n", "a\nat 1\n"}, {"\x1b[Aat 2\n", "at 2\n"}},
		"prompt":             {{"\x1b[1G\x1b[0JGo? \x1b[5G", "Go? "}},
		"status row":         {{"\n\x1b7\x1b[0;39r\x1b8\x1b[1A" + each("line %d\n\x1b7\x1b[40;0fat %[1]d\x1b8", 99) + "\x1b7\x1b[0;40r\x1b8\x1b[J", each("line %d\n", 99) + "<redrawn>\n"}},
		"status over text":   {{"one\ntwo\n\x1b7\x1b[1;1Hnoon\x1b8three\n", "one\ntwo\nnoon\nthree\n"}},
		"saved once":         {{"a\n\x1b7" + each("\x1b[40;1Hat %d\x1b8", 99) + "b\n", "a\nb\nat 99\n<redrawn>\n"}},
		"clear after a save": {{"ERROR\n\x1b7" + home + "\x1b[Jok\n", "ERROR\nok\n"}},
		"thousands":          {{each("\rgot %d,500 of 99,500 rows", 99), "got 99,500 of 99,500 rows\n<redrawn>\n"}},
		"names, erased":      {{eachName("\r%[2]s\x1b[K", 5) + "\n", "Oz\n<redrawn>\n"}},
		"names, padded":      {{eachName("\rcopying %-12[2]s", 5) + "\n", "copying Oz\n<redrawn>\n"}},
		"names, counted":     {{eachName("\r[%02d/15] %-12s", 5) + "\n", "[14/15] Oz\n<redrawn>\n"}},
		"frames":             {{"before\n" + each(wipe+"Tests: %d\n\nTime: %[1]ds\n", 50), "before\nTests: 50\n\nTime: 50s\n<redrawn>\n"}},
		"error in frame":     {{each(wipe+"at %d\n", 50) + "ERROR\n" + wipe + "at 51\n", "ERROR\nat 51\n<redrawn>\n"}},
	})
}

// eachName formats fifteen names of different lengths, each after its index, some times over.
func eachName(format string, times int) string {
	var text strings.Builder
	for i, name := range strings.Fields("Ada Bo Cyril Dee Eustace Flo Gwendolyn Hal Ines Jo Kit Leopold Mo Nia Oz") {
		fmt.Fprintf(&text, format, i, name)
	}
	return strings.Repeat(text.String(), times)
}

func TestDataThatEndsInCR(t *testing.T) {
	cases := map[string][]step{}
	for name, data := range map[string]string{
		"CSV":                     eachName("%d,%s,%[1]d.50\r", 1),
		"CR first":                "id,name" + eachName("\r%d,%s", 1),
		"only figures":            each("%d,0.5,100\r", 99),
		"same words":              each("Item %d;in stock;5%%\r", 99),
		"TSV":                     each("user%d\t5\r", 99),
		"columns":                 each("%4d  0.50  -1\r", 99),
		"fixed width":             eachName("%02d %-12s\r", 1),
		"JSON":                    each(`{"id": %d}`+"\r", 99),
		"hashes":                  strings.Repeat("9e107d9d372bb682\re4d909c290d0fb1c\r", 9),
		"prose":                   eachName("%[2]s went home.\r", 2),
		"log":                     eachName("INFO met %[2]s\r", 2),
		"wider than the terminal": eachName("%d,%s,"+strings.Repeat("x", 200)+"\r", 1),
	} {
		lines := strings.ReplaceAll(data, "\r", "\n")
		cases[name] = []step{{data, lines}}
		cases[name+", after progress"] = []step{{each("\r%d%%", 99) + "\n" + data + "!", "99%\n" + lines + "!\n<redrawn>\n"}}
	}
	play(t, false, cases)
}

func TestDataThatEndsInCRIsCutLikeOtherText(t *testing.T) {
	log := newLog(t, newStore(t), 1000)
	send(log, eachName("%d,%s\r", 2000), 4096)
	got := brief(log.Read(1000, false, describe))
	if !regexp.MustCompile(`^0,Ada\n1,Bo\n(\d+,\pL+\n)+<cut \d+ \d+>\n(\d+,\pL+\n)+14,Oz\n$`).MatchString(got) {
		t.Errorf("got %q", got)
	}
}
