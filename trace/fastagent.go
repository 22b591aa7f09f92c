package trace

// fastAgentMessage reads a message of fast-agent, which keeps MCP's requests and
// results by their ids.
func fastAgentMessage(t *thread, v value) bool {
	calls, results := v.Get("tool_calls"), v.Get("tool_results")
	hasCalls := calls.IsObject() && calls.First().Has("params")
	hasResults := results.IsObject() && results.First().Has("content")
	if !v.Has("role") || !hasCalls && !hasResults {
		return false
	}
	t.format, t.bare, t.batching = "fast-agent", true, false
	for result := range results.Children() {
		mcpResult(t, word(string(result.Key())), result)
	}
	for request := range calls.Children() {
		params := request.Get("params")
		t.call(t.format, word(string(request.Key())), params.Get("name").Text(), arguments(params.Get("arguments"))).turn = ""
	}
	return true
}
