package attach

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"dshell/internal/sandbox"
	"dshell/internal/socket"
	"dshell/markers"
)

const (
	detachKey = 0x1d // Ctrl-]
	// sendTimeout keeps a stopped shell from holding the person's terminal.
	sendTimeout = 2 * time.Second
)

// Run is the person's side, on the terminal at in and out. It returns when the job or ctx ends or the person detaches,
// with the terminal as it was. With alwaysList, it asks even where one job is the obvious choice.
func Run(ctx context.Context, folder string, in, out *os.File, alwaysList bool) error {
	if sandbox.Confines(os.Getpid()) {
		return errors.New("attach works only from outside a sandbox; run it in a terminal of your own")
	}
	listener, err := socket.ListenAmong(folder, service)
	if err != nil {
		return err
	}
	defer listener.Close()
	// Raw mode starts at once, so that a password that is typed too early does not show.
	modes, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return err
	}
	defer func() { _ = term.Restore(int(in.Fd()), modes) }() // the terminal may have hung up

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	p := &person{screen: screen{out: out}, mustChoose: alwaysList, keys: make(chan []byte), reports: make(chan peerReport)}
	p.columns, p.rows, _ = term.GetSize(int(out.Fd()))
	go p.readKeys(ctx, in)
	go p.accept(ctx, listener)
	defer p.endLine()
	if chosen, ok := p.choose(ctx); ok {
		farewell := p.follow(ctx, chosen)
		p.reset()
		p.say(farewell)
	}
	return nil
}

// A person is the state of Run. Other goroutines use only its channels.
type person struct {
	screen
	columns, rows int
	menu          menu
	mustChoose    bool
	typed         string // the choice so far

	keys    chan []byte // is closed when the terminal has gone
	reports chan peerReport
}

type peerReport struct {
	report
	from   *peer
	hungUp bool
}

func (p *person) readKeys(ctx context.Context, in io.Reader) {
	defer close(p.keys)
	buffer := make([]byte, maxChunk)
	for {
		n, err := in.Read(buffer)
		if err != nil {
			return
		}
		select {
		case p.keys <- bytes.Clone(buffer[:n]):
		case <-ctx.Done():
			return
		}
	}
}

func (p *person) accept(ctx context.Context, listener *socket.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		context.AfterFunc(ctx, func() { _ = conn.Close() })
		go p.readReports(ctx, identify(conn))
	}
}

func (p *person) readReports(ctx context.Context, from *peer) {
	defer from.conn.Close()
	pass := func(r peerReport) {
		select {
		case p.reports <- r:
		case <-ctx.Done():
		}
	}
	for r := range receive[report](from.conn) {
		pass(peerReport{report: r, from: from})
	}
	pass(peerReport{report: report{Jobs: new([]jobOffer)}, from: from, hungUp: true})
}

// choose returns the job to attach to, or false if the person has left.
func (p *person) choose(ctx context.Context) (entry, bool) {
	gathering, shown := time.After(gatherTime), ""
	for {
		select {
		case <-ctx.Done():
			return entry{}, false
		case <-gathering:
			gathering = nil
		case r := <-p.reports:
			if r.Jobs != nil {
				p.menu.update(r.from, *r.Jobs)
			}
		case keys, open := <-p.keys:
			if !open || bytes.ContainsAny(keys, "\x03\x04"+string(rune(detachKey))) {
				return entry{}, false
			}
			if gathering != nil || len(p.menu.entries) == 0 {
				continue
			}
			if chosen, ok := p.editChoice(keys); ok {
				return chosen, true
			}
		}
		if gathering != nil {
			continue
		}
		if only, ok := p.menu.obvious(); ok && !p.mustChoose {
			return only, true
		}
		// Once the person has seen a list, the keys that they meant for it must not reach a job.
		p.mustChoose = p.mustChoose || len(p.menu.entries) > 0
		list := p.menu.String()
		if list != shown {
			p.endLine()
			p.write(list + p.typed)
			shown = list
		}
	}
}

// editChoice takes digits, Backspace and Enter. It returns true when they have named a job.
func (p *person) editChoice(keys []byte) (entry, bool) {
	for _, key := range keys {
		switch {
		case key >= '0' && key <= '9':
			p.typed += string(key)
			p.write(string(key))
		case (key == '\b' || key == 0x7f) && p.typed != "":
			p.typed = p.typed[:len(p.typed)-1]
			p.write("\b \b")
		case key == '\r' || key == '\n':
			if chosen, ok := p.menu.find(p.typed); ok {
				return chosen, true
			}
			p.typed = ""
			p.endLine()
			p.write("That is not on the list. Type a number and Enter: ")
		}
	}
	return entry{}, false
}

// follow connects the terminal to a job. It returns the words that say why that has ended.
func (p *person) follow(ctx context.Context, job entry) string {
	p.say("attached to " + job.describe())
	p.say("Ctrl-] detaches. All other keys go to the job, Ctrl-C too.")
	if p.columns > 0 && (p.columns < markers.Columns || p.rows < markers.Rows) {
		p.say(fmt.Sprintf("a full-screen program needs a window of %d by %d to look right.", markers.Columns, markers.Rows))
	}
	detached := fmt.Sprintf("detached. Job %d goes on.", job.Number)
	const lost = "the job's shell has ended, or does not answer."
	if job.peer.send(order{Job: job.jobID}) != nil {
		return lost
	}
	for {
		select {
		case <-ctx.Done():
			return detached
		case keys, open := <-p.keys:
			keys, _, detaches := bytes.Cut(keys, []byte{detachKey})
			if len(keys) > 0 && job.peer.send(order{Keys: keys}) != nil {
				return lost
			}
			if detaches || !open {
				return detached
			}
		case r := <-p.reports:
			switch {
			case r.from != job.peer:
				p.warnOfOthers(r)
			case r.hungUp:
				return lost
			case r.Ended:
				return fmt.Sprintf("job %d has ended.", job.Number)
			default:
				p.show(r.Output)
			}
		}
	}
}

// warnOfOthers names another shell's job that starts to wait. It may be the one that the person came for, if a
// quicker process has posed as it.
func (p *person) warnOfOthers(r peerReport) {
	if r.Jobs == nil {
		return
	}
	for _, other := range p.menu.update(r.from, *r.Jobs) {
		p.say("your keys do not go to " + other.describe())
	}
}

func (p *peer) send(o order) error {
	_ = p.conn.SetWriteDeadline(time.Now().Add(sendTimeout)) // on a closed socket, the write fails too
	return send(p.conn, o)
}
