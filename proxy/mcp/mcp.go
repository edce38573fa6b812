// Package mcp is the front end for any agent: an MCP server with one tool, bash, and named shells.
//
// One goroutine reads requests, and the SDK runs each in a goroutine of its own. A tool call waits there until its
// shell's earlier calls have been answered. No lock of this package is held while another of them is taken.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"dshell/internal/heap"
	"dshell/proxy/calls"
	"dshell/wrapper"
)

// progressInterval is well under the time after which clients give up on a silent request.
const progressInterval = time.Second

// Options say what to serve.
type Options struct {
	Version string
	// Start starts a shell in Folder. If it fails, the call is refused with its error, and the server goes on.
	Start  func() (*calls.Handler, error)
	Folder string
	Room   int // the most characters of output in a reply
	// Writable tells the model what the sandbox lets commands write to. It is "" if there is no sandbox.
	Writable string
}

type server struct {
	Options
	requests *requests
	shells   shells
}

// Serve serves one client until its input or ctx ends, and then ends all shells.
func Serve(ctx context.Context, in io.ReadCloser, out io.Writer, options Options) error {
	s := &server{
		Options: options, requests: newRequests(ctx), shells: shells{start: options.Start, byName: map[string]*shell{}},
	}
	defer s.shells.close()
	_, _ = s.shells.get(defaultShell) // so that it is ready for the first call, which will report any error

	capabilities := &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}} // the SDK would add logging and list changes
	tools := sdk.NewServer(&sdk.Implementation{Name: "dshell", Version: options.Version}, &sdk.ServerOptions{Capabilities: capabilities})
	tools.AddTool(bashTool(), s.bash)
	tools.AddReceivingMiddleware(hideOutputSchema)
	err := tools.Run(ctx, newConnection(in, out, s.requests))
	if errors.Is(err, io.EOF) || errors.Is(err, context.Canceled) || errors.Is(err, os.ErrClosed) {
		return nil
	}
	return err
}

func (s *server) bash(sdkCtx context.Context, call *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	defer heap.ReleaseWhenIdle()
	request := s.requests.find(call.Extra)
	if request.badArguments != nil {
		return refusal(request.badArguments), nil
	}
	defer context.AfterFunc(sdkCtx, request.cancel)() // the SDK cancels when the client has gone
	token := call.Params.GetProgressToken()
	if token != nil {
		defer sendProgress(request.ctx, call.Session, token)()
	}
	select {
	case <-request.mayRun:
	case <-request.ctx.Done():
	}
	if err := request.ctx.Err(); err != nil {
		return nil, err
	}
	content, err := s.run(request.ctx, request.arguments, call.ClientInfo())
	if err != nil {
		return refusal(err), nil
	}
	result := &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: content.Output}}}
	if !wantsPlainText(call.ClientInfo()) {
		result.StructuredContent = content
	}
	return result, nil
}

// run carries out a call whose turn has come. With an error, nothing was run.
func (s *server) run(ctx context.Context, args arguments, client *sdk.Implementation) (content structured, err error) {
	shell, err := s.shells.get(args.shell)
	if err != nil {
		return content, err
	}
	request := calls.Request{Call: wrapper.Call{Command: args.command}, YieldAfter: args.yieldAfter}
	request.Folder, err = s.resolve(args.workdir, shell)
	if err != nil {
		return content, err
	}
	if shell.restarted {
		request.Note, shell.restarted = calls.NewShellNote, false
	}
	shell.Do(ctx, request, func(reply calls.Reply) {
		if !cutsLines(client) {
			reply = uncut(reply, s.Room)
		}
		content = describe(reply, shell.sandboxNote(reply, s.Writable))
		if reply.SessionOver {
			shell.Session().Close()
		}
	})
	return content, nil
}

// resolve makes a workdir absolute. It starts from the server's folder and not from the shell's, so that the same
// argument means the same folder in every call.
func (s *server) resolve(workdir string, shell *shell) (string, error) {
	if workdir == "" {
		return "", nil
	}
	folder := workdir
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(s.Folder, folder)
	}
	place := shell.Session().Shell()
	if place.Nested != "" || place.Entered != 0 {
		return folder, nil // that shell may see other files, so its own cd decides
	}
	// Looking inside also fails for a file, and for a folder that cannot be entered.
	_, err := os.Stat(folder + "/.")
	if failure, failed := errors.AsType[*fs.PathError](err); failed {
		return "", fmt.Errorf("the workdir %.300q cannot be used: %.300s: %w", workdir, folder, failure.Err)
	}
	return folder, nil
}

// sendProgress counts the seconds to the client. None is sent after stop has returned.
func sendProgress(ctx context.Context, client *sdk.ServerSession, token any) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for seconds := 1.0; ; seconds++ {
			select {
			case <-ctx.Done():
				return
			case <-time.After(progressInterval):
				// A client that has gone shows when its input ends.
				_ = client.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: seconds, Message: "running"})
			}
		}
	}()
	return func() {
		cancel()
		<-stopped
	}
}
