package mcp

import (
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// idleDelay is how long after a call the server counts as idle.
	idleDelay = 500 * time.Millisecond
	// maxIdleHeap spares an occasional small call the cost of a collection.
	maxIdleHeap = 2 << 20
)

// releaseMemory gives back what bulk work has left. Go's runtime would keep that for minutes.
func releaseMemory() {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/free:bytes"}}
	metrics.Read(heap)
	if heap[0].Value.Uint64()+heap[1].Value.Uint64() > maxIdleHeap {
		debug.FreeOSMemory()
		debug.FreeOSMemory() // a sync.Pool lets go of its buffers only at the second collection
	}
}
