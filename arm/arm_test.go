package arm

import (
	"bytes"
	"os/exec"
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
	script := new(Shell).load(channelScript) + `__dshell_ran=5; __dshell 5 old; __dshell_fetch 5 /dev/null old; echo "[$__dshell_due]"; __dshell 6 new; echo "$__dshell_due $__dshell_command"`
	if output, err := exec.Command("bash", "-c", script).CombinedOutput(); string(output) != "[]\n6 new\n" {
		t.Errorf("got %q, %v", output, err)
	}
}

func TestTypedLinesFitATerminal(t *testing.T) {
	for _, version := range []histexpand.Version{{}, {Major: 3, Minor: 2}} {
		s := Shell{Token: "T", Level: 1, Version: version}
		for line := range bytes.Lines(append(s.Setup(true), s.Type(1, "set -e;"+strings.Repeat("\xff", 5000))...)) {
			if len(line) >= 1024 {
				t.Errorf("a line of %d bytes", len(line))
			}
		}
	}
}

func TestGuardComesWhenNeeded(t *testing.T) {
	for command, want := range map[string]bool{
		"ls; set +e; set -x": false, "reset -e; ls -e; offset $x": false, "cp a . && find . -name x; echo done. ": false, "trap f EXIT": false, "set -u; grep -e x": false,
		"set -euo pipefail": true, "a && set\t-x -e": true, "set -o errexit": true, `set "$o"`: true, "\\set '-e'": true,
		". ./f": true, "if . f; then :; fi": true, "a;source f": true, `eval "$(x)"`: true,
	} {
		s := Shell{Version: histexpand.Version{Major: 5}}
		script, errtrace := s.guard(command)
		if (script != "") != want || (errtrace != "") != want {
			t.Errorf("%q: script %v, errtrace %q; want %v", command, script != "", errtrace, want)
		}
		if again, _ := s.guard(command); again != "" {
			t.Errorf("%q: the guard comes twice", command)
		}
	}
}

func TestParseReport(t *testing.T) {
	for text, want := range map[string]Report{
		"hello;7;3.2.57(1)-release":                  {Kind: Greeted, PID: 7, Version: histexpand.Version{Major: 3, Minor: 2}},
		"hello;7;":                                   {Kind: Greeted, PID: 7},
		"begun;1;9":                                  {Kind: Begun, Level: 1, ID: 9},
		"end;0;9;0;3;whole;himH;emacs:history":       {Kind: Ended, ID: 9, Status: 3, How: Whole, Histexpand: true, Extglob: true},
		"end;0;9;1;0;cut;himH;emacs":                 {Kind: Ended, ID: 9, How: Cut},
		"end;0;9;1;0;cut;him;history":                {Kind: Ended, ID: 9, How: Cut},
		"end;0;9;1;0;errexit;himH;history:histchars": {Kind: Ended, ID: 9, How: Errexit},
	} {
		if got, ok := ParseReport(text); got != want || !ok {
			t.Errorf("%s: got %+v", text, got)
		}
	}
	for _, text := range []string{"", "end;1;;;0;cut;;", "end;1;$__dshell_id;;$?;cut;;", "begun;1", "other;1;2"} {
		if _, ok := ParseReport(text); ok {
			t.Errorf("%q is taken for a report", text)
		}
	}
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
