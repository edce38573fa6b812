package mcp

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/segmentio/encoding/json"

	"dshell/wrapper"
)

// maxMessage holds the longest command, with every byte escaped.
const maxMessage = 7 * wrapper.MaxCommand

// A connection is the stdio transport. Unlike the SDK's own, it gives each tool call its turn as
// it is read, and outlives a line that is no message, which would otherwise cost the shell.
type connection struct {
	in    io.Closer
	lines *bufio.Scanner
	turns *turns
	gone  func() // is called when the client has

	lock sync.Mutex
	out  io.Writer
}

func newConnection(in io.ReadCloser, out io.Writer, turns *turns, gone func()) *connection {
	lines := bufio.NewScanner(in)
	lines.Buffer(make([]byte, 128<<10), maxMessage)
	return &connection{in: in, lines: lines, turns: turns, gone: gone, out: out}
}

func (c *connection) Connect(context.Context) (sdk.Connection, error) { return c, nil }
func (c *connection) SessionID() string                               { return "" }
func (c *connection) Close() error                                    { return c.in.Close() }

func (c *connection) Read(context.Context) (jsonrpc.Message, error) {
	for c.lines.Scan() {
		line := bytes.TrimSpace(c.lines.Bytes())
		if len(line) == 0 {
			continue
		}
		message, err := decode(line, c.turns)
		if err == nil {
			return message, nil
		}
		refusal, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": nil, "error": jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: err.Error()}})
		_ = c.writeLine(refusal) // a client that has gone shows when its input ends
	}
	c.gone()
	if err := c.lines.Err(); err != nil {
		return nil, err
	}
	return nil, io.EOF
}

// decode takes a tool call's command out of its message, which the SDK would read nine times over.
func decode(line []byte, turns *turns) (jsonrpc.Message, error) {
	var call struct {
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id,omitempty"`
		Method  string          `json:"method"`
		Params  struct {
			Name      string          `json:"name"`
			Meta      json.RawMessage `json:"_meta,omitempty"`
			Arguments struct {
				Command *string `json:"command,omitempty"`
			} `json:"arguments"`
		} `json:"params"`
	}
	var command *string
	if json.Unmarshal(line, &call) == nil && call.Method == callMethod {
		command, call.Params.Arguments.Command = call.Params.Arguments.Command, nil
		line, _ = json.Marshal(call) // what was decoded encodes
	}
	message, err := jsonrpc.DecodeMessage(bytes.Clone(line))
	if request, is := message.(*jsonrpc.Request); is && request.IsCall() && request.Method == callMethod {
		turns.join(request, command)
	}
	return message, err
}

const callMethod = "tools/call"

func (c *connection) Write(_ context.Context, message jsonrpc.Message) error {
	if response, is := message.(*jsonrpc.Response); is && response.Error != nil {
		c.turns.leave(func(next *turn) bool { return next.id == response.ID }) // the SDK may have refused it by itself
	}
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return c.writeLine(line)
}

func (c *connection) writeLine(line []byte) error {
	c.lock.Lock()
	defer c.lock.Unlock()
	_, err := c.out.Write(append(line, '\n'))
	return err
}
