package findings

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"dshell/histexpand"
	"dshell/internal/socket"
)

func TestLogHoldsOnlyFindingsAndNoSecrets(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	if err := os.WriteFile(path, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	recorder := Recorder{Log: path}
	for _, command := range []string{"echo fine\r\n", "TOKEN=hunter2\tx", "curl\thunter2", "cat\x7f"} {
		record := Begin(command, time.Now())
		record.Folder, record.Reason = "/hunter2", "hunter2"
		recorder.Record(record)
		record.End(Completed, time.Now())
		recorder.Record(record)
	}
	text, _ := os.ReadFile(path)
	info, _ := os.Stat(path)
	if bytes.Count(text, []byte("\n")) != 3 || bytes.Contains(text, []byte("hunter2")) || !bytes.Contains(text, []byte(`"program":"curl"`)) || info.Mode() != 0o600 {
		t.Errorf("mode %v: %s", info.Mode(), text)
	}
}

func TestAnswersAreNeverKept(t *testing.T) {
	for command, want := range map[string]string{
		"dshell_input hunter2":                       "dshell_input …",
		" dshell_keys --job 2 hunter2 Enter":         "dshell_keys …",
		"dshell_input 'hunter2":                      "dshell_input …",
		"dshell_inputhunter2":                        "dshell_input …",
		"dshell-input hunter2":                       "dshell_input …",
		"DSHELL_KEY hunter2":                         "dshell_keys …",
		`"dshell_in"\put hunter2`:                    "… dshell_input …",
		"hunter2 | dshell_input":                     "… dshell_input …",
		"dshell_wait; dshell_input hunter2":          "… dshell_input …",
		strings.Repeat("x\n", 999) + "dshell_keys x": "… dshell_keys …",
	} {
		record := Begin(command, time.Now())
		record.Judge(histexpand.Verdict{Fate: histexpand.Dropped, Designators: []histexpand.Designator{{Text: "!hunter2"}}}, histexpand.Version{})
		if record.Excerpt != want || bytes.Contains(encode(record), []byte("hunter2")) {
			t.Errorf("%q: %s", command, encode(record))
		}
	}
	if command := "cd dshell/inputs; dshell_wait 5"; Begin(command, time.Now()).Excerpt != command {
		t.Errorf("%q is hidden", command)
	}
}

func TestReasonCannotQuoteAnAnswer(t *testing.T) {
	watcher, err := socket.ListenAlone(t.TempDir(), SocketName)
	if err != nil {
		t.Fatal(err)
	}
	defer watcher.Close()
	recorder := Recorder{Socket: watcher.Name()}
	for _, command := range []string{"dshell_input $hunter2", "echo $shown"} {
		record := Begin(command, time.Now())
		record.Reason = "refused: " + command
		recorder.Record(record)
	}
	shell, err := watcher.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer shell.Close()
	_ = recorder.watcher.Close()
	if text, _ := io.ReadAll(shell); bytes.Contains(text, []byte("hunter2")) || !bytes.Contains(text, []byte("refused: echo $shown")) {
		t.Errorf("the watcher got %s", text)
	}
}

func TestLogIsBounded(t *testing.T) {
	folder := t.TempDir()
	recorder := Recorder{Log: filepath.Join(folder, "log"), Shell: strings.Repeat("x", 100_000)}
	for range 3 * MaxLog / 100_000 {
		recorder.Record(OfFault("x", time.Now()))
	}
	var names []string
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, _ := entry.Info(); info.Size() > 0 && info.Size() <= MaxLog {
			names = append(names, entry.Name())
		}
	}
	if !slices.Equal(names, []string{"log", "log.1"}) || len(entries) != 2 {
		t.Errorf("%v of %v are within the bound", names, entries)
	}
}
