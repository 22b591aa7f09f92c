package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentkit/agentkit/internal/jsonval"
	"github.com/agentkit/agentkit/internal/pipe"
	"github.com/agentkit/agentkit/tool"
)

const (
	stateless  = "2026-07-28"
	clientInfo = `{"name":"agentkit","version":"1"}`
	// Older servers answer with their own revision, and calls look the same in all.
	initialize    = `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":` + clientInfo + `}`
	statelessMeta = `"io.modelcontextprotocol/protocolVersion":"` + stateless + `",` +
		`"io.modelcontextprotocol/clientCapabilities":{},"io.modelcontextprotocol/clientInfo":` + clientInfo

	// shortSilence is how long server/discover has before initialize is sent too.
	shortSilence = 2 * time.Second
	maxTools     = 10_000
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
		discover = h.conn.Request("server/discover", []byte(`{"_meta":{`+statelessMeta+`}}`))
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
	var result struct {
		Versions []string `json:"supportedVersions"`
	}
	if pipe.Unmarshal(r.Result, &result) != nil || !slices.Contains(result.Versions, stateless) {
		return false
	}
	h.meta = statelessMeta
	return true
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
	case r.Error != nil:
		return fmt.Errorf("the server refused %s: %.500s", method, readError(r.Error).Text)
	}
	return fmt.Errorf("the server's answer to %s is not valid MCP: %s", method, cmp.Or(r.Problem, fmt.Sprintf("%.200s", r.Result)))
}

type listedTool struct {
	Name         string         `json:"name"`
	Description  any            `json:"description"`
	InputSchema  jsontext.Value `json:"inputSchema"`
	OutputSchema jsontext.Value `json:"outputSchema"`
	Annotations  any            `json:"annotations"`
	Execution    any            `json:"execution"`
}

func (l listedTool) tool() tool.Tool {
	t := tool.Tool{Name: l.Name, InputSchema: []byte(l.InputSchema)}
	t.Description, _ = l.Description.(string)
	if l.OutputSchema.Kind() != 'n' {
		t.OutputSchema = []byte(l.OutputSchema)
	}
	hint, _ := jsonval.Get(l.Annotations, jsonval.Path{"readOnlyHint"})
	t.ReadOnly = hint == true
	if tasks, _ := jsonval.Get(l.Execution, jsonval.Path{"taskSupport"}); tasks == "required" {
		t.Uncallable = "it runs only as an MCP task"
	}
	return t
}

func (h *handshake) listTools(ctx context.Context) error {
	named, cursors := map[string]bool{}, map[string]bool{}
	for params := "{"; ; {
		r := h.await(ctx, h.conn.Request("tools/list", h.params([]byte(params))), nil)
		var page struct {
			Tools []listedTool `json:"tools"`
			Next  *string      `json:"nextCursor"`
		}
		if pipe.Unmarshal(r.Result, &page) != nil {
			return h.failure(r, "tools/list")
		}
		for _, listed := range page.Tools {
			if !named[listed.Name] {
				named[listed.Name] = true
				h.tools = append(h.tools, listed.tool())
			}
		}
		// An empty cursor is a real one. A server that means "no more" by it
		// sends it again, which ends the list.
		if page.Next == nil || cursors[*page.Next] {
			break
		}
		if len(h.tools) > maxTools || len(cursors) > maxTools {
			return fmt.Errorf("tools/list goes on past %d tools or pages; check the server's nextCursor", maxTools)
		}
		cursors[*page.Next] = true
		params = `{"cursor":` + string(jsonval.Encode(*page.Next))
	}
	if len(h.tools) == 0 {
		return errors.New("the server lists no tools; check that it registers them before it connects")
	}
	return nil
}
