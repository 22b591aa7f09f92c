// Package openapi makes each operation of a REST service a tool.
package openapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/agentkit/agentkit/internal/target/web"
	"github.com/agentkit/agentkit/internal/text/textfile"
	"github.com/agentkit/agentkit/tool"
)

const maxDocument = 64 << 20

// A Target is a service and the document that describes it.
type Target struct {
	web.Service
	Document string // an absolute path, or a URL

	client web.Client
	mu     sync.Mutex
	api    *api // nil until the document has been read
	caller *caller
}

// Start reads the document, and starts the service if it has a command.
func (t *Target) Start(ctx context.Context) (tool.Session, error) {
	a, err := t.load(ctx, nil)
	if err != nil {
		return nil, err
	}
	service := t.Service
	if service.URL = cmp.Or(t.URL, t.Document); a != nil {
		if service.URL, err = t.base(a.server); err != nil {
			return nil, err
		}
	}
	in, err := t.client.Start(ctx, service)
	if err != nil {
		return nil, err
	}
	if a == nil { // the service may be what serves the document
		var base string
		if a, err = t.load(ctx, in); err == nil {
			base, err = t.base(a.server)
		}
		if err != nil {
			return nil, in.Abort(err)
		}
		u, err := web.Parse(in.Expand(base))
		if err != nil {
			return nil, in.Abort(err)
		}
		if !web.SameOrigin(u, in.URL) {
			if err := in.Close(); err != nil {
				return nil, err
			}
			return t.Start(ctx)
		}
		in.URL = u
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.caller == nil {
		t.caller = newCaller(t.Headers, in.URL)
	}
	return &session{Instance: in, api: a, caller: t.caller}, nil
}

func (t *Target) remote() bool {
	return strings.HasPrefix(t.Document, "http://") || strings.HasPrefix(t.Document, "https://")
}

// load reads the document once. Without an instance to fetch it through, it
// returns nil for one that is at a URL.
func (t *Target) load(ctx context.Context, in *web.Instance) (*api, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.api != nil || t.remote() && in == nil {
		return t.api, nil
	}
	var text []byte
	var err error
	name := t.Document
	if t.remote() {
		name, text, err = t.fetch(ctx, in)
	} else if text, err = textfile.Read(name, maxDocument); errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s does not exist; name the service's OpenAPI document, as a file or a URL", name)
	}
	if err != nil {
		return nil, err
	}
	doc, err := parse(name, text)
	if err != nil {
		return nil, err
	}
	t.api, err = doc.describe(t.supplied())
	return t.api, err
}

func (t *Target) fetch(ctx context.Context, in *web.Instance) (name string, text []byte, err error) {
	u, err := web.Parse(in.Expand(t.Document))
	if err != nil {
		return "", nil, err
	}
	req := web.Request{
		Method: http.MethodGet, URL: u, Header: http.Header{"Accept": {"application/json, application/yaml, */*"}},
		Safe: true, Follow: func(*url.URL) bool { return true },
	}
	r := in.Send("", func(x *web.Exchange) tool.Result {
		return x.Do(req, func(resp *http.Response) (_ tool.Result, err error) {
			if text, err = io.ReadAll(textfile.NewReader(resp.Body)); resp.StatusCode >= 300 {
				return web.Failed(resp.StatusCode, nil), nil
			}
			return tool.Result{Status: tool.OK}, err
		})
	})(ctx, t.StartLimit())
	if name = web.Show(u); r.Status != tool.OK {
		return name, nil, web.Unready("the request for "+name, r)
	}
	return name, text, nil
}

// base returns the URL that the document's paths go under. A host that only the
// document names is likely to be production, so it has to be this machine.
func (t *Target) base(server *url.URL) (string, error) {
	// url.Parse refuses the placeholder, so a port that nothing uses stands in for it.
	parse := func(raw string) (*url.URL, error) {
		return web.Parse(strings.Replace(raw, ":"+web.PortPlaceholder, ":0", 1))
	}
	format := func(u *url.URL, raw string) string {
		if strings.Contains(raw, web.PortPlaceholder) {
			return strings.Replace(u.String(), u.Host, strings.TrimSuffix(u.Host, "0")+web.PortPlaceholder, 1)
		}
		return u.String()
	}
	if t.remote() && server.Host == "" {
		at, err := parse(t.Document)
		if err != nil {
			return "", err
		}
		if at = at.ResolveReference(&url.URL{Path: server.Path}); t.URL == "" {
			return format(at, t.Document), nil
		}
		server = at
	}
	switch {
	case t.URL != "":
		u, err := parse(t.URL)
		if err != nil {
			return "", err
		}
		if u.Path == "" {
			u.Path = u.ResolveReference(&url.URL{Path: server.Path}).Path
		}
		return format(u, t.URL), nil
	case server.Host == "":
		return "", errors.New("the document does not say where the service runs; give its address with --url (url in the config)")
	case !web.Loopback(server):
		return "", fmt.Errorf("the document's server is %s, which may be production; give the address of one that is safe to fuzz with --url (url in the config)", server.Host)
	}
	return (&url.URL{Scheme: cmp.Or(server.Scheme, "http"), Host: server.Host, Path: server.Path}).String(), nil
}

// supplied returns the parameters that the user has set for every call, as
// "header name", "cookie name" or "query name". They are not the fuzzer's to vary.
func (t *Target) supplied() map[string]bool {
	set := map[string]bool{}
	for name, value := range t.Headers {
		if set["header "+strings.ToLower(name)] = true; strings.EqualFold(name, "Cookie") {
			cookies, _ := http.ParseCookie(value)
			for _, c := range cookies {
				set["cookie "+strings.ToLower(c.Name)] = true
			}
		}
	}
	_, query, _ := strings.Cut(t.URL, "?")
	values, _ := url.ParseQuery(query)
	for name := range values {
		set["query "+strings.ToLower(name)] = true
	}
	return set
}

type session struct {
	*web.Instance
	api    *api
	caller *caller // nil without credentials
}

func (s *session) Tools() []tool.Tool { return s.api.tools }

func (s *session) Send(_ context.Context, call tool.Call) tool.Wait {
	req, err := web.Request{}, fmt.Errorf("no operation is named %q", call.Tool)
	op := s.api.operations[call.Tool]
	if op != nil {
		req, err = op.request(s.URL, call.Arguments)
	}
	if err != nil {
		return answered(web.Refusal("not sent: " + err.Error()))
	}
	if reason := s.caller.withholds(op, call.Arguments); reason != "" {
		return answered(tool.Result{Status: tool.Error, Text: "not sent: " + reason, Withheld: reason})
	}
	return s.Instance.Send(call.Tool, func(x *web.Exchange) tool.Result { return s.caller.observe(op, x.Do(req, op.read)) })
}

func answered(r tool.Result) tool.Wait {
	return func(context.Context, time.Duration) tool.Result { return r }
}
