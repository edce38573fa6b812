package calls

import (
	"context"
	"time"

	"dshell/proxy"
	"dshell/proxy/attach"
	"dshell/proxy/findings"
	"dshell/proxy/keeper"
)

// Start starts a session and returns its Handler. It fills in the parts of config that every front end sets alike.
// The keeper cleans up after the session if dshell is killed, and record is told of each call's start and end.
func Start(config proxy.Config, options Options, guard *keeper.Keeper, record func(findings.Record)) (*Handler, error) {
	config.Lenders, config.MaxRead, config.MaxLines = findings.StateFolder(), options.Room(), options.MaxLines
	config.Started, config.Reaped = guard.Add, guard.Remove
	config.Fault = func(fault any) { record(findings.OfFault(fault, time.Now())) }
	h := &Handler{options: options, record: record, memory: memory{known: map[*proxy.Job]*jobMemory{}, statuses: map[int]int{}}}
	config.Answer, config.Calls = h.answer, callNames
	session, err := proxy.Start(context.Background(), config)
	if err != nil {
		return nil, err
	}
	guard.AddFolders(session.Folders())
	h.session, h.record = session, offerJobs(session, record)
	return h, nil
}

// offerJobs lets a person attach to the session's jobs. It wraps record to learn of each call, which may leave a job running.
func offerJobs(session *proxy.Session, record func(findings.Record)) func(findings.Record) {
	wake := attach.Offer(session, findings.StateFolder(), func(job proxy.Info) {
		record(findings.OfSecretQuestion(job.Number, job.Command, time.Now()))
	})
	return func(call findings.Record) {
		record(call)
		wake()
	}
}

// Session returns the session, which the caller closes.
func (h *Handler) Session() *proxy.Session { return h.session }
