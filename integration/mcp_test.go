package integration

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A server is a running `dshell mcp`, with its client.
type server struct {
	*mcp.ClientSession
	t        *testing.T
	process  *exec.Cmd
	progress *atomic.Int32
}

func (l launch) serve(t *testing.T) server {
	options := l.with("mcp").options(t)
	s := server{t: t, process: exec.Command(options.Argv[0], options.Argv[1:]...), progress: new(atomic.Int32)}
	s.process.Dir, s.process.Env = options.Dir, append(os.Environ(), options.Env...)
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { s.progress.Add(1) },
	})
	var err error
	s.ClientSession, err = client.Connect(t.Context(), &mcp.CommandTransport{Command: s.process}, nil)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func toolCall(command string) *mcp.CallToolParams {
	return &mcp.CallToolParams{Name: "bash", Arguments: map[string]any{"command": command}}
}

func (s server) call(command string) *mcp.CallToolResult {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	result, err := s.CallTool(ctx, toolCall(command))
	must(s.t, err)
	return result
}

func (s server) text(command string) string {
	return s.call(command).Content[0].(*mcp.TextContent).Text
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

func TestMCPRequestsRunInOrder(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	requests := `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}` + "\n"
	requests += "\r\nno message\n"
	for i := 1; i <= 200; i++ {
		requests += fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"bash","arguments":{"command":"echo %[1]d >>order"}}}`+"\n", i)
	}
	process := exec.Command(dshell, "mcp")
	process.Dir = home
	input, err := process.StdinPipe()
	must(t, err)
	must(t, process.Start())
	_, err = input.Write([]byte(requests))
	must(t, err)
	var order []byte
	eventually(t, "all have run", func() bool {
		order, _ = os.ReadFile(home + "/order")
		return len(order) > len(numbers(200))
	})
	must(t, input.Close())
	if must(t, process.Wait()); string(order) != numbers(200)+"\n" {
		t.Errorf("got %q", order)
	}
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
