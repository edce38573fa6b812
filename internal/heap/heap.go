// Package heap gives back to the system what bulk work has left. Go's runtime would keep that for minutes.
package heap

import (
	"runtime/debug"
	"sync"
	"time"
)

// idleDelay is how long after a call the process counts as idle.
const idleDelay = 500 * time.Millisecond

var timer = sync.OnceValue(func() *time.Timer {
	return time.AfterFunc(idleDelay, func() {
		debug.FreeOSMemory()
		debug.FreeOSMemory() // a sync.Pool lets go of its buffers only at the second collection
	})
})

// ReleaseWhenIdle releases the unused memory once it has not been called for a while.
func ReleaseWhenIdle() { timer().Reset(idleDelay) }
