package proxy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/agentkit/agentkit/guard"
	"github.com/agentkit/agentkit/internal/target/web"
)

const (
	sessionHeader = "Mcp-Session-Id"
	eventStream   = "text/event-stream"
	// maxSessions are remembered; then the one that has been idle longest goes.
	maxSessions = 2000
)

// A gateway is the proxy in front of a server on Streamable HTTP.
type gateway struct {
	*Proxy
	upstream  *url.URL
	header    http.Header // added to each request
	transport *http.Transport
	shared    *catalog      // for requests without a session
	anonymous *conversation // and for those without the configured header too

	mu       sync.Mutex
	sessions map[string]*session
}

// A session is known by the server's id for it, or by the configured header. Only the former has a link.
type session struct {
	*link
	*conversation
	used time.Time
}

// HTTP returns a handler that relays to upstream, with header added.
func (p *Proxy) HTTP(upstream *url.URL, header http.Header) http.Handler {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DisableCompression, transport.MaxIdleConnsPerHost = true, 64
	return &gateway{
		Proxy: p, upstream: upstream, header: header, transport: transport,
		shared: newCatalog(), anonymous: p.newConversation(), sessions: map[string]*session{},
	}
}

func (g *gateway) session(key string, create func() *session) *session {
	g.mu.Lock()
	defer g.mu.Unlock()
	s := g.sessions[key]
	if s == nil && create != nil {
		if len(g.sessions) >= maxSessions {
			delete(g.sessions, slices.MinFunc(slices.Collect(maps.Keys(g.sessions)), func(a, b string) int { return g.sessions[a].used.Compare(g.sessions[b].used) }))
		}
		s = create()
		g.sessions[key] = s
	}
	if s != nil {
		s.used = time.Now()
	}
	return s
}

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x := &exchange{gateway: g, w: w, r: r, to: *g.upstream}
	switch path := strings.TrimSuffix(r.URL.Path, "/"); {
	case r.Method == http.MethodGet && strings.HasPrefix(path, "/.well-known/") && !strings.Contains(path, ".."): // where to log in
		x.to.Path, x.to.RawPath, x.to.RawQuery = r.URL.Path, "", ""
	case path != "" && path != strings.TrimSuffix(g.upstream.Path, "/"): // another path may reach the tools unseen
		http.NotFound(w, r)
		return
	}
	x.to.RawQuery = strings.Trim(x.to.RawQuery+"&"+r.URL.RawQuery, "&")
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxMessage))
	if err != nil {
		http.Error(w, errTooLarge.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	id := r.Header.Get(sessionHeader)
	create := func() *session { return &session{link: g.newLink(newCatalog()), conversation: g.newConversation()} }
	if g.Guard.NeedsSessions() {
		create = nil // what it did before is unknown, and an id that is made up must not wipe the slate
	}
	x.link, x.in = g.newLink(g.shared), g.anonymous
	if id != "" {
		s := g.session("id "+id, create)
		if s == nil {
			http.Error(w, "agentkit does not know this session; initialize a new one", http.StatusNotFound)
			return
		}
		x.link, x.in, x.lasting = s.link, s.conversation, true
	}
	if name := r.Header.Get(g.SessionHeader); g.SessionHeader != "" && name != "" {
		x.in = g.session("header "+name, func() *session { return &session{conversation: g.newConversation()} }).conversation
	}
	x.serve(parse(body))
}

// An exchange is one HTTP request.
type exchange struct {
	*gateway
	w       http.ResponseWriter
	r       *http.Request
	to      url.URL
	link    *link
	in      *conversation
	lasting bool // the link outlives it
	afterSending

	writing   sync.Mutex
	streaming bool // the proxy has begun an event stream of its own
}

func (x *exchange) serve(m *message) {
	var r routing
	media, charset, _ := strings.Cut(strings.ToLower(x.r.Header.Get("Content-Type")), "charset=")
	switch strict := x.Guard.Active(); {
	case strict && len(m.raw) > 0 && (x.r.Header.Get("Content-Encoding") != "" || charset != "" && strings.Trim(charset, `" ;`) != "utf-8" && media != ""):
		r = x.link.refuse(m, x.in, "its body is compressed, or not in UTF-8")
	case m.method == "tools/call" && m.hasID() && x.in == x.anonymous && x.Guard.NeedsSessions() && !x.Guard.DryRun:
		n := &guard.Notice{Layer: "protocol", Reason: "the rules need to know which conversation a call belongs to, and this request has no session. " +
			cmp.Or(map[bool]string{true: "Send the header " + x.SessionHeader + "."}[x.SessionHeader != ""], "Set proxy.session_header in agentkit.yaml.")}
		x.block(x.link.event(m, x.in), n)
		r.answer = m.toolError(n.Error())
	default:
		r = x.link.fromClient(m, x.in)
	}
	if r.wait != nil {
		r = r.wait(x.r.Context(), x)
	}
	x.holding()
	switch {
	case r.answer != nil:
		x.answer(r.answer, map[bool]int{true: http.StatusOK, false: http.StatusBadRequest}[m.hasID()])
	case r.forward != nil || len(m.raw) == 0:
		x.relay(m, r.forward)
	case !x.streaming:
		x.w.WriteHeader(http.StatusAccepted)
	}
}

func (x *exchange) answer(raw []byte, status int) {
	if x.streaming {
		x.tellClient(raw)
		return
	}
	x.w.Header().Set("Content-Type", "application/json")
	x.w.WriteHeader(status)
	_, _ = x.w.Write(raw)
}

func (x *exchange) tellClient(raw []byte) {
	x.writing.Lock()
	defer x.writing.Unlock()
	if !x.streaming {
		x.streaming = true
		x.w.Header().Set("Content-Type", eventStream)
		x.w.Header().Set("Cache-Control", "no-cache")
	}
	_, _ = x.w.Write(withData([]byte("event: message\n"), raw))
	_ = http.NewResponseController(x.w).Flush()
}

// hopByHop are the headers that are about one connection.
var hopByHop = []string{"Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization", "Te", "Trailer", "Transfer-Encoding", "Upgrade", "Content-Length", "Accept-Encoding"}

func (x *exchange) send(ctx context.Context, body []byte, edit func(http.Header)) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, x.r.Method, x.to.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = x.r.Header.Clone()
	for _, name := range hopByHop {
		req.Header.Del(name)
	}
	maps.Copy(req.Header, x.header)
	edit(req.Header)
	return x.transport.RoundTrip(req)
}

