package fit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// The default caps on kept output.
const (
	MaxFile  = 128 << 20
	MaxTotal = 512 << 20
)

// A Store keeps whole outputs in private files.
type Store struct {
	// Folders are tried in turn, and made when first needed. Their names must be hard to guess.
	Folders []string
	// MaxFile and MaxTotal cap one file and all of them. The oldest make room for new ones.
	MaxFile, MaxTotal int

	count int
	kept  []keptFile
	total int
}

type keptFile struct {
	path string
	size int
}

func (s *Store) create() (file *os.File, err error) {
	for len(s.kept) > 0 && s.total+s.MaxFile > s.MaxTotal {
		_ = os.Remove(s.kept[0].path) // a command may have removed it
		s.total -= s.kept[0].size
		s.kept = s.kept[1:]
	}
	s.count++
	err = fs.ErrNotExist
	for _, folder := range s.Folders {
		if err = makePrivate(folder); err != nil {
			continue
		}
		path := filepath.Join(folder, fmt.Sprintf("output-%d.txt", s.count))
		if file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			break
		}
	}
	return file, err
}

// makePrivate makes the folder, or checks that it is still the user's own.
func makePrivate(folder string) error {
	if err := os.Mkdir(folder, 0o700); !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := os.Lstat(folder)
	if err == nil && (!info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid()) {
		return fs.ErrPermission
	}
	return err
}

// Remove deletes all that the Store has kept.
func (s *Store) Remove() {
	for _, folder := range s.Folders {
		_ = os.RemoveAll(folder) // nobody is left to tell
	}
}

// recordBuffer is how much output is held before it is written. Most commands print less, and never touch the disk.
// More would keep the command waiting through each write.
const recordBuffer = 32 << 10

// A record is one output on its way to the Store.
type record struct {
	store   *Store
	pending []byte
	file    *os.File
	size    int
	err     error
}

var errCapped = errors.New("that is the cap for one call")

func (r *record) write(p []byte) {
	if r.err != nil {
		return
	}
	if r.pending = append(r.pending, p...); len(r.pending) >= recordBuffer {
		r.flush()
	}
}

func (r *record) flush() {
	if r.file == nil && r.err == nil {
		r.file, r.err = r.store.create()
	}
	if r.err != nil {
		return
	}
	var n int
	n, r.err = r.file.Write(r.pending[:min(len(r.pending), r.store.MaxFile-r.size)])
	if r.size += n; r.err == nil && n < len(r.pending) {
		r.err = errCapped
	}
	r.pending = r.pending[:0]
}

// close keeps the file, and returns a sentence that says where it is. The path comes last, so that no stop clings to it.
func (r *record) close() string {
	r.flush()
	if r.file != nil {
		if err := r.file.Close(); r.err == nil {
			r.err = err
		}
		r.store.kept = append(r.store.kept, keptFile{r.file.Name(), r.size})
		r.store.total += r.size
	}
	cause := r.err
	if inner := errors.Unwrap(cause); inner != nil {
		cause = inner
	}
	switch {
	case cause == nil:
		return "The whole output is in " + r.file.Name()
	case r.size == 0:
		return fmt.Sprintf("The whole output could not be saved (%v); to see more, filter the command's output.", cause)
	}
	return fmt.Sprintf("Only the first %d bytes could be saved (%v); they are in %s", r.size, cause, r.file.Name())
}

func (r *record) discard() {
	if r.file != nil {
		_ = r.file.Close()
		_ = os.Remove(r.file.Name())
	}
}
