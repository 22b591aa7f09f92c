package mcp

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/agentkit/agentkit/internal/target/web"
	"github.com/agentkit/agentkit/tool"
)

type request struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
}

func (r request) answer(result string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, r.ID, result)
}

// A mock is a server of both eras with one tool. call gives the events that answer it.
type mock struct {
	call func(request) []string
	cold atomic.Bool // the next request meets a gateway whose server is not yet up
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var req request
	body, _ := io.ReadAll(r.Body)
	_ = json.Unmarshal(body, &req) // a GET has no body
	var events []string
	switch {
	case m.cold.Swap(false):
		w.WriteHeader(http.StatusServiceUnavailable)
	case req.Method == "server/discover":
		events = []string{req.answer(`{"supportedVersions":["2026-07-28"]}`)}
	case req.Method == "initialize":
		events = []string{req.answer(string(req.Params))} // it agrees to any offer
	case req.Method == "tools/list":
		events = []string{req.answer(`{"tools":[{"name":"t","inputSchema":{},"outputSchema":{}}]}`)}
	case req.Method == "tools/call":
		events = m.call(req)
	}
	for _, event := range events {
		w.Header().Set("Content-Type", eventStream)
		fmt.Fprintf(w, "data: %s\n\n", event)
	}
}

func (m *mock) start(t *testing.T, revision string) *httpSession {
	t.Helper()
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	target := HTTP{Service: web.Service{URL: server.URL}, Revision: revision}
	s, err := target.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s.(*httpSession)
}

func callOnce(t *testing.T, revision string, answer func(request) []string) tool.Result {
	t.Helper()
	s := (&mock{call: answer}).start(t, revision)
	return s.Send(t.Context(), tool.Call{Tool: "t"})(t.Context(), time.Minute)
}

func answering(result string) func(request) []string {
	return func(r request) []string { return []string{r.answer(result)} }
}

func TestRevision(t *testing.T) {
	for _, c := range []struct {
		set, want string
		cold      bool
	}{
		{"", stateless, false}, {"", stateless, true}, {stateless, stateless, false}, {"2025-03-26", "2025-03-26", false},
	} {
		var m mock
		m.cold.Store(c.cold)
		got := m.start(t, c.set).Revision()
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestNullIsAResultOnlyWhereItIsLegal(t *testing.T) {
	for revision, want := range map[string]string{stateless: "null", newestStateful: ""} {
		r := callOnce(t, revision, answering(`{"content":[],"structuredContent":null}`))
		if string(r.Structured) != want {
			t.Errorf("%s: got %+v", revision, r)
		}
	}
}

func TestInputRequired(t *testing.T) {
	var sent []string
	r := callOnce(t, "", func(r request) []string {
		sent = append(sent, string(r.Params))
		if len(sent) > 1 {
			return answering(`{"content":[{"type":"text","text":"done"}]}`)(r)
		}
		return answering(`{"resultType":"input_required","requestState":"s","inputRequests":{"where":{"method":"roots/list"}}}`)(r)
	})
	if r.Text != "done" || len(sent) != 2 {
		t.Fatalf("got %+v after %q", r, sent)
	}
	for _, want := range []string{`"inputResponses":{"where":{"roots":[`, `"requestState":"s"`, `"progressToken":2`} {
		if !strings.Contains(sent[1], want) {
			t.Errorf("%s lacks %s", sent[1], want)
		}
	}
}

func TestBadAnswersAreNamed(t *testing.T) {
	const fine = `{"content":[]}`
	for want, answer := range map[string]func(request) []string{
		"wrong id, 999":           func(request) []string { return []string{request{ID: []byte("999")}.answer(fine)} },
		"twice":                   func(r request) []string { return []string{r.answer(fine), r.answer(fine)} },
		"no valid inputRequests":  answering(`{"resultType":"input_required"}`),
		"which no client offers":  answering(`{"resultType":"input_required","inputRequests":{"a":{"method":"other"}}}`),
		"asks for input after 10": answering(`{"resultType":"input_required","inputRequests":{"a":{"method":"roots/list"}}}`),
	} {
		r := callOnce(t, "", answer)
		if !strings.Contains(r.Malformed+r.Text, want) {
			t.Errorf("want %q, got %+v", want, r)
		}
	}
}
