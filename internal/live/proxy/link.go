package proxy

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"sync"

	"github.com/agentkit/agentkit/guard"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/trace"
)

// ownID starts the ids of the proxy's own requests.
const ownID = "agentkit-"

// A link is one space of request ids: a stdio connection, an HTTP session, or a
// single stateless request.
type link struct {
	*Proxy
	*catalog

	mu        sync.Mutex
	flights   map[string]*flight // the client's requests that have no answer yet, by keyOf
	asked     map[string]chan *message
	canElicit bool
	stderr    func() string   // what the server has logged lately; may be nil
	hungUp    context.Context // the client will send no more
	hangUp    func()
}

// A flight is a request on its way.
type flight struct {
	*message
	call   *call              // if it is one, and has gone to the server
	cancel context.CancelFunc // if it is waiting in the proxy
}

// A port lets the proxy speak for itself while it holds a request.
type port interface {
	// askServer sends a request from [link.expect].
	askServer(ctx context.Context, request *message)
	tellClient(raw []byte)
	// sent leaves a function to run once the request has gone on, or holding is called.
	sent(func())
	holding()
}

// afterSending is the part of a port that lets the next waiting call go.
type afterSending struct{ release func() }

func (a *afterSending) sent(release func()) { a.release = release }

func (a *afterSending) holding() {
	if release := a.release; release != nil {
		a.release = nil
		release()
	}
}

func (p *Proxy) newLink(c *catalog) *link {
	l := &link{Proxy: p, catalog: c, flights: map[string]*flight{}, asked: map[string]chan *message{}}
	l.hungUp, l.hangUp = context.WithCancel(context.Background())
	return l
}

// A routing is what is to become of a client's message. It has at most one of these.
type routing struct {
	forward, answer []byte
	// wait, if not nil, gives the routing in time. Other messages go on meanwhile.
	wait func(ctx context.Context, p port) routing
}

func (l *link) fromClient(m *message, c *conversation) routing {
	strict := l.Guard.Active()
	if len(bytes.TrimSpace(m.raw)) == 0 {
		return routing{forward: m.raw}
	}
	if strict {
		if why := m.ambiguity(); why != "" {
			return l.refuse(m, c, why)
		}
	}
	switch {
	case m.root.IsArray(): // with no rules, its calls are only recorded
		for item := range m.root.Children() {
			l.fromClient(parse(item.Raw()), c)
		}
	case m.method == "" && l.deliver(m):
		return routing{}
	case m.method == "notifications/cancelled":
		if f := l.take(member(m.params, "requestId")); f != nil {
			l.abandon(f)
		}
	case m.method != "" && m.hasID():
		f := &flight{message: m}
		l.mu.Lock()
		_, taken := l.flights[keyOf(m.id)]
		if !taken {
			l.flights[keyOf(m.id)] = f
		}
		if m.method == "initialize" {
			l.canElicit = elicits(member(m.params, "capabilities"))
		}
		l.mu.Unlock()
		if taken && strict {
			return l.refuse(m, c, "its id belongs to a request that is still under way")
		}
		if m.method == "tools/call" && !taken {
			return l.admit(f, c)
		}
	}
	return routing{forward: m.raw}
}

// refuse turns away a message that cannot be judged.
func (l *link) refuse(m *message, c *conversation, why string) routing {
	n := &guard.Notice{Layer: "protocol", Reason: "the message is refused, because " + why + "."}
	e := l.event(m, c)
	if e.Tool == "" {
		e.Tool = "(unreadable)"
	}
	if l.Guard.DryRun {
		e.Warnings, e.State = []guard.Notice{{Layer: n.Layer, Reason: "would be blocked: " + n.Reason}}, string(trace.Unknown)
		l.publish(e)
		return routing{forward: m.raw}
	}
	l.block(e, n)
	if m.method == "tools/call" && m.hasID() {
		return routing{answer: m.toolError(n.Error())}
	}
	var answers [][]byte
	for item := range m.root.Children() {
		if id := member(item, "id"); m.root.IsArray() && id.Exists() {
			answers = append(answers, protocolError(id, codeInvalid, n.Error()))
		}
	}
	if answers != nil {
		return routing{answer: fmt.Appendf(nil, "[%s]", bytes.Join(answers, []byte(",")))}
	}
	return routing{answer: protocolError(m.id, codeInvalid, n.Error())}
}

// take removes and returns the request that id answers. Some clients take "1" for 1.
func (l *link) take(id value) *flight {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := keyOf(id)
	if l.flights[key] == nil {
		if key = `"` + key; id.IsString() {
			n, _ := strconv.ParseFloat(strings.TrimSpace(id.Text()), 64)
			key = map[bool]string{true: strconv.FormatFloat(n, 'f', -1, 64)}[n != 0 || id.Text() == "0"]
		}
	}
	f := l.flights[key]
	delete(l.flights, key)
	return f
}

// abandon ends a request that will get no answer.
func (l *link) abandon(f *flight) {
	l.mu.Lock()
	call, cancel := f.call, f.cancel
	l.mu.Unlock()
	if cancel != nil {
		cancel()
	}
	if call != nil {
		l.end(call, trace.Unknown, nil, 0)
	}
}

// takeAll empties the link, for when the server is gone.
func (l *link) takeAll() map[string]*flight {
	l.mu.Lock()
	defer l.mu.Unlock()
	all := maps.Clone(l.flights)
	clear(l.flights)
	return all
}

// fromServer returns what to pass on in place of a server's message: mostly itself,
// and nil for an answer to the proxy.
func (l *link) fromServer(raw []byte) []byte {
	m := parse(raw)
	switch {
	case m.root.IsArray():
		for item := range m.root.Children() {
			if out := l.fromServer(item.Raw()); out != nil && !bytes.Equal(out, item.Raw()) {
				raw = bytes.Replace(raw, item.Raw(), out, 1)
			}
		}
	case m.method == "notifications/tools/list_changed":
		l.outdate()
	case !m.hasID() || !member(m.root, "result").Or(member(m.root, "error")).Exists():
	case l.deliver(m):
		return nil
	default:
		switch f := l.take(m.id); {
		case f != nil && f.call != nil:
			return l.answered(f, m)
		case f != nil && f.method == "tools/list":
			return l.screenList(m)
		case f == nil || strings.HasPrefix(f.method, "tasks/"): // a result may come as a task's, or after a cancellation
			out, _ := l.screen(m, m)
			return out
		}
	}
	return raw
}

// expect makes a request of the proxy's own. Its answer comes on the channel, until done is called.
func (l *link) expect(method string, params any) (request *message, answer <-chan *message, done func()) {
	id := ownID + strconv.FormatInt(l.serial.Add(1), 10)
	request = parse(jsonval.Encode(map[string]any{"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
	answers := make(chan *message, 1)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.asked[id] = answers
	return request, answers, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.asked[id] = nil // a late answer is still not the other side's
		if len(l.asked) > 1000 {
			maps.DeleteFunc(l.asked, func(_ string, c chan *message) bool { return c == nil })
		}
	}
}

// deliver takes in an answer to one of those.
func (l *link) deliver(m *message) bool {
	if !m.id.IsString() {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	answers, own := l.asked[m.id.Text()]
	select {
	case answers <- m:
	default:
	}
	return own
}
