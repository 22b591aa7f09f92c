package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/agentkit/agentkit/internal/target/pipe"
	"github.com/agentkit/agentkit/internal/target/probe"
	"github.com/agentkit/agentkit/internal/target/web"
	"github.com/agentkit/agentkit/tool"
)

// HTTP is a server on the Streamable HTTP transport.
type HTTP struct {
	web.Service
	Revision string // to speak; "" for the newest that the server has

	client web.Client
	legacy atomic.Bool // it is known to need initialize, so later starts skip the question
}

// Start opens a session and lists its tools.
func (t *HTTP) Start(ctx context.Context) (tool.Session, error) { return t.connect(ctx, t.Service) }

// StartProbed is Start with the probe in the server, if it is ours to start and
// can take it.
func (t *HTTP) StartProbed(ctx context.Context) (tool.Session, error) {
	if service := t.Service; len(service.Spec.Command) > 0 {
		service.Spec.Install = probe.Install
		if s, err := t.connect(ctx, service); err == nil {
			return s, nil
		}
	}
	return t.Start(ctx)
}

func (t *HTTP) connect(ctx context.Context, service web.Service) (tool.Session, error) {
	for legacy := t.legacy.Load(); ; legacy = true {
		in, err := t.client.Start(ctx, service)
		if err != nil {
			return nil, err
		}
		s := &httpSession{Instance: in, owned: len(service.Spec.Command) > 0}
		if err = s.open(ctx, legacy, service.StartLimit()); err == nil {
			t.legacy.Store(s.meta == "")
			return s, nil
		}
		s.leave()
		if err = in.Abort(err); !errors.Is(err, errDiscoverFatal) {
			return nil, err
		}
	}
}

type httpSession struct {
	dialogue
	*web.Instance
	owned    bool
	readOnly map[string]bool
	mirrors  map[string][]mirror // by tool

	lastID   atomic.Int64
	terms    atomic.Pointer[terms] // nil until initialize has been answered
	renewing sync.Mutex
}

// terms are what initialize settled, and every later request repeats.
type terms struct{ session, version string }

func (s *httpSession) open(ctx context.Context, legacy bool, limit time.Duration) error {
	var a answer
	ask := func(limit time.Duration, run func(*web.Exchange) answer) {
		a.Result = s.Instance.Send("", func(x *web.Exchange) tool.Result { a = run(x); return a.Result })(ctx, limit)
	}
	if !legacy {
		ask(limit/2, func(x *web.Exchange) answer {
			return s.request(x, &terms{version: stateless}, message{method: "server/discover", params: []byte(discovery), safe: true})
		})
		if a.Status == tool.Exited && s.owned {
			return errDiscoverFatal
		}
	}
	if s.adopt(a.reply) {
		s.terms.Store(&terms{version: stateless})
	} else if ask(limit, s.initialize); a.Status != tool.OK {
		return s.unready(ctx, a, "initialize")
	} else if s.terms.Load() == nil {
		return refused(a.reply, "initialize")
	}
	err := s.list(func(params []byte) (pipe.Reply, error) {
		ask(limit, func(x *web.Exchange) answer {
			return s.renewed(x, message{method: "tools/list", params: params, safe: true})
		})
		if a.Status != tool.OK {
			return a.reply, s.unready(ctx, a, "tools/list")
		}
		return a.reply, nil
	})
	s.readOnly, s.mirrors = map[string]bool{}, map[string][]mirror{}
	for _, t := range s.tools {
		s.readOnly[t.Name], s.mirrors[t.Name] = t.ReadOnly, findMirrors(t.InputSchema)
	}
	return err
}

func (s *httpSession) initialize(x *web.Exchange) answer {
	a := s.request(x, &terms{}, message{method: "initialize", params: []byte(initialize), safe: true})
	var result struct {
		Version string `json:"protocolVersion"`
	}
	if a.Status == tool.OK && pipe.Unmarshal(a.reply.Result, &result) == nil && web.ValidHeader(versionHeader, result.Version) {
		agreed := &terms{session: a.session, version: result.Version}
		s.tell(x, agreed, `"method":"notifications/initialized"`)
		s.terms.Store(agreed)
	}
	return a
}

