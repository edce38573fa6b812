package output

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestLongOutputKeepsBothEnds(t *testing.T) {
	cut := regexp.MustCompile(`^([\d\n]+\n)<cut (\d+) (\d+)>\n([\d\n]+)$`)
	for _, n := range []int{600, 3000, 90_000} {
		log, printed := newLog(t, newStore(t), 2000), each("%d\n", n)
		send(log, printed, 1000)
		view := log.Read(2000, false, describe)
		parts := cut.FindStringSubmatch(brief(view))
		if parts == nil || !view.Cut || len(view.Text) > 2000-reserve || len(view.Text) < 1800 {
			t.Fatalf("%d lines: got %d bytes, %q", n, len(view.Text), view.Text)
		}
		left, isEnd := strings.CutSuffix(strings.TrimPrefix(printed, parts[1]), parts[4])
		if !isEnd || parts[2] != strconv.Itoa(strings.Count(left, "\n")) || parts[3] != strconv.Itoa(len(left)) || contents(view.Saved) != printed {
			t.Errorf("%d lines: got %q", n, view.Text)
		}
	}
}

func TestBudget(t *testing.T) {
	for name, c := range map[string]struct {
		printed string
		room    int
		want    string
	}{
		"one unit over":   {strings.Repeat("0", 16001), 16000, `^0+\n<cut 0 \d+>\n0+$`},
		"one long line":   {strings.Repeat("完", 1<<20) + "end", 16000, `^完+\n<cut 0 \d+>\n完+end$`},
		"empty lines":     {"first" + strings.Repeat("\n", 12000) + "last", 16000, `^first\n+<cut .*>\n+last$`},
		"no bound":        {each("%d\n", 50000), 4 << 20, `^[\d\n]+$`},
		"small screen":    {each("%d\n", 9000) + alternate + "menu", 4000, `^1\n[\d\n]+<cut .*>\n[\d\n]+9000\n<screen>\nmenu\n$`},
		"large screen":    {each("%d\n", 400) + alternate + each("%0150d\n", 38), 4000, `^1\n[\d\n]+<screen>\n[\d\n]+<cut .*>\n[\d\n]+038\n$`},
		"no room to note": {each("%d\n", 400), 20, `^[\d\n]+400\n$`},
	} {
		log := newLog(t, newStore(t), c.room)
		send(log, c.printed, 4096)
		if view := log.Read(c.room, true, describe); Units(view.Text) > c.room || !regexp.MustCompile(c.want).MatchString(brief(view)) {
			t.Errorf("%s: got %d units, %.300q", name, Units(view.Text), brief(view))
		}
	}
}

func TestMaxLines(t *testing.T) {
	for printed, wantCut := range map[int]bool{100: false, 101: true} {
		log := NewLog(newStore(t), Options{Limit: 4 << 20, MaxLines: 100})
		send(log, each("%d\n", printed), 4096)
		view := log.Read(4<<20, false, describe)
		log.Close()
		if view.Cut != wantCut || strings.Count(view.Text, "\n") > 100 {
			t.Errorf("%d lines: got %q", printed, view.Text)
		}
	}
}

func TestFinishedLogHoldsNoBuffers(t *testing.T) {
	log, printed := newLog(t, newStore(t), 16000), each("%d\n", 50000)+alternate+"menu"
	send(log, printed, 4096)
	log.Read(16000, false, describe)
	held := cap(log.record.buffer) + cap(log.scratch) + cap(log.verbatim.buffer) + cap(log.terminal.flow.backlog) + cap(log.terminal.history.buffer)
	if held > 0 || log.terminal.alternate != nil || contents(log.Save()) != printed {
		t.Errorf("%d bytes are held, and %d saved", held, len(contents(log.Save())))
	}
}

func TestMemoryIsBounded(t *testing.T) {
	for _, line := range []string{"x", "1\n", "\rat 5%", wipe + "a\n", "\x1b]open", "\u0301", "1,a\r", alternate + "a\n"} {
		store := newStore(t)
		store.maxFile = 1 << 20
		log, chunk := newLog(t, store, 16000), bytes.Repeat([]byte(line), 4096/len(line))
		log.Find(regexp.MustCompile("ready"))
		for range 600 {
			log.Write(chunk, true)
		}
		held := cap(log.record.buffer) + cap(log.verbatim.buffer) + cap(log.finder.line) + cap(log.terminal.flow.backlog) + cap(log.terminal.flow.held) + cap(log.terminal.history.buffer)
		if held > 600<<10 {
			t.Errorf("%q: %d bytes are held", line, held)
		}
	}
}

