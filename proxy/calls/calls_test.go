package calls

import (
	"fmt"
	"strings"
	"testing"

	"dshell/internal/findings"
	"dshell/proxy"
	"dshell/proxy/keeper"
	"dshell/wrapper"
)

func TestParseCall(t *testing.T) {
	for command, want := range map[string]string{
		`dshell_input a\ b "c\"" $'\t' ''`:        `0 "a b c\" \t " <nil> 0s`,
		"dshell_input --job 2 --job":              `2 "--job" <nil> 0s`,
		"dshell_input '--job' 2":                  `0 "--job 2" <nil> 0s`,
		"dshell_wait 1.5 --until='a|b' --job=3":   `3 "" a|b 1.5s`,
		"  # wait\ndshell_wait 2m 2>&1\r\n":       `0 "" <nil> 2m0s`,
		"dshell_stop --job 1\nif this is no bash": `1 "" <nil> 0s`,
	} {
		s, err := parseCall(command)
		if got := fmt.Sprintf("%d %q %v %v", s.job, s.text(), s.until, s.limit); got != want || err != nil || !startsWithCall(command) {
			t.Errorf("%q: got %s, %v", command, got, err)
		}
	}
	for _, command := range []string{
		"dshell_input $a", "dshell_input 'a", "dshell_jobs | cat", "dshell_wait >f", "dshell_wait &", "dshell_wait -1", "dshell_wait 1 2", "dshell_wait --until",
		"dshell_stop --job", "dshell_stop --job 0", "dshell_stop 1", "dshell_keys", "dshell_jobs all", "dshell_eof () { :; }",
	} {
		if _, err := parseCall(command); err == nil {
			t.Errorf("%q is accepted", command)
		}
	}
}

func TestWhatFollowsACall(t *testing.T) {
	for command, want := range map[string][2]string{
		"dshell_stop":                  {"", ""},
		"dshell_stop; # no more":       {"", ""},
		"dshell_stop; a\nb":            {"a\nb", "a\nb"},
		"dshell_wait && a; b":          {"a; b", "b"},
		"dshell_wait &&\n a || b && c": {"a || b && c", "b && c"},
	} {
		s, err := parseCall(command)
		if got := [2]string{s.next(command, true), s.next(command, false)}; got != want || err != nil {
			t.Errorf("%q: got %q, %v", command, got, err)
		}
	}
}

func FuzzParseCall(f *testing.F) {
	f.Add("dshell_wait --job 1 --until a 2 && cat <<E\nb\nE\nc")
	f.Fuzz(func(t *testing.T, command string) {
		if !startsWithCall(command) {
			return
		}
		if s, err := parseCall(command); err == nil && max(len(s.next(command, true)), len(s.next(command, false))) >= len(command) {
			t.Errorf("%q would never end", command)
		}
	})
}

func TestKeyBytes(t *testing.T) {
	for word, want := range map[string]string{
		"Enter": "\r", "C-c": "\x03", "C-C": "\x03", "C-Space": "\x00", "C-?": "\x7f", "M-Enter": "\x1b\r", "C-M-a": "\x1b\x01", "S-Tab": "\x1b[Z",
		"S-Left": "\x1b[1;2D", "PageDown": "\x1b[6~", "y": "y", "enter": "enter", "C-section": "C-section", "é": "é", "": "",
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
