package proxy

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/guard"
	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/target/mcp"
	"github.com/agentkit/agentkit/replay"
	"github.com/agentkit/agentkit/tool"
	"github.com/agentkit/agentkit/trace"
)

// maxLeadUp is how many earlier calls a crash keeps, for the state it may need.
const maxLeadUp = 20

// A call is one that has gone to the server.
type call struct {
	Event
	in       *conversation
	sent     tool.Call
	stripped bool // its arguments are not the client's
	end      func(trace.Outcome, int) time.Time
}

func callOf(m *message) tool.Call {
	return tool.Call{Tool: member(m.params, "name").Text(), Arguments: member(m.params, "arguments").JSON()}
}

func (l *link) event(m *message, c *conversation) Event {
	e := Event{ID: l.serial.Add(1), Session: c.id}
	sent := callOf(m)
	if e.Tool, e.Arguments = l.Secrets.String(sent.Tool), l.Secrets.JSON(sent.Arguments); e.Arguments == nil {
		e.Arguments = []byte("{}") // in a trace, none would mean "not recorded"
	}
	return e
}

func (p *Proxy) publish(e Event) {
	if e.Refusal != nil { // a reason may quote an argument
		e.Refusal = &guard.Notice{Layer: e.Refusal.Layer, Reason: p.Secrets.String(e.Refusal.Reason)}
	}
	e.Warnings = slices.Clone(e.Warnings)
	for i, n := range e.Warnings {
		e.Warnings[i].Reason = p.Secrets.String(n.Reason)
	}
	if p.Watch != nil {
		p.Watch(e)
	}
}

func (p *Proxy) conclude(e Event) {
	if p.Record != nil {
		p.Record(e.Session, e.Call)
	}
	p.publish(e)
}

func (p *Proxy) block(e Event, n *guard.Notice) {
	if e.Started.IsZero() {
		e.Started = time.Now()
	}
	e.State, e.Refusal, e.Blocked, e.Outcome, e.Ended = Blocked, n, n.Layer, trace.Error, e.Started
	e.Result = jsonval.Encode(p.Secrets.String(n.Error()))
	p.conclude(e)
}

// admit decides on a call at once, unless that takes the list of tools or a person.
func (l *link) admit(f *flight, c *conversation) routing {
	if r, resumed := l.resume(f, c); resumed {
		return r
	}
	e := l.event(f.message, c)
	turn := l.queue(c, member(f.params, "name").Text())
	if turn == nil {
		return l.decide(f, c, e, false)
	}
	return l.waiting(f, func(ctx context.Context, p port) routing {
		var next routing
		l.inTurn(ctx, turn, p, f.message, c, func() { next = l.decide(f, c, e, false) })
		if next.wait != nil {
			return next.wait(ctx, p)
		}
		return next
	})
}

// waiting lets the client cancel a request while the proxy holds it.
func (l *link) waiting(f *flight, wait func(context.Context, port) routing) routing {
	cancelled, cancel := context.WithCancel(context.Background())
	l.mu.Lock()
	defer l.mu.Unlock()
	if f.cancel = cancel; l.flights[keyOf(f.id)] != f {
		cancel()
	}
	return routing{wait: func(ctx context.Context, p port) routing {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		defer context.AfterFunc(cancelled, stop)()
		return wait(ctx, p)
	}}
}

// answer ends a request in the proxy, unless it has been cancelled or answered.
func (l *link) answer(f *flight, raw []byte) routing {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.flights[keyOf(f.id)] != f {
		return routing{}
	}
	delete(l.flights, keyOf(f.id))
	return routing{answer: raw}
}

func (l *link) deny(f *flight, e Event, n *guard.Notice) routing {
	l.block(e, n)
	return l.answer(f, f.toolError(n.Error()))
}

func (l *link) decide(f *flight, c *conversation, e Event, approved bool) routing {
	sent, raw := callOf(f.message), f.raw
	d := c.guard.Decide(sent, approved)
	e.Started, e.Alert, e.Warnings, e.Told = d.At, d.Alert, d.Warnings, min(e.Told, len(d.Warnings))
	switch {
	case d.Refusal != nil:
		return l.deny(f, e, d.Refusal)
	case d.Hold:
		return l.hold(f, c, e)
	case d.Stripped != nil:
		sent.Arguments, e.Arguments, raw = d.Stripped, l.Secrets.JSON(d.Stripped), f.with(member(f.params, "arguments"), d.Stripped)
	}
	c.mu.Lock()
	e.State, e.Parallel = Running, c.running > 0
	c.running++
	c.mu.Unlock()
	l.publish(e)
	e.Told = len(e.Warnings)
	return l.launch(f, &call{e, c, sent, d.Stripped != nil, d.End}, raw)
}