// renewed is request, in a new session if the server has forgotten this one. The
// request was then turned away unread, so even a write can go again.
func (s *httpSession) renewed(x *web.Exchange, m message) answer {
	old := s.terms.Load()
	a := s.request(x, old, m)
	if !a.expired {
		return a
	}
	s.renewing.Lock()
	if s.terms.Load() == old {
		s.initialize(x)
	}
	s.renewing.Unlock()
	if a = s.request(x, s.terms.Load(), m); a.expired {
		a.Result = web.Missing("the server forgets its sessions: a new one got HTTP 404 too; behind a load balancer, sessions must stick to one server")
	}
	return a
}

// unready explains why the URL gave no session, and what to try instead.
func (s *httpSession) unready(ctx context.Context, a answer, method string) error {
	url := web.Show(s.URL)
	switch {
	case a.media == "text/html" && a.code < 300:
		return fmt.Errorf("%s is a web page, not an MCP endpoint; check the path, which is often /mcp. If it is a login page, give credentials with --header", url)
	case a.Denied, a.Missing != "", a.Status != tool.Error:
	case a.reply.Error != nil && a.code != http.StatusNotFound && a.code != http.StatusMethodNotAllowed:
		return refused(a.reply, method)
	case a.code < 500 && s.speaksOldSSE(ctx):
		return fmt.Errorf("%s is on the old HTTP+SSE transport; give the server's Streamable HTTP endpoint (often /mcp), or its command for stdio", url)
	case a.code == http.StatusNotFound, a.code == http.StatusMethodNotAllowed:
		return fmt.Errorf("%s is no MCP endpoint (HTTP %d); check the path, which is often /mcp. For a REST service, give its OpenAPI document", url, a.code)
	}
	return web.Unready(method+" at "+url, a.Result)
}

// speaksOldSSE reports whether the URL is a stream that starts by naming another
// URL to post to.
func (s *httpSession) speaksOldSSE(ctx context.Context) (old bool) {
	s.Instance.Send("", func(x *web.Exchange) tool.Result {
		return x.Do(s.prepare(http.MethodGet, &terms{}, nil), func(resp *http.Response) (tool.Result, error) {
			return tool.Result{Status: tool.OK}, new(stream).read(resp.Body, func(event string, _ []byte) bool {
				old = event == "endpoint"
				return false
			})
		})
	})(ctx, shortSilence)
	return old
}

func (s *httpSession) Send(_ context.Context, call tool.Call) tool.Wait {
	m := message{method: "tools/call", params: s.call(call), safe: s.readOnly[call.Tool]}
	if s.meta != "" {
		m.header = mirrored(call, s.mirrors[call.Tool])
	}
	return s.Instance.Send(call.Tool, func(x *web.Exchange) tool.Result {
		a := s.renewed(x, m)
		if a.Status != tool.OK {
			return a.Result
		}
		return readResult(a.reply)
	})
}

// Carry sends arguments in a request that reaches no tool. If that goes wrong
// too, the fault lies in the SDK.
func (s *httpSession) Carry(_ context.Context, arguments []byte) tool.Wait {
	return s.Instance.Send("", func(x *web.Exchange) tool.Result {
		status := s.renewed(x, message{method: "tools/list", params: s.control(arguments), safe: true}).Status
		if status == tool.Error { // any answer will do
			status = tool.OK
		}
		return tool.Result{Status: status}
	})
}

func (s *httpSession) Close() error {
	s.leave()
	return s.Instance.Close()
}

// leave lets a server that lives on free the session.
func (s *httpSession) leave() {
	s.Drop()
	agreed := s.terms.Swap(nil)
	if s.owned || agreed == nil || agreed.session == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), shortSilence)
	defer cancel()
	s.Instance.Send("", func(x *web.Exchange) tool.Result {
		return x.Do(s.prepare(http.MethodDelete, agreed, nil), ignore)
	})(ctx, 2*shortSilence)
}
