package trace

// mlflowAttributes translates the spans of MLflow, which stores each attribute as JSON in a string.
func mlflowAttributes(a attributes) {
	kind := decodedOnce(a["mlflow.spanType"])
	if !kind.Exists() {
		return
	}
	for key, v := range a {
		a[key] = decodedOnce(v)
	}
	if kind.Is("CHAT_MODEL") {
		kind = word("llm")
	}
	a.fill("openinference.span.kind", kind)
	a.fill("input.value", a["mlflow.spanInputs"])
	a.fill("output.value", a["mlflow.spanOutputs"])
	a.fill("tool_call.id", a["tool_call_id"])
	a.fill("gen_ai.tool.definitions", a["mlflow.chat.tools"])
	a.fill("llm.model_name", a.get("mlflow.llm.model", "model"))
	counts := a["mlflow.chat.tokenUsage"].Unwrapped()
	a.fill("llm.token_count.prompt", counts.Get("input_tokens"))
	a.fill("llm.token_count.completion", counts.Get("output_tokens"))
	a.fill("llm.token_count.prompt_details.cache_read", counts.Get("cache_read_input_tokens"))
	if kind.Is("TOOL") {
		mlflowTool(a)
	}
}

// mlflowTool unwraps the model's whole call, which the tracing of some frameworks
// records as the input of the tool.
func mlflowTool(a attributes) {
	input := a["input.value"].Unwrapped()
	call := input.Get("call", "tool_call").Or(input)
	if !call.Has("args") || !call.Get("type", "part_kind").Is("tool_call", "tool-call") {
		return
	}
	a["input.value"] = call.Get("args")
	a.fill("tool.name", call.Get("name", "tool_name"))
	a.fill("tool_call.id", call.Get("tool_call_id", "id"))
}
