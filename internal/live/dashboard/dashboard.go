// Package dashboard shows a proxy's calls in a browser as they happen, and takes approvals.
package dashboard

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"

	"github.com/agentkit/agentkit/guard"
	"github.com/agentkit/agentkit/internal/live/proxy"
	"github.com/agentkit/agentkit/internal/target/web"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/internal/viewer"
)

//go:embed dashboard.mjs
var script string

const (
	maxCalls   = 1000 // that a page which opens later still gets
	maxPayload = 16_000
)

// A Dashboard is the page and what it shows.
type Dashboard struct {
	Token  string
	server string

	mu      sync.Mutex
	calls   []*entry // by their latest change
	changes int
	changed chan struct{} // closed at the next one
	waiting map[int64]chan bool
}

// An entry is a call as the page gets it.
type entry struct {
	ID        int64          `json:"id"`
	Session   string         `json:"session"`
	Tool      string         `json:"tool"`
	Outcome   string         `json:"outcome"`
	Parallel  bool           `json:"parallel,omitempty"`
	At        int64          `json:"at"`
	MS        float64        `json:"ms,omitempty"`
	Arguments string         `json:"arguments,omitempty"`
	Result    string         `json:"result,omitempty"`
	Refusal   *guard.Notice  `json:"refusal,omitempty"`
	Warnings  []guard.Notice `json:"warnings,omitempty"`
	change    int
}

// New returns the dashboard for a server of that name.
func New(server string) *Dashboard {
	return &Dashboard{Token: rand.Text(), server: server, changed: make(chan struct{}), waiting: map[int64]chan bool{}}
}

// Watch takes an event, and never waits for a browser: each page fetches what has
// changed at its own pace.
func (d *Dashboard) Watch(e proxy.Event) {
	text := func(raw []byte, most int) string {
		if len(raw) > most {
			return fmt.Sprintf("%s… (%d bytes in all)", raw[:most], len(raw))
		}
		return string(raw)
	}
	most := maxPayload
	if e.State == proxy.Held { // a person is to judge these
		most = 1 << 20
	}
	now := &entry{
		ID: e.ID, Session: e.Session, Tool: inert.Cut(e.Tool, 200), Outcome: e.State, Parallel: e.Parallel, At: e.Started.UnixMilli(),
		Arguments: text(e.Arguments, most), Result: text(e.Result, most), Refusal: e.Refusal, Warnings: e.Warnings,
	}
	if e.Ended.After(e.Started) {
		now.MS = float64(e.Ended.Sub(e.Started).Microseconds()) / 1000
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.changes++
	now.change = d.changes
	d.calls = append(slices.DeleteFunc(d.calls, func(old *entry) bool { return old.ID == e.ID }), now)
	if i := slices.IndexFunc(d.calls, func(old *entry) bool { return old.Outcome != proxy.Held }); len(d.calls) > maxCalls && i >= 0 {
		d.calls = slices.Delete(d.calls, i, i+1)
	}
	if e.State == proxy.Held {
		d.waiting[e.ID] = make(chan bool, 1)
	} else {
		delete(d.waiting, e.ID)
	}
	close(d.changed)
	d.changed = make(chan struct{})
}

// Approve is a [proxy.Approver] for a call that Watch has been told is held.
func (d *Dashboard) Approve(ctx context.Context, e proxy.Event) (approved, answered bool) {
	d.mu.Lock()
	answer := d.waiting[e.ID]
	d.mu.Unlock()
	select {
	case approved = <-answer:
		return approved, true
	case <-ctx.Done():
		return false, false
	}
}

func (d *Dashboard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range map[string]string{"Cache-Control": "no-store", "X-Frame-Options": "DENY", "X-Content-Type-Options": "nosniff"} {
		w.Header().Set(name, value)
	}
	switch origin := r.Header.Get("Origin"); {
	case !web.FromLoopback(r) || origin != "" && origin != "http://"+r.Host:
		http.Error(w, "this page is only for its own address on this machine", http.StatusForbidden)
	case subtle.ConstantTimeCompare([]byte(r.URL.Query().Get("token")), []byte(d.Token)) != 1:
		http.Error(w, "open the address that agentkit printed, with its token", http.StatusUnauthorized)
	case r.Method == http.MethodGet && r.URL.Path == "/":
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = viewer.Write(w, script, map[string]any{"server": d.server, "most": maxCalls}, true)
	case r.Method == http.MethodGet && r.URL.Path == "/events":
		d.stream(w, r)
	case r.Method == http.MethodPost && (r.URL.Path == "/approve" || r.URL.Path == "/deny"):
		id, _ := strconv.ParseInt(r.URL.Query().Get("id"), 10, 64)
		d.mu.Lock()
		defer d.mu.Unlock()
		select {
		case d.waiting[id] <- r.URL.Path == "/approve":
		default:
			http.Error(w, "that call is not waiting", http.StatusConflict)
		}
	default:
		http.NotFound(w, r)
	}
}

func (d *Dashboard) stream(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	for seen := 0; ; {
		d.mu.Lock()
		from, _ := slices.BinarySearchFunc(d.calls, seen+1, func(e *entry, change int) int { return e.change - change })
		news, changed := append([]*entry{}, d.calls[from:]...), d.changed
		seen = d.changes
		d.mu.Unlock()
		data, _ := json.Marshal(news)
		if _, err := fmt.Fprintf(w, "data: %s\n\n", data); err != nil || http.NewResponseController(w).Flush() != nil {
			return
		}
		select {
		case <-changed:
		case <-r.Context().Done():
			return
		}
	}
}
