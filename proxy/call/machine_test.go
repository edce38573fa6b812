package call

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"dshell/histexpand"
	"dshell/internal/check"
	"dshell/internal/findings"
	"dshell/proxy/fit"
	"dshell/proxy/host"
	"dshell/proxy/inner"
	"dshell/proxy/probe"
	"dshell/wrapper"
)

// A rig is a Machine on a Host that only takes notes.
type rig struct {
	*Machine
	t                    *testing.T
	now                  time.Time
	size                 int // of the pieces that events come in
	replied, typed, sent string
	killed               []syscall.Signal
	records              []findings.Record
	sight                probe.Sight
	channelEmpty         bool
}

func (r *rig) Now() time.Time                { return r.now }
func (*rig) WakeAfter(time.Duration)         {}
func (r *rig) Reply(p []byte)                { r.replied += string(p) }
func (*rig) Mirror(probe.Stdin)              {}
func (*rig) Size() (rows, columns int)       { return 40, 160 }
func (r *rig) Type(p []byte) int             { r.typed += string(p); return 0 }
func (*rig) EndInput()                       {}
func (*rig) ResetInput()                     {}
func (*rig) Modes() inner.Modes              { return inner.Modes{Terminal: true, AddsCR: true, EOF: 4} }
func (r *rig) Send(p []byte)                 { r.sent += string(p) }
func (r *rig) ChannelEmpty() bool            { return r.channelEmpty }
func (*rig) Stash(string) string             { return "" }
func (*rig) MarkJobs(int)                    {}
func (r *rig) Look(int) probe.Sight          { return r.sight }
func (*rig) Image(int) string                { return "" }
func (r *rig) Record(record findings.Record) { r.records = append(r.records, record) }

func (r *rig) Kill(_ int, signal syscall.Signal, _ host.Reach) bool {
	r.killed = append(r.killed, signal)
	return false
}

// newRig returns a rig whose bash 3.2 is at rest.
func newRig(t *testing.T, size int, options Options) *rig {
	r := &rig{t: t, now: time.Unix(1000, 0), size: size}
	options.MaxOutput, options.Store = 16000, &fit.Store{}
	options.Policy = check.Policy{MaxDesignators: 3, MaxReasonChars: 1600}
	r.Machine = New(r, host.Session{PID: 7, Token: "T", Prompt: "$ ", Harness: true}, options)
	r.feed(r.Input, "stty -echo\r")
	r.shell("stty -echo; an echo\r\n<hello;7;3.2.57>more echo<end;0;0;1;0;whole;H;history>")
	r.expect("\r\n\x1b]133;D;0\a$ ")
	r.typed, r.sent = "", ""
	return r
}

func (r *rig) feed(event func([]byte), text string) {
	for piece := range slices.Chunk([]byte(text), r.size) {
		event(piece)
	}
}

func line(command string) string {
	return wrapper.Call{Start: "S", End: "E", Variable: "st", Command: command}.Line() + "\r"
}

func (r *rig) call(command string) { r.feed(r.Input, line(command)) }

// shell feeds output, in which angle brackets hold a private signal.
func (r *rig) shell(text string) {
	r.feed(r.Output, strings.NewReplacer("<", "\x1b]7770;T;", ">", "\a").Replace(text))
}

func ended(id, status int) string { return fmt.Sprintf("<end;0;%d;1;%d;whole;H;history>", id, status) }

func (r *rig) wait(d time.Duration) {
	for end := r.now.Add(d); r.now.Before(end); r.Tick() {
		r.now = r.now.Add(50 * time.Millisecond)
	}
}

func framed(text string, status int) string {
	return fmt.Sprintf("S\r\n%sE%d\r\n\x1b]133;D;%[2]d\a$ ", text, status)
}

func (r *rig) expect(want string) {
	r.t.Helper()
	if r.replied != want {
		r.t.Fatalf("in pieces of %d\nwant %q\ngot  %q", r.size, want, r.replied)
	}
	r.replied = ""
}

func TestCallInAnyPieces(t *testing.T) {
	for size := 1; size < 100; size++ {
		r := newRig(t, size, Options{})
		r.feed(r.Input, "\x1b[1;1R"+line("first")+line("second"))
		if !strings.Contains(r.sent, "first") || strings.Contains(r.sent, "second") || r.typed != "" {
			t.Fatalf("sent %q, typed %q", r.sent, r.typed)
		}
		r.shell("<begun;0;1>a\r\n\x1b]133;D;0\a$ " + ended(0, 9) + ended(7, 9) + "b\x1b[")
		r.expect("")
		r.shell(ended(1, 3))
		r.expect(framed("a\r\n$ b", 3))
		r.shell("<begun;0;2>" + ended(2, 0) + ended(2, 0))
		r.expect(framed("", 0))
	}
}

