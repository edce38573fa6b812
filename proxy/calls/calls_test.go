package calls

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"dshell/proxy"
	"dshell/proxy/findings"
	"dshell/proxy/keeper"
	"dshell/proxy/output"
	"dshell/wrapper"
)

func firstStep(command string) (step, error) {
	calls, _ := leadingCalls(command)
	if len(calls) == 0 {
		return step{}, errors.New("bash runs it")
	}
	return parseStep(calls[0].words, calls[0].firstIsQuoted)
}

func TestParseStep(t *testing.T) {
	for command, want := range map[string]string{
		`dshell_input a\ b "c\"" $'\t' ''`:        `0 "a b c\" \t " <nil> 0s`,
		"dshell_input --job 2 --job":              `2 "--job" <nil> 0s`,
		"dshell_input '--job' 2":                  `0 "--job 2" <nil> 0s`,
		"dshell_wait 1.5 --until='a|b' --job=3":   `3 "" a|b 1.5s`,
		"  # wait\ndshell_wait 2m 2>&1\r\n":       `0 "" <nil> 2m0s`,
		"dshell_stop --job 1\nif this is no bash": `1 "" <nil> 0s`,
		"dshell_stop 2":                           `2 "" <nil> 0s`,
		"dshell_wait %2 5":                        `2 "" <nil> 5s`,
	} {
		s, err := firstStep(command)
		if got := fmt.Sprintf("%d %q %v %v", s.job, s.text(), s.until, s.limit); got != want || err != nil {
			t.Errorf("%q: got %s, %v", command, got, err)
		}
	}
	for _, command := range []string{
		"dshell_wait -1", "dshell_wait 1 2", "dshell_wait --until", "dshell_stop --job", "dshell_stop --job 0", "dshell_stop 1 2", "dshell_keys", "dshell_jobs all",
	} {
		if _, err := firstStep(command); err == nil {
			t.Errorf("%q is accepted", command)
		}
	}
}

func TestLeadingCalls(t *testing.T) {
	for command, want := range map[string]string{
		"dshell_stop; # no more": "1 true", "dshell_input a && dshell_wait\ndshell_stop": "3 true", "dshell_wait || a; dshell_stop": "1 false",
		"dshell_input $a": "0 false", "dshell_input 'a": "0 false", "dshell_jobs | cat": "0 false", "dshell_wait >f": "0 false", "dshell_wait 2>f": "0 false",
		"dshell_wait && a &": "0 false", "dshell_eof () { :; }": "0 false", "a; dshell_stop": "0 false", "dshell_other": "0 false",
	} {
		if calls, isAll := leadingCalls(command); fmt.Sprint(len(calls), isAll) != want {
			t.Errorf("%q: got %v, %v", command, calls, isAll)
		}
	}
}

func FuzzLeadingCalls(f *testing.F) {
	f.Add("dshell_wait --job 1 --until a 2 && cat <<E\nb\nE\nc")
	f.Add("dshell_jobs\ndshell_stop 2>&1 || dshell_eof")
	f.Fuzz(func(t *testing.T, command string) {
		calls, _ := leadingCalls(command)
		end := 0
		for _, call := range calls {
			if call.start < end || call.end > len(command) || call.end <= call.start {
				t.Fatalf("%q: got %v", command, calls)
			}
			end = call.end
			_, _ = parseStep(call.words, call.firstIsQuoted)
		}
	})
}

func TestChattyNewsIsThinnedOut(t *testing.T) {
	var memory newsMemory
	var told []int
	for call := 1; call <= 20; call++ {
		line := fmt.Sprint("GET /page ", call)
		if call == 11 || call == 12 {
			line = "SyntaxError in line " + line
		}
		if lines := memory.admit(output.News{Lines: 1, Last: []string{line}}); lines > 0 {
			told = append(told, call, lines)
		}
	}
	if got := fmt.Sprint(told); got != "[1 1 2 1 8 6 11 3 16 5]" {
		t.Errorf("got %s", got)
	}
	if memory.admit(output.News{}); memory.admit(output.News{Lines: 1}) != 5 {
		t.Error("news after a quiet call was not told")
	}
}

func TestKeyBytes(t *testing.T) {
	for word, want := range map[string]string{
		"Enter": "\r", "C-c": "\x03", "C-C": "\x03", "C-Space": "\x00", "C-?": "\x7f", "M-Enter": "\x1b\r", "C-M-a": "\x1b\x01", "S-Tab": "\x1b[Z",
		"S-Left": "\x1b[1;2D", "PageDown": "\x1b[6~", "y": "y", "enter": "enter", "C-section": "C-section", "é": "é", "": "",
		"Ctrl-C": "\x03", "ctrl+d": "\x04", "^C": "\x03", "^[": "\x1b", "Alt-x": "\x1bx", "Esc": "\x1b", "^": "^", "^1": "^1", "^foo": "^foo", "c-a": "c-a",
	} {
		if got := keyBytes(word, false); got != want {
			t.Errorf("%q: got %q", word, got)
		}
	}
}

func TestPanicEndsTheCall(t *testing.T) {
	faults := 0
	h, err := Start(proxy.Config{Argv: []string{"/bin/bash", "--norc", "-i"}}, Options{MaxOutput: 999}, new(keeper.Keeper), func(record findings.Record) {
		if record.Fault != "" {
			faults++
		} else if record.Outcome == findings.Started && record.Call == 1 {
			panic("defect")
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	defer h.Session().Close()
	var replies []Reply
	for _, command := range []string{"read -p 'Go? '", "echo next"} {
		h.Do(t.Context(), Request{Call: wrapper.Call{Command: command}}, func(reply Reply) { replies = append(replies, reply) })
	}
	if faults != 1 || replies[0].Status != statusRefused || !strings.Contains(replies[0].Text, "a fault in dshell") || !strings.HasSuffix(replies[1].Text, "next\n") {
		t.Errorf("%d faults, and %+v", faults, replies)
	}
}
