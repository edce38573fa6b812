package lend

import (
	"context"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"dshell/internal/socket"
)

// A borrower counts short waits in place of one long one, so that time in which the whole machine stood still
// is not held against a lender.
const (
	shortWait = 10 * time.Millisecond
	maxWaits  = 10
)

// The errors of [Borrow].
var (
	ErrNoLender = errors.New("no dshell lend is running")
	ErrNotLent  = errors.New("dshell lend is stuck, or has no terminal to spare")
)

// An answer has both ends of a terminal, or nils if the lender has refused.
type answer struct{ master, slave *os.File }

// Borrow returns a new PTY from any of the user's lenders in folder. As with pty.Open, both ends are
// close-on-exec, and the terminal is nobody's controlling terminal and has no size. Closing both returns it.
// Borrow fails at once if no lender runs, and after about 100 ms if all are stuck. It is safe for concurrent use.
func Borrow(folder string) (master, slave *os.File, err error) {
	ctx, stopAsking := context.WithCancel(context.Background())
	defer stopAsking()
	answers, unanswered := make(chan answer), 0
	paths, failure := socket.Find(folder, service), ErrNoLender
	for waits := 0; waits < maxWaits; {
		// One lender is enough as a rule. If it is slow, all the others are asked too.
		for ; len(paths) > 0 && (unanswered == 0 || waits > 0); paths = paths[1:] {
			lender, err := socket.Dial(paths[0])
			if err == nil {
				unanswered++
				go awaitAnswer(ctx, lender, answers)
			}
			if err == nil || errors.Is(err, unix.EAGAIN) {
				failure = ErrNotLent
			}
		}
		if unanswered == 0 {
			break
		}
		select {
		case got := <-answers:
			if got.master != nil {
				return got.master, got.slave, nil
			}
			unanswered--
		case <-time.After(shortWait):
			waits++
		}
	}
	return nil, nil, failure
}

// awaitAnswer passes a lender's answer on. Once ctx has ended, it closes the terminal instead.
func awaitAnswer(ctx context.Context, lender *socket.Conn, answers chan<- answer) {
	context.AfterFunc(ctx, func() { _ = lender.Close() })
	got := receive(lender)
	select {
	case answers <- got:
	case <-ctx.Done():
		_, _ = got.master.Close(), got.slave.Close() // closing nil does no harm
	}
}

func receive(lender *socket.Conn) answer {
	name, control := make([]byte, 128), make([]byte, unix.CmsgSpace(2*4))
	nameLength, controlLength, _, _, err := lender.ReadMsgUnix(name, control)
	if err != nil {
		return answer{}
	}
	var ends []int
	messages, _ := unix.ParseSocketControlMessage(control[:controlLength])
	for _, message := range messages {
		fds, _ := unix.ParseUnixRights(&message)
		ends = append(ends, fds...)
	}
	if len(ends) != 2 {
		for _, fd := range ends {
			_ = unix.Close(fd)
		}
		return answer{}
	}
	return answer{os.NewFile(uintptr(ends[0]), "/dev/ptmx"), os.NewFile(uintptr(ends[1]), string(name[:nameLength]))}
}
