package trace

// braintrustRow reads a span of Braintrust. Its SDKs send a span in several rows, of
// which only the first says what kind it is.
func braintrustRow(r *record, v value) bool {
	if !v.Has("root_span_id") || !v.Has("span_id") || !v.Has("span_attributes", "_is_merge") {
		return false
	}
	about, metrics := v.Get("span_attributes"), v.Get("metrics")
	o := observation{
		format: "braintrust", name: about.Get("name").Text(),
		trace: v.Get("root_span_id").Text(), id: v.Get("span_id").Text(), parent: v.Get("span_parents").First().Text(),
		start: metrics.Get("start"), end: metrics.Get("end"),
		input: v.Get("input"), output: v.Get("output"), failure: v.Get("error"),
		model: v.Get("metadata").Get("model"), tools: v.Get("metadata").Get("tools"),
		untyped: !about.Exists(),
	}
	o.running = !o.end.Exists()
	if about.Get("type").Is("tool", "llm") {
		o.kind = about.Get("type").Text()
	}
	if o.kind != "tool" {
		o.tokens = tokens(metrics)
	}
	r.observe(o)
	return true
}
