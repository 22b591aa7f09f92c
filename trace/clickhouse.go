package trace

import "time"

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
