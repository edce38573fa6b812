package attach

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"dshell/internal/sandbox"
	"dshell/internal/socket"
	"dshell/proxy"
)

// Offer offers a session's jobs to each person who listens in folder, until the session ends. It does nothing while
// there is no job, so the caller must call wake whenever the session may have a new one.
// OnSecret is told each time that a job is seen to start reading a line with echo off.
func Offer(session *proxy.Session, folder string, onSecret func(proxy.Info)) (wake func()) {
	o := &offerer{session: session, folder: folder, onSecret: onSecret, secretSeen: map[*proxy.Job]time.Time{}}
	woken := make(chan struct{}, 1)
	go o.run(woken)
	return func() {
		select {
		case woken <- struct{}{}:
		default:
		}
	}
}

type offerer struct {
	session  *proxy.Session
	folder   string
	onSecret func(proxy.Info)

	jobs       []*proxy.Job             // as of the last wake, since asking the session can cost a scan of all processes
	secretSeen map[*proxy.Job]time.Time // when each was last seen to ask for a secret
	connected  []string                 // the sockets that need no further try; each person's has a new name
}

func (o *offerer) run(woken <-chan struct{}) {
	for {
		mayHaveChanged := false
		if len(o.jobs) == 0 {
			select {
			case <-woken:
				mayHaveChanged = true
			case <-o.session.Done():
				return
			}
		}
		// The pause comes first, so that a run of quick calls does not pay for a search each.
		select {
		case <-time.After(searchInterval):
		case <-o.session.Done():
			return
		}
		select {
		case <-woken:
			mayHaveChanged = true
		default:
		}
		if mayHaveChanged {
			o.jobs = currentJobs(o.session)
		}
		o.jobs = slices.DeleteFunc(o.jobs, func(job *proxy.Job) bool { return job.Info().Ended })
		o.tellOfSecrets()
		if len(o.jobs) == 0 {
			continue
		}
		o.connected = slices.DeleteFunc(socket.Find(o.folder, service), func(path string) bool {
			return !slices.Contains(o.connected, path) && !o.connect(path)
		})
	}
}

func (o *offerer) tellOfSecrets() {
	maps.DeleteFunc(o.secretSeen, func(_ *proxy.Job, seen time.Time) bool { return time.Since(seen) > sameQuestionGap })
	for _, job := range o.jobs {
		job.Observe()
		info := job.Info()
		if !info.Secret {
			continue
		}
		if o.secretSeen[job].IsZero() {
			o.onSecret(info)
		}
		o.secretSeen[job] = time.Now()
	}
}

// connect returns false if the socket is worth another try.
func (o *offerer) connect(path string) bool {
	person, err := socket.Dial(path)
	if err != nil {
		return false
	}
	// Where the state folder lies in a writable one, a command could have made the socket. A process id of 0
	// is outside this namespace, and so outside this sandbox.
	pid, err := person.PeerPID()
	if err != nil || pid != 0 && sandbox.Confines(pid) {
		_ = person.Close()
		return true
	}
	go serve(o.session, person)
	return true
}

func currentJobs(session *proxy.Session) []*proxy.Job {
	ctx, cancel := context.WithTimeout(context.Background(), searchInterval)
	defer cancel()
	return session.Jobs(ctx)
}

// offerOf returns false for a job that has ended, and for one whose terminal carries dshell's calls to a remote shell.
func offerOf(job *proxy.Job) (jobOffer, bool) {
	info := job.Info()
	id := jobID{Number: info.Number, Command: strings.ToValidUTF8(info.Command, "")}
	return jobOffer{jobID: id, Waits: info.Asks, Secret: info.Secret}, !info.Ended && !info.Entered
}

// serve carries out one person's orders until either side hangs up.
func serve(session *proxy.Session, person *socket.Conn) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer person.Close()
	go listJobs(ctx, session, person)
	var attached *proxy.Job
	for order := range receive[order](person) {
		if attached != nil {
			attached.Press(order.Keys)
			continue
		}
		jobs := currentJobs(session)
		i := slices.IndexFunc(jobs, func(job *proxy.Job) bool {
			offer, live := offerOf(job)
			return live && offer.jobID == order.Job
		})
		if i < 0 {
			_ = send(person, report{Ended: true})
			return
		}
		attached = jobs[i]
		// No key is read before follow returns, since a job in the background has yet to get the terminal.
		go follow(attached).stream(ctx, person)
	}
}

// listJobs sends the list of jobs whenever it has changed, and hangs up when the session ends.
func listJobs(ctx context.Context, session *proxy.Session, person *socket.Conn) {
	var listed []jobOffer
	for {
		offers := []jobOffer{}
		for _, job := range currentJobs(session) {
			if offer, ok := offerOf(job); ok {
				offers = append(offers, offer)
			}
		}
		if !slices.Equal(offers, listed) {
			_ = send(person, report{Jobs: &offers}) // serve sees a person who has gone
			listed = offers
		}
		select {
		case <-time.After(searchInterval):
		case <-ctx.Done():
			return
		case <-session.Done():
			_ = person.Close()
			return
		}
	}
}
