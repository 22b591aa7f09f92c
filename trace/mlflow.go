package trace

import "strings"

// mlflowAttributes translates the spans of MLflow, which stores each attribute as JSON in a string.
func mlflowAttributes(name string, a attributes) {
	kind := decodedOnce(a["mlflow.spanType"])
	if !kind.Exists() {
		return
	}
	for key, v := range a {
		a[key] = decodedOnce(v)
	}
	switch {
	case kind.Is("CHAT_MODEL"):
		kind = word("llm")
	case strings.HasPrefix(name, "MCP") && strings.Contains(name, ".list_tools"): // the client's own request
		kind = word("chain")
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
		mlflowTool(name, a)
	}
}

// mlflowTool unwraps the model's whole call, which the tracing of some frameworks
// records as the input of the tool.
func mlflowTool(name string, a attributes) {
	input := a["input.value"].Unwrapped()
	call := input.Get("call", "tool_call").Or(input)
	isCall := call.Get("type", "part_kind").Is("tool_call", "tool-call") || strings.Contains(name, "call_tool")
	args := call.Get("args", "tool_args", "arguments")
	if !isCall || !args.Exists() {
		return
	}
	a["input.value"] = args
	a.fill("tool.name", call.Get("name", "tool_name"))
	a.fill("tool_call.id", call.Get("tool_call_id", "id"))
}

// restoreMLflowNames undoes the numbers that MLflow 2 gives to the spans of one trace
// that share a name: search_1, search_2.
func restoreMLflowNames(spans []*span) {
	named := map[[2]string]bool{}
	for _, s := range spans {
		if s.format == "mlflow" && s.call != nil {
			named[[2]string{s.trace, s.call.Tool}] = true
		}
	}
	for _, s := range spans {
		if s.format != "mlflow" || s.call == nil {
			continue
		}
		stem := strings.TrimRight(s.call.Tool, "0123456789")
		if strings.HasSuffix(stem, "_") && named[[2]string{s.trace, stem + "1"}] && named[[2]string{s.trace, stem + "2"}] {
			// Its text has the numbered name, so it must not be read from that again.
			s.call.Tool, s.source = strings.TrimSuffix(stem, "_"), nil
		}
	}
}
