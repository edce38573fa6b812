package output

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func files(store *Store) []string {
	paths, _ := filepath.Glob(store.Folders()[0] + "/*")
	return paths
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestOutputThatFitsLeavesNoFile(t *testing.T) {
	store := newStore(t)
	log := newLog(t, store, 16000)
	send(log, "a\rb\n", 9)
	if log.Read(16000, true, describe); exists(store.Folders()[0]) {
		t.Error("a small call touched the disk")
	}
	send(log, strings.Repeat("\x1b[0m", 99_999), 4096)
	log.Read(16000, false, describe)
	if log.Close(); len(files(store)) > 0 || store.openBytes != 0 {
		t.Errorf("left %v, and %d bytes", files(store), store.openBytes)
	}
}

func TestFileGrowsOnlyWhenAsked(t *testing.T) {
	store := newStore(t)
	log, bulk := newLog(t, store, 1000), each("%d\n", 50000)
	if send(log, bulk, 4096); len(files(store)) > 0 {
		t.Fatal("the file is in sight before its path is given out")
	}
	path := log.Read(1000, true, describe).Saved
	if send(log, bulk, 4096); contents(path) != bulk || len(files(store)) != 1 {
		t.Fatal("the file grew by itself")
	}
	os.RemoveAll(store.Folders()[0])
	if log.Save() != path || contents(path) != bulk+bulk {
		t.Fatal("the file did not come back whole")
	}
	send(log, "end\r", 9)
	if log.Close(); contents(path) != bulk+bulk+"end\r" || log.Save() != "" {
		t.Error("the file lacks its end")
	}
	for path, want := range map[string]os.FileMode{path: 0o600, filepath.Dir(path): 0o700} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
	if store.Remove(); exists(store.Folders()[0]) {
		t.Error("the folder is left")
	}
}

func TestCapsHoldWithManyOpenLogs(t *testing.T) {
	store := newStore(t)
	store.maxFile, store.maxTotal, store.minFile = 128<<10, 512<<10, 8<<10
	for range 2 {
		var logs []*Log
		for range maxOpen {
			log := newLog(t, store, 1000)
			send(log, each("%d\n", 30000), 4096)
			view, total := log.Read(1000, true, describe), 0
			for _, path := range files(store) {
				total += len(contents(path))
			}
			size := len(contents(view.Saved))
			if size < store.minFile || size > store.maxFile || total > store.maxTotal || !strings.Contains(view.Text, ErrCapped.Error()) || !strings.HasSuffix(view.Text, "\n30000\n") {
				t.Fatalf("%d bytes of %d: %q", size, total, view.Text)
			}
			logs = append(logs, log)
		}
		for _, log := range logs {
			log.Close()
		}
	}
}

func TestLongJobStartsANewFile(t *testing.T) {
	store := newStore(t)
	store.maxFile = 200_000
	log, paths := newLog(t, store, 1000), map[string]bool{}
	for i, n := range []int{9000, 9000, 9000, 9000, 9000, 9000, 90000, 9000} {
		printed := each(string(rune('a'+i))+"%d\n", n)
		send(log, printed, 4096)
		view := log.Read(1000, true, describe)
		if saved := contents(view.Saved); strings.HasSuffix(saved, printed) == strings.Contains(view.Text, ErrCapped.Error()) || n == 9000 && !strings.HasSuffix(saved, printed) {
			t.Fatalf("read %d: %d bytes saved, %q", i, len(saved), view.Text)
		}
		paths[view.Saved] = true
	}
	if log.Close(); len(paths) < 3 || len(paths) > 4 || store.openBytes != 0 {
		t.Errorf("%d files, %d bytes open", len(paths), store.openBytes)
	}
}

func TestParentsAreTriedInTurn(t *testing.T) {
	store := NewStore("", filepath.Join(t.TempDir(), "missing"), t.TempDir(), t.TempDir())
	defer store.Remove()
	if err := os.Symlink(t.TempDir(), store.Folders()[1]); err != nil {
		t.Fatal(err)
	}
	if path := newLog(t, store, 1000).Save(); filepath.Dir(path) != store.Folders()[2] {
		t.Errorf("got %q", path)
	}
	log := newLog(t, NewStore(filepath.Join(t.TempDir(), "missing")), 1000)
	send(log, each("%d\n", 50000), 4096)
	if view := log.Read(1000, false, describe); !strings.Contains(view.Text, "only 0: no such file or directory>") || view.Saved != "" {
		t.Errorf("got %+v", view)
	}
}

func TestSweep(t *testing.T) {
	parent, elsewhere := t.TempDir(), t.TempDir()
	saved := func(alive bool) string {
		store := NewStore(parent)
		t.Cleanup(store.Remove)
		path := newLog(t, store, 1000).Save()
		if !alive {
			store.folders[0].unlock()
		}
		return path
	}
	dead := saved(false)
	stays := []string{saved(true), filepath.Join(filepath.Dir(saved(false)), "notes"), filepath.Join(parent, folderPrefix+"mine", "1.txt"), filepath.Join(elsewhere, "1.txt")}
	for _, path := range stays[1:] {
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		check(t, os.WriteFile(path, nil, 0o600))
	}
	check(t, os.Symlink(elsewhere, NewStore(parent).Folders()[0]))
	if Sweep(filepath.Join(parent, "missing"), parent); exists(filepath.Dir(dead)) {
		t.Error("a dead store's folder is left")
	}
	for _, path := range stays {
		if !exists(path) {
			t.Errorf("%s is gone", path)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
