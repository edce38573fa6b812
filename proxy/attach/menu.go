package attach

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"dshell/internal/printable"
	"dshell/internal/socket"
	"dshell/proxy"
	"dshell/proxy/probe"
)

// maxShownCommand is in columns.
const maxShownCommand = 100

// A peer is a process that has connected. Only what the kernel says about it is trusted.
type peer struct {
	conn     *socket.Conn
	isDshell bool   // it runs the same file as this process
	origin   string // for the person
}

func identify(conn *socket.Conn) *peer {
	pid, _ := conn.PeerPID()
	program := probe.Executable(pid)
	self, _ := os.Executable()
	p := &peer{conn: conn, isDshell: sameFile(program, self)}
	if p.isDshell {
		p.origin = fmt.Sprintf("dshell %d in %s", pid, probe.Folder(pid))
	} else {
		p.origin = fmt.Sprintf("NOT THIS DSHELL: process %d, program %q", pid, program)
	}
	return p
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// An entry is a job that can be chosen.
type entry struct {
	jobOffer
	peer   *peer
	choice int // what the person types; it is never given to another job
}

// describe puts the peer's own words last, where they cannot hide or imitate the origin.
func (e entry) describe() string {
	state := "runs"
	if e.Secret {
		state = "waits for a hidden answer"
	} else if e.Waits {
		state = "waits for input"
	}
	command := printable.CutEnd(printable.Line(strings.Join(strings.Fields(e.Command), " ")), maxShownCommand)
	return fmt.Sprintf("job %d of %s, which %s: %s", e.Number, printable.Line(e.peer.origin), state, command)
}

// A menu holds the jobs of all peers.
type menu struct {
	entries    []entry
	lastChoice int
}

// update replaces a peer's jobs. It returns those that have started to wait.
func (m *menu) update(from *peer, offers []jobOffer) (newlyWaiting []entry) {
	before := m.entries
	m.entries = slices.DeleteFunc(slices.Clone(before), func(e entry) bool { return e.peer == from })
	for _, offer := range offers[:min(len(offers), proxy.MaxJobs)] {
		next := entry{jobOffer: offer, peer: from}
		i := slices.IndexFunc(before, func(e entry) bool { return e.peer == from && e.jobID == offer.jobID })
		if i < 0 {
			m.lastChoice++
			next.choice = m.lastChoice
		} else {
			next.choice = before[i].choice
		}
		if offer.Waits && (i < 0 || !before[i].Waits) {
			newlyWaiting = append(newlyWaiting, next)
		}
		m.entries = append(m.entries, next)
	}
	slices.SortFunc(m.entries, func(a, b entry) int { return a.choice - b.choice })
	return newlyWaiting
}

// obvious returns the job that needs no choosing: the only one that waits, or else the only one.
func (m *menu) obvious() (entry, bool) {
	candidates := slices.DeleteFunc(slices.Clone(m.entries), func(e entry) bool { return !e.Waits })
	if len(candidates) == 0 {
		candidates = m.entries
	}
	if len(candidates) != 1 || !candidates[0].peer.isDshell {
		return entry{}, false
	}
	return candidates[0], true
}

func (m *menu) find(choice string) (entry, bool) {
	i := slices.IndexFunc(m.entries, func(e entry) bool { return fmt.Sprint(e.choice) == choice })
	if i < 0 {
		return entry{}, false
	}
	return m.entries[i], true
}

func (m *menu) String() string {
	if len(m.entries) == 0 {
		return "No job is running. Waiting for one; Ctrl-C ends this.\r\n"
	}
	var list strings.Builder
	for _, e := range m.entries {
		fmt.Fprintf(&list, "%3d  %s\r\n", e.choice, e.describe())
	}
	return list.String() + "Type a number and Enter, or Ctrl-C to leave: "
}
