// Package attach puts a person at the keyboard of a live job.
//
// The person's side, [Run], listens on a socket in the state folder. The shell's side, [Offer], looks for such
// sockets while it has a job, connects, and lists its jobs. A shell listens nowhere, so a command has nothing to
// connect to that would type into a job, and a sandbox keeps it from making a socket in the state folder.
//
// A command can connect to the person's side and claim to have a job. It cannot take another's place there: keys go
// only to the connection whose job was chosen, and each job is shown with the process that the kernel names.
//
// Both sides send JSON, one object a line. Keys are never logged, and are kept only while they are on their way.
package attach

import (
	"bufio"
	"encoding/json"
	"io"
	"iter"
	"time"
)

// service starts the names of the sockets.
const service = "attach"

const (
	// searchInterval is how often a shell with a job looks for a person, and for changes to tell one.
	searchInterval = 200 * time.Millisecond
	// gatherTime lets every shell connect before a job is taken to be the only one.
	gatherTime = 3 * searchInterval
	// sameQuestionGap bridges the moment in which a new wait has yet to see that a job still asks.
	sameQuestionGap = time.Second
)

const (
	maxChunk = 32 << 10 // of output or keys in one message
	maxLine  = 1 << 20
)

// A report is a message from a shell. It has one of the fields.
type report struct {
	Jobs   *[]jobOffer `json:"jobs,omitempty"` // all that the shell has now
	Output []byte      `json:"output,omitempty"`
	Ended  bool        `json:"ended,omitempty"` // the attached job has
}

// A jobID names a job within its shell. The number alone would not do, since a later job can have it again.
type jobID struct {
	Number  int    `json:"number"`
	Command string `json:"command"`
}

type jobOffer struct {
	jobID
	Waits  bool `json:"waits,omitempty"`  // for input
	Secret bool `json:"secret,omitempty"` // it reads a line with echo off
}

// An order is a message from the person's side. The first names a job, and the others have keys. To hang up is to detach.
type order struct {
	Job  jobID  `json:"job,omitzero"`
	Keys []byte `json:"keys,omitempty"`
}

// send is safe for concurrent use on a socket, since it writes once.
func send(to io.Writer, message any) error { return json.NewEncoder(to).Encode(message) }

// receive yields messages until the connection ends or has something else.
func receive[Message any](from io.Reader) iter.Seq[Message] {
	return func(yield func(Message) bool) {
		lines := bufio.NewScanner(from)
		lines.Buffer(nil, maxLine)
		for lines.Scan() {
			var message Message
			if json.Unmarshal(lines.Bytes(), &message) != nil || !yield(message) {
				return
			}
		}
	}
}
