package watch

import (
	"context"
	"errors"
	"slices"
	"time"

	"dshell/internal/socket"
	"dshell/proxy/findings"
)

// slowCall is how long a call runs before that is worth a line of its own.
const slowCall = time.Second

// Listen makes the socket that shells look for in the state folder.
func Listen() (*socket.Listener, error) {
	listener, err := socket.ListenAlone(findings.StateFolder(), findings.SocketName)
	if errors.Is(err, socket.ErrTaken) {
		return nil, errors.New("another dshell watch is running; use that one, or end it")
	}
	return listener, err
}

// Follow shows records as they come, until ctx ends.
func Follow(ctx context.Context, listener *socket.Listener, display *Display) {
	records := make(chan findings.Record, 1024)
	go receive(listener, records)
	var running []findings.Record
	ticker := time.NewTicker(slowCall / 4)
	defer ticker.Stop()
	for ctx.Err() == nil || len(records) > 0 {
		select {
		case <-ctx.Done():
		case record := <-records:
			if record.Outcome != findings.AsksSecret {
				running = slices.DeleteFunc(running, func(r findings.Record) bool { return r.Shell == record.Shell })
			}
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

func receive(listener *socket.Listener, records chan<- findings.Record) {
	for {
		shell, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer shell.Close()
			Read(shell, func(record findings.Record) { records <- record }, func(error) {})
		}()
	}
}