func TestRefusalReachesNoShell(t *testing.T) {
	r := newRig(t, 999, Options{})
	r.call("echo 'a' !b")
	if !strings.HasSuffix(r.replied, "again.\r\nE125\r\n\x1b]133;D;125\a$ ") || r.sent+r.typed != "" {
		t.Fatalf("replied %q, sent %q", r.replied, r.sent)
	}
	if record := r.records[0]; record.Outcome != findings.Refused || record.Verdict != histexpand.Dropped || *record.Status != 125 {
		t.Errorf("got %+v", record)
	}
	if r.call("echo 'a' b"); r.sent == "" {
		t.Error("the control was not sent")
	}
}

func TestFaultsLetTheCallProceed(t *testing.T) {
	r := newRig(t, 999, Options{Judge: func(wrapper.Call, histexpand.Shell) check.Result { panic("in judging") }})
	if r.call("echo 'a' !b"); !strings.Contains(r.sent, "echo") || r.records[0].Fault != "in judging" {
		t.Errorf("sent %q, recorded %+v", r.sent, r.records)
	}
	r = newRig(t, 999, Options{Parse: func([]byte) (wrapper.Call, error) { panic("in decoding") }})
	r.call("echo a")
	if r.shell("\x1b]133;D;0\a$ "); r.typed != line("echo a") || r.records[0].Fault != "in decoding" {
		t.Errorf("typed %q, recorded %+v", r.typed, r.records)
	}
	r.expect("")
}

func TestInterruptWaitsUntilTheCommandHasBegun(t *testing.T) {
	r := newRig(t, 999, Options{})
	r.call("sleep")
	if r.Signal(syscall.SIGINT); len(r.killed) > 0 {
		t.Fatal("the signal would have hit the delivery")
	}
	if r.shell("<begun;0;1>"); !slices.Equal(r.killed, []syscall.Signal{syscall.SIGINT}) {
		t.Fatalf("sent %v", r.killed)
	}
	r.shell("<end;0;1;1;1;cut;H;history>")
	r.expect(framed("", 130))
}

func TestLostCommandIsSentAgain(t *testing.T) {
	r := newRig(t, 999, Options{})
	r.call("once")
	r.sent, r.channelEmpty = "", true
	if r.wait(100 * time.Millisecond); !strings.HasPrefix(r.sent, `\__dshell_next`) || strings.Contains(r.sent, "once") {
		t.Fatalf("sent %q", r.sent)
	}
	r.shell(ended(0, 0))
	if r.wait(100 * time.Millisecond); !strings.Contains(r.sent, "__dshell 1 $'once'") {
		t.Fatalf("sent %q", r.sent)
	}
	if r.wait(200 * time.Millisecond); len(r.killed) != 1 {
		t.Fatalf("a shell that stays silent got %v", r.killed)
	}
	r.expect("S\r\n")
}

func TestStopEscalates(t *testing.T) {
	r := newRig(t, 999, Options{YieldAfter: 9 * time.Second})
	r.call("stubborn")
	r.shell("<begun;0;1>")
	if r.wait(9*time.Second - 50*time.Millisecond); strings.Contains(r.replied, "E") {
		t.Fatalf("replied %q", r.replied)
	}
	r.wait(50 * time.Millisecond)
	r.expect(framed("dshell: the command is still running after 9s. "+choices+"\r\n", 0))
	r.call("dshell_stop")
	r.wait(5 * time.Second)
	if !slices.Equal(r.killed, []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL, syscall.SIGKILL}) || !strings.Contains(r.replied, "does not stop") {
		t.Fatalf("sent %v, replied %q", r.killed, r.replied)
	}
}

func TestHeldKeysAreNotHeldForever(t *testing.T) {
	r := newRig(t, 999, Options{})
	r.feed(r.Input, "pr")
	if r.wait(keysPatience / 2); r.typed+r.sent != "" {
		t.Fatal("half a wrapper line was passed on")
	}
	if r.wait(keysPatience); r.typed != "pr" || !strings.Contains(r.sent, "release") {
		t.Fatalf("typed %q, sent %q", r.typed, r.sent)
	}
}

func TestProgramThatIsNoShellAfterAll(t *testing.T) {
	r := newRig(t, 999, Options{})
	r.call("sh")
	r.shell("<begun;0;1>$ ")
	r.sight = probe.Sight{Waits: probe.Surely, IsShell: true, PID: 8, Program: "sh"}
	if r.wait(greetingPatience + time.Second); strings.Count(r.typed, "hello") != 1 || !strings.Contains(r.replied, "sh is waiting for input") {
		t.Fatalf("typed %q, replied %q", r.typed, r.replied)
	}
}

func TestScreenEndsWithItsCommand(t *testing.T) {
	r := newRig(t, 999, Options{})
	r.call("paint")
	r.shell("<begun;0;1>\x1b[9;9H" + ended(1, 0) + "\x1b[6n")
	if r.typed != "\x1b[1;1R" {
		t.Errorf("typed %q", r.typed)
	}
}

func TestOutputThroughAProcessIsAwaited(t *testing.T) {
	r := newRig(t, 999, Options{})
	r.call("exec > >(tee log); echo late")
	r.shell("<begun;0;1>" + ended(1, 3) + "late\r\n")
	r.expect("")
	r.wait(relayQuiet)
	r.expect(framed("late\r\n", 3))
}
