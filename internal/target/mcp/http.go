package mcp

import (
	"cmp"
	"context"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/agentkit/agentkit/internal/target/probe"
	"github.com/agentkit/agentkit/internal/target/web"
	"github.com/agentkit/agentkit/tool"
)

// HTTP is a server on the Streamable HTTP transport.
type HTTP struct {
	web.Service
	Revision string // to speak; "" for the newest that the server has
	Fill     Filler

	client web.Client
	known  knownRevision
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
	return t.known.start(t.Revision, func(offer string) (revisedSession, error) { return t.start(ctx, service, offer) })
}

func (t *HTTP) start(ctx context.Context, service web.Service, offer string) (*httpSession, error) {
	in, err := t.client.Start(ctx, service)
	if err != nil {
		return nil, err
	}
	s := &httpSession{Instance: in, owned: len(service.Spec.Command) > 0, offer: cmp.Or(offer, newestStateful)}
	s.client = client{scratch: in.Scratch(), fill: t.Fill}
	err = s.open(ctx, offer, service.StartLimit())
	if err == nil {
		err = s.require(t.Revision)
	}
	if err == nil {
		err = s.listTools(ctx, service.StartLimit())
	}
	if err != nil {
		s.leave()
		return nil, in.Abort(err)
	}
	return s, nil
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
	offer    string // the revision that initialize asks for
	listener listener
}

// terms are what initialize settled, and every later request repeats.
type terms struct{ session, version string }

func (s *httpSession) Send(_ context.Context, call tool.Call) tool.Wait {
	m := message{method: "tools/call", safe: s.readOnly[call.Tool]}
	if s.revision == stateless {
		m.header = mirrored(call, s.mirrors[call.Tool])
	}
	return s.Instance.Send(call.Tool, func(x *web.Exchange) tool.Result {
		post := func(params []byte) callResult {
			m.params = params
			a := s.renewed(x, m)
			if a.Status != tool.OK {
				return callResult{Result: a.Result}
			}
			return readResult(a.reply)
		}
		return s.complete(x, call, post(s.call(call, nil)), post)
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
	s.listener.stop()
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
