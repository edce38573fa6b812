package output

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write what the recordings show to their .want files")

// Each PROGRAM-TERM.raw is what a real program sent through a 160×40 terminal.
func TestRecordings(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.raw")
	if len(paths) == 0 {
		t.Fatal("no recordings")
	}
	for _, path := range paths {
		wantPath := strings.TrimSuffix(path, "raw") + "want"
		log := newLog(t, newStore(t), 16000)
		raw := contents(path)
		addsCR := strings.Count(raw, "\n") == strings.Count(raw, "\r\n")
		log.Write([]byte(raw), addsCR)
		got := brief(log.Read(16000, log.IsScreen(), describe))
		if *update {
			check(t, os.WriteFile(wantPath, []byte(got), 0o644))
		}
		if got != contents(wantPath) {
			t.Errorf("%s shows:\n%s", path, got)
		}
	}
}
