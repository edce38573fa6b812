package mcp

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// requests holds the requests that have been read and not yet answered. It keeps each shell's tool calls in the
// order in which they came, which the SDK loses by giving each its own goroutine. It is safe for concurrent use.
type requests struct {
	ctx context.Context // its end cancels every request

	lock    sync.Mutex
	byID    map[jsonrpc.ID]*openRequest
	byExtra map[*sdk.RequestExtra]*openRequest // the SDK does not tell a handler its request's id
	queues  map[string][]*openRequest          // by shell; the first of each may run
}

type openRequest struct {
	reply     *replyLine
	extra     *sdk.RequestExtra
	ctx       context.Context
	cancel    context.CancelFunc
	cancelled bool // by the client

	// Only a tool call has these.
	arguments    arguments
	badArguments error
	mayRun       chan struct{} // is closed when the shell's earlier calls have been answered
}

func newRequests(ctx context.Context) *requests {
	return &requests{
		ctx: ctx, byID: map[jsonrpc.ID]*openRequest{}, byExtra: map[*sdk.RequestExtra]*openRequest{}, queues: map[string][]*openRequest{},
	}
}

// open records a request. It returns false if another open request has the same id.
func (r *requests) open(message *jsonrpc.Request, reply *replyLine, long longCommand) bool {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.byID[message.ID] != nil {
		return false
	}
	request := &openRequest{reply: reply, extra: new(sdk.RequestExtra)}
	request.ctx, request.cancel = context.WithCancel(r.ctx)
	message.Extra = request.extra
	r.byID[message.ID], r.byExtra[request.extra] = request, request
	if message.Method != "tools/call" {
		return true
	}
	request.arguments, request.badArguments = parseArguments(message.Params)
	if request.badArguments == nil {
		request.arguments.command = long.restore(request.arguments.command)
		r.enqueue(request)
	}
	return true
}

func (r *requests) enqueue(request *openRequest) {
	shell := request.arguments.shell
	request.mayRun = make(chan struct{})
	if len(r.queues[shell]) == 0 {
		close(request.mayRun)
	}
	r.queues[shell] = append(r.queues[shell], request)
}

// find returns the request that a handler has been given.
func (r *requests) find(extra *sdk.RequestExtra) *openRequest {
	r.lock.Lock()
	defer r.lock.Unlock()
	return r.byExtra[extra]
}

// noteCancellation cancels the request that a message names, if the message is a cancellation. The SDK does so
// only later, by which time a queued call could have started.
func (r *requests) noteCancellation(message *jsonrpc.Request) {
	var params sdk.CancelledParams
	if message == nil || message.Method != "notifications/cancelled" || json.Unmarshal(message.Params, &params) != nil {
		return
	}
	id, _ := jsonrpc.MakeID(params.RequestID) // no request has the zero id
	r.lock.Lock()
	defer r.lock.Unlock()
	request := r.byID[id]
	if request != nil {
		request.cancelled = true
		request.cancel()
	}
}

// close forgets a request that the SDK has answered, and lets its shell's next call run.
func (r *requests) close(id jsonrpc.ID) (reply *replyLine, cancelled bool) {
	r.lock.Lock()
	defer r.lock.Unlock()
	request := r.byID[id]
	request.cancel()
	delete(r.byID, id)
	delete(r.byExtra, request.extra)
	if request.mayRun != nil {
		r.dequeue(request)
	}
	return request.reply, request.cancelled
}

func (r *requests) dequeue(request *openRequest) {
	shell := request.arguments.shell
	position := slices.Index(r.queues[shell], request)
	queue := slices.Delete(r.queues[shell], position, position+1)
	if len(queue) == 0 {
		delete(r.queues, shell)
		return
	}
	r.queues[shell] = queue
	if position == 0 {
		close(queue[0].mayRun)
	}
}
