package trace

// openCodeMessage reads a message of `opencode export`.
func openCodeMessage(t *thread, v value) bool {
	info := v.Get("info")
	if !info.Has("role") || !v.Get("parts").IsArray() {
		return false
	}
	t.batching = false
	t.blocks(v.Get("parts"), speakers[info.Get("role").Text()])
	t.format, t.bare, t.model = "opencode", true, info.Get("modelID").Text()
	return true
}

// openCodePart reads a call with its result, which `opencode run --format json` writes as an event.
func openCodePart(t *thread, v value) bool {
	if !isOpenCodePart(v) {
		return false
	}
	state := v.Get("state")
	e := t.call("opencode", v.Get("callID"), v.Get("tool").Text(), arguments(state.Get("input")))
	if result := state.Get("error", "output"); result.Exists() || state.Get("status").Is("completed", "error") {
		e.settle(result.JSON(), flagged(state))
	}
	return true
}

func isOpenCodePart(v value) bool {
	return v.Has("callID") && v.Has("tool") && v.Get("state").IsObject()
}
