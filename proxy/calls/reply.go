package calls

import (
	"strings"

	"dshell/proxy"
	"dshell/proxy/output"
)

// A Reply is what the model is to read.
type Reply struct {
	// Folder is where the next command will run, if that is known.
	Folder string
	Text   string
	State  proxy.State
	Status int    // if State is proxy.Exited
	Job    int    // the one that the call made or acted on, or 0
	Saved  string // the file that Text names

	Refused bool // nothing was done
	// SessionOver says that the shell has ended, and the session's status stands for the call's.
	SessionOver bool
	// NotAShell says that the command was not run, because another program has the shell's terminal.
	NotAShell bool
}

// noteSlack is the room kept free after a note, for what a front end adds.
const noteSlack = 8

// A reply is a Reply being written, within a budget.
type reply struct {
	Reply
	text    strings.Builder
	notes   *strings.Builder // if set, takes dshell's own lines in place of text
	room    int              // in UTF-16 units
	foreign bool             // it has output so far that is not the call's
}

func (r *reply) write(text string) {
	r.text.WriteString(text)
	r.room -= output.Units(text)
}

// endLine ends the last line, if it is open.
func (r *reply) endLine() {
	if r.text.Len() > 0 && !strings.HasSuffix(r.text.String(), "\n") {
		r.write("\n")
	}
}

// line adds text on lines of its own.
func (r *reply) line(text string) {
	r.endLine()
	r.write(text + "\n")
}

func (r *reply) note(text string) {
	if r.notes == nil {
		r.line(notePrefix + text)
	} else {
		r.notes.WriteString(notePrefix + text + "\n")
	}
}

func (r *reply) output(view output.View) {
	if view.Text != "" {
		r.endLine()
	}
	r.write(view.Text)
	if view.Saved != "" {
		r.Saved = view.Saved
	}
}

// roomBefore returns how much room there is for output that the notes will follow.
func (r *reply) roomBefore(notes []string) int {
	room := r.room
	for _, note := range notes {
		room -= output.Units(notePrefix+note) + noteSlack
	}
	return max(0, room)
}

func (r *reply) exit(status int) { r.State, r.Status = proxy.Exited, status }

// introduceOutput sets the call's own output off from any other.
func (r *reply) introduceOutput() {
	if r.foreign {
		r.foreign = false
		r.note(ownOutputNote)
	}
}
