package output

import (
	"strings"
	"testing"
)

// curses is how that library clears a 160×40 terminal under TERM=dumb.
var curses = strings.Repeat(" ", 160*40)

func TestScreens(t *testing.T) {
	spaces := func(n int) string { return strings.Repeat(" ", n) }
	play(t, true, map[string][]step{
		"painted":           {{alternate + "\x1b[2J\x1b[2;1Hsecond\x1b[1;1Hstale\x1b[1;1Hfirst", "first\nsecond\n"}, {primary + "after", "after"}},
		"after text":        {{"before\n" + alternate + "\x1b[1;3Hin", "before\n<screen>\n  in\n"}},
		"after progress":    {{each("\r%d%%", 99) + "\n" + alternate + "in", "99%\n<redrawn>\n<screen>\nin\n"}},
		"over text":         {{each("line %d\n", 500) + home + "go? \x1b[K", each("line %d\n", 500) + "<screen>\ngo?\n"}},
		"below text":        {{"one\ntwo\n\x1b[3;3Hin", "one\ntwo\n<screen>\n  in\n"}},
		"form feed":         {{"hello there\n\f\x1b[1;1Ha", "hello there\n<screen>\na\n"}, {"\f\x1b[2;1Hb", "\nb\n"}},
		"page break":        untouched("one\n\ftwo\n"),
		"curses":            {{"before\n" + curses + "PIN:", "before\n<screen>\nPIN:\n<dumb>\n"}, {"**", "PIN:**\n"}, {"\rok\nbye", "ok\nbye"}},
		"last words":        {{alternate + "a\nb", "a\nb\n"}, {wipe + "a\nsaved" + primary + "bye", "saved\nbye"}},
		"said twice":        {{"\x1b[2;1Hok\n", "\nok\n"}, {"ok\n" + primary, "ok\n"}},
		"never shown":       {{alternate + "\x1b[5;1Hfailed" + primary + "bye", "failed\nbye"}},
		"cleared":           {{wipe + "menu: ", "menu: "}, {"ERROR: disk full\n" + wipe + "bye\n", "ERROR: disk full\nbye\n"}},
		"frames":            {{each(wipe+"title\x1b[3;1Hat %d", 50), "title\n\nat 50\n"}},
		"error in frame":    {{alternate + "at 1\nERROR" + wipe + "at 2", "ERROR\n<screen>\nat 2\n"}},
		"then long":         {{wipe + each("%d\t\n", 99) + "> ", each("%d\t\n", 99) + "> "}},
		"scrolled":          {{"\x1b[3;1H" + each("%d\n", 99), each("%d\n", 99)}},
		"scrolled and back": {{"\x1b[39;1Ha\nb", strings.Repeat("\n", 38) + "a\nb\n"}, {"\nc\x1b[1;1Hd", "d\n" + strings.Repeat("\n", 36) + "a\nb\nc\n"}},
		"bulk":              {{alternate + each("%d\n", 2000), each("%d\n", 1961) + "<screen>\n" + strings.TrimPrefix(each("%d\n", 2000), each("%d\n", 1961))}},
		"saved cursor":      {{"a\n\x1b7\x1b[3;1Hmenu", "a\n<screen>\n\nmenu\n"}, {"\x1b8b\n", "b\n"}},
		"box":               {{alternate + "\x1b[2;60H\x1b(0lq\x1b[2bk\x1b(B\x1b[6;1Hq\x1b)0\x0eq\x0fq", "\n" + spaces(59) + "┌───┐\n\n\n\nq─q\n"}},
		"columns":           {{alternate + spaces(60) + "a\x1b[1;140Hnoon    \x1b[40;160H", spaces(60) + "a" + spaces(78) + "noon\n"}},
		"wide":              {{alternate + "完成ab\x1b[1;5HX\x1b[2;1H完成\x1b[2;2H-\x1b[3;160H完", "完成Xb\n -成\n\n完\n"}},
		"accents":           {{alternate + "e\u0301か\u3099x\U00100000\x1b[1;4Hy", "e\u0301か\u3099y\U00100000\n"}},
		"not UTF-8":         {{alternate + "a\xe9\x00b", "a\ufffdb\n"}},
		"reset":             {{alternate + "\x1b[1;100Hold", spaces(99) + "old\n"}, {"\x1bc\x1b[2;1Hnew", "\nnew\n"}},
		"huge counts":       {{alternate + "\x1b[100000000I\x1b[-5@\x1b[99999999999999999999P\x1b[9;2r\x1b[999L\x1b[999S\rok", "ok\n"}},
	})
}

func TestScreensCostLittle(t *testing.T) {
	page := each("this is line %d\n", 30)
	play(t, true, map[string][]step{
		"unchanged":       {{alternate + "a", "a\n"}, {"", "<screen unchanged>\n"}, {wipe + "a", "<screen unchanged>\n"}, {"\nb", "a\nb\n"}},
		"cursor":          {{alternate + page, page}, {"\x1b[2;3H", "<screen unchanged at 2,3>\n"}},
		"few rows":        {{alternate + page, page}, {"\x1b[2;1HTHAT\x1b[30;1H\x1b[K", "<screen changed>\n2|THAT is line 2\n30|\n"}},
		"most rows":       {{alternate + page, page}, {home + strings.ToUpper(page), strings.ToUpper(page)}},
		"next program":    {{alternate + page, page}, {primary + "bye\n", "bye\n"}, {alternate + page, page}},
		"folded":          {{alternate + "a\n" + strings.Repeat("~\n", 38) + "f", "a\n~\n<37 more>\nf\n"}},
		"too few to fold": {{alternate + "~\n~\n~\n~\n~", "~\n~\n~\n~\n~\n"}},
	})
}

func TestWholeScreenIsGivenAgain(t *testing.T) {
	page := each("this is line %d\n", 30)
	for name, forget := range map[string]func(*Log){
		"when asked":       func(log *Log) { log.Read(16000, true, describe); log.ForgetScreen() },
		"after it was cut": func(log *Log) { log.Read(300, true, describe) },
	} {
		log := newLog(t, newStore(t), 16000)
		send(log, alternate+page, 4096)
		forget(log)
		if got := log.Read(16000, true, describe).Text; got != page {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestEmulatorIsMadeOnlyForScreens(t *testing.T) {
	for printed, want := range map[string]bool{
		"a\n" + each("\r%d%%", 99) + "\x1b[A\x1b[K\x1b[6n": false,
		"a\n" + wipe + "b\n" + home + "\x1b[Jc":            false,
		"a\n\x1b7\x1b[40;1H50%\x1b8":                       false,
		"a\n" + home + "b":                                 true,
	} {
		log := newLog(t, newStore(t), 16000)
		send(log, printed, 1)
		log.Read(16000, true, describe)
		if made := log.terminal.primary != nil; made != want {
			t.Errorf("%q: got %v", printed, made)
		}
	}
}
