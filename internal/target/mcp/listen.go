package mcp

import (
	"cmp"
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/agentkit/agentkit/internal/target/web"
	"github.com/agentkit/agentkit/tool"
)

const (
	// openWait is how long calls wait for the GET stream to open. Some servers send its
	// headers only with its first event.
	openWait = 500 * time.Millisecond
	// reopenPause is the time before a stream that has ended is opened again, unless the server names one.
	reopenPause = 200 * time.Millisecond
)

// A listener holds the GET stream of a session open.
type listener struct {
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func (l *listener) stop() {
	if l.cancel != nil {
		l.cancel()
	}
	l.running.Wait()
}

// listen answers the requests that the server sends outside any call's own stream. It
// waits for the stream to open, since a server drops what it sends before that.
func (s *httpSession) listen(during context.Context, t *terms) {
	s.listener.stop()
	ctx, cancel := context.WithCancel(context.Background())
	s.listener.cancel = cancel
	opening, opened := context.WithTimeout(during, openWait)
	s.listener.running.Go(func() {
		defer opened()
		x := s.Background(ctx)
		var events stream
		for s.readRequests(x, t, &events, opened) && ctx.Err() == nil {
			sleep(ctx, cmp.Or(events.retry, reopenPause))
		}
	})
	<-opening.Done()
}

// readRequests reads one GET stream to its end, and reports whether the server offered one.
func (s *httpSession) readRequests(x *web.Exchange, t *terms, events *stream, opened func()) (offered bool) {
	req := s.prepare(http.MethodGet, t, nil)
	if events.resumable() {
		req.Header.Set("Last-Event-Id", events.lastID)
	}
	x.Do(req, func(resp *http.Response) (tool.Result, error) {
		offered = resp.StatusCode == http.StatusOK && web.MediaType(resp.Header.Get("Content-Type")) == eventStream
		opened()
		if offered {
			_ = events.messages(resp.Body, func(data []byte) { s.answerRequests(x, t, data) }) // a broken stream is opened again
		}
		return tool.Result{Status: tool.OK}, nil
	})
	return offered
}

func (s *httpSession) answerRequests(x *web.Exchange, t *terms, data []byte) {
	batch, _ := decodeBatch(data) // no call can be blamed for what is garbled here
	for _, m := range batch {
		if m.Method != "" && m.ID != nil {
			s.tell(x, t, s.client.respond(m))
		}
	}
}
