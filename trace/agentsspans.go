package trace

import (
	"strings"

	"github.com/agentkit/agentkit/internal/text/lazy"
)

var notInToolName = lazy.Regexp(`[^a-zA-Z0-9_]`)

// agentsSpan reads a span as the OpenAI Agents SDKs export it.
func agentsSpan(r *record, v value) bool {
	data := v.Get("span_data", "spanData")
	if !data.Has("type") {
		return false
	}
	failure := v.Get("error")
	o := observation{
		format: "openai-agents", name: data.Get("name").Text(),
		trace: v.Get("trace_id", "traceId").Text(), id: v.Get("id", "span_id", "spanId").Text(), parent: v.Get("parent_id", "parentId").Text(),
		start: v.Get("started_at", "startedAt"), end: v.Get("ended_at", "endedAt"),
		failure: failure.Get("data").Get("error").Or(failure.Get("message")).Or(failure),
	}
	o.running = !o.end.Exists()
	switch kind := data.Get("type"); {
	case kind.Is("function"):
		o.kind, o.input, o.output = "tool", data.Get("input"), data.Get("output")
	case kind.Is("handoff") && data.Has("to_agent"):
		// The span does not name the tool, so this is the name that the SDKs give it by default.
		o.kind, o.name = "tool", "transfer_to_"+strings.ToLower(notInToolName().ReplaceAllString(data.Get("to_agent").Text(), "_"))
	case kind.Is("generation", "response"):
		response := data.Get("response", "_response")
		o.kind, o.input, o.output = "llm", data.Get("input", "_input"), data.Get("output").Or(response)
		o.model, o.tools = data.Get("model").Or(response.Get("model")), data.Get("tools").Or(response.Get("tools"))
		o.tokens = tokens(data.Get("usage").Or(response.Get("usage")))
	}
	r.observe(o)
	return true
}
