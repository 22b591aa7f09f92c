package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/target/pipe"
	"github.com/agentkit/agentkit/tool"
)

const (
	// shortSilence is how long server/discover has before initialize is sent too.
	shortSilence = 2 * time.Second
	maxStartLog  = 64 << 20
)

// A handshake takes a new session as far as its first call.
type handshake struct {
	*session
	limit    time.Duration
	deadline time.Time
}

// open agrees on a revision: the offered one, or the newest if there is no offer.
func (h *handshake) open(ctx context.Context, offer string) error {
	switch offer {
	case "":
		return h.negotiate(ctx)
	case stateless:
		r := h.await(ctx, h.conn.Request("server/discover", []byte(discovery)), nil)
		if r.Status != tool.OK {
			return h.failure(r, "server/discover")
		}
		return h.requireStateless(r)
	}
	return h.initialized(h.await(ctx, h.conn.Request("initialize", initialize(offer)), nil))
}

// negotiate asks server/discover first, and goes by its answer whenever that comes.
func (h *handshake) negotiate(ctx context.Context) error {
	discover := h.conn.Request("server/discover", []byte(discovery))
	r := h.hear(ctx, discover, min(shortSilence, h.limit/2))
	switch {
	case r.Status == tool.TimedOut:
		return h.afterSilence(ctx, discover)
	case h.adopt(r):
		return nil
	}
	return h.fallBack(ctx, h.await(ctx, h.conn.Request("initialize", initialize(newestStateful)), nil))
}

// afterSilence tells a server that is still starting from one that ignores server/discover.
// It sends initialize too. Once that is answered the server is up, and has read both.
func (h *handshake) afterSilence(ctx context.Context, discover <-chan pipe.Reply) error {
	stuck := false
	r := h.await(ctx, h.conn.Request("initialize", initialize(newestStateful)), func() bool {
		was := stuck // it gets one more round to answer
		stuck = len(discover) > 0 || strings.Contains(h.conn.Stderr.Since(0), "server/discover")
		return was
	})
	var patience time.Duration
	if r.Status == tool.OK {
		patience = shortSilence
	}
	late := h.hear(ctx, discover, patience)
	h.conn.Abandon(discover)
	h.deadline = h.deadline.Add(patience)
	switch {
	case !offersStateless(late):
		return h.fallBack(ctx, r)
	case r.Error == nil:
		return restart{stateless} // this process may have settled on initialize
	}
	h.revision = stateless
	return nil
}

// fallBack takes the reply to an initialize that followed server/discover. Some old SDKs
// stop for good at a method that they do not know, so a failure earns a start without it.
func (h *handshake) fallBack(ctx context.Context, r pipe.Reply) error {
	err := h.initialized(r)
	hasTime := ctx.Err() == nil && time.Now().Before(h.deadline)
	if err != nil && hasTime && r.Status != tool.TooLarge {
		return restart{newestStateful}
	}
	return err
}

// initialized takes the reply to initialize.
func (h *handshake) initialized(r pipe.Reply) error {
	if r.Status != tool.OK || r.Result == nil {
		return h.failure(r, "initialize")
	}
	h.revision = agreedRevision(r)
	h.conn.Notify("notifications/initialized")
	return nil
}

// hear waits for a reply, and keeps the noise that came before it.
func (h *handshake) hear(ctx context.Context, answer <-chan pipe.Reply, timeout time.Duration) pipe.Reply {
	r := pipe.Await(ctx, answer, timeout)
	h.noise = cmp.Or(h.noise, r.Noise)
	return r
}

// await waits until the deadline, unless stderr floods or giveUp says so.
func (h *handshake) await(ctx context.Context, answer <-chan pipe.Reply, giveUp func() bool) pipe.Reply {
	for {
		r := h.hear(ctx, answer, min(time.Until(h.deadline), time.Second))
		if r.Status != tool.TimedOut || ctx.Err() != nil || time.Now().After(h.deadline) || giveUp != nil && giveUp() {
			return r
		}
		if h.conn.Stderr.Len() > maxStartLog {
			return pipe.Reply{Status: tool.TooLarge, Problem: fmt.Sprintf("flooded stderr with over %d MiB", maxStartLog>>20)}
		}
	}
}

func (h *handshake) failure(r pipe.Reply, method string) error {
	switch {
	case r.Status == tool.TimedOut:
		var wrote string
		if noise := cmp.Or(h.noise, h.conn.Linger(context.Background(), 0).Noise); noise != "" {
			wrote = fmt.Sprintf(" (it wrote %q)", noise)
		}
		return fmt.Errorf("the server did not answer %s within %s%s; check that the command serves MCP over stdio, or raise --start-timeout (start_timeout in the config)",
			method, h.limit, wrote)
	case r.Status != tool.OK:
		return fmt.Errorf("the server %s before it answered %s; run the command by hand to see why", r.Problem, method)
	}
	return refused(r, method)
}

func (h *handshake) listTools(ctx context.Context) error {
	return h.list(func(params []byte) (pipe.Reply, error) {
		r := h.await(ctx, h.conn.Request("tools/list", params), nil)
		if r.Status != tool.OK {
			return r, h.failure(r, "tools/list")
		}
		return r, nil
	})
}
