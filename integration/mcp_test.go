package integration

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"dshell/internal/client"
	mcpserver "dshell/proxy/mcp"
)

// A server is a running `dshell mcp`, with its client.
type server struct {
	*mcp.ClientSession
	t        *testing.T
	process  *exec.Cmd
	progress *atomic.Int32
}

// serve starts a confined server in its home, which it takes --writable to do.
func (l launch) serve(t *testing.T) server {
	return connect(t, "test", l.with("mcp", "--writable=.").options(t))
}

func connect(t *testing.T, clientName string, options client.Options) server {
	s := server{t: t, process: exec.Command(options.Argv[0], options.Argv[1:]...), progress: new(atomic.Int32)}
	s.process.Dir, s.process.Env = options.Dir, append(os.Environ(), options.Env...)
	caller := mcp.NewClient(&mcp.Implementation{Name: clientName}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { s.progress.Add(1) },
	})
	var err error
	s.ClientSession, err = caller.Connect(t.Context(), &mcp.CommandTransport{Command: s.process}, nil)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func toolCall(command string) *mcp.CallToolParams {
	return &mcp.CallToolParams{Name: "bash", Arguments: map[string]any{"command": command}}
}

// toolArguments are all of a call's arguments.
type toolArguments = map[string]any

// call takes a command or toolArguments.
func (s server) call(arguments any) *mcp.CallToolResult {
	s.t.Helper()
	if command, isCommand := arguments.(string); isCommand {
		arguments = toolArguments{"command": command}
	}
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	result, err := s.CallTool(ctx, &mcp.CallToolParams{Name: "bash", Arguments: arguments})
	must(s.t, err)
	return result
}

func (s server) text(command string) string {
	return s.call(command).Content[0].(*mcp.TextContent).Text
}

func (s server) expect(arguments, want any) {
	s.t.Helper()
	if text := s.call(arguments).Content[0].(*mcp.TextContent).Text; !holds(text, want) {
		s.t.Fatalf("call %.300q\nwant %.300q\ngot  %.900q", fmt.Sprint(arguments), fmt.Sprint(want), text)
	}
}

func TestMCPNamedShells(t *testing.T) {
	t.Parallel()
	s := launch{}.serve(t)
	in := func(shell, command string) toolArguments { return toolArguments{"shell": shell, "command": command} }
	s.expect("kept=yes; mkdir sub; cd sub", "")
	s.expect(in("b", `echo "[$kept]"; ls; read -p 'Go? '`), like(`^\[\]\nsub\nGo\? *\ndshell: job 1 `))
	s.expect("dshell_input x", like(`nothing is running.*125\]$`))
	s.expect(in("default", "echo $kept ${PWD##*/}"), "yes sub")

	// Each of these two can end only while the other runs.
	s.expect("mkfifo ~/pipe", "")
	var both sync.WaitGroup
	both.Go(func() { _, _ = s.CallTool(t.Context(), toolCall("echo met >~/pipe")) })
	s.expect(in("c", "cat pipe"), "met")
	both.Wait()

	for i := 3; i < mcpserver.MaxShells; i++ {
		s.expect(in(fmt.Sprint("s", i), "echo open"), "open")
	}
	s.expect(in("extra", "echo ran"), like(`^dshell: nothing was run, because 16 shells are open.*"b", "c", "default"`))
	s.expect(in("c", "exit"), like(`shell exited`))
	s.expect(in("extra", "echo ran"), "ran")
}

func TestMCPWorkdirAndYieldAfter(t *testing.T) {
	t.Parallel()
	s := launch{}.serve(t)
	s.expect(`mkdir -p "it's/it's"; touch file`, "")
	for range 2 {
		s.expect(toolArguments{"workdir": "it's", "command": `echo "${PWD#$HOME}"`}, "/it's")
	}
	s.expect(toolArguments{"workdir": nil, "shell": "", "yield_after": nil, "command": `echo "${PWD#$HOME}"`}, "/it's")
	s.expect(toolArguments{"workdir": "/", "command": "pwd"}, "/")
	s.expect(toolArguments{"workdir": "nowhere", "command": "touch ~/ran"}, like(`^dshell: nothing was run.*"nowhere".*no such file`))
	s.expect(toolArguments{"workdir": "file", "command": "touch ~/ran"}, like(`^dshell: nothing was run.*"file".*not a directory`))
	s.expect("echo ~/*", like(`^\S*/file \S*/it's$`))
	s.expect(toolArguments{"yield_after": 0.1, "command": "sleep 60"}, like(`still running`))
}

func TestMCPResultsSuitEachClient(t *testing.T) {
	t.Parallel()
	for name, structured := range map[string]bool{"claude-code": false, "opencode": true} {
		s := connect(t, name, launch{}.with("mcp", "--writable=.").options(t))
		list, err := s.ListTools(t.Context(), nil)
		must(t, err)
		result := s.call("yes | head -5000; false")
		if (list.Tools[0].OutputSchema != nil) != structured || (result.StructuredContent != nil) != structured {
			t.Errorf("%s got the schema %v and the content %.50v", name, list.Tools[0].OutputSchema, result.StructuredContent)
		}
		text := result.Content[0].(*mcp.TextContent).Text
		if strings.Count(text, "\n") >= 2000 || !strings.HasSuffix(text, "[exit code: 1]") {
			t.Errorf("%s got %d lines", name, strings.Count(text, "\n"))
		}
		if whole := s.text("seq 2500") == numbers(2500); whole == (name == "opencode") {
			t.Errorf("%s got all lines of a success: %v", name, whole)
		}
		s.expect(`seq 1250; printf '\e[1m'; seq 1250`, both(like("are left out here"), lacks("\x1b")))
		if offered, _ := json.Marshal(s.InitializeResult().Capabilities); string(offered) != `{"tools":{}}` {
			t.Errorf("the server offers %s", offered)
		}
	}
}

