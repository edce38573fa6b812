package watch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"dshell/internal/findings"
)

// slowCall is how long a call runs before that is worth a line of its own.
const slowCall = time.Second

// A Listener is the socket that shells look for. It avoids package net, which would link libc into every shell.
type Listener struct {
	path   string
	folder *os.File // locked
	fd     int
}

// Listen takes the socket at path, in a folder that only the user can enter.
func Listen(path string) (*Listener, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	l := &Listener{path: path, folder: folder}
	if unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil {
		return nil, errors.Join(errors.New("another dshell watch is running; use that one, or end it"), folder.Close())
	}
	_ = os.Remove(path) // a killed watcher leaves one
	if err = folder.Chmod(0o700); err == nil {
		l.fd, err = unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	}
	if err == nil {
		err = errors.Join(unix.Bind(l.fd, &unix.SockaddrUnix{Name: path}), unix.Chmod(path, 0o600), unix.Listen(l.fd, unix.SOMAXCONN))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s (a socket's path may have about 100 bytes; XDG_STATE_HOME moves it): %w", path, err)
	}
	return l, nil
}

// Close removes the socket.
func (l *Listener) Close() error { return errors.Join(os.Remove(l.path), l.folder.Close()) }

// Follow shows records as they come, until ctx ends.
func (l *Listener) Follow(ctx context.Context, display *Display) {
	records := make(chan findings.Record, 1024)
	go l.accept(records)
	var running []findings.Record
	ticker := time.NewTicker(slowCall / 4)
	defer ticker.Stop()
	for ctx.Err() == nil || len(records) > 0 {
		select {
		case <-ctx.Done():
		case record := <-records:
			running = slices.DeleteFunc(running, func(r findings.Record) bool { return r.Shell == record.Shell })
			if record.Outcome == findings.Started {
				running = append(running, record)
			} else {
				display.Show(record)
			}
		case now := <-ticker.C:
			running = slices.DeleteFunc(running, func(r findings.Record) bool {
				slow := now.Sub(r.Time) >= slowCall
				if slow {
					display.Show(r)
				}
				return slow
			})
		}
	}
}

func (l *Listener) accept(records chan<- findings.Record) {
	for {
		fd, _, err := unix.Accept(l.fd)
		if err != nil {
			time.Sleep(10 * time.Millisecond) // a signal, or no descriptor to spare
			continue
		}
		_ = unix.SetNonblock(fd, true) // else each shell takes a thread
		go func() {
			shell := os.NewFile(uintptr(fd), "shell")
			defer shell.Close()
			Read(shell, func(record findings.Record) { records <- record }, func(error) {})
		}()
	}
}
