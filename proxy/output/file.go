package output

import "os"

func create(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o600)
}

// createUnlinked makes a file with no name on any system. To get a name, the file has to be copied.
func createUnlinked(path string) (*os.File, error) {
	file, err := create(path)
	if err == nil {
		_ = os.Remove(path) // at worst the file keeps its name
	}
	return file, err
}

// isAt reports whether path names the open file.
func isAt(file *os.File, path string) bool {
	open, err := file.Stat()
	if err != nil {
		return false
	}
	named, err := os.Lstat(path)
	return err == nil && os.SameFile(open, named)
}
