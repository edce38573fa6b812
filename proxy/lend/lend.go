// Package lend gets terminals into a sandbox that denies opening them.
//
// A lender runs [Serve] outside the sandbox, on a Unix socket of its own in the state folder. A shell calls
// [Borrow]. To connect is the whole request, so a lender reads nothing. Its answer is one message, with the
// name and both ends of a new PTY. It refuses by hanging up.
package lend

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// acceptPause is the wait after a failed accept, as when no descriptor is free.
const acceptPause = 10 * time.Millisecond

// Serve lends terminals to the user's own processes until ctx ends, then removes its socket and returns nil.
// It makes folder if need be, and makes it private. Any number of lenders can share one.
func Serve(ctx context.Context, folder string) error {
	return serve(ctx, folder, &lender{user: os.Geteuid(), loans: newLoans(MaxLoans)})
}

func serve(ctx context.Context, folder string, l *lender) error {
	if folder == "" {
		return errors.New("there is no state folder to listen in; set HOME or XDG_STATE_HOME")
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	if err := os.Chmod(folder, 0o700); err != nil {
		return err
	}
	removeStale(folder)
	path := newSocketPath(folder)
	defer os.Remove(path)
	listener, err := listen(path)
	if err != nil {
		return fmt.Errorf("cannot listen on %s: %w", path, err)
	}
	defer listener.Close()
	defer context.AfterFunc(ctx, func() { _ = listener.SetDeadline(time.Now()) })()
	raw, err := listener.SyscallConn()
	for err == nil {
		err = raw.Read(l.answerNext)
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// A lender answers one client at a time. No step of that waits for the client.
type lender struct {
	user  int
	loans *loans
}

// answerNext answers the next client. It returns false if none is waiting.
func (l *lender) answerNext(listener uintptr) bool {
	client, err := accept(int(listener))
	switch {
	case err == unix.EAGAIN:
		return false
	case err != nil:
		time.Sleep(acceptPause)
		return true
	}
	defer unix.Close(client)
	if !peerIs(client, l.user) {
		return true
	}
	master, slave, err := pty.Open()
	if err != nil {
		return true
	}
	defer master.Close()
	defer slave.Close()
	if l.loans.add(slave.Name()) {
		ends := unix.UnixRights(int(master.Fd()), int(slave.Fd()))
		_ = unix.Sendmsg(client, []byte(slave.Name()), ends, nil, 0) // the client may have gone
	}
	return true
}
