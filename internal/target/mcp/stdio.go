// Package mcp makes a Model Context Protocol server a [tool.Target]. The client
// is thin on purpose: it sends what it is given, right or wrong, and reports
// what comes back.
package mcp

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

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

	legacy atomic.Bool // it is known to need initialize, so later starts skip the question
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
	legacy := t.legacy.Load()
	s, err := t.start(ctx, spec, legacy)
	if !legacy && errors.Is(err, errDiscoverFatal) {
		s, err = t.start(ctx, spec, true)
	}
	if err != nil {
		return nil, err
	}
	t.legacy.Store(s.meta == "")
	return s, nil
}

func (t *Stdio) start(ctx context.Context, spec proc.Spec, legacy bool) (*session, error) {
	conn, err := pipe.Open(spec)
	if err != nil {
		return nil, err
	}
	s := &session{conn: conn}
	h := handshake{session: s, limit: t.StartTimeout, deadline: time.Now().Add(t.StartTimeout)}
	if err = h.open(ctx, legacy); err == nil {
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
	conn  *pipe.Conn
	noise string // written before the first call
}

func (s *session) Scratch() string { return s.conn.Scratch }
func (s *session) Close() error    { return s.conn.Stop() }

func (s *session) Stderr() string {
	s.conn.Stderr.Sync()
	return probe.Strip(s.conn.Stderr.Since(0))
}

func (s *session) Send(_ context.Context, call tool.Call) tool.Wait {
	logged := s.conn.Stderr.Len()
	reply := s.conn.Request("tools/call", s.call(call))
	return func(ctx context.Context, timeout time.Duration) tool.Result {
		return s.withLog(readResult(pipe.Await(ctx, reply, timeout)), logged)
	}
}

// Carry sends arguments in a request that reaches no tool. If that goes wrong
// too, the fault lies in the SDK.
func (s *session) Carry(_ context.Context, arguments []byte) tool.Wait {
	reply := s.conn.Request("tools/list", s.control(arguments))
	return func(ctx context.Context, timeout time.Duration) tool.Result {
		return tool.Result{Status: pipe.Await(ctx, reply, timeout).Status}
	}
}

func (s *session) Linger(ctx context.Context, d time.Duration) tool.Result {
	if noise := s.noise; noise != "" {
		s.noise = ""
		return tool.Result{Status: tool.OK, Noise: noise}
	}
	r := s.conn.Linger(ctx, d)
	return s.withLog(tool.Result{Status: r.Status, Text: r.Problem, Noise: r.Noise}, 0)
}

func (s *session) withLog(r tool.Result, since int64) tool.Result {
	if r.Status != tool.OK {
		s.conn.Stderr.Sync()
		r.Stderr = s.conn.Stderr.Since(since)
	}
	return r
}
