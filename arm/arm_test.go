package arm

import (
	"bytes"
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"dshell/histexpand"
	"dshell/wrapper"
)

func TestEscapedTextIsPlainAndDecodes(t *testing.T) {
	var text []byte
	for c := 1; c < 256; c++ {
		text = append(text, byte(c), '7')
	}
	escaped := appendEscaped(nil, string(text))
	if got, err := wrapper.Decode(escaped); got != string(text) || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if i := bytes.IndexFunc(escaped, func(r rune) bool { return r < ' ' || r > '~' || r == '!' || r == '%' }); i >= 0 {
		t.Errorf("%q is left as it is", escaped[i])
	}
}

// An interrupt can make bash drop any part of a statement's start.
func TestNoEndOfAStatementRuns(t *testing.T) {
	statement := string(appendStatement(nil, "echo ", "x; echo ran \"; echo ran # `echo ran` { echo ran; } <<E $(echo ran) \\", "\n"))
	for cut := range len(statement) - 1 {
		output, _ := exec.Command("bash", "-c", statement[cut:]).Output()
		if ran := len(output) > 0; ran != (cut == 0) {
			t.Errorf("%q printed %q", statement[cut:], output)
		}
	}
}

// dshell sends a command again if it may have been lost.
func TestCommandIsTakenOnce(t *testing.T) {
	script := (&Shell{TTY: 255}).load(channelScript) + `__dshell_ran=5; __dshell 5 all +v vi : - old; __dshell_fetch 5 all +v vi : - /dev/null old; echo "[$__dshell_due]"; __dshell 6 all +v vi : - new; echo "$__dshell_due $__dshell_command"`
	if output, err := exec.Command("bash", "-c", script).CombinedOutput(); string(output) != "[]\n6 new\n" {
		t.Errorf("got %q, %v", output, err)
	}
}

func TestTypedLinesFitATerminal(t *testing.T) {
	for _, version := range []histexpand.Version{{}, {Major: 3, Minor: 2}} {
		s := Shell{Token: "T", Level: 1, Version: version}
		for line := range bytes.Lines(append(s.Setup(), s.Type(Command{ID: 1, Text: strings.Repeat("\xff", 5000)}, true)...)) {
			if len(line) >= 1024 {
				t.Errorf("a line of %d bytes", len(line))
			}
		}
	}
}

func TestParseReport(t *testing.T) {
	for text, want := range map[string]Report{
		"hello;7;3.2.57(1)-release;himBH;emacs:history;256\r\n": {
			Kind: Greeted, PID: 7, Version: histexpand.Version{Major: 3, Minor: 2}, Interactive: true, MaxFiles: 256, Options: &Options{Flags: "H", Editor: "emacs", History: true},
		},
		"hello;7;;s;;64\n": {Kind: Greeted, PID: 7, MaxFiles: 64, Options: &Options{}},
		"begun;1;9":        {Kind: Begun, Level: 1, ID: 9},
		"end;0;9;0;pe;3;whole;ehimu;pipefail:history:histchars": {
			Kind: Ended, ID: 9, Status: 3, How: Whole, Extglob: true, Relayed: true, ErrorsHidden: true, Options: &Options{Flags: "eu", Pipefail: true, Extglob: true},
		},
		"ready;0;9;1;;130;cut;;": {Kind: Ready, ID: 9, Status: 130, How: Cut},
		"dying;0;ehim":           {Kind: Dying, How: Errexit},
	} {
		if got, ok := ParseReport(text); !reflect.DeepEqual(got, want) || !ok {
			t.Errorf("%s: got %+v", text, got)
		}
	}
	for _, text := range []string{"", "end;1;;;;0;cut;;", "end;1;$__dshell_id;;;$?;cut;;", "begun;1", "other;1;2"} {
		if _, ok := ParseReport(text); ok {
			t.Errorf("%q is taken for a report", text)
		}
	}
}

func TestRecordsAreFoundHoweverTheyAreCut(t *testing.T) {
	record := func(text string) string { return "\x00T\x00state\x00" + text + "\x00\x00\x00\x00\x00\x00T.\x00" }
	const cutShort = "\x00T\x00state\x00cut"
	for printed, want := range map[string]string{
		"noise" + record("a"): "a", record("a") + record("b") + cutShort: "b", cutShort + record("c"): "c", cutShort: "",
	} {
		for size := 1; size <= len(printed); size++ {
			reader := NewRecordReader("T")
			for part := range slices.Chunk([]byte(printed), size) {
				reader.Write(part)
			}
			if got := bytes.TrimRight(reader.Take().State, "\x00"); string(got) != want {
				t.Fatalf("%q in parts of %d: got %q", printed, size, got)
			}
		}
	}
}

