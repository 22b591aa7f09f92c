package trace

// agentsnapRun reads a snapshot of agentsnap, whose "tools" are the calls made.
func agentsnapRun(t *thread, v value) bool {
	calls := v.Get("tools")
	if !calls.IsArray() || !v.Has("fingerprint") && (!v.Has("version") || !calls.First().Field("args").Exists()) {
		return false
	}
	t.format, t.complete, t.model, t.output = "agentsnap", true, modelOf(v), v.Get("output").JSON()
	for c := range calls.Children() {
		t.batching = false
		e := t.call("agentsnap", value{}, c.Get("name").Text(), arguments(c.Get("args")))
		e.turn = ""
		switch failure := c.Get("error"); {
		case failure.Exists():
			e.settle(failure.Get("message").Or(failure).JSON(), true)
		case c.Field("result").Exists() || c.Has("result_hash"):
			e.settle(c.Field("result").JSON(), false)
		}
	}
	return true
}