func TestMCPPassesOptionsToBash(t *testing.T) {
	eachBash(t, func(t *testing.T, b realBash) {
		home := newHome(t)
		must(t, os.WriteFile(home+"/.bash_profile", []byte("echo welcome; PS1='mine> '; use() { echo using $1; }\n"), 0o600))
		s := launch{bash: b, home: home, flags: []string{"--", "-l", "-i"}}.serve(t)
		s.expect("use node", like(`using node$`))
		s.expect("read -p 'Go? '", like(`job 1`))
		s.expect("use python", like(`using python$`))
	})
}

func TestMCPStructuredContent(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	s := launch{home: home}.serve(t)
	folder, err := filepath.EvalSymlinks(home)
	must(t, err)
	for _, test := range []struct{ command, want string }{
		{"mkdir a; cd a; echo hi; false", "exited 1 <nil> /a <nil>"},
		{"read -p 'Go? '", "needs input <nil> 1 /a <nil>"},
		{"dshell_input", "exited 0 1 /a <nil>"},
		{"seq 9000", "exited 0 <nil> /a /"},
	} {
		content := s.call(test.command).StructuredContent.(map[string]any)
		got := fmt.Sprintln(content["state"], content["status"], content["job"], strings.TrimPrefix(fmt.Sprint(content["folder"]), folder), content["saved"])
		if !strings.HasPrefix(got, test.want) {
			t.Errorf("%s: got %q", test.command, got)
		}
	}
	contains(t, s.text("exit 3"), "[shell exited: code 3]")
	contains(t, s.text("echo ${PWD##*/}"), "dshell: the last shell has ended", filepath.Base(home))
	for _, arguments := range []any{nil, map[string]any{"command": 1}, map[string]any{"cmd": "ls"}} {
		if result, err := s.CallTool(t.Context(), &mcp.CallToolParams{Name: "bash", Arguments: arguments}); err != nil || !result.IsError {
			t.Errorf("%v: got %v, %v", arguments, result, err)
		}
	}
	if _, err := s.CallTool(t.Context(), &mcp.CallToolParams{Name: "other"}); err == nil || s.text("echo next") != "next" {
		t.Error("an unknown tool must fail, and hold up nothing")
	}
}

func TestMCPCancelAndProgress(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	s := launch{home: home}.serve(t)
	ctx, cancel := context.WithCancel(t.Context())
	call := toolCall("kept=yes; sleep 60; touch ran")
	call.SetProgressToken("p")
	go func() { _, _ = s.CallTool(ctx, call) }()
	eventually(t, "progress has come", func() bool { return s.progress.Load() > 0 })
	cancel()
	if got := s.text("echo $kept; ls"); got != "yes" {
		t.Errorf("got %q", got)
	}

	// A cancelled wait loses none of the job's output.
	s.text("read -p 'Go? '; echo unread; : >printed; sleep 60")
	ctx, cancel = context.WithCancel(t.Context())
	go func() { _, _ = s.CallTool(ctx, toolCall("dshell_input")) }()
	eventually(t, "it has printed", func() bool { return exists(home + "/printed") })
	cancel()
	contains(t, s.text("dshell_stop"), "unread")
}

func TestNothingOutlivesTheMCPClient(t *testing.T) {
	slow(t)
	t.Parallel()
	for name, end := range map[string]func(server){
		"closed":     func(s server) { _ = s.Close() },
		"terminated": func(s server) { must(t, s.process.Process.Signal(syscall.SIGTERM)) },
		"killed":     func(s server) { must(t, s.process.Process.Kill()) },
	} {
		home := newHome(t)
		s := launch{home: home}.serve(t)
		saved := savedPath(s.text("seq 9000"))
		s.text(`(sleep 60 & echo $! >>pids); sh -c 'trap "" HUP TERM; echo $$ >>pids; printf "Go? "; read a; sleep 60'`)
		s.text("echo $$ >>pids")
		pids, _ := os.ReadFile(home + "/pids")
		end(s)
		eventually(t, name+": nothing is left", func() bool {
			return !slices.ContainsFunc(strings.Fields(string(pids)), alive) && !exists(filepath.Dir(saved))
		})
	}
}

func TestCancelLosesNoOutputOfAnotherJob(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	s := launch{home: home}.serve(t)
	s.text("read -p 'Go? '; echo unread")
	ctx, cancel := context.WithCancel(t.Context())
	go func() { _, _ = s.CallTool(ctx, toolCall("dshell_input x; : >started; sleep 60")) }()
	eventually(t, "the command has started", func() bool { return exists(home + "/started") })
	cancel()
	contains(t, s.text("echo next"), "unread", "next")
}
