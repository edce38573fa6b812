package findings

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestLogHoldsOnlyFindingsAndNoSecrets(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	if err := os.WriteFile(path, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	recorder := Recorder{Log: path}
	for _, command := range []string{"echo fine\r\n", "TOKEN=hunter2\tx", "curl\thunter2", "cat\x7f"} {
		record := Begin(command, time.Now())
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
