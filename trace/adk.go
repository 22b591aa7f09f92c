package trace

// adkEvent reads an event of an ADK session, or the calls of an eval case's turn.
func adkEvent(t *thread, v value) bool {
	if uses := v.Get("tool_uses", "toolUses"); uses.First().Has("args") {
		for c := range uses.Items() {
			t.batching = false
			t.call("gemini", c.Get("id"), c.Get("name").Text(), arguments(c.Get("args"))).turn = ""
		}
		for r := range v.Get("tool_responses", "toolResponses").Items() {
			geminiResponse(t, r)
		}
		// The two lists give the order of the calls, and nothing of when they ended.
		for n := range t.calls {
			t.nth(n).overlaps = 0
		}
		t.format = "adk"
		return true
	}
	message := v.Get("content")
	if !v.Has("author") || !message.Has("parts") {
		return false
	}
	t.format = "adk"
	if v.Get("partial").Truthy() { // the whole event follows
		return true
	}
	who := model
	if v.Get("author").Is("user") {
		who = user
	}
	t.message(message, who)
	t.describe(v, true)
	return true
}
