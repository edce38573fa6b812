package call

import (
	"syscall"

	"dshell/proxy/host"
)

// maxSpares is how many spare call lines a shell may read in silence.
const maxSpares = 4

// A delivery is a command's way to the shell.
type delivery struct {
	text   string // kept until it has begun
	sequel []byte // to send then

	starved bool // the channel was empty at the last tick
	missed  bool // the shell has reported without having seen the command
	spares  int  // how often the channel has been fed
}

// deliver gives a command to the current shell.
func (m *Machine) deliver(text string) {
	m.showEarlierOutput()
	m.ids++
	s := m.top()
	s.current, m.command = m.ids, &command{delivery: delivery{text: text}}
	s.relayed = s.relayed || mayRelayOutput(text)
	m.host.MarkJobs(s.pid)
	if s.typed() {
		m.host.Type(s.Type(s.current, text))
	} else {
		m.send(m.host.Stash)
	}
	m.enter(delivering)
	m.await()
}

func (m *Machine) send(stash func(string) string) {
	var first []byte
	first, m.command.sequel = m.top().Send(m.top().current, m.command.text, stash)
	m.host.Send(first)
}

func (m *Machine) begun() {
	m.enter(running)
	m.host.Send(m.command.sequel)
	m.host.Stash("")
	m.command.text, m.command.sequel = "", nil
	if m.command.owedSIGINT {
		m.interrupt()
	}
}

// feedChannel makes up for what a stray interrupt made the top shell drop: the call line that
// should be waiting, or the command itself. The shell ignores either if it comes twice.
func (m *Machine) feedChannel() {
	c, s := m.command, m.top()
	wasStarved := c.starved
	if c.starved = !s.typed() && m.host.ChannelEmpty(); !c.starved || !wasStarved {
		return
	}
	switch c.spares++; {
	case c.missed && m.state == delivering:
		m.send(func(string) string { return "" }) // the stash may be what failed
	case c.spares%maxSpares == 0:
		// It reads on and says nothing, so half a line has left its parser inside a quote.
		m.host.Kill(s.pid, syscall.SIGINT, host.JobAndShell)
	default:
		m.host.Send([]byte(s.CallLine()))
	}
	c.starved, c.missed = false, false
}
