package trace

import "cmp"

// claudeCodeLine reads a line of a Claude Code transcript or of its stream-json.
func claudeCodeLine(t *thread, v value) bool {
	kind := v.Get("type")
	if !kind.Exists() || !v.Has("uuid", "session_id", "sessionId") {
		return false
	}
	switch message := v.Get("message"); {
	case kind.Is("user", "assistant") && message.Has("content"):
		t.message(message, speakers[kind.Text()])
		// One reply is spread over lines, a block on each, with results between them.
		reply := message.Get("id").Text()
		for i := range t.events {
			e := &t.events[i]
			if !e.hosted {
				e.turn = reply
			}
			if e.spent != nil {
				e.spent.reply = reply
			}
		}
	case kind.Is("system") && v.Get("subtype").Is("init"):
		t.model = modelOf(v)
		t.offer(v.Get("tools"))
		if _, listed := t.tools["Task"]; listed { // listed under its old name, called by its new
			t.tools["Agent"] = nil
		}
	case kind.Is("result") && v.Has("total_cost_usd", "num_turns"):
		t.output, t.dollars = v.Get("structured_output", "result").JSON(), number(v.Get("total_cost_usd"))
		for counts := range v.Get("modelUsage").Children() {
			u := cmp.Or(tokens(counts), &Usage{})
			u.Model = string(counts.Key())
			t.usage = append(t.usage, *u)
		}
		if u := tokens(v.Get("usage")); u != nil && t.usage == nil {
			t.usage = []Usage{*u}
		}
	default:
		return false
	}
	t.format, t.bare = "claude-code", false
	t.uuid, t.parent = v.Get("uuid").Text(), v.Get("parentUuid", "logicalParentUuid").Text()
	t.identify(v)
	if t.session == "default" { // what the Agent SDK sends before it has learnt the id
		t.session = ""
	}
	t.stamp(0, timeOf(v))
	return true
}
