package integration

import (
	"runtime"
	"testing"
)

// realScreens runs real full-screen programs. The tests of proxy/output compare recordings of them with tmux.
func realScreens(term string) []scenario {
	env := []string{"TERM=" + term, "LC_ALL=C.UTF-8"}
	const commits = "git init -q; for m in one two; do git -c user.name=Ada -c user.email=a@example.invalid commit -q --allow-empty -m $m; done"
	// Under TERM=dumb, curses prints only the first pieces of a screen.
	curses := func(whole, piece string) any {
		if term == "dumb" {
			return like(piece + `.*\ndshell: [^\n]*TERM=xterm\.\ndshell: job \d`)
		}
		return like(whole + `.*\ndshell: job \d`)
	}
	return []scenario{
		{name: "vim", env: env, needs: []string{"vim"}, steps: []step{
			{
				`{ printf 'a\n\n\n数据%30sc\n' ''; seq -f 'line number %g' 20; } >f; echo hello there; vim -u NONE -i NONE f`,
				both(waiting, like(`^hello there\na\n\n\n数据 {30}c\nline number 1\n`)),
			},
			{"dshell_keys 4G 0 x", like(`^dshell: changed rows[^\n]*\n4\|据 {30}c\n(40\|\n)?dshell: job`)},
			{"dshell_keys 6G d G", like(`\nline number 1\n~\ndshell: 33 more identical rows\.\n`)},
			{"dshell_input ':q!'", lacks("~", "redrawn", "dshell: job")},
		}},
		{name: "rebase", env: env, needs: []string{"vim", "git"}, steps: []step{
			{commits + "; GIT_SEQUENCE_EDITOR='vim -u NONE -i NONE' git rebase -i HEAD~", both(waiting, like(`\npick \w+ (# )?two( # empty)?\n\n# Rebase`))},
			{"dshell_input :q", like(`Successfully rebased[^\n]*$`)},
		}},
		{name: "watch", env: env, needs: []string{"watch"}, steps: []step{
			{"watch -n1 echo tick", curses(`^Every 1.0s: echo tick [^\n]*\n\ntick`, `^Every 1.0s: echo tick `)},
			{"dshell_stop", lacks("Every", "dshell: job")},
		}},
		{name: "dialog", env: env, needs: []string{"dialog"}, steps: []step{
			{"dialog --yesno '继续?' 5 20", curses(`│ 继续\? {12}│\n.*Yes`, `继续\?`)},
			{"dshell_keys n", like(`\[exit code: 1\]$`)},
		}},
		{name: "pinentry", env: env, needs: []string{"pinentry-curses"}, steps: []step{
			{`echo GETPIN | pinentry-curses --ttyname /dev/tty --ttytype "$TERM" --lc-ctype C.UTF-8`, curses(`│ PIN:? _+ │\n`, `PIN`)},
			{"dshell_input 1234", like(`D 1234\nOK$`)},
		}},
		{name: "top", env: env, needs: []string{"top"}, steps: []step{
			{"top -p $$", both(like(`^top - .*PID USER.*dshell: job \d`), lacks("redrawn"))},
			{"dshell_keys q", lacks("dshell: job")},
		}},
	}
}

func TestRealScreens(t *testing.T) {
	slow(t)
	if runtime.GOOS != "linux" {
		t.Skip("the programs' options and screens are those of Linux")
	}
	t.Parallel()
	for _, term := range []string{"dumb", "xterm"} {
		for _, s := range realScreens(term) {
			t.Run(term+"/"+s.name, func(t *testing.T) {
				t.Parallel()
				shell := launch{bash: bashes[0], env: s.env}.start(t)
				s.play(t, func(command string) string { return shell.Call(command).String() })
			})
		}
	}
}
