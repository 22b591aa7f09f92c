package trace

// llamaIndexMessage reads a ChatMessage of LlamaIndex. Older ones have their calls
// in the provider's own form, and newer ones in blocks too.
func llamaIndexMessage(t *thread, v value) bool {
	who, blocks, extra := speakers[v.Get("role").Text()], v.Get("blocks"), v.Get("additional_kwargs")
	if who == nobody || !blocks.IsArray() || !extra.Exists() {
		return false
	}
	t.format, t.bare, t.batching = "llamaindex", true, false
	switch who {
	case tool:
		id := extra.Get("tool_call_id")
		t.result(id, extra.Get("name"), blocks.First().Get("text").Or(blocks).JSON(), false)
	case user, model:
		t.blocks(blocks, who)
	}
	for block := range blocks.Children() {
		if block.Get("block_type").Is("tool_call") {
			t.call(t.format, block.Get("tool_call_id"), block.Get("tool_name").Text(), arguments(block.Get("tool_kwargs")))
		}
	}
	if who == model && len(t.calls) == 0 {
		t.listedCalls(v, 0)
	}
	for n := range t.calls {
		t.nth(n).format, t.nth(n).turn = t.format, ""
	}
	return true
}
