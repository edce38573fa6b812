package integration

import (
	"fmt"
	"strings"
)

// relay returns a command that passes keys over a socket to a program that is no descendant
// and has a terminal and an environment of its own, as ssh does. Each way takes delay seconds.
func relay(program string, delay float64) string {
	return fmt.Sprintf(`python3 -c 'import os, pty, select, signal, socket, sys, termios, time, tty
here, there = socket.socketpair()
if not os.fork():
    os.setsid(); here.close()
    if os.fork(): os._exit(0)
    for fd in 0, 1, 2: os.dup2(there.fileno(), fd)
    home = os.getcwd(); os.environ.clear(); os.environ.update(PATH="/usr/bin:/bin", TERM="dumb", LC_ALL="C.UTF-8", PS1="❯ ", WHERE="there", HOME=home)
    signal.alarm(60); pty.spawn(sys.argv[1:]); os._exit(0)
there.close(); os.wait(); modes = termios.tcgetattr(0); tty.setraw(0); due = []
while True:
    while due and due[0][0] <= time.time():
        _, target, data = due.pop(0)
        if not data: termios.tcsetattr(0, termios.TCSADRAIN, modes); sys.exit()
        os.write(target, data)
    for source in select.select([0, here.fileno()], [], [], max(0, due[0][0] - time.time()) if due else None)[0]:
        due.append((time.time() + %v, 1 if source else here.fileno(), os.read(source, 1024)))' %s`, delay, program)
}

const relays = terminal | opensTerminal | kernel

var (
	atPrompt = like(`dshell: job 1 [^\n]*dshell_enter`)
	enter    = step{"dshell_enter", like(`^dshell: the next calls go to the shell of job 1[^\n]*$`)}
)

func entered(program string, delay float64, needs ...string) scenario {
	return scenario{name: fmt.Sprint("enter ", program, " ", delay), flags: []string{"--arm"}, traits: relays, needs: append(needs, "python3"), steps: []step{
		remember, {relay(program, delay), atPrompt}, enter, {"echo $WHERE; secret=hunter2; (exit 9)", "there\n[exit code: 9]"},
		stored("a\tb !! 'c' é\n" + strings.Repeat("x", 3000)), {"seq 9000", both(fits, like(`^1\n2\n.*9000$`))},
		{`printf 'Name? '; read n; echo "hello $n"`, waiting}, {"touch ran", refused}, {"dshell_input Ada", like(`hello Ada$`)},
		{`sh -c 'printf "Go? "; read n'; touch ran`, waiting}, {"dshell_stop", stopped},
		{"dshell_leave", like("^dshell: the next calls go to the local shell")}, {`echo "[$WHERE]"`, prints("[]")},
		{"dshell_wait --job 1 --until ❯ 20", both(noPlumbing, like("A line has matched"))}, enter, {"echo $secret", "hunter2"},
		{"exit", like(`dshell: the entered shell of job 1 has ended`)}, {`echo "[$WHERE] $KEPT"; ls; cat .*history 2>&- | grep -c 'hunte[r]\|__dshell'`, prints("[] yes\nstored\n0\n[exit code: 1]")},
	}}
}

var remote = []scenario{
	entered(`"$BASH" --norc`, 0), entered(`"$BASH" --norc`, 0.1), entered("dash", 0, "dash"), entered("busybox sh", 0, "busybox"), entered("zsh -f", 0, "zsh"),
	{name: "lost-connection", traits: relays, needs: []string{"python3"}, steps: []step{
		{relay("sh", 0), atPrompt}, enter, {"kill -9 $PPID; sleep 60", like(`lost its connection`)}, {"touch ran", refused}, {"ls", ""},
	}},
	{name: "enter-twice", traits: relays, needs: []string{"python3"}, steps: []step{
		{relay("sh", 0), atPrompt}, enter, {"WHERE=further PS1='$ ' sh", like(`job 2 [^\n]*dshell_enter`)}, {"dshell_enter", like("job 2")}, {"echo $WHERE", "further"},
		{"exit", like("has ended")}, {"echo $WHERE", prints("there")},
	}},
	{name: "no-shell-to-enter", traits: relays, needs: []string{"python3"}, steps: []step{
		{"dshell_enter", refused}, {"cat >f", waiting}, {"dshell_enter", refused}, {"dshell_eof; wc -c <f | xargs", prints("0")},
		{relay("python3 -q", 0), both(waiting, lacks("dshell_enter"))}, {"dshell_enter", like(`not entered.*1\]$`)}, {"dshell_input 6*7", like("42")}, {"dshell_leave", like("no shell was entered")},
	}},
}
