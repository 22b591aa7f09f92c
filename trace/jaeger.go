package trace

import "time"

// jaegerSpan reads a span as Jaeger's API and its download button give it.
func jaegerSpan(v value) *span {
	start := time.UnixMicro(int64(v.Get("startTime").Float())).UTC()
	s := &span{
		format: "jaeger", trace: spanID(v.Get("traceID")), id: spanID(v.Get("spanID")),
		parent: spanID(v.Get("references").First().Get("spanID").Or(v.Get("parentSpanID"))),
		from:   start, to: start.Add(time.Duration(v.Get("duration").Float()) * time.Microsecond),
	}
	a := attributes{}
	a.collect("", v.Get("tags"))
	for log := range v.Get("logs").Items() {
		fields := attributes{}
		fields.collect("", log.Get("fields"))
		a.collect(fields["event"].Text()+"/", log.Get("fields"))
	}
	s.interpret(v.Get("operationName").Text(), a)
	return s
}
