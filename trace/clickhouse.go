package trace

import (
	"strings"
	"time"
)

// clickHouseSpan reads a row of the table in which the Collector's ClickHouse exporter keeps spans.
func clickHouseSpan(v value) *span {
	s := &span{
		format: "otlp", trace: spanID(v.Get("TraceId")), id: spanID(v.Get("SpanId")),
		parent: spanID(v.Get("ParentSpanId")), from: instant(v.Get("Timestamp")),
	}
	s.to = s.from.Add(time.Duration(v.Get("Duration").Float()))
	a := attributes{"span.kind": v.Get("SpanKind"), "otel.status_code": v.Get("StatusCode"), "otel.status_description": v.Get("StatusMessage")}
	a.collect("", v.Get("SpanAttributes"))
	s.interpret(v.Get("SpanName").Text(), a)
	return s
}

// nestedRow reads such a row in snake_case, with the rows of its children inside it,
// as Patronus exports a trace.
func nestedRow(r *record, v value) bool {
	if !v.Has("span_attributes") || !v.Has("span_name") || !v.Has("trace_id") {
		return false
	}
	s := &span{
		format: "otlp", trace: spanID(v.Get("trace_id")), id: spanID(v.Get("span_id")),
		parent: spanID(v.Get("parent_span_id")), from: instant(v.Get("timestamp")),
	}
	s.to = s.from.Add(rowDuration(v.Get("duration")))
	a := attributes{"span.kind": v.Get("span_kind"), "otel.status_code": v.Get("status_code"), "otel.status_description": v.Get("status_message")}
	a.collect("", v.Get("span_attributes"))
	s.interpret(v.Get("span_name").Text(), a)
	r.spans = append(r.spans, s)
	for child := range v.Get("child_spans").Children() {
		nestedRow(r, child)
	}
	return true
}

// rowDuration reads nanoseconds, or a text such as PT1M48.7S. Anything else is no time.
func rowDuration(v value) time.Duration {
	if v.IsNumber() {
		return time.Duration(v.Float())
	}
	d, _ := time.ParseDuration(strings.ToLower(strings.TrimPrefix(v.Text(), "PT")))
	return d
}
