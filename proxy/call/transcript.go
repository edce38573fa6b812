package call

import (
	"bytes"
	"strings"
	"time"

	"dshell/markers"
	"dshell/proxy/escape"
	"dshell/proxy/fit"
	"dshell/proxy/host"
	"dshell/proxy/probe"
	"dshell/proxy/screen"
)

// maxUnreadAnswers stops answers to queries that nobody reads from piling up.
const maxUnreadAnswers = 4096

// A transcript is the shell's output since the last result, as a stream and as a screen.
type transcript struct {
	host  host.Host
	limit int
	store *fit.Store

	lexer  escape.Lexer
	text   *fit.Output
	screen *screen.Screen // made when first needed

	beforeScreen []byte // the text that led up to the screen
	screenShown  bool   // so its fragments have no more to tell

	recent     markers.Window
	lastOutput time.Time
	endedLine  bool
	prompted   bool // the last output was a prompt inherited from a typed shell
}

func newTranscript(h host.Host, options Options) *transcript {
	t := &transcript{host: h, limit: options.MaxOutput, store: options.Store}
	if t.limit == 0 {
		t.limit = unboundedRoom
	}
	t.text = fit.New(t.limit, t.store)
	return t
}

func (t *transcript) feed(p []byte) {
	if t.screen == nil {
		t.screen = screen.New(t.host.Size())
	}
	t.text.AddsCR = t.host.Modes().AddsCR
	t.lastOutput, t.prompted = t.host.Now(), false
	t.endedLine = t.endedLine || bytes.IndexByte(p, '\n') >= 0
	t.recent.Add(p)
	t.lexer.Feed(p, t)
}

// Text is for the lexer.
func (t *transcript) Text(p []byte) {
	t.text.Text(p)
	t.screen.Text(p)
}

// Sequence is for the lexer.
func (t *transcript) Sequence(p []byte) {
	wasScreen := t.screen.Active()
	answer, paints := t.screen.Sequence(p)
	if answer != nil && t.host.Modes().Terminal && t.host.Type(nil) < maxUnreadAnswers {
		t.host.Type(answer)
	}
	if !wasScreen && t.screen.Active() {
		t.beforeScreen = t.text.Peek(t.limit / 4)
	}
	if paints && t.screenShown {
		t.clearText()
		t.screenShown = t.screen.Active()
	}
	t.text.Sequence(p)
}

func (t *transcript) isScreen() bool { return t.screen != nil && t.screen.Active() }

func (t *transcript) clearText() {
	t.text.Discard()
	t.renewText()
}

func (t *transcript) renewText() {
	addsCR := t.text.AddsCR
	t.text = fit.New(t.limit, t.store)
	t.text.AddsCR = addsCR
}

// release gives out the start of the text early.
func (t *transcript) release(room int) []byte {
	if t.isScreen() {
		return nil
	}
	return t.text.Release(room)
}

// finish returns the text that has not been released, and starts on the next.
func (t *transcript) finish(room int) []byte {
	if t.screen != nil {
		t.lexer.Flush(t)
	}
	defer t.renewText()
	return t.text.Finish(room)
}

// show is as finish, for a command that runs on. If it has painted a screen, that is the result.
func (t *transcript) show(room int) []byte {
	if t.isScreen() {
		t.clearText()
		if len(bytes.TrimSpace(t.beforeScreen)) > 0 {
			t.text.Text(append(bytes.TrimRight(t.beforeScreen, "\n"), '\n'))
		}
		t.text.Text(t.screen.Render())
		t.beforeScreen, t.screenShown = nil, true
	}
	return t.finish(room)
}

// reset forgets all, between one command and the next.
func (t *transcript) reset() {
	if t.screen == nil {
		return
	}
	t.clearText()
	t.recent.Reset()
	t.lexer, t.screen, t.beforeScreen = escape.Lexer{}, nil, nil
	t.screenShown, t.endedLine, t.prompted = false, false, false
}

func (t *transcript) lastLine() string {
	text := escape.Visible(t.recent.Bytes())
	return text[strings.LastIndexByte(text, '\n')+1:]
}

func (t *transcript) clues() probe.Clues {
	return probe.Clues{LastLine: t.lastLine(), LastOutput: t.lastOutput, Raw: t.host.Modes().Raw, Screen: t.isScreen()}
}
