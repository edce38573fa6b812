package probe

import (
	"time"

	"golang.org/x/sys/unix"
)

// This architecture still has the older forms of the calls.
func init() {
	waits[unix.SYS_ACCEPT] = reading
	waits[unix.SYS_SELECT] = func(b blockedCall) wait {
		timeout := b.timeAt(4)
		if timeout != never {
			timeout = timeout.Truncate(time.Second) + timeout%time.Second*1000 // a timeval counts microseconds
		}
		return wait{b.selected(), timeout}
	}
	waits[unix.SYS_POLL] = func(b blockedCall) wait { return wait{b.polled(), b.millis(2)} }
	waits[unix.SYS_EPOLL_WAIT] = waits[unix.SYS_EPOLL_PWAIT]
}
