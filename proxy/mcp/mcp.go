// Package mcp is the front end for any agent: an MCP server with one tool, bash. It has no sandbox of its own.
package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"dshell/proxy"
	"dshell/proxy/calls"
	"dshell/wrapper"
)

// progressInterval is well under the time after which clients give up on a silent request.
const progressInterval = time.Second

const (
	inputSchema  = `{"type":"object","properties":{"command":{"type":"string","description":"The bash command, or a dshell_* call"}},"required":["command"]}`
	outputSchema = `{"type":"object","properties":{` +
		`"output":{"type":"string","description":"The same as the text"},` +
		`"state":{"type":"string","enum":["exited","running","needs input","serving"]},` +
		`"status":{"type":"integer","description":"Only once the command has exited"},` +
		`"job":{"type":"integer"},"folder":{"type":"string"},"saved":{"type":"string","description":"The file that has the whole output"}` +
		`},"required":["output","state"]}`
)

// structured is a result's structured content. Some clients give the model this in place of the text, so it has that too.
type structured struct {
	Output string      `json:"output"`
	State  proxy.State `json:"state"`
	Status *int        `json:"status,omitempty"`
	Job    int         `json:"job,omitempty"`
	Folder string      `json:"folder,omitempty"`
	Saved  string      `json:"saved,omitempty"`
}

// Options say what to serve.
type Options struct {
	Version string
	// Start starts a session: the first, and another whenever one has ended.
	Start func() (*calls.Handler, error)
}

type server struct {
	Options
	turns   turns
	session *proxy.Session
	handler *calls.Handler
}

// Serve serves one client until its input or ctx ends, and then closes the session.
func Serve(ctx context.Context, in io.ReadCloser, out io.Writer, options Options) error {
	s := &server{Options: options}
	if err := s.start(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	tools := sdk.NewServer(&sdk.Implementation{Name: "dshell", Version: options.Version}, nil)
	tools.AddTool(&sdk.Tool{
		Name: "bash", Description: calls.Description, InputSchema: json.RawMessage(inputSchema), OutputSchema: json.RawMessage(outputSchema),
	}, func(requestCtx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		requestCtx, cancel := context.WithCancel(requestCtx)
		defer cancel()
		defer context.AfterFunc(ctx, cancel)()
		return s.bash(requestCtx, request)
	})
	err := tools.Run(ctx, newConnection(in, out, &s.turns, cancel))
	s.session.Close()
	if errors.Is(err, io.EOF) || errors.Is(err, context.Canceled) || errors.Is(err, os.ErrClosed) {
		return nil
	}
	return err
}

func (s *server) start() error {
	handler, err := s.Start()
	if err == nil {
		s.session, s.handler = handler.Session(), handler
	}
	return err
}

func (s *server) bash(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	defer s.turns.leave(func(next *turn) bool { return next.extra == request.Extra })
	if token := request.Params.GetProgressToken(); token != nil {
		progressCtx, stop := context.WithCancel(ctx)
		defer stop()
		go sendProgress(progressCtx, request.Session, token)
	}
	command, err := s.turns.await(ctx, request.Extra)
	if err != nil {
		return nil, err
	} else if command == nil {
		return failure(errors.New(`the arguments need "command", as a string`)), nil
	}
	call := calls.Request{Call: wrapper.Call{Command: *command}}
	select {
	case <-s.session.Done():
		s.session.Close()
		if err := s.start(); err != nil {
			return failure(err), nil
		}
		call.Note = calls.NewShellNote
	default:
	}
	var result *sdk.CallToolResult
	s.handler.Do(ctx, call, func(reply calls.Reply) { result = s.result(reply) })
	return result, nil
}

func (s *server) result(reply calls.Reply) *sdk.CallToolResult {
	content := structured{State: reply.State, Job: reply.Job, Folder: s.session.Shell().Folder, Saved: reply.Saved}
	if reply.SessionOver {
		s.session.Close()
		content.State = proxy.Exited
	}
	if content.State == proxy.Exited {
		content.Status = &reply.Status
	}
	lines := []string{strings.TrimSuffix(reply.Text, "\n")}
	if reply.SessionOver {
		lines = append(lines, fmt.Sprintf("[shell exited: code %d]", reply.Status))
	} else if content.Status != nil && reply.Status != 0 {
		lines = append(lines, fmt.Sprintf("[exit code: %d]", reply.Status))
	}
	if lines[0] == "" {
		lines = lines[1:]
	}
	content.Output = strings.Join(lines, "\n")
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: content.Output}}, StructuredContent: content}
}

func failure(err error) *sdk.CallToolResult {
	result := &sdk.CallToolResult{}
	result.SetError(fmt.Errorf("dshell: nothing was run, because %w", err))
	return result
}

// sendProgress counts the seconds until ctx ends.
func sendProgress(ctx context.Context, client *sdk.ServerSession, token any) {
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for seconds := 1.0; ; seconds++ {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			// A client that has gone shows when its input ends.
			_ = client.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: seconds, Message: "running"})
		}
	}
}
