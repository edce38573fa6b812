package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"dshell/wrapper"
)

// maxLine holds the longest command, with every byte escaped.
const maxLine = 7 * wrapper.MaxCommand

var errLineTooLong = fmt.Errorf("the line is longer than %d MiB", maxLine>>20)

// A connection carries the SDK's messages, one message or batch a line, in the SDK's encoding.
//
// The SDK's own stdio transport would cost the client its shells: it ends the session at the first line that is no
// message, and never answers a batch that holds a notification. It also answers cancelled requests.
type connection struct {
	in       io.Closer
	lines    *bufio.Reader
	unread   []jsonrpc.Message // the rest of the last line
	requests *requests

	writeLock sync.Mutex
	out       io.Writer
}

// A replyLine collects the responses to one line of input.
type replyLine struct {
	isBatch   bool
	awaited   int // guarded by connection.writeLock, as responses is
	responses [][]byte
}

func newConnection(in io.ReadCloser, out io.Writer, requests *requests) *connection {
	return &connection{in: in, lines: bufio.NewReaderSize(in, 128<<10), requests: requests, out: out}
}

func (c *connection) Connect(context.Context) (sdk.Connection, error) { return c, nil }
func (c *connection) SessionID() string                               { return "" }
func (c *connection) Close() error                                    { return c.in.Close() }

func (c *connection) Read(context.Context) (jsonrpc.Message, error) {
	for len(c.unread) == 0 {
		line, err := c.readLine()
		switch {
		case errors.Is(err, errLineTooLong):
			c.refuseLine(line, jsonrpc.CodeInvalidRequest, err)
		case len(bytes.TrimSpace(line)) > 0:
			c.takeLine(bytes.TrimSpace(line))
		case err != nil:
			return nil, err
		}
	}
	message := c.unread[0]
	c.unread[0], c.unread = nil, c.unread[1:]
	return message, nil
}

// readLine returns a line that is valid until the next read. Of one that is too long, it returns the start.
func (c *connection) readLine() ([]byte, error) {
	var parts [][]byte
	for length := 0; ; {
		part, err := c.lines.ReadSlice('\n')
		length += len(part)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			if length <= maxLine {
				parts = append(parts, bytes.Clone(part))
			}
		case length > maxLine:
			return parts[0], errLineTooLong
		case parts == nil:
			return part, err
		default:
			return slices.Concat(append(parts, part)...), err
		}
	}
}

// takeLine queues a line's messages for the SDK, and answers those that are not valid.
func (c *connection) takeLine(line []byte) {
	line, long := setCommandAside(line)
	var whole json.RawMessage
	if err := json.Unmarshal(line, &whole); err != nil {
		c.refuseLine(line, jsonrpc.CodeParseError, err)
		return
	}
	var texts []json.RawMessage
	reply := &replyLine{isBatch: whole[0] == '[' && json.Unmarshal(whole, &texts) == nil && len(texts) > 0}
	if !reply.isBatch {
		texts = []json.RawMessage{whole}
	}
	reply.awaited = len(texts)
	for _, text := range texts {
		message, err := decode(text)
		if err != nil {
			c.refuse(reply, readableID(text), jsonrpc.CodeInvalidRequest, err)
			continue
		}
		request, isRequest := message.(*jsonrpc.Request)
		switch {
		case !isRequest || !request.IsCall():
			c.requests.noteCancellation(request)
			_ = c.settle(reply, nil)
		case !c.requests.open(request, reply, long):
			// With its id, this error would pass for the response to the earlier request.
			c.refuse(reply, nil, jsonrpc.CodeInvalidRequest, fmt.Errorf("the id %v is still in use", request.ID.Raw()))
			continue
		}
		c.unread = append(c.unread, message)
	}
}

// decode is the SDK's decoder, less two things that it would let through changed.
func decode(text []byte) (jsonrpc.Message, error) {
	fields, err := members(text)
	if err != nil {
		return nil, fmt.Errorf("the message %w", err)
	}
	var id float64
	if json.Unmarshal(fields["id"], &id) == nil && (id != math.Trunc(id) || math.Abs(id) >= 1<<53) {
		return nil, errors.New("the id must be a string, or a whole number under 2^53")
	}
	return jsonrpc.DecodeMessage(text)
}

// readableID returns the id of a message that cannot be decoded, or nil.
func readableID(text []byte) json.RawMessage {
	fields, _ := members(text)
	var number json.Number
	if _, _, err := cutString(fields["id"]); err != nil && json.Unmarshal(fields["id"], &number) != nil {
		return nil
	}
	return fields["id"]
}

func (c *connection) refuseLine(line []byte, code int64, cause error) {
	c.refuse(&replyLine{awaited: 1}, readableID(line), code, cause)
}

// refuse answers with an error. The SDK's encoder would leave out an id that has to be null.
func (c *connection) refuse(reply *replyLine, id json.RawMessage, code int64, cause error) {
	response, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": id, "error": jsonrpc.Error{Code: code, Message: cause.Error()}})
	_ = c.settle(reply, response) // a client that has gone shows when its input ends
}

func (c *connection) Write(_ context.Context, message jsonrpc.Message) error {
	text, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	response, isResponse := message.(*jsonrpc.Response)
	if !isResponse {
		return c.settle(&replyLine{awaited: 1}, text)
	}
	reply, cancelled := c.requests.close(response.ID)
	if cancelled {
		text = nil
	}
	return c.settle(reply, text)
}

// settle accounts for one message of a line, with its response or nil. After the last, it writes the responses.
func (c *connection) settle(reply *replyLine, response []byte) error {
	c.writeLock.Lock()
	defer c.writeLock.Unlock()
	if response != nil {
		reply.responses = append(reply.responses, response)
	}
	reply.awaited--
	if reply.awaited > 0 || len(reply.responses) == 0 {
		return nil
	}
	line := reply.responses[0]
	if reply.isBatch {
		line = fmt.Appendf(nil, "[%s]", bytes.Join(reply.responses, []byte(",")))
	}
	_, err := c.out.Write(append(line, '\n'))
	return err
}
