package trace

import "cmp"

const pydanticAI = "pydantic-ai"

// pydanticMessage reads a request or a response of Pydantic AI's all_messages_json.
func pydanticMessage(t *thread, v value) bool {
	parts := v.Get("parts")
	if !parts.First().Has("part_kind") {
		return false
	}
	from, calls := len(t.events), len(t.calls)
	t.batching = false
	for part := range parts.Children() {
		switch kind := part.Get("part_kind"); {
		case kind.Is("user-prompt"):
			t.prompt(part.Get("content"))
		case kind.Is("text"):
			t.say(part.Get("content"))
		default:
			pydanticPart(t, part)
		}
	}
	for n := calls; n < len(t.calls); n++ {
		t.nth(n).turn = ""
	}
	t.format, t.bare, t.model = pydanticAI, true, cmp.Or(t.model, modelOf(v))
	t.stamp(from, cmp.Or(timeOf(v), timeOf(parts.First())))
	t.spend(from, v)
	return true
}

// pydanticPart reads a call or a result. Streamed events have them outside any message.
func pydanticPart(t *thread, v value) bool {
	id, name := v.Get("tool_call_id"), v.Get("tool_name")
	switch kind := v.Get("part_kind"); {
	case kind.Is("tool-call", "builtin-tool-call"):
		args := v.Get("args").Or(word(""))
		t.call(pydanticAI, id, name.Text(), arguments(soleMember(soleMember(args, "args_json"), "args_dict"))).hosted = !kind.Is("tool-call")
	case kind.Is("tool-return", "builtin-tool-return"):
		t.result(id, name, v.Field("content").JSON(), v.Has("outcome") && !v.Get("outcome").Is("success"))
	case kind.Is("retry-prompt") && name.Exists(): // without a name, it is about the final output
		t.result(id, name, v.Field("content").JSON(), true)
	default:
		return false
	}
	return true
}
