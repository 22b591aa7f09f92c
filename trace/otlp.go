package trace

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonindex"
	"github.com/agentkit/agentkit/internal/json/jsonval"
)

// attributes are those of a span, by their dotted names. An event's are under the
// event's name.
type attributes map[string]value

func (a attributes) get(keys ...string) value {
	for _, key := range keys {
		if v := a[key]; v.Exists() {
			return v
		}
	}
	return value{}
}

// gather returns the first of the keys that has a value. The value may be an object
// that is spread over attributes, as tool.input is over tool.input.city and tool.input.day.
func (a attributes) gather(keys []string) value {
	for _, key := range keys {
		if a[key].Exists() {
			return a[key]
		}
		object := map[string]json.RawMessage{}
		for name, v := range a {
			rest, starts := strings.CutPrefix(name, key)
			member, dotted := strings.CutPrefix(rest, ".")
			if starts && dotted && v.Exists() && !a.isInsideAnother(name) {
				object[member] = v.JSON()
			}
		}
		if len(object) > 0 {
			return jsonindex.Parse(jsonval.Encode(object))
		}
	}
	return value{}
}

// isInsideAnother reports whether collect took an attribute from an object that is one too.
func (a attributes) isInsideAnother(name string) bool {
	return a[name[:strings.LastIndex(name, ".")]].IsObject()
}

// collect takes a list of keys and values, or an object that may be nested.
func (a attributes) collect(prefix string, v value) {
	for item := range v.Unwrapped().Children() {
		if v.IsArray() {
			a[prefix+item.Get("key").Text()] = anyValue(item.Get("value"))
			continue
		}
		if string(item.Raw()) == "null" {
			continue
		}
		key := prefix + string(item.Key())
		if a[key] = item; item.IsObject() {
			a.collect(key+".", item)
		}
	}
}

// anyValue returns the plain JSON of one of OTLP's typed values.
func anyValue(v value) value {
	if !v.IsObject() {
		return v
	}
	if text := v.Get("stringValue", "string_value"); text.Exists() {
		return text
	}
	if !v.Truthy() {
		return value{}
	}
	return jsonindex.Parse(appendPlain(nil, v))
}

func appendPlain(out []byte, v value) []byte {
	list, pairs := v.Get("arrayValue", "array_value"), v.Get("kvlistValue", "kvlist_value")
	switch whole := v.Get("intValue", "int_value"); {
	case whole.Exists():
		return append(out, whole.Text()...)
	case !v.Truthy():
		return append(out, "null"...)
	case !list.Exists() && !pairs.Exists():
		return append(out, v.First().Raw()...)
	}
	brackets := "[]"
	if pairs.Exists() {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	empty := len(out)
	for item := range pairs.Or(list).Get("values").Children() {
		if len(out) > empty {
			out = append(out, ',')
		}
		if pairs.Exists() {
			out, item = append(append(out, jsonval.Encode(item.Get("key").Text())...), ':'), item.Get("value")
		}
		out = appendPlain(out, item)
	}
	return append(out, brackets[1])
}

// spanID returns an id in hex, which protobuf's own JSON writes in base64.
func spanID(v value) string {
	id := v.Text()
	if strings.HasSuffix(id, "=") {
		if raw, err := base64.StdEncoding.DecodeString(id); err == nil {
			id = hex.EncodeToString(raw)
		}
	}
	return strings.TrimLeft(strings.ToLower(id), "0x")
}

// readSpan returns v as a span, or nil. It takes OTLP's, and the flat ones that
// the SDKs' console exporters write.
func readSpan(v value) *span {
	if v.Has("spanID") && v.Has("operationName") {
		return jaegerSpan(v)
	}
	if v.Has("SpanAttributes") && v.Has("TraceId") {
		return clickHouseSpan(v)
	}
	ids := v
	if !v.Has("traceId", "trace_id") {
		ids = v.Get("context", "spanContext")
	}
	start := v.Get("startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime")
	if !ids.Has("traceId", "trace_id") || !ids.Has("spanId", "span_id") || !v.Has("attributes", "startTimeUnixNano") {
		return nil
	}
	s := &span{
		format: "otlp", trace: spanID(ids.Get("traceId", "trace_id")), id: spanID(ids.Get("spanId", "span_id")),
		parent: spanID(v.Get("parentSpanId", "parent_span_id", "parent_id", "parentId")),
		from:   instant(start), to: instant(v.Get("endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime")),
	}
	a := attributes{"span.kind": v.Get("kind"), "openinference.span.kind": v.Get("span_kind")}
	a.collect("", v.Get("attributes"))
	for e := range v.Get("events").Items() {
		a.collect(e.Get("name").Text()+"/", e.Get("attributes"))
	}
	status := v.Get("status")
	a["otel.status_code"] = status.Get("code", "status_code").Or(v.Get("status_code")).Or(status)
	a["otel.status_description"] = status.Get("message", "description").Or(v.Get("status_message"))
	s.interpret(v.Get("name").Text(), a)
	s.payload = loggedPayload(v.Get("body"))
	return s
}

// loggedPayload reads the body of a log record to which an exporter, such as that of AWS,
// has moved a span's input and output. It returns them as those of a tool, or nil.
func loggedPayload(body value) *event {
	input := body.Get("input").Get("messages").First().Get("content")
	output := body.Get("output").Get("messages").First().Get("content")
	if !input.Exists() && !output.Exists() {
		return nil
	}
	var s span
	s.readTool("", attributes{"input.value": input.Get("content").Or(input), "output.value": output.Get("message").Or(output)})
	return s.call
}