func (x *exchange) askServer(ctx context.Context, request *message) {
	resp, err := x.send(ctx, request.raw, func(h http.Header) {
		maps.DeleteFunc(h, func(name string, _ []string) bool { return name == "Mcp-Name" || strings.HasPrefix(name, "Mcp-Param-") })
		if h.Get("Mcp-Method") != "" {
			h.Set("Mcp-Method", request.method)
		}
	})
	if err == nil {
		defer resp.Body.Close()
		_ = x.read(resp, func(_, data []byte) bool { return data != nil })
	}
	x.link.deliver(request) // no answer, unless there was one
}

// read passes on what the client is to get of a response, event by event if it is a
// stream, with the message in each; that is nil where the proxy has kept it.
func (x *exchange) read(resp *http.Response, each func(wire, data []byte) bool) error {
	if web.MediaType(resp.Header.Get("Content-Type")) != eventStream {
		body, err := io.ReadAll(io.LimitReader(resp.Body, maxMessage+1))
		if len(body) > maxMessage {
			return errTooLarge
		}
		if err == nil {
			out := x.link.fromServer(body)
			each(out, out)
		}
		return err
	}
	return readEvents(resp.Body, func(raw, fields, data []byte) bool {
		switch out := x.link.fromServer(data); {
		case len(data) == 0 || bytes.Equal(out, data):
			return each(raw, []byte{})
		case out == nil:
			return each(nil, nil)
		default:
			return each(withData(fields, out), out)
		}
	})
}

func (x *exchange) relay(m *message, body []byte) {
	resp, err := x.send(x.r.Context(), body, func(http.Header) {})
	status, resumable := http.StatusBadGateway, false
	if err == nil {
		defer resp.Body.Close()
		status = resp.StatusCode
		x.noteSession(m, resp)
		streams := web.MediaType(resp.Header.Get("Content-Type")) == eventStream
		begin := sync.OnceFunc(func() {
			for _, name := range hopByHop {
				resp.Header.Del(name)
			}
			if !x.streaming {
				maps.Copy(x.w.Header(), resp.Header)
				x.w.WriteHeader(status)
			}
		})
		if streams {
			begin()
			x.streaming = true
			_ = http.NewResponseController(x.w).Flush()
		}
		err = x.read(resp, func(wire, _ []byte) bool {
			if begin(); x.streaming && !streams {
				if parse(wire).hasID() {
					x.tellClient(wire)
				}
				return true
			}
			resumable = resumable || streams && (bytes.HasPrefix(wire, []byte("id:")) || bytes.Contains(wire, []byte("\nid:")))
			_, err := x.w.Write(wire)
			return err == nil && (!streams || http.NewResponseController(x.w).Flush() == nil)
		})
	}
	// A session's stream may be picked up again, with the answer on it.
	if m.method == "" || !m.hasID() || resumable && x.lasting && err == nil {
		if err != nil && !x.streaming {
			http.Error(x.w, "agentkit: the server cannot be reached", http.StatusBadGateway)
		}
		return
	}
	if f := x.link.take(m.id); f != nil {
		broke := resp != nil && err != nil && x.r.Context().Err() == nil && !errors.Is(err, errTooLarge)
		why := fmt.Sprintf("the server's reply (%d) ended", status)
		if err != nil {
			why = "the connection to the server failed"
		}
		if answer := x.link.orphan(f, why, broke); err != nil || x.streaming {
			x.answer(answer, http.StatusOK)
		}
	}
}

func (x *exchange) noteSession(m *message, resp *http.Response) {
	asked, given := x.r.Header.Get(sessionHeader), resp.Header.Get(sessionHeader)
	switch {
	case asked == "" && given != "" && m.method == "initialize":
		x.session("id "+given, func() *session {
			x.link.catalog, x.lasting = newCatalog(), true
			return &session{link: x.link, conversation: x.newConversation()}
		})
	case asked != "" && (resp.StatusCode == http.StatusNotFound || x.r.Method == http.MethodDelete && resp.StatusCode < 300):
		x.mu.Lock()
		delete(x.sessions, "id "+asked)
		x.mu.Unlock()
		for _, f := range x.link.takeAll() {
			x.link.abandon(f)
		}
	}
}
