package mcp

import (
	"context"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// turns lets tool calls run one at a time, in the order in which they came. The SDK gives each a goroutine, which loses that.
type turns struct {
	lock  sync.Mutex
	queue []*turn
}

type turn struct {
	id    jsonrpc.ID
	extra *sdk.RequestExtra // by which the handler knows it
	first chan struct{}     // is closed when it is
}

func (t *turns) join(request *jsonrpc.Request) {
	t.lock.Lock()
	defer t.lock.Unlock()
	next := &turn{request.ID, new(sdk.RequestExtra), make(chan struct{})}
	if request.Extra, t.queue = next.extra, append(t.queue, next); len(t.queue) == 1 {
		close(next.first)
	}
}

func (t *turns) await(ctx context.Context, extra *sdk.RequestExtra) error {
	t.lock.Lock()
	first := t.queue[slices.IndexFunc(t.queue, func(next *turn) bool { return next.extra == extra })].first
	t.lock.Unlock()
	select {
	case <-first:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (t *turns) leave(extra *sdk.RequestExtra) {
	t.remove(func(next *turn) bool { return next.extra == extra })
}

func (t *turns) remove(is func(*turn) bool) {
	t.lock.Lock()
	defer t.lock.Unlock()
	if i := slices.IndexFunc(t.queue, is); i >= 0 {
		if t.queue = slices.Delete(t.queue, i, i+1); i == 0 && len(t.queue) > 0 {
			close(t.queue[0].first)
		}
	}
}

// An orderedTransport gives each tool call its turn as it is read.
type orderedTransport struct {
	sdk.Transport
	turns *turns
	gone  func() // is called when the client has
}

func (t *orderedTransport) Connect(ctx context.Context) (sdk.Connection, error) {
	connection, err := t.Transport.Connect(ctx)
	return &orderedConnection{connection, t}, err
}

type orderedConnection struct {
	sdk.Connection
	transport *orderedTransport
}

func (c *orderedConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if err != nil {
		c.transport.gone()
	} else if request, is := message.(*jsonrpc.Request); is && request.IsCall() && request.Method == "tools/call" {
		c.transport.turns.join(request)
	}
	return message, err
}

// Write ends the turn of a call that the SDK has refused by itself.
func (c *orderedConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	if response, is := message.(*jsonrpc.Response); is && response.Error != nil {
		c.transport.turns.remove(func(next *turn) bool { return next.id == response.ID })
	}
	return c.Connection.Write(ctx, message)
}
