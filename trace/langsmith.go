package trace

import (
	"cmp"
	"strings"
)

// langSmithRun reads a run as LangSmith's API and SDKs give it, with the runs inside it.
func langSmithRun(r *record, v value) bool {
	// An SDK sends the end of a run as an update, without its type.
	if !v.Has("run_type", "dotted_order") || !v.Has("inputs", "outputs", "start_time", "end_time", "child_runs", "parent_run_id") {
		return false
	}
	readLangSmithRun(r, v, "", "")
	return true
}

func readLangSmithRun(r *record, v value, trace, parent string) {
	extra := v.Get("extra").Unwrapped()
	o := observation{
		format: "langsmith", name: v.Get("name").Text(), id: v.Get("id", "run_id").Text(),
		parent: cmp.Or(v.Get("parent_run_id").Text(), parent), start: v.Get("start_time"), end: v.Get("end_time"),
		input: v.Get("inputs").Unwrapped(), output: v.Get("outputs").Unwrapped(), failure: v.Get("error"),
		failed: v.Get("status").Is("error"), callID: extra.Get("tool_call_id"),
		model: extra.Get("metadata").Get("ls_model_name"), tools: extra.Get("invocation_params").Get("tools"),
	}
	o.running = !o.end.Exists() && !v.Get("status").Is("success")
	o.trace = cmp.Or(v.Get("trace_id").Text(), trace, langSmithRoot(v))
	if o.trace == "" && o.parent == "" {
		o.trace = o.id
	}
	switch kind := v.Get("run_type"); {
	case !kind.Exists():
		o.untyped, o.output = true, soleMember(o.output, "output")
	case kind.Is("tool"):
		o.kind, o.input, o.output = "tool", langSmithArguments(o.input), soleMember(o.output, "output")
	case kind.Is("llm"):
		o.kind = "llm"
		o.tokens = cmp.Or(tokens(v), tokens(o.output.Get("usage_metadata", "usage").Or(o.output.Get("llm_output").Get("token_usage"))))
	}
	r.observe(o)
	for child := range v.Get("child_runs", "children").Children() {
		readLangSmithRun(r, child, o.trace, cmp.Or(o.id, "root"))
	}
}

// langSmithRoot returns the id of the root from the path of a run, whose steps are a time, a Z and an id.
func langSmithRoot(v value) string {
	first, _, _ := strings.Cut(v.Get("dotted_order").Text(), ".")
	_, id, _ := strings.Cut(first, "Z")
	return id
}

// langSmithArguments unwraps {"input": "{'id': 1}"}, which is how LangChain reports a tool's arguments.
func langSmithArguments(inputs value) value {
	if inner := structured(soleMember(inputs, "input")); inner.IsObject() {
		return inner
	}
	return inputs
}

// soleMember returns the member of that name if v has no other, and else v.
func soleMember(v value, key string) value {
	for member := range v.Children() {
		if string(member.Key()) != key {
			return v
		}
	}
	return v.Field(key).Or(v)
}

// langSmithAttributes translates the spans that LangSmith's SDK exports.
func langSmithAttributes(_ string, a attributes) {
	kind := a["langsmith.span.kind"]
	if !kind.Exists() {
		return
	}
	a.fill("openinference.span.kind", kind)
	input, output := a["gen_ai.prompt"], a["gen_ai.completion"]
	if strings.EqualFold(kind.Text(), "tool") {
		a.fill("gen_ai.tool.call.arguments", langSmithArguments(input.Or(a["input.value"]).Unwrapped()))
		output = soleMember(output.Unwrapped(), "output")
	}
	a.fill("input.value", input)
	a.fill("output.value", output)
}
