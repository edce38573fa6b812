package shell

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"syscall"
	"testing"
	"time"

	"dshell/arm"
	"dshell/markers"
	"dshell/proxy/inner"
	"dshell/proxy/output"
	"dshell/proxy/probe"
)

// A fakeBash plays bash's side of the protocol, one step at a time. A command's status is its id.
type fakeBash struct {
	state          string // "terminal", "parsing", "reading", "running", "killed" or "dead"
	typed, channel [][]byte
	printed        []byte
	ran, due       int
	status         int
	inCall         bool
	runs           map[int]int
}

func (b *fakeBash) Type(p []byte) int {
	if len(p) > 0 {
		b.typed = append(b.typed, bytes.Clone(p))
	}
	return 0
}
func (b *fakeBash) Renew()                        { b.typed = nil }
func (b *fakeBash) SetBulk(bool)                  {}
func (b *fakeBash) EndInput()                     {}
func (b *fakeBash) Modes() inner.Modes            { return inner.Modes{Terminal: true} }
func (b *fakeBash) Foreground() (int, uint64)     { return 1, 0 }
func (b *fakeBash) Paths() (input, output string) { return "", "" }

type fakeChannel struct{ *fakeBash }

func (c fakeChannel) Paths() arm.Paths     { return arm.Paths{} }
func (c fakeChannel) Send(p []byte)        { c.channel = append(c.channel, p) }
func (c fakeChannel) Empty() bool          { return len(c.channel) == 0 }
func (c fakeChannel) Records() arm.Records { return arm.Records{} }
func (c fakeChannel) Thaw()                {}
func (c fakeChannel) Clear()               { c.channel = nil }
func (c fakeChannel) Stash(string) string  { return "" }
func (c fakeChannel) Close()               { c.channel = nil }

func (b *fakeBash) Mark(probe.Target) probe.Mark                 { return probe.Mark{} }
func (b *fakeBash) Started(probe.Target) []int                   { return nil }
func (b *fakeBash) ForegroundTargets(probe.Target) ([]int, bool) { return nil, true }
func (b *fakeBash) ExecID(int) string                            { return "bash" }
func (b *fakeBash) Arguments(int) []string                       { return nil }

func (b *fakeBash) Inspect(probe.Target) probe.JobState {
	return probe.JobState{PID: 1, Running: b.state == "running" || len(b.printed)+len(b.typed)+len(b.channel) > 0}
}

func (b *fakeBash) Kill(_ int, signal syscall.Signal) error {
	switch {
	case b.state == "dead":
	case signal == syscall.SIGKILL:
		b.state = "killed"
	case b.state == "running", b.state == "reading" && signal == syscall.SIGINT:
		b.state = "parsing"
	}
	return nil
}

func (b *fakeBash) report(format string, args ...any) {
	b.printed = fmt.Appendf(b.printed, "\x1b"+markers.SignalIntro("T")+format+"\a", args...)
}

func (b *fakeBash) begin(id int) {
	b.ran, b.due, b.inCall, b.state = id, 0, true, "running"
	b.runs[id]++
	b.report("begun;0;%d", id)
}

var commandID = regexp.MustCompile(`^\{ __dshell (\d+) `)

func (b *fakeBash) step() {
	switch {
	case b.state == "running":
		b.printed = fmt.Appendf(b.printed, "output %d", b.ran)
		b.state, b.inCall, b.status = "parsing", false, b.ran
		b.report("end;0;%d;1;;%d;whole;i;", b.ran, b.status)
	case b.state == "terminal" && len(b.typed) > 0:
		if line := b.typed[0]; bytes.Contains(line, []byte(`\exec`)) {
			b.state, b.ran = "parsing", 0
		} else if bytes.Contains(line, []byte("hello;")) {
			b.report("hello;1;5.2;i;;1024")
		}
		b.typed = b.typed[1:]
	case (b.state == "parsing" || b.state == "reading") && len(b.channel) > 0:
		line := b.channel[0]
		b.channel = b.channel[1:]
		b.take(line)
	}
}

