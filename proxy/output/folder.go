package output

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

const (
	folderPrefix  = "dshell-out-"
	randomLetters = 10
	// makeTries allows for a Sweep that takes a folder between its making and its locking.
	makeTries = 5
)

// A folder is a private folder, locked for as long as its dshell lives.
type folder struct {
	path string
	lock *os.File
}

// make makes and locks the folder, unless it is still there.
func (f *folder) make() (err error) {
	for range makeTries {
		if f.lock != nil && isAt(f.lock, f.path) {
			return nil
		}
		f.unlock()
		if err := os.Mkdir(f.path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		f.lock, err = openOwnFolder(f.path)
		// Where the file system has no locks, no Sweep gets one either.
		if err == nil && flock(f.lock, syscall.LOCK_SH) == syscall.EWOULDBLOCK {
			f.unlock()
			err = syscall.EWOULDBLOCK
		}
	}
	return err
}

func (f *folder) unlock() {
	if f.lock != nil {
		_ = f.lock.Close() // it was only read
		f.lock = nil
	}
}

func (f *folder) remove() {
	if f.lock != nil && isAt(f.lock, f.path) {
		_ = os.RemoveAll(f.path) // dshell is exiting, and the next Sweep tries again
	}
	f.unlock()
}

// Sweep removes this user's folders whose dshell is dead. It goes by their locks, since a sandbox has its own pids.
func Sweep(parents ...string) {
	for _, parent := range parents {
		dir, err := os.OpenFile(parent, os.O_RDONLY|syscall.O_DIRECTORY, 0)
		if err != nil {
			continue
		}
		names, _ := dir.Readdirnames(0) // the names read before an error are still swept
		_ = dir.Close()
		for _, name := range names {
			if isFolderName(name) {
				sweep(filepath.Join(parent, name))
			}
		}
	}
}

func isFolderName(name string) bool {
	letters, ok := strings.CutPrefix(name, folderPrefix)
	return ok && len(letters) == randomLetters && strings.Trim(letters, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == ""
}

var fileName = regexp.MustCompile(`^\d+\.txt$`)

// sweep removes a dead Store's files, and its folder if nothing else was put there.
func sweep(path string) {
	dir, err := openOwnFolder(path)
	if err != nil {
		return
	}
	defer dir.Close()
	if flock(dir, syscall.LOCK_EX) != nil || !isAt(dir, path) {
		return
	}
	entries, _ := dir.ReadDir(0) // the next Sweep tries again
	for _, entry := range entries {
		if entry.Type() == fs.ModeNamedPipe || entry.Type().IsRegular() && fileName.MatchString(entry.Name()) {
			_ = os.Remove(filepath.Join(path, entry.Name()))
		}
	}
	_ = os.Remove(path)
}

// openOwnFolder opens a folder that is the user's own, and no link.
func openOwnFolder(path string) (*os.File, error) {
	dir, err := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	info, err := dir.Stat()
	if err != nil || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		_ = dir.Close()
		return nil, fs.ErrPermission
	}
	return dir, nil
}

func flock(file *os.File, kind int) error { return syscall.Flock(int(file.Fd()), kind|syscall.LOCK_NB) }
