package trace

import "strings"

var langfuseKinds = map[string]string{
	"TOOL": "tool", "GENERATION": "llm",
	"SPAN": "", "EVENT": "", "AGENT": "", "CHAIN": "", "RETRIEVER": "", "EVALUATOR": "", "EMBEDDING": "", "GUARDRAIL": "",
}

// langfuseObservation reads an observation as Langfuse's API, its download button
// and its exports give it, or as an SDK sends it.
func langfuseObservation(r *record, v value) bool {
	class := v.Get("type").Text()
	// An SDK sends events such as "generation-create" and "span-update".
	if sent, action, _ := strings.Cut(class, "-"); (action == "create" || action == "update") && v.Has("body") {
		v = v.Get("body")
		class = strings.ToUpper(v.Get("type").Or(word(sent)).Text())
	} else if !v.Has("startTime", "start_time") || v.Has("span_id", "spanId") {
		return false
	}
	kind, known := langfuseKinds[class]
	if !known || !v.Has("id") {
		return false
	}
	metadata := v.Get("metadata").Unwrapped()
	o := observation{
		format: "langfuse", kind: kind, name: v.Get("name").Text(), attributes: attributes{},
		trace: v.Get("traceId", "trace_id").Text(), id: v.Get("id").Text(),
		parent: v.Get("parentObservationId", "parent_observation_id").Text(),
		start:  v.Get("startTime", "start_time"), end: v.Get("endTime", "end_time"),
		input: decodedOnce(v.Get("input")), output: decodedOnce(v.Get("output")),
		model: v.Get("model", "providedModelName", "provided_model_name"), callID: metadata.Get(callIDKeys...),
		failed: v.Get("level").Is("ERROR"), tokens: langfuseTokens(v.Get("usageDetails", "usage_details", "usage")),
	}
	o.running = !o.end.Exists()
	if o.failed {
		o.failure = v.Get("statusMessage", "status_message")
	}
	o.attributes.collect("", metadata.Get("attributes"))
	r.observe(o)
	return true
}

// decodedOnce returns the value that a platform has stored as JSON in a string.
func decodedOnce(v value) value {
	inner := v.Inner()
	switch {
	case string(inner.Raw()) == "null":
		return value{}
	case inner.IsString():
		return inner
	}
	return v
}

// langfuseTokens adds up the counts, which Langfuse keeps apart by kind: "input"
// leaves out "input_cache_read".
func langfuseTokens(counts value) *Usage {
	counts = counts.Unwrapped()
	if !counts.Has("input", "output") {
		return tokens(counts)
	}
	u := new(Usage)
	for count := range counts.Children() {
		key := string(count.Key())
		switch {
		case strings.Contains(strings.ToLower(key), "cost"):
		case strings.Contains(key, "cache_creation"):
			u.Input += count.Int()
			u.CacheWrite += count.Int()
		case strings.Contains(key, "cache"):
			u.Input += count.Int()
			u.Cached += count.Int()
		case strings.HasPrefix(key, "input"):
			u.Input += count.Int()
		case strings.HasPrefix(key, "output"):
			u.Output += count.Int()
		}
	}
	if u.Input+u.Output == 0 {
		return nil
	}
	return u
}

// langfuseAttributes translates the spans of Langfuse's SDKs.
func langfuseAttributes(_ string, a attributes) {
	class := a["langfuse.observation.type"]
	if !class.Exists() {
		return
	}
	kind := langfuseKinds[strings.ToUpper(class.Text())]
	if kind != "" {
		a.fill("openinference.span.kind", word(kind))
	} else if !a.get(toolKeys[:4]...).Exists() {
		a.fill("openinference.span.kind", class)
	}
	a.fill("input.value", decodedOnce(a["langfuse.observation.input"]))
	a.fill("output.value", decodedOnce(a["langfuse.observation.output"]))
	a.fill("llm.model_name", a["langfuse.observation.model.name"])
	counts := a["langfuse.observation.usage_details"].Unwrapped()
	a.fill("llm.token_count.prompt", counts.Get("input", "input_tokens", "prompt_tokens"))
	a.fill("llm.token_count.completion", counts.Get("output", "output_tokens", "completion_tokens"))
	if a["langfuse.observation.level"].Is("ERROR") {
		a["otel.status_code"] = word("ERROR")
		a.fill("otel.status_description", a["langfuse.observation.status_message"])
	}
}
