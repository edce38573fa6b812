package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"dshell/proxy/findings"
)

// newGuardedHome returns a home that is in no temporary folder, so that the sandbox guards it.
func newGuardedHome(t *testing.T) string {
	cache, err := os.UserCacheDir()
	must(t, err)
	must(t, os.MkdirAll(cache, 0o700))
	cache, err = filepath.EvalSymlinks(cache)
	must(t, err)
	if strings.Contains(cache, "/tmp/") {
		missing(t, "a cache folder outside the temporary folders")
	}
	home, err := os.MkdirTemp(cache, "dshell-home-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	return home
}

// serveIn starts a server in a folder below the home.
func (l launch) serveIn(t *testing.T, folder string) server {
	l.env = append(l.env, "XDG_CACHE_HOME=")
	options := l.with("mcp").options(t)
	options.Dir = filepath.Join(l.home, folder)
	must(t, os.MkdirAll(options.Dir, 0o700))
	return connect(t, "test", options)
}

var deniedBySandbox = like(`(denied|not permitted)\ndshell: the sandbox .*--writable DIR or --sandbox off\.\n\[exit code: \d\]$`)

func TestMCPSandbox(t *testing.T) {
	t.Parallel()
	home := newGuardedHome(t)
	must(t, os.WriteFile(home+"/precious", []byte("mine"), 0o600))
	must(t, os.MkdirAll(home+"/.state/dshell", 0o700))
	must(t, os.Mkdir(home+"/data", 0o700))
	s := launch{home: home, flags: []string{"--writable=~/data"}}.serveIn(t, "project")
	s.expect("mkdir -p a/b && touch a/f && ln a/f a/b && mkfifo p && rm -r a p $(mktemp) && touch ~/.cache/x ~/data/x && cat ~/precious >/dev/tty", "mine")
	s.expect("ln -s ~/precious link", "")
	for _, command := range []string{
		"touch ~/new", "echo x >~/precious", "echo x >>link", "rm -f ~/precious", "mv ~/precious .", "mkdir ~/folder", "touch ~/.state/dshell/x",
	} {
		s.expect(command, deniedBySandbox)
	}
	s.expect("cat ~/precious", "mine")
	s.expect("echo 'Permission denied (publickey).'; false", "Permission denied (publickey).\n[exit code: 1]")

	// A pipe hides the failure, so a shell's first denial gets the note with any status.
	piped := toolArguments{"shell": "other", "command": "touch ~/new 2>&1 | tail -1"}
	s.expect(piped, like(`dshell: the sandbox.*/data, .*/project, temporary`))
	s.expect(piped, both(like(`denied|not permitted`), lacks("the sandbox")))

	unconfined := launch{home: home, flags: []string{"--sandbox=off"}}.serveIn(t, "project")
	unconfined.expect("touch ~/new; echo Permission denied; false", "Permission denied\n[exit code: 1]")
	if !exists(home + "/new") {
		t.Error("--sandbox=off could not write to the home")
	}
}

func TestMCPSandboxAllowsTheRepository(t *testing.T) {
	need(t, "git")
	t.Parallel()
	home := newGuardedHome(t)
	const commit = "git -c user.name=a -c user.email=a@example.org commit -q --allow-empty -m m"
	prepare := exec.Command("sh", "-ec", "git init -q .; git init -q main; cd main; "+commit+"; git worktree add -q ../linked")
	prepare.Dir, prepare.Env = home, append(os.Environ(), "HOME="+home)
	must(t, prepare.Run())
	for _, folder := range []string{"main/sub", "linked/sub"} {
		s := launch{home: home}.serveIn(t, folder)
		s.expect("touch ../top && git add ../top && "+commit, "")
		s.expect("touch ~/new", deniedBySandbox)
	}
	launch{home: home}.serveIn(t, "linked").expect("touch ~/main/new", deniedBySandbox)
	// This folder's repository is the home, as with dotfiles.
	launch{home: home}.serveIn(t, "plain").expect("touch here && touch ~/new", deniedBySandbox)
}

func TestMCPNeverRunsUnconfinedUnasked(t *testing.T) {
	t.Parallel()
	home := newGuardedHome(t)
	refused := like(`^dshell: nothing was run, because .*--writable DIR.*--sandbox off`)
	for _, folder := range []string{".", "..", strings.Repeat("../", 50)} {
		launch{home: home}.serveIn(t, folder).expect("echo ran", refused)
	}
	launch{home: home, flags: []string{"--writable=nowhere"}}.serveIn(t, "project").expect("echo ran", like(`^dshell: nothing was run.*/nowhere`))
	launch{home: home, flags: []string{"--sandbox=off"}}.serveIn(t, ".").expect("echo ran", "ran")
	launch{home: home, flags: []string{"--writable=project"}}.serveIn(t, ".").expect("touch project/x && touch new", deniedBySandbox)
	launch{home: home, env: []string{"TMPDIR=" + home}}.serveIn(t, "project").expect("touch ~/new", deniedBySandbox)
}

func TestMCPSandboxKeepsTheLogAndTheWatcher(t *testing.T) {
	t.Parallel()
	home := newGuardedHome(t)
	must(t, os.WriteFile(home+"/log", make([]byte, findings.MaxLog), 0o600))
	w := startWatcher(t, home)
	w.await(t, "Watching")
	s := launch{home: home, flags: []string{"--log", home + "/log"}}.serveIn(t, "project")
	s.expect("tail -1 "+savedPath(s.text("seq 9000")), "9000")
	w.await(t, "seq 9000")
	s.expect("grep -c long-output ~/log; wc -c <~/log.1", like(`^1\n *4194304$`))
}