func (l *link) launch(f *flight, c *call, raw []byte) routing {
	l.mu.Lock()
	wanted := l.flights[keyOf(f.id)] == f
	if wanted {
		f.call = c
	}
	l.mu.Unlock()
	if !wanted {
		l.end(c, trace.Unknown, nil, 0)
		return routing{}
	}
	return routing{forward: raw}
}

func (p *Proxy) end(c *call, outcome trace.Outcome, result []byte, size int) {
	c.Ended = c.end(outcome, size)
	c.State, c.Outcome, c.Result = string(outcome), outcome, p.Secrets.WithArguments(c.sent.Arguments).JSON(result)
	c.in.mu.Lock()
	c.in.running--
	c.in.mu.Unlock()
	p.conclude(c.Event)
}

// screen returns an answer as the client is to get it.
func (l *link) screen(request, m *message) ([]byte, guard.Decision) {
	body := member(m.root, "result").Or(member(m.root, "error"))
	d := l.Guard.Screen(body.Raw())
	switch {
	case d.Refusal != nil && request == m:
		return protocolError(m.id, codeInternal, d.Refusal.Error()), d
	case d.Refusal != nil:
		return request.toolError(d.Refusal.Error()), d
	case d.Stripped != nil:
		return m.with(body, d.Stripped), d
	}
	return m.raw, d
}

func (l *link) answered(f *flight, m *message) []byte {
	c, result := f.call, member(m.root, "result")
	out, d := l.screen(f.message, m)
	c.Refusal, c.Warnings = d.Refusal, append(slices.Clip(c.Warnings), d.Warnings...)
	outcome := trace.OK
	switch kind := member(result, "resultType").Text(); {
	case kind == "input_required" && d.Refusal == nil:
		l.park(f.message, m, c)
		return out
	case kind == "task" || member(result, "task").IsObject() && !member(result, "content").Exists():
		outcome = trace.Unknown // its result comes later, as another request's
	case !result.IsObject() || member(result, "isError").Truthy():
		outcome = trace.Error
		l.crashed(c, mcp.Result(result.Raw(), member(m.root, "error").Raw()))
	case l.Crashed != nil && !l.readOnly(c.sent.Tool) && len(c.sent.Arguments) < 64<<10:
		c.in.mu.Lock()
		c.in.writes = append(c.in.writes[max(0, len(c.in.writes)+1-maxLeadUp):], runner.Step{Call: c.sent})
		c.in.mu.Unlock()
	}
	shown := m
	if !bytes.Equal(out, m.raw) {
		shown = parse(out)
	}
	l.end(c, outcome, gist(shown), len(out))
	return out
}

// gist is what a trace keeps of an answer: the structured result, or else its text.
func gist(m *message) []byte {
	result := member(m.root, "result")
	if structured := member(result, "structuredContent"); structured.IsObject() || structured.IsArray() {
		return structured.JSON()
	}
	var texts []string
	var last value
	for block := range member(result, "content").Children() {
		if last = member(block, "text"); last.IsString() {
			texts = append(texts, last.Text())
		} else {
			texts = append(texts, "["+member(block, "type").Text()+"]")
		}
	}
	if len(texts) == 1 && last.IsString() {
		return last.JSON()
	}
	return jsonval.Encode(strings.Join(texts, "\n") + member(m.root, "error", "message").Text())
}

// crashed saves a failure if r, an error or an exit, shows a bug.
func (l *link) crashed(c *call, r tool.Result) {
	if l.Crashed == nil {
		return
	}
	if r.Status == tool.Exited && l.stderr != nil {
		r.Stderr = l.stderr()
	}
	judge := outcome.Judge{Secrets: l.Secrets}
	for _, fault := range judge.Faults(c.sent, r) {
		c.in.mu.Lock()
		calls := append(slices.Clone(c.in.writes), runner.Step{Call: c.sent})
		c.in.mu.Unlock()
		l.Crashed(&replay.Failure{Verdict: fault, Calls: calls})
	}
}

// orphan answers a request whose server has gone.
func (l *link) orphan(f *flight, why string, exited bool) []byte {
	if f.call == nil {
		l.abandon(f)
	} else {
		if exited {
			l.crashed(f.call, tool.Result{Status: tool.Exited, Text: strings.TrimPrefix(why, "the server ")})
		}
		// It may have had its effect.
		l.end(f.call, trace.Unknown, nil, 0)
	}
	return protocolError(f.id, codeInternal, "agentkit: "+why+" before it answered")
}
