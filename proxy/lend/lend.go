// Package lend gets terminals into a sandbox that denies opening them.
//
// A lender runs [Serve] outside the sandbox, on a Unix socket of its own in the state folder. A shell calls
// [Borrow]. To connect is the whole request, so a lender reads nothing. Its answer is one message, with the
// name and both ends of a new PTY. It refuses by hanging up.
package lend

import (
	"context"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"dshell/internal/socket"
)

// service starts the names of lenders' sockets.
const service = "lend"

// Serve lends terminals to the user's own processes until ctx ends, then removes its socket and returns nil.
// It makes folder if need be, and makes it private. Any number of lenders can share one folder.
func Serve(ctx context.Context, folder string) error {
	return serve(ctx, folder, newLoans(MaxLoans))
}

func serve(ctx context.Context, folder string, lent *loans) error {
	listener, err := socket.ListenAmong(folder, service)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	for {
		client, err := listener.Accept()
		if err != nil {
			return nil // the listener is closed
		}
		lendTo(client, lent)
	}
}

// lendTo answers one client. It never waits for the client, since one message fits any new socket.
func lendTo(client *socket.Conn, lent *loans) {
	defer client.Close()
	master, slave, err := pty.Open()
	if err != nil {
		return
	}
	defer master.Close()
	defer slave.Close()
	if lent.add(slave.Name()) {
		ends := unix.UnixRights(int(master.Fd()), int(slave.Fd()))
		_, _, _ = client.WriteMsgUnix([]byte(slave.Name()), ends, nil) // the client may have gone
	}
}
