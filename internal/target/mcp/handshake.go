package mcp

import (
	"cmp"
	"context"
	"errors"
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

// errDiscoverFatal marks a start that may have failed only because it was asked
// server/discover: some old SDKs stop for good at a method they do not know.
var errDiscoverFatal = errors.New("the server did not survive server/discover")

// A handshake takes a new session as far as its first call.
type handshake struct {
	*session
	limit    time.Duration
	deadline time.Time
}

func (h *handshake) open(ctx context.Context, legacy bool) error {
	var discover <-chan pipe.Reply
	if !legacy {
		discover = h.conn.Request("server/discover", []byte(discovery))
		if h.discovered(pipe.Await(ctx, discover, min(shortSilence, h.limit/2))) {
			return nil
		}
	}
	// A slow starter still has server/discover in its pipe, and may take that
	// and refuse or ignore this.
	answer := h.conn.Request("initialize", []byte(initialize))
	settled := false
	r := h.await(ctx, answer, func() bool {
		if legacy {
			return false
		}
		was := settled // it gets one more round to answer
		settled = len(discover) > 0 || strings.Contains(h.conn.Stderr.Since(0), "server/discover")
		return was
	})
	switch {
	case r.Status == tool.OK && r.Result != nil:
		h.conn.Notify("notifications/initialized")
		return nil
	case len(discover) > 0 && h.discovered(<-discover):
		return nil
	case !legacy && ctx.Err() == nil && r.Status != tool.TooLarge && time.Now().Before(h.deadline):
		return errDiscoverFatal
	}
	return h.failure(r, "initialize")
}

func (h *handshake) discovered(r pipe.Reply) bool {
	h.noise = cmp.Or(h.noise, r.Noise)
	return h.adopt(r)
}

// await waits until the deadline, unless stderr floods or giveUp says so.
func (h *handshake) await(ctx context.Context, answer <-chan pipe.Reply, giveUp func() bool) pipe.Reply {
	for {
		r := pipe.Await(ctx, answer, min(time.Until(h.deadline), time.Second))
		h.noise = cmp.Or(h.noise, r.Noise)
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