// On macOS, -ef is never true of /dev/fd/N and any other kind of path.
func TestScriptsCompareOnlyDescriptors(t *testing.T) {
	scripts := channelScript + checkpointScript + guardScript + jobsScript + stepsScript + requestsScript + typedScript
	comparisons := regexp.MustCompile(`(?m)^[^#\n]*?(\S+) -ef (\S+)`).FindAllStringSubmatch(scripts, -1)
	if len(comparisons) == 0 {
		t.Fatal("none was found")
	}
	for _, match := range comparisons {
		if !strings.HasPrefix(match[1], "/dev/fd/") || !strings.HasPrefix(match[2], "/dev/fd/") {
			t.Errorf("%s", match[0])
		}
	}
}

// A value must not be taken for a statement, whatever it holds.
func TestParseVariables(t *testing.T) {
	const functions = "f () \n{ \n    echo 'it'\n}\n"
	statements := []string{"declare -- a=\"x\\\"\ndeclare -- b=1\ng () \n{ \n\"", "c=$'\\'$\\n'", "d='\\'", "declare -A e=([\"k'\"]=\"$\" )", "declare -x f"}
	variables, rest := parseVariables(strings.Join(statements, "\n") + "\nc=again\n" + functions)
	var got []string
	for _, v := range variables {
		got = append(got, v.statement)
	}
	if !slices.Equal(got, statements) || rest != functions {
		t.Errorf("got %q and %q", got, rest)
	}
}

func FuzzCheckpoint(f *testing.F) {
	f.Add([]byte("rest\x00/\x00hi\x00posix\x00\x00,231,\x001\x00/\x001\x00a\x00extglob\x000022\n\x000 1 \x00alias a='b'\n\x00a=1\n"))
	f.Fuzz(func(t *testing.T, raw []byte) {
		if c := ParseCheckpoint(raw, nil); c != nil && len(c.MissingFrom(c)) > 0 {
			t.Errorf("%q lacks what it has", raw)
		}
	})
}

func TestInitFinder(t *testing.T) {
	for line, want := range map[string]bool{
		"stty -echo": true, "stty -echo; set +H": true, "stty -echo; PS1=$'__DSH_PERSISTENT_BASH_PROMPT__ '": true,
		"stty -echoctl": false, "stty -echo;": false, "ls\rstty -echo": false, "": false,
	} {
		for cut := range len(line) + 1 {
			var f InitFinder
			f.Feed([]byte(line[:cut]))
			if end := f.Feed([]byte(line[cut:] + "\rx")); (end == len(line)-cut) != want || !want && end != -1 || f.Feed([]byte("stty -echo\r")) != -1 {
				t.Errorf("%q cut at %d: got %d", line, cut, end)
			}
		}
	}
}

func TestOwnFunctionsAreLeftOut(t *testing.T) {
	const users, own = "f () \n{ \n    cat <<E\n}\nE\n\n}\nexit () \n{ \n    :\n}\n", "__dshell_cut () \n{ \n    :\n}\ntrap () \n{ \n    __dshell_x\n} 2> /dev/null\n"
	const export = "declare -fx f\n"
	if got, names := parseFunctions(own + users + own + export); strings.Join(got, "") != users+export || !slices.Equal(names, []string{"f()", "exit()"}) {
		t.Errorf("got %q, named %q", got, names)
	}
}

func TestJobsComeOnlyFromTheListOfIds(t *testing.T) {
	const listing = "[1]-    12 Running                 cat <<E &\n[1]  1  2  3\n[2]+  77 a  b\nE\n\n" +
		"[3]+    14 Running                 yes\n        15                       | cat &  (wd: /a)\n"
	want := []BackgroundJob{{1, 12, "Running", "cat <<E &\n[1]  1  2  3\n[2]+  77 a  b\nE"}, {3, 14, "Running", "yes | cat"}}
	if got := parseJobs("12\n14\n", listing); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}
