package histexpand

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"dshell/internal/corpus"
	"dshell/wrapper"
)

var old = Shell{Version: Version{3, 2}, Enabled: true}

func judge(command string, shell Shell) Verdict { return Judge(wrapper.New(command, "n"), shell, 3) }

func TestCorpus(t *testing.T) {
	records, err := corpus.Records()
	if err != nil || len(records) != 3000 {
		t.Fatalf("%d records, %v", len(records), err)
	}
	allowed := map[Fate]string{Intact: "intact", Dropped: "dropped", Rewritten: "altered", Lost: "dropped altered"}
	for _, record := range records {
		verdict := judge(record.Command, old)
		if !strings.Contains(allowed[verdict.Fate], record.Bash32) {
			t.Errorf("%q: judged %s, was %s", record.Command, verdict.Fate, record.Bash32)
		}
		if (verdict.Fate == Intact) != (len(verdict.Designators) == 0) {
			t.Errorf("%q: %+v", record.Command, verdict)
		}
	}
}

func TestState(t *testing.T) {
	for _, test := range []struct {
		command string
		shell   Shell
		want    Fate
	}{
		{"echo 'a' !b", old, Dropped},
		{"echo 'a' !b", Shell{Version: Version{4, 0}, Enabled: true}, Dropped},
		{"echo 'a' !b", Shell{Version: Version{4, 1}, Enabled: true}, Intact},
		{"echo 'a' !b", Shell{Version: Version{5, 0}, Enabled: true}, Intact},
		{"echo 'a' !b", Shell{Version: Version{3, 2}}, Intact},
		{"echo 'a' !b", Shell{Enabled: true}, Intact},
		{"echo 'a' !!", old, Rewritten},
		{"echo 'a' !! !b", old, Dropped},
		{"echo 'a' !print", old, Lost},
		{"echo 'a' !a", old, Dropped},
		{"echo 'a' !z", old, Dropped},
		{"echo '\x80' !b", old, Lost},
		{"echo 'a' \\\x80 !b", old, Lost},
		{"ls 'a' !()", Shell{Version: Version{3, 2}, Enabled: true, Extglob: true}, Intact},
		{"ls 'a' !(b)", old, Lost},
		{"ls 'a' !(b)", Shell{Version: Version{3, 2}, Enabled: true, Extglob: true}, Intact},
		{"ls 'a' !(b", Shell{Version: Version{3, 2}, Enabled: true, Extglob: true}, Lost},
	} {
		if got := judge(test.command, test.shell).Fate; got != test.want {
			t.Errorf("%q in %+v: got %s, want %s", test.command, test.shell, got, test.want)
		}
	}
}

func TestDesignators(t *testing.T) {
	got := judge("echo !né 'e\\n' !one\n\t!! x !a-very-long-secret !four", old)
	want := Verdict{Dropped, 4, []Designator{{"!one", 1, 16}, {"!!", 2, 2}, {"!a-very-long", 2, 7}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestParseVersion(t *testing.T) {
	for text, want := range map[string]Version{"3.2": {3, 2}, "5": {5, 0}, "3.2.57(1)-release": {3, 2}, " 4.10 ": {4, 10}, "": {}, "x": {}, "3.x": {}, "-3": {}, "0": {}} {
		if got, err := ParseVersion(text); got != want || (err == nil) != want.IsBash() {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func BenchmarkJudge(b *testing.B) {
	call := wrapper.New(strings.Repeat("if a != 'b' && [!c] { print(\"d\") }\n", 30000), "n")
	b.SetBytes(int64(len(call.Command)))
	for b.Loop() {
		Judge(call, old, 3)
	}
}

func TestReasonIsBounded(t *testing.T) {
	verdict := Judge(wrapper.New("echo 'a'"+strings.Repeat(" !😀😀", 40), "n"), old, 30)
	whole := verdict.Reason(old.Version, 9999)
	if strings.Count(whole, "column") != 30 || !strings.Contains(whole, "and 10 more") {
		t.Fatalf("got %q", whole)
	}
	length := func(text string) int { return len(utf16.Encode([]rune(text))) }
	for limit := 1; limit <= length(whole); limit++ {
		got := verdict.Reason(old.Version, limit)
		if length(got) > limit || limit > 62 && !strings.Contains(got, "set +o histexpand") || (got == whole) != (limit == length(whole)) {
			t.Fatalf("limit %d: got %q", limit, got)
		}
	}
}

func TestReason(t *testing.T) {
	const start = "dshell: nothing was run, because history expansion in bash 3.2 would drop this command.\n"
	verdict := judge("echo 'a' !b !c", old)
	for _, places := range []string{"  line 1, column 10: !b\n  line 1, column 13: !c\n", "  line 1, column 10: !b\n  and 1 more\n", ""} {
		want := start + places + advice
		if got := verdict.Reason(old.Version, len(want)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// A fork's markers are part of the line too.
func TestEmptyQuotesAndEdges(t *testing.T) {
	if Judge(wrapper.Call{Variable: "st", Command: "' !b"}, old, 1).Fate != Dropped {
		t.Error("an empty quote hides what follows")
	}
	call := wrapper.Call{Start: `a'"`, Variable: "st", Command: "!b"}
	if got := Judge(call, old, 1).Designators; len(got) != 1 || got[0].Column != 1 {
		t.Errorf("got %+v", got)
	}
}