func (b *fakeBash) take(line []byte) {
	if match := commandID.FindSubmatch(line); match != nil {
		if id, _ := strconv.Atoi(string(match[1])); id != b.ran {
			b.due = id
		}
		if b.state == "reading" && b.due != 0 {
			b.begin(b.due)
		} else {
			b.state = "parsing"
		}
		return
	}
	if bytes.Contains(line, []byte(`\__dshell_release`)) {
		b.state = "terminal"
		b.report("released;0")
		return
	}
	if b.inCall {
		b.inCall, b.status = false, 130
		b.report("end;0;%d;1;;130;cut;i;", b.ran)
	}
	if b.due != 0 {
		b.begin(b.due)
		return
	}
	b.state = "reading"
	b.report("ready;0;%d;1;;%d;whole;i;", b.ran, b.status)
}

// play takes each byte as an event. Whatever their order, a command runs at most once, ends, and has its own status and output.
func play(t *testing.T, events []byte) {
	b, now, store := &fakeBash{state: "terminal", runs: map[int]int{}}, time.Unix(1, 0), output.NewStore()
	newLog := func() *output.Log { return output.NewLog(store, output.Options{Limit: 999}) }
	s := New(Config{
		PID: 1, Token: "T", Terminal: b, Processes: b, NewLog: newLog, Now: func() time.Time { return now },
		OpenChannel: func() (Channel, error) { return fakeChannel{b}, nil },
	})
	read := func(n int) {
		n = min(n, len(b.printed))
		s.Output(b.printed[:n])
		if b.printed = b.printed[n:]; b.state == "killed" && len(b.printed) == 0 {
			b.state = "dead"
			s.Exited(syscall.WaitStatus(syscall.SIGKILL), true)
		}
	}
	var commands []*Command
	for _, event := range events {
		switch event % 16 {
		case 0, 1:
			if s.Command() == nil && !s.Dead() {
				commands = append(commands, &Command{Text: ":", Log: newLog()})
				s.Run(commands[len(commands)-1])
			}
		case 2, 3:
			now = now.Add(EagerInterval)
			s.Tick()
		case 4, 5, 6, 7:
			b.step()
		case 8, 9, 10:
			read(len(b.printed))
		case 11:
			read(int(event) / 16)
		case 12:
			_ = b.Kill(1, syscall.SIGINT)
		case 13:
			s.Interrupt()
		case 14:
			if event < 64 {
				s.Stop()
			}
		case 15:
			if event < 64 && s.Command() == nil {
				s.Keys([]byte("x\r"), true)
			}
		}
	}
	for range 1000 {
		b.step()
		read(len(b.printed))
		now = now.Add(EagerInterval)
		s.Tick()
	}
	for _, c := range commands {
		if c.Ending == nil || b.runs[c.id] > 1 {
			t.Fatalf("command %d ran %d times, and ended as %+v", c.id, b.runs[c.id], c.Ending)
		}
		text := c.Log.Read(999, false, func(output.Omission) string { return "" }).Text
		own := "output " + strconv.Itoa(c.id)
		if finished := c.Ending.Cause == Finished && c.Ending.Status < 128; finished && (c.Ending.Status != c.id || text != own) || text != "" && text != own {
			t.Fatalf("command %d printed %q, and ended as %+v", c.id, text, c.Ending)
		}
		if c.Ending.Cause >= NotRun && b.runs[c.id] > 0 {
			t.Fatalf("command %d ran, and ended as %+v", c.id, c.Ending)
		}
	}
}

func TestEventsInRandomOrder(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	events := make([]byte, 300)
	for range 500 {
		_, _ = random.Read(events)
		play(t, events)
	}
}

func FuzzEvents(f *testing.F) {
	f.Add([]byte{0, 4, 8, 4, 4, 8, 4, 8, 4, 8, 4, 8, 0, 4, 12, 8, 14})
	f.Fuzz(func(t *testing.T, events []byte) { play(t, events[:min(len(events), 500)]) })
}

func TestOnlyTheShellsOwnComplaintIsRemoved(t *testing.T) {
	const printed = "a\nbash: [7: 1 (255)] tcsetattr: Inappropriate ioctl for device\nbash: [8: 1 (255)] tcsetattr: x\n"
	if got := withoutModesComplaint([]byte(printed), 7); string(got) != "a\nbash: [8: 1 (255)] tcsetattr: x\n" {
		t.Errorf("got %q", got)
	}
}
