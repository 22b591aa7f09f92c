package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/agentkit/agentkit/internal/target/agent/provider"
	"github.com/agentkit/agentkit/internal/target/agent/standin"
	"github.com/agentkit/agentkit/internal/target/meter"
	"github.com/agentkit/agentkit/internal/target/probe"
	"github.com/agentkit/agentkit/internal/target/proc"
	"github.com/agentkit/agentkit/internal/target/record"
)

// typedLine is what an agent gets when it reads its input: as the user's message, and as consent.
const typedLine = "yes"

// A run is one process of the agent, with a stand-in of its own.
type run struct {
	*proc.Process
	target  *Target
	mode    mode
	forked  bool
	server  *standin.Server
	journal *record.Journal
	typist  *proc.Typist
	meters  *meter.Meters // nil unless it is measured

	requests chan *request
	unserved atomic.Pointer[string] // the path of the latest request that was for no model

	opening []*provider.Request        // that came before the first with tools
	waiting *request                   // for the model's answer; nil once the run has ended
	turns   int                        // answers so far
	calls   map[string][]provider.Call // by the id of their answer
	// routeTurns are the first turns, which only led to the tools that were wanted.
	routeTurns int
	// resentItems and resentBytes add up the conversation over all requests.
	resentItems, resentBytes int
}

// A request waits for its answer.
type request struct {
	*provider.Request
	size    int
	gone    <-chan struct{} // closed if the agent has given up on it
	answers chan provider.Answer
}

func (t *Target) newRun(m mode) (_ *run, err error) {
	r := &run{target: t, mode: m, requests: make(chan *request), calls: map[string][]provider.Call{}}
	r.mode.traced = m.traced || t.memory.known().catches
	r.server, err = standin.Listen(r.serve)
	if err != nil {
		return nil, err
	}
	if m.measured {
		r.meters, _ = meter.Listen() // without one, Code says so
	}
	return r, nil
}

func (r *run) spec() proc.Spec {
	spec := r.target.Spec
	spec.Command = r.server.Expand(spec.Command)
	spec.Env = slices.Concat(proc.Quiet, standin.Offline(), r.server.Expand(spec.Env))
	arguments := spec.Command[1:]
	spec.Install = func(dir string, env []string) (_ []string, err error) {
		r.journal, err = record.NewJournal(dir)
		if err != nil {
			return nil, err
		}
		addresses := r.server.Env(env)
		offline := &record.Offline{AllowHosts: r.target.AllowHosts, Trace: r.mode.traced}
		offline.Arguments = proc.ExpandIn(spec.Workspace, dir, arguments)
		offline.Env = slices.DeleteFunc(slices.Concat(env, addresses), func(entry string) bool { return !strings.Contains(entry, r.server.URL) })
		if r.meters != nil {
			offline.Meter = r.meters.Address()
		}
		return slices.Concat(addresses, r.target.hooks.Env(env, r.journal.Path, nil, offline)), nil
	}
	return spec
}

// startRun returns a run whose first request with tools is waiting.
func (t *Target) startRun(ctx context.Context, m mode) (*run, error) {
	r, err := t.newRun(m)
	if err != nil {
		return nil, err
	}
	spec := r.spec()
	spec.LogStdout = true
	if client := t.forks.Client(); client != nil {
		spec.Command, r.forked = client, true
	}
	r.Process, err = proc.Start(spec)
	if err != nil {
		r.release()
		return nil, err
	}
	first := r.awaitFirst(ctx)
	if r.waiting == nil {
		err = &startError{proc.StartError{Err: r.whyNoRequest(first), Stderr: r.logSince(0)}, first.asides}
		return nil, errors.Join(err, r.Close())
	}
	r.opening = first.asides
	if r.meters != nil {
		r.meters.Start(ctx, t.Spec.Workspace.Cache())
	}
	return r, nil
}