func TestScreenRemembersOnlyItsRows(t *testing.T) {
	log := newLog(t, newStore(t), 16000)
	send(log, each("\x1b[2;1Hat %d"+primary+"text\n"+alternate+primary, 500), 4096)
	held := len(log.terminal.primary.readLines)
	if held > 40 {
		t.Errorf("%d rows are held", held)
	}
}

func TestState(t *testing.T) {
	type state struct {
		lastLine, answers string
		unread, isScreen  bool
	}
	for printed, want := range map[string]state{
		" \n\x1b[1m":                               {},
		"a\n50%\r\x1b[K\x1b[1mGo? ":                {lastLine: "Go? ", unread: true},
		strings.Repeat("x", 200):                   {lastLine: strings.Repeat("x", 200), unread: true},
		"ab\nc\x1b[6n\x1b[c\x1b[5n":                {lastLine: "c", answers: "\x1b[2;2R\x1b[?1;2c\x1b[0n", unread: true},
		each("%d\n", 9999) + "\x1b[6n":             {answers: "\x1b[40;1R", unread: true},
		"\x1b[5;1H":                                {isScreen: true},
		"\x1b[?47h\x1b[5;1H\x1b[?47l":              {},
		"\x1b7\x1b[99;999H\x1b[6n\x1b8":            {answers: "\x1b[40;160R"},
		"a\n" + curses + "Every 2s":                {lastLine: "Every 2s", unread: true, isScreen: true},
		curses + "PIN:\rdone\n":                    {unread: true},
		"\x1b[5;1Hmenu" + wipe + "ok":              {lastLine: "ok", unread: true},
		"\x1b[5;1HGo? \x1b[6n":                     {lastLine: "Go? ", answers: "\x1b[5;5R", unread: true, isScreen: true},
		"\x1b[5;1H完\x1b[6n\x1b[>1u\x1b[;7H\x1b[6n": {answers: "\x1b[5;3R\x1b[1;7R", unread: true, isScreen: true},
		"\x1b[40;1H\nab\x1b[6n":                    {lastLine: "ab", answers: "\x1b[40;3R", unread: true},
		alternate + "a\nb\x1b[1;2H\x1b[":           {lastLine: "a", unread: true, isScreen: true},
	} {
		log := newLog(t, newStore(t), 16000)
		answers := send(log, printed, 5)
		if got := (state{log.LastLine(), answers, log.Unread(), log.IsScreen()}); got != want {
			t.Errorf("%.50q: got %+v", printed, got)
		}
	}
}

func TestFind(t *testing.T) {
	bulk := each("%d\n", 50000)
	for _, c := range []struct {
		read, before, after string
		want                bool
	}{
		{before: "a\nready\nb\n", want: true},
		{before: "re\x1b[1m", after: "ady", want: true},
		{before: bulk + "ready\n" + bulk, want: true},
		{after: bulk + "ready\rgone!\n" + bulk, want: true},
		{after: alternate + "\x1b[3;3Hady\x1b[3;1Hre", want: true},
		{read: "ready\n", before: "a\n", after: "not ready\n"},
		{after: "\x1b]0;ready\a"},
	} {
		log := newLog(t, newStore(t), 1000)
		send(log, c.read, 4096)
		log.Read(1000, true, describe)
		send(log, c.before, 4096)
		log.Find(regexp.MustCompile(`^ready$`))
		send(log, c.after, 4096)
		if log.Found() != c.want {
			t.Errorf("%.30q, %.30q, %.30q: want %v", c.read, c.before, c.after, c.want)
		}
		if log.Find(nil); log.Found() {
			t.Error("found with no pattern")
		}
	}
}

// pieces stand for the fuzzer's bytes from 0xc0 on, so that it soon finds whole sequences.
var pieces = []string{
	home, wipe, alternate, primary, "\x1b[A", "\x1b[2B", "\x1b[9C", "\x1b[D", "\x1b[K", "\x1b[1K", "\x1b[2K", "\x1b[J", "\x1b[1J", "\x1b[3;4H", "\x1b[2;4r", "\x1b[r",
	"\x1b[2L", "\x1b[M", "\x1b[2P", "\x1b[3@", "\x1b[X", "\x1b[S", "\x1b[T", "\x1b[3b", "\x1b7", "\x1b8", "\x1bM", "\x1bc", "\x1b(0", "\x1b[6n", "\x1b[?7l", "完", "😀", "\u0301", "\r", "\n", "\b", "\t",
	"\f", "\x1b[4h", "\x1b[99999I", "\x1b[99999@", "\x1b[6;12H", "\x1b[6d", "\x1bD", "\U00100000", "\U00100001", "1,a\r", strings.Repeat(" ", 72),
}

