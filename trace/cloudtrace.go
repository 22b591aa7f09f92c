package trace

// cloudTrace reads a trace as Google Cloud Trace gives it: the id stands above the spans,
// and their attributes are called labels.
func cloudTrace(r *record, v value) bool {
	spans, id := v.Get("spans"), v.Get("traceId", "trace_id")
	if !id.Exists() || !v.Has("projectId", "project_id") || !spans.First().Has("labels") {
		return false
	}
	for item := range spans.Items() {
		s := &span{
			format: "otlp", trace: spanID(id), id: item.Get("spanId", "span_id").Text(),
			parent: item.Get("parentSpanId", "parent_span_id").Text(),
			from:   instant(item.Get("startTime", "start_time")), to: instant(item.Get("endTime", "end_time")),
		}
		a := attributes{"span.kind": item.Get("kind")}
		a.collect("", item.Get("labels"))
		a.fill("error", a.get("/error/message", "/error/name"))
		s.interpret(item.Get("name").Text(), a)
		r.spans = append(r.spans, s)
	}
	return true
}
