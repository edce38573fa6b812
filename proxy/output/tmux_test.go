package output

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// tmuxShows returns the rows and the cursor of a private tmux, after it has been sent some bytes.
func tmuxShows(t *testing.T, rows, columns int, sent string) string {
	t.Helper()
	if _, err := exec.LookPath("tmux"); err != nil && os.Getenv("CI") == "" {
		t.Skip("tmux is not installed")
	}
	folder, err := os.MkdirTemp("", "") // a socket's path must be short
	check(t, err)
	defer os.RemoveAll(folder)
	check(t, os.WriteFile(filepath.Join(folder, "sent"), []byte(sent+"\x1b[=c\x1b[>q"), 0o600))
	// tmux has drawn everything once it has answered the last query, whose answer alone has a "|".
	script := `stty raw -echo; cat sent; read -rd '|'; tmux -S socket wait-for -S drawn; exec cat`
	tmux := exec.Command("tmux", "-u", "-S", "socket", "-f", os.DevNull,
		"new-session", "-d", "-x", fmt.Sprint(columns), "-y", fmt.Sprint(rows), "bash", "-c", script, ";",
		"wait-for", "drawn", ";", "capture-pane", "-p", ";", "display-message", "-p", "#{cursor_y} #{cursor_x}", ";", "kill-server")
	tmux.Dir, tmux.Env = folder, []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C.UTF-8"}
	shown, err := tmux.Output()
	check(t, err)
	// A full row's cursor is past its end.
	return strings.Replace(string(shown), fmt.Sprintf(" %d\n", columns), fmt.Sprintf(" %d\n", columns-1), 1)
}

// boxLetters are how tmux captures the lines of a box that were drawn with the second character set.
var boxLetters = strings.NewReplacer("┌", "l", "─", "q", "┐", "k", "│", "x", "└", "m", "┘", "j", "├", "t", "┤", "u")

// checkAgainstTmux compares what tmux makes of a program's bytes with what it makes of the Log's Repaint.
func checkAgainstTmux(t *testing.T, rows, columns int, sent string) {
	t.Helper()
	log := NewLog(newStore(t), Options{Limit: 16000, Rows: rows, Columns: columns})
	defer log.Close()
	log.Write([]byte(sent), false)
	// vim means a form feed as a clear, which no terminal of today takes it for.
	want := boxLetters.Replace(tmuxShows(t, rows, columns, strings.ReplaceAll(sent, "\f", wipe)))
	if got := boxLetters.Replace(tmuxShows(t, rows, columns, string(log.Repaint()))); got != want {
		t.Errorf("%.2000q\ngot:\n%swant:\n%s", sent, got, want)
	}
}

func TestRecordingsAgreeWithTmux(t *testing.T) {
	for _, name := range []string{
		"vim-dumb", "vim-xterm", "vim-wide-dumb", "vim-wide-xterm", "rebase-dumb", "nano-xterm", "less-xterm", "less-inline-xterm",
		"top-xterm", "watch-xterm", "dialog-xterm", "pinentry-xterm", "git-dumb", "cargo-xterm",
	} {
		t.Run(name, func(t *testing.T) { checkAgainstTmux(t, 40, 160, contents("testdata/"+name+".raw")) })
	}
}

func TestPromptAgreesWithTmux(t *testing.T) {
	checkAgainstTmux(t, 6, 12, each("%d\r\n", 99)+"a line that wraps\r\nName: Ada\b\b")
}

func TestRandomScreensAgreeWithTmux(t *testing.T) {
	edits := []string{
		"ab", "some words", "e\u0301", "\r\n", "\n", "\t", "\x1b[K", "\x1b[1K", "\x1b[2K", "\x1b[1J", "\x1b[A", "\x1b[0B", "\x1b[3C", "\x1b[2D", "\x1b[2L", "\x1b[M",
		"\x1b[2P", "\x1b[@", "\x1b[0X", "\x1b[S", "\x1b[T", "-\x1b[3b", "\x1bM", "\x1bD", "\x1bE", "\x1b[4hin\x1b[4l", "\x1b[;5H", "\x1b[3d", "\x1b[2G",
	}
	for seed := range uint64(20) {
		random, sent := rand.New(rand.NewPCG(seed, 1)), alternate
		for range 60 {
			// Terminals differ over edits at the right margin, so each starts away from it.
			sent += fmt.Sprintf("\x1b[%d;%dH", 1+random.IntN(6), 1+random.IntN(20)) + edits[random.IntN(len(edits))] + edits[random.IntN(3)]
		}
		checkAgainstTmux(t, 6, 50, sent)
	}
}
