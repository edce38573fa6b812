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
	id      jsonrpc.ID
	extra   *sdk.RequestExtra // by which the handler knows it
	command *string           // nil if the call has none
	first   chan struct{}     // is closed when it is
}

func (t *turns) join(request *jsonrpc.Request, command *string) {
	t.lock.Lock()
	defer t.lock.Unlock()
	next := &turn{request.ID, new(sdk.RequestExtra), command, make(chan struct{})}
	if request.Extra, t.queue = next.extra, append(t.queue, next); len(t.queue) == 1 {
		close(next.first)
	}
}

// await returns the call's command when its turn has come.
func (t *turns) await(ctx context.Context, extra *sdk.RequestExtra) (*string, error) {
	t.lock.Lock()
	i := slices.IndexFunc(t.queue, func(next *turn) bool { return next.extra == extra })
	if i < 0 {
		t.lock.Unlock()
		return nil, context.Canceled // the client has used its id twice
	}
	own := t.queue[i]
	t.lock.Unlock()
	select {
	case <-own.first:
	case <-ctx.Done():
	}
	return own.command, ctx.Err()
}

// leave ends the turn of the first call that is accepted.
func (t *turns) leave(is func(*turn) bool) {
	t.lock.Lock()
	defer t.lock.Unlock()
	if i := slices.IndexFunc(t.queue, is); i >= 0 {
		if t.queue = slices.Delete(t.queue, i, i+1); i == 0 && len(t.queue) > 0 {
			close(t.queue[0].first)
		}
	}
}