func FuzzLog(f *testing.F) {
	for i := range pieces {
		f.Add([]byte{'a', 0xc0 + byte(i), 'b', '\n', 0xc4, 0xdf, 0xc0 + byte(i*7%len(pieces)), 0x80}, uint16(i*i*48), uint8(i), uint16(i*40))
	}
	store := newStore(f)
	store.maxTotal, store.minFile = 8<<20, 0
	f.Fuzz(func(t *testing.T, input []byte, repeats uint16, size uint8, room uint16) {
		var part string
		for _, c := range input[:min(len(input), 200)] {
			if i := int(c) - 0xc0; i >= 0 && i < len(pieces) {
				part += pieces[i]
			} else {
				part += string([]byte{c})
			}
		}
		// Few inputs fill the backlog, since those are slow.
		count := 1 + int(repeats%32)
		if repeats > 65000 {
			count = (maxBacklog + maxReach) / (len(part) + 1)
		}
		printed, limit := strings.Repeat(part, count), int(room%2000)
		var texts [2]string
		for i, size := range []int{1 << 20, 1 + int(size)} {
			log := NewLog(store, Options{Limit: limit, Rows: 6, Columns: 12})
			for _, running := range []bool{true, true, false} {
				answers := send(log, printed, size)
				if news := log.News(limit); Units(strings.Join(news.Last, "\n")) > limit || news.Lines < len(news.Last) || !utf8.Valid(log.Repaint()) {
					t.Fatalf("got %+v and %q", news, log.Repaint())
				}
				view := log.Read(limit, running, describe)
				if Units(strings.TrimSuffix(view.Text, "\n")) > limit || !utf8.ValidString(view.Text+log.LastLine()) || strings.ContainsAny(view.Text, "\x1b\r\a\x00") {
					t.Fatalf("got %d units: %q", Units(view.Text), view.Text)
				}
				if !running && view.Saved != "" && contents(view.Saved) != strings.Repeat(printed, 3) {
					t.Fatalf("the file has %q", contents(view.Saved))
				}
				texts[i] += brief(view) + answers[:min(len(answers), maxAnswers)]
			}
			log.Close()
		}
		if texts[0] != texts[1] {
			t.Fatalf("whole %q, in pieces %q", texts[0], texts[1])
		}
	})
}

// Ordinary text comes through the rows as it went in.
func FuzzRowsKeepText(f *testing.F) {
	f.Add("a\t完\u0301 \x01\n\n\u200d\u200d\u200d\u200d😀\tlong enough to wrap", uint16(2000))
	f.Fuzz(func(t *testing.T, part string, repeats uint16) {
		if textLength([]byte(part)) < len(part) || len(part) > 200 {
			t.Skip()
		}
		text, term := bytes.Repeat([]byte(part), int(repeats%3000)), newTerminal(4, 10, 1<<20)
		term.text(text, true)
		term.flush()
		if !bytes.Equal(term.history.buffer, text) {
			t.Fatalf("got %.300q", term.history.buffer)
		}
	})
}

func BenchmarkWrite(b *testing.B) {
	for name, line := range map[string]string{
		"short-lines": "123456\r\n", "coloured": "\x1b[32mok\x1b[0m a test with a name\r\n", "progress": "\rfetching 45%",
		"one-line": "x", "wide": "数据😀\r\n", "screen": home + "a row of a screen\r\n", "binary": "\x00",
		"bare-short-lines": "123456\n", "bare-source": "\tif err != nil {\n\t\treturn fmt.Errorf(\"open: %w\", err)\n\t}\n\n",
		"cleared-screen": "\x1b[2J\x1b[5;5Hx", "screen-and-text": "\x1b[40;1Hstatus\r\n", "CR-data": "14,Oz,98.50\r",
	} {
		b.Run(name, func(b *testing.B) {
			store := newStore(b)
			store.maxFile = 1 << 20
			chunk, log := bytes.Repeat([]byte(line), 4096/len(line)), newLog(b, store, 16000)
			b.SetBytes(int64(len(chunk)))
			for b.Loop() {
				log.Write(chunk, !strings.HasPrefix(name, "bare"))
			}
		})
	}
}

func BenchmarkSmallCall(b *testing.B) {
	store := newStore(b)
	for b.Loop() {
		log := NewLog(store, Options{Limit: 16000, Rows: 40, Columns: 160})
		log.Write([]byte("hello\r\n"), true)
		log.Read(16000, false, describe)
		log.Close()
	}
}
