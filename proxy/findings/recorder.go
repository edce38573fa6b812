package findings

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"dshell/internal/socket"
)

// MaxLog is the size at which a log becomes FILE.1, which replaces the one before.
const MaxLog = 4 << 20

const olderSuffix = ".1"

// StateFolder returns dshell's folder under XDG_STATE_HOME, or "" if the user has no home.
func StateFolder() string {
	state := os.Getenv("XDG_STATE_HOME")
	if filepath.IsAbs(state) {
		return filepath.Join(state, "dshell")
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".local", "state", "dshell")
}

// DefaultLog returns where report mode logs, or "".
func DefaultLog() string { return inStateFolder("findings.jsonl") }

// SocketName is the name of the watcher's socket in the state folder.
const SocketName = "watch.sock"

// Socket returns where a watcher listens, or "". Unlike /tmp, the state folder can be seen from every sandbox.
func Socket() string { return inStateFolder(SocketName) }

func inStateFolder(name string) string {
	folder := StateFolder()
	if folder == "" {
		return ""
	}
	return filepath.Join(folder, name)
}

// A Recorder takes one shell's records. It never waits and never fails: what cannot be delivered is dropped.
type Recorder struct {
	Shell, Mode string
	Log, Socket string // either may be empty

	lock    sync.Mutex
	watcher *socket.Conn // nil while none listens
}

// NewRecorder returns a Recorder with a random name for its shell. A process id would not do, since each sandbox counts from 1.
func NewRecorder(mode, log string) *Recorder {
	return &Recorder{Shell: strings.ToLower(rand.Text()[:6]), Mode: mode, Log: log, Socket: Socket()}
}

// Record sends a record to the watcher, and to the log if it is a finding.
func (r *Recorder) Record(record Record) {
	r.lock.Lock()
	defer r.lock.Unlock()
	record.Version, record.Shell, record.Mode = FormatVersion, r.Shell, r.Mode
	if record.secret {
		record.Designators, record.Reason = nil, "" // both quote the command
	}
	if r.watcher == nil && r.Socket != "" {
		r.watcher = dial(r.Socket)
	}
	if r.watcher != nil {
		record.Folder, record.Reason = clip(record.Folder, maxFolder), clip(record.Reason, maxReason)
		r.send(encode(record))
	}
	if r.Log != "" && len(record.Hazards) > 0 && record.Outcome != Started {
		record.Excerpt, record.Folder, record.Reason = "", "", ""
		appendToLog(r.Log, encode(record))
	}
}

func encode(record Record) []byte {
	line, _ := json.Marshal(record) // a Record always encodes
	return append(line, '\n')
}

// dial returns nil if no watcher listens. That is the usual case, so it is found out with one system call.
func dial(path string) *socket.Conn {
	if unix.Access(path, unix.F_OK) != nil {
		return nil
	}
	watcher, _ := socket.Dial(path)
	return watcher
}

// send drops the line if the watcher has no room for it.
func (r *Recorder) send(line []byte) {
	n, err := r.watcher.TryWrite(line)
	if n == len(line) || err == unix.EAGAIN {
		return
	}
	// The watcher has gone, and another may have taken its place.
	_ = r.watcher.Close()
	r.watcher = dial(r.Socket)
	if r.watcher != nil {
		_, _ = r.watcher.TryWrite(line)
	}
}

// LogFiles returns the files that a log at path uses: itself, and the one for its older lines.
func LogFiles(path string) []string {
	if path == "" {
		return nil
	}
	return []string{path, path + olderSuffix}
}

// rotate moves a full log's lines aside. It copies them where a sandbox allows the two files but not their folder.
func rotate(path string) error {
	if os.Rename(path, path+olderSuffix) == nil {
		return nil
	}
	lines, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := os.WriteFile(path+olderSuffix, lines, 0o600); err != nil {
		return err
	}
	return os.Truncate(path, 0)
}

// appendToLog opens the log for each line, so that many shells can share and rotate it.
func appendToLog(path string, line []byte) {
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	info, err := os.Lstat(path)
	full := err == nil && info.Mode().IsRegular() && info.Size()+int64(len(line)) > MaxLog
	if full && rotate(path) != nil {
		return
	}
	fd, err := unix.Open(path, unix.O_WRONLY|unix.O_APPEND|unix.O_CREAT|unix.O_NONBLOCK|unix.O_CLOEXEC|unix.O_NOCTTY, 0o600)
	if err != nil {
		return
	}
	var status unix.Stat_t
	shared := unix.Fstat(fd, &status) == nil && status.Mode&unix.S_IFMT == unix.S_IFREG && status.Mode&0o077 != 0
	if !shared || unix.Fchmod(fd, 0o600) == nil {
		_, _ = unix.Write(fd, line)
	}
	_ = unix.Close(fd)
}