// awaitFirst waits for the first request with tools. If that takes long, it ends the agent's input,
// which the agent may be reading to its end.
func (r *run) awaitFirst(ctx context.Context) reaction {
	const soonAfter = 3 * time.Second
	limit := r.target.StartTimeout
	r.typist = &proc.Typist{Process: r.Process}
	r.typist.Type(typedLine)
	if r.target.memory.known().readsAll {
		_ = r.Stdin.Close()
	}
	first := r.await(ctx, nil, true, limit/4)
	if !first.timedOut {
		return first
	}
	_ = r.Stdin.Close()
	closed := time.Now()
	second := r.await(ctx, nil, true, limit-limit/4)
	if r.waiting != nil && time.Since(closed) < soonAfter {
		r.target.memory.learn(func(h *habits) { h.readsAll = true })
	}
	second.asides = append(first.asides, second.asides...)
	second.Blocked, second.unserved = cmp.Or(first.Blocked, second.Blocked), cmp.Or(first.unserved, second.unserved)
	return second
}

// A startError has the requests without tools that came before the agent ended.
type startError struct {
	proc.StartError
	asides []*provider.Request
}

func (r *run) whyNoRequest(first reaction) error {
	what := fmt.Sprintf("in %s", r.target.StartTimeout)
	if first.exited {
		what = fmt.Sprintf("before it ended (%s)", r.Status())
	}
	switch {
	case len(first.asides) > 0:
		return fmt.Errorf("the agent asked its model, but offered it no tools %s. "+
			"If its prompt describes the tools, test their file instead: agentkit fuzz tools.py", what)
	case first.Blocked != "":
		return fmt.Errorf("the agent sent its model no request %s. It tried to reach %s. If that is not its model, allow it with --allow-host. %s",
			what, first.Blocked, standin.HowToFind)
	case first.unserved != "":
		return fmt.Errorf("the agent sent its model no request %s. It asked for %s, and agentkit only stands in for "+
			"Chat Completions, Responses, Anthropic's Messages and Gemini's generateContent", what, first.unserved)
	case first.Unset != "":
		return fmt.Errorf("the agent sent its model no request %s. It needs the variable %s; set it with --env", what, first.Unset)
	case first.Ending != nil:
		return fmt.Errorf("the agent failed before it sent its model a request: %s: %.300s", first.Ending.Class, first.Ending.Message)
	}
	return fmt.Errorf("the agent sent its model no request %s. It may have failed to start, or need its task as an argument. "+
		"It may be a server that waits for a client, or be slow to start (raise --start-timeout). %s", what, standin.HowToFind)
}

// serve hands a request to whoever plays the run, and waits for the answer.
func (r *run) serve(w http.ResponseWriter, asked *standin.Request) {
	if asked.Model == nil {
		r.serveOther(w, asked)
		return
	}
	waiting := &request{asked.Model, len(asked.Data), asked.Context().Done(), make(chan provider.Answer, 1)}
	select {
	case r.requests <- waiting:
	case <-waiting.gone:
		return
	}
	select {
	case a := <-waiting.answers:
		standin.Write(w, http.StatusOK, waiting.Answer(a))
	case <-waiting.gone:
	}
}

func (r *run) serveOther(w http.ResponseWriter, asked *standin.Request) {
	if body, ok := provider.TokenCount(asked.Path); ok {
		standin.Write(w, http.StatusOK, body)
		return
	}
	r.unserved.Store(new(asked.Method + " " + asked.Path))
	asked.Refuse(w, http.StatusNotFound, "agentkit does not stand in for "+asked.Path)
}

func (r *run) logSince(start int64) string {
	r.Stderr.Sync()
	return probe.Strip(r.Stderr.Since(start))
}

// Close stops the agent, and removes its scratch folder.
func (r *run) Close() error {
	defer r.release()
	return r.Stop()
}

func (r *run) release() {
	r.server.Close()
	r.meters.Close()
	r.journal.Close()
}
