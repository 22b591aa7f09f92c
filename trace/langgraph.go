package trace

import (
	"bytes"
)

// langGraphEvent reads an event of astream_events or streamEvents. Only those of
// tools and models are read: the events of chains repeat the whole state.
func langGraphEvent(r *record, v value) bool {
	event, data := v.Get("event"), v.Get("data")
	if !bytes.HasPrefix(event.Word(), []byte("on_")) || !v.Has("run_id") || !data.IsObject() {
		return false
	}
	o := observation{format: "langgraph", name: v.Get("name").Text(), id: v.Get("run_id").Text(), input: data.Get("input"), output: data.Get("output")}
	// Version 1, and JavaScript, give no parents.
	parents := v.Get("parent_ids")
	o.trace = parents.First().Text()
	for parent := range parents.Children() {
		o.parent = parent.Text()
	}
	switch {
	case event.Is("on_tool_start", "on_tool_end", "on_tool_error"):
		o.kind, o.running, o.failed = "tool", event.Is("on_tool_start"), event.Is("on_tool_error")
		o.input, o.failure, o.callID = langSmithArguments(o.input), data.Get("error"), data.Get("tool_call_id")
	case event.Is("on_chat_model_end", "on_llm_end"):
		o.kind, o.model = "llm", v.Get("metadata").Get("ls_model_name")
		o.tokens = tokens(o.output.Get("kwargs").Or(o.output).Get("usage_metadata"))
	case event.Is("on_chain_start", "on_chain_end") && o.parent == "" && !v.Get("metadata").Has("langgraph_node"):
		r.spans = append(r.spans, &span{id: o.id, inParts: true, boundary: true})
		return true
	case event.Is("on_chain_end"):
		// A tool that raises may have no event for its end, only the message that its node returns.
		r.spans = append(r.spans, &span{format: o.format, trace: o.trace, id: o.id, parent: o.parent, inParts: true, results: resultsIn(o.output)})
		return true
	default:
		return true
	}
	r.observe(o)
	return true
}
