package output

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

const (
	maxFile  = 128 << 20
	maxTotal = 512 << 20
	// Each of maxOpen Logs is sure of minFile bytes, however much the others print.
	maxOpen = 20
	minFile = 8 << 20
	// blockSize is the least that a kept file counts for.
	blockSize = 4096
)

// ErrCapped says that a file, or the Store, has reached its cap.
var ErrCapped = errors.New("size cap reached")

// A Store keeps the files of Logs in a private folder. The oldest files of closed Logs make room for new output.
type Store struct {
	maxFile, maxTotal, minFile int

	mutex     sync.Mutex
	folders   []folder
	removed   bool
	count     int // of the files made so far
	openBytes int // in the files of open Logs
	kept      []keptFile
	keptBytes int
}

type keptFile struct {
	path string
	size int
}

// NewStore returns a Store whose folder is made, when first needed, in the first parent where that works.
func NewStore(parents ...string) *Store {
	s := &Store{maxFile: maxFile, maxTotal: maxTotal, minFile: minFile}
	for _, parent := range parents {
		// Commands change folder, so a path must be absolute.
		absolute, err := filepath.Abs(parent)
		if parent != "" && err == nil {
			s.folders = append(s.folders, folder{path: filepath.Join(absolute, folderPrefix+rand.Text()[:randomLetters])})
		}
	}
	return s
}

// Folders returns the paths that the Store may use.
func (s *Store) Folders() (paths []string) {
	for i := range s.folders {
		paths = append(paths, s.folders[i].path)
	}
	return paths
}

// Folder makes the Store's folder and returns its path. The caller may put named pipes there.
func (s *Store) Folder() (path string, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	err = fs.ErrNotExist
	for i := 0; i < len(s.folders) && err != nil && !s.removed; i++ {
		path, err = s.folders[i].path, s.folders[i].make()
	}
	return path, err
}

// Remove deletes all that the Store has kept. It saves nothing afterwards.
func (s *Store) Remove() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for i := range s.folders {
		s.folders[i].remove()
	}
	s.removed, s.kept, s.keptBytes = true, nil, 0
}

// createUnnamed returns a new file that is in no folder, and the path that it can be given.
func (s *Store) createUnnamed() (file *os.File, path string, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.removed || len(s.folders) == 0 {
		return nil, "", fs.ErrNotExist
	}
	s.count++
	var firstErr error
	for i := range s.folders {
		path = filepath.Join(s.folders[i].path, fmt.Sprintf("%d.txt", s.count))
		err = s.folders[i].make()
		if err == nil {
			file, err = createUnnamed(path)
		}
		if err == nil {
			return file, path, nil
		}
		if firstErr == nil {
			firstErr = err
		}
	}
	return nil, "", firstErr
}

// name returns a file at path with the bytes of source: source itself if it can be linked there, or else a copy.
func (s *Store) name(source openFile, path string) (named openFile, err error) {
	if err := s.remake(filepath.Dir(path)); err != nil {
		return openFile{}, err
	}
	_ = os.Remove(path) // a command may have put something there
	if link(source.File, path) == nil {
		return source, nil
	}
	named.File, err = create(path)
	if err != nil {
		return openFile{}, err
	}
	if err := named.add(source.from(0)); err != nil {
		named.close()
		_ = os.Remove(path) // the copy's error is the one to report
		return openFile{}, err
	}
	return named, nil
}

// remake makes a folder again, if a command has removed it.
func (s *Store) remake(path string) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.removed {
		return fs.ErrNotExist
	}
	return s.folders[slices.Index(s.Folders(), path)].make()
}

// reserve returns how many of n more bytes a file of some size may take, and counts them.
func (s *Store) reserve(size, n int) int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	shared := s.maxTotal - maxOpen*s.minFile - s.openBytes
	n = max(0, min(n, s.maxFile-size, s.maxTotal-s.openBytes, max(shared, s.minFile-size)))
	s.openBytes += n
	s.evict()
	return n
}

// charge counts bytes of an open file that were not reserved.
func (s *Store) charge(n int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.openBytes += n
	s.evict()
}

// release gives back bytes that were reserved or charged.
func (s *Store) release(n int) {
	if n > 0 {
		s.charge(-n)
	}
}

// keep takes charge of a file that will not grow, and may delete it to make room.
func (s *Store) keep(path string, size int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	size = max(size, blockSize)
	s.kept = append(s.kept, keptFile{path, size})
	s.keptBytes += size
}

// evict deletes the oldest kept files until the Store is within its cap.
func (s *Store) evict() {
	for len(s.kept) > 0 && s.openBytes+s.keptBytes > s.maxTotal {
		_ = os.Remove(s.kept[0].path) // a command may have removed it
		s.keptBytes -= s.kept[0].size
		s.kept = s.kept[1:]
	}
}
