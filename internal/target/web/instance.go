package web

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/agentkit/agentkit/internal/target/probe"
	"github.com/agentkit/agentkit/internal/target/proc"
	"github.com/agentkit/agentkit/tool"
)

// width is how many requests go out ahead of the one that is being waited for.
const width = 8

// An Instance is a service that is ready for calls: a [tool.Session] but for the
// tools. One goroutine uses it at a time.
type Instance struct {
	URL *url.URL

	client  *Client
	service Service
	port    string // what PortPlaceholder stands for
	scratch string
	files   *proc.Scratch   // nil if a process owns the scratch folder
	process *proc.Process   // nil if someone else runs the service
	exited  <-chan struct{} // likewise

	// A write gets a connection of its own. On a kept one it could meet a server
	// that is just hanging up, and nobody would know whether it had arrived.
	kept, fresh *http.Transport

	ctx     context.Context // of the calls in flight
	cancel  context.CancelFunc
	running sync.WaitGroup
	slots   chan struct{}
	queue   chan struct{} // closed when the last call has left the queue

	sent, open int // calls in all, and those not yet waited for
	last       string
}

func newInstance(c *Client, s Service) *Instance {
	in := &Instance{client: c, service: s, slots: make(chan struct{}, width), queue: make(chan struct{})}
	close(in.queue)
	in.ctx, in.cancel = context.WithCancel(context.Background())
	transport := func(keep bool) *http.Transport {
		return &http.Transport{
			Proxy: http.ProxyFromEnvironment, DialContext: dialer().DialContext, ForceAttemptHTTP2: true,
			DisableKeepAlives: !keep, MaxIdleConnsPerHost: width + 1, MaxResponseHeaderBytes: MaxBody,
		}
	}
	in.kept, in.fresh = transport(true), transport(false)
	return in
}

// Expand puts the port of this start in place of [PortPlaceholder].
func (in *Instance) Expand(s string) string {
	if in.port == "" {
		return s
	}
	return strings.ReplaceAll(s, PortPlaceholder, in.port)
}

// Scratch is the folder that stands for ${scratch}.
func (in *Instance) Scratch() string { return in.scratch }

// Stderr is the end of what the service has logged, if we started it.
func (in *Instance) Stderr() string { return probe.Strip(in.log(0)) }

func (in *Instance) log(since int64) string {
	if in.process == nil {
		return ""
	}
	in.process.Stderr.Sync()
	return in.process.Stderr.Since(since)
}

// Drop ends the calls in flight.
func (in *Instance) Drop() {
	in.cancel()
	in.running.Wait()
	in.ctx, in.cancel = context.WithCancel(context.Background())
}

// Close ends the calls in flight and the service, and removes the scratch folder.
func (in *Instance) Close() (err error) {
	in.Drop()
	in.kept.CloseIdleConnections()
	if in.process != nil {
		err = in.process.Stop()
	} else if in.files != nil {
		err = in.files.Remove()
	}
	in.client.mu.Lock()
	defer in.client.mu.Unlock()
	delete(in.client.ports, in.port)
	return err
}

// Abort closes an instance that is of no use, and returns why: err, with the
// service's log and without the credentials, which a service may echo.
func (in *Instance) Abort(err error) error {
	if text := in.scrub(err.Error()); text != err.Error() {
		err = errors.New(text)
	}
	if in.process != nil {
		err = &proc.StartError{Err: err, Stderr: in.scrub(in.Stderr())}
	}
	return errors.Join(err, in.Close())
}

func (in *Instance) scrub(text string) string {
	const shortest = 6 // a shorter value is no secret, and is part of too many words
	var secrets []string
	for _, value := range in.service.Headers {
		_, credential, _ := strings.Cut(value, " ")
		secrets = append(secrets, value, credential)
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range secrets {
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, "[redacted]")
		}
	}
	return text
}

// Linger waits up to d for the service to end.
func (in *Instance) Linger(ctx context.Context, d time.Duration) tool.Result {
	select {
	case <-in.exited:
	case <-ctx.Done():
	case <-time.After(d):
	}
	r, ended := in.ended(ctx, d > 0)
	if !ended {
		return tool.Result{Status: tool.OK}
	}
	r.Stderr = in.log(0)
	in.note(r, "after a call to "+in.last)
	return r
}

// ended reports whether the service is gone. A process can outlive its server, as
// a file watcher does, so with knock the port is tried too.
func (in *Instance) ended(ctx context.Context, knock bool) (tool.Result, bool) {
	var grace time.Duration
	down := knock && refused(in.dial(ctx)) && ctx.Err() == nil
	if down && in.process != nil {
		grace = 500 * time.Millisecond
	}
	select {
	case <-in.exited:
	case <-time.After(grace):
	}
	select {
	case <-in.exited:
		return tool.Result{Status: tool.Exited, Text: "ended (" + in.process.Status() + ")"}, true
	default:
		return tool.Result{Status: tool.Exited, Text: "stopped accepting connections"}, down
	}
}

// note remembers the first loss of a service that we cannot restart.
func (in *Instance) note(r tool.Result, when string) {
	in.client.mu.Lock()
	defer in.client.mu.Unlock()
	if in.process == nil && in.last != "" && in.client.trouble == "" && (r.Status == tool.Exited || r.Status == tool.TimedOut) {
		in.client.trouble = r.Text + " " + when
	}
}

// Send queues a call to the named tool, which run makes on another goroutine. By
// the time Wait returns, run has returned too. The name is "" for a request that
// reaches no tool.
func (in *Instance) Send(name string, run func(*Exchange) tool.Result) tool.Wait {
	ctx, cancel := context.WithCancel(in.ctx)
	x := &Exchange{Context: ctx, in: in, name: name}
	var logged int64
	if in.process != nil {
		logged = in.process.Stderr.Len()
	}
	if name != "" {
		in.last = name
	}
	in.sent, in.open = in.sent+1, in.open+1
	number, alone := in.sent, in.open == 1

	var r tool.Result
	ahead, left, wanted, done := in.queue, make(chan struct{}), make(chan struct{}), make(chan struct{})
	in.queue = left
	in.running.Go(func() {
		defer close(done)
		if in.admit(ctx, ahead, wanted) {
			defer func() { <-in.slots }()
		}
		close(left)
		r = run(x)
	})
	return func(ctx context.Context, timeout time.Duration) tool.Result {
		close(wanted)
		answered := x.await(ctx, done, timeout)
		cancel()
		if <-done; !answered {
			r = tool.Result{Status: tool.TimedOut, Text: "gave no answer within " + timeout.Round(time.Millisecond).String()}
		}
		if in.open--; r.Status == tool.OK || ctx.Err() != nil {
			return r
		}
		if r.Thrown != nil && r.Thrown.Fault {
			in.explain(ctx, &r, name, logged, alone && in.sent == number)
		}
		r.Stderr = in.log(logged)
		in.note(r, "during a call to "+in.last)
		return r
	}
}

// Background returns an exchange that is no call, and lasts as long as ctx. Any goroutine may use it.
func (in *Instance) Background(ctx context.Context) *Exchange { return &Exchange{Context: ctx, in: in} }

// admit holds a call until its turn, and reports whether it took a slot. One that
// is waited for needs none, so that no call is charged for time in the queue.
func (in *Instance) admit(ctx context.Context, ahead, wanted <-chan struct{}) bool {
	var slots chan struct{}
	for {
		select {
		case <-ahead:
			if ahead = nil; !in.client.wary() {
				slots = in.slots
			}
		case slots <- struct{}{}:
			return true
		case <-wanted:
			return false
		case <-ctx.Done():
			return false
		}
	}
}
