// Package mcp makes a Model Context Protocol server a [tool.Target]. The client
// is thin on purpose: it sends what it is given, right or wrong, and reports
// what comes back.
package mcp

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/agentkit/agentkit/internal/engine/crash"
	"github.com/agentkit/agentkit/internal/target/meter"
	"github.com/agentkit/agentkit/internal/target/pipe"
	"github.com/agentkit/agentkit/internal/target/probe"
	"github.com/agentkit/agentkit/internal/target/proc"
	"github.com/agentkit/agentkit/tool"
)

// Stdio is a server that runs as a child process.
type Stdio struct {
	Spec         proc.Spec
	StartTimeout time.Duration
	Revision     string // to speak; "" for the newest that the server has
	Fill         Filler

	known knownRevision
}

// Start runs the server and lists its tools.
func (t *Stdio) Start(ctx context.Context) (tool.Session, error) { return t.connect(ctx, t.Spec) }

// StartProbed is Start with the probe in the server, where the server can take it.
func (t *Stdio) StartProbed(ctx context.Context) (tool.Session, error) {
	spec := t.Spec
	spec.Install = probe.Install
	if s, err := t.connect(ctx, spec); err == nil {
		return s, nil
	}
	return t.Start(ctx)
}

func (t *Stdio) connect(ctx context.Context, spec proc.Spec) (tool.Session, error) {
	spec.Env = slices.Concat(proc.Quiet, spec.Env)
	return t.known.start(t.Revision, func(offer string) (revisedSession, error) { return t.start(ctx, spec, offer) })
}

func (t *Stdio) start(ctx context.Context, spec proc.Spec, offer string) (*session, error) {
	conn, err := pipe.Open(spec)
	if err != nil {
		return nil, err
	}
	s := &session{conn: conn}
	s.client = client{scratch: conn.Scratch, fill: t.Fill}
	conn.Serve(s.client.respond)
	h := handshake{session: s, limit: t.StartTimeout, deadline: time.Now().Add(t.StartTimeout)}
	err = h.open(ctx, offer)
	if err == nil {
		err = s.require(t.Revision)
	}
	if err == nil {
		err = h.listTools(ctx)
	}
	if err != nil {
		err = &proc.StartError{Err: err, Stderr: s.Stderr()}
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

type session struct {
	dialogue
	conn   *pipe.Conn
	noise  string        // written before the first call
	meters *meter.Meters // nil unless it was started with some
}

func (s *session) Scratch() string { return s.conn.Scratch }

func (s *session) Close() error {
	s.meters.Close()
	return s.conn.Stop()
}

func (s *session) Stderr() string {
	s.conn.Stderr.Sync()
	return probe.Strip(s.conn.Stderr.Since(0))
}

func (s *session) Send(_ context.Context, call tool.Call) tool.Wait {
	logged := s.conn.Stderr.Len()
	reply := s.conn.Request("tools/call", s.call(call, nil))
	return func(ctx context.Context, timeout time.Duration) tool.Result {
		first := readResult(s.conn.Await(ctx, reply, timeout))
		result := s.complete(ctx, call, first, func(params []byte) callResult {
			return readResult(s.conn.Await(ctx, s.conn.Request("tools/call", params), timeout))
		})
		return s.withLog(result, logged)
	}
}

// Carry sends arguments in a request that reaches no tool. If that goes wrong
// too, the fault lies in the SDK.
func (s *session) Carry(_ context.Context, arguments []byte) tool.Wait {
	reply := s.conn.Request("tools/list", s.control(arguments))
	return func(ctx context.Context, timeout time.Duration) tool.Result {
		return tool.Result{Status: s.conn.Await(ctx, reply, timeout).Status}
	}
}

func (s *session) Linger(ctx context.Context, d time.Duration) tool.Result {
	if noise := s.noise; noise != "" {
		s.noise = ""
		return tool.Result{Status: tool.OK, Noise: noise}
	}
	r := s.conn.Linger(ctx, d)
	return s.withLog(tool.Result{Status: r.Status, Text: r.Problem, Noise: r.Noise, Stray: r.Stray}, 0)
}

func (s *session) withLog(r tool.Result, since int64) tool.Result {
	switch r.Status {
	case tool.OK:
		return r
	case tool.Error:
		s.conn.SyncToAnswers()
	default:
		s.conn.Stderr.Sync()
	}
	r.Stderr = s.conn.Stderr.Since(since)
	if r.Status == tool.Exited {
		r.Stderr = withLastWords(r.Stderr, s.conn.Stderr.Since(0))
	}
	return r
}

// withLastWords returns the part of a log that says why a server has died. A server that dies
// between two calls is seen to be dead only by the second, and has printed its stack before that.
func withLastWords(sinceCall, whole string) string {
	_, saidSinceCall := crash.Last(sinceCall)
	_, saidBefore := crash.Last(whole)
	if saidBefore && !saidSinceCall {
		return whole
	}
	return sinceCall
}
