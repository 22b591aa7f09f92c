package trace

import (
	"github.com/agentkit/agentkit/internal/json/jsonindex"
	"github.com/agentkit/agentkit/internal/text/lazy"
)

var (
	taggedCall   = lazy.Regexp(`(?s)<tool_call>\s*(.*?)\s*</tool_call>`)
	taggedResult = lazy.Regexp(`(?s)<tool_response>\s*(.*?)\s*</tool_response>`)
)

// shareGPTMessage reads a turn of a ShareGPT conversation. Its calls are turns of
// their own, or stand in the text between Hermes's tags.
func shareGPTMessage(t *thread, v value) bool {
	from, text := v.Get("from"), v.Get("value")
	if !text.Exists() {
		return false
	}
	t.batching = false
	switch {
	case from.Is("system"):
	case from.Is("function_call", "tool_call"):
		shareGPTCalls(t, structured(text))
	case from.Is("gpt", "assistant"):
		for _, match := range taggedCall().FindAllStringSubmatch(text.Text(), -1) {
			shareGPTCalls(t, structured(word(match[1])))
		}
		if t.listedBeside(v); len(t.calls) == 0 {
			t.say(text)
		}
	case from.Is("human", "user", "tool", "observation", "function_response"):
		matches := taggedResult().FindAllStringSubmatch(text.Text(), -1)
		for _, match := range matches {
			result := jsonindex.Parse([]byte(match[1])).Or(word(match[1]))
			t.result(value{}, value{}, result.Get("content").Or(result).JSON(), false)
		}
		switch {
		case len(matches) > 0:
		case from.Is("human", "user"):
			t.prompt(text)
		default:
			t.result(value{}, value{}, text.JSON(), false)
		}
	default:
		return false
	}
	t.format, t.bare = "sharegpt", true
	return true
}

func shareGPTCalls(t *thread, calls value) {
	for c := range calls.Items() {
		t.call("sharegpt", value{}, c.Get("name").Text(), arguments(c.Get("arguments", "parameters"))).turn = ""
	}
}
