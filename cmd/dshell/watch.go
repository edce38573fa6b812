package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"

	"golang.org/x/term"

	"dshell/internal/printable"
	"dshell/internal/watch"
)

// maxComplaints is how many bad lines of a log are named.
const maxComplaints = 5

// runWatch shows live shells until it is interrupted, or a log. It returns 1 if the log has bad lines.
func runWatch(c *config) (int, error) {
	display := &watch.Display{Out: os.Stdout, Paint: paint(), Width: terminalWidth}
	switch len(c.args) {
	case 0:
		return 0, watchLive(display)
	case 1:
		return watchLog(c.args[0], display)
	}
	return 0, misusef("watch takes one log at most; join several with cat and give it /dev/stdin")
}

// terminalWidth returns the width of standard output, or 0 if that is not a terminal.
func terminalWidth() int {
	width, _, _ := term.GetSize(1)
	return max(width, 0)
}

func watchLive(display *watch.Display) error {
	ctx, stop := signal.NotifyContext(context.Background(), endSignals...)
	defer stop()
	listener, err := watch.Listen()
	if err != nil {
		return err
	}
	display.Say("Watching every dshell of this user. Ctrl-C ends with a summary.")
	display.Heading()
	watch.Follow(ctx, listener, display)
	display.Summary()
	return listener.Close()
}

func watchLog(path string, display *watch.Display) (int, error) {
	log, err := os.Open(path)
	if err != nil {
		return 0, misusef("%w; report mode makes its log at the first finding", err)
	}
	defer log.Close()
	bad := 0
	display.Heading()
	watch.Read(log, display.Show, func(err error) {
		bad++
		if bad <= maxComplaints {
			fmt.Fprintln(os.Stderr, printable.Line("dshell: "+path+": "+err.Error()))
		}
	})
	display.Summary()
	if bad > 0 {
		return 0, fmt.Errorf("%s: lines left out: %d", path, bad)
	}
	return 0, nil
}
