package trace

const geminiCLI = "gemini-cli"

// geminiCLIRecord reads a message of a Gemini CLI session, another line of its file,
// or an event of `--output-format stream-json`.
func geminiCLIRecord(t *thread, v value) bool {
	switch kind := v.Get("type"); {
	case kind.Is("gemini", "qwen") && v.Has("content", "toolCalls"):
		geminiCLIMessage(t, v)
	case v.Has("projectHash") && v.Has("sessionId") && !v.Has("messages"):
		t.identify(v)
	case v.Has("$set"):
		for message := range v.Get("$set").Get("messages").Children() {
			if message.Get("type").Is("gemini") {
				geminiCLIMessage(t, message)
			}
		}
	case kind.Is("init") && v.Has("session_id") && v.Has("model"):
		t.identify(v)
		t.model = modelOf(v)
	case kind.Is("tool_use") && v.Has("tool_id") && v.Has("tool_name"):
		t.call(geminiCLI, v.Get("tool_id"), v.Get("tool_name").Text(), arguments(v.Get("parameters")))
	case kind.Is("tool_result") && v.Has("tool_id"):
		t.result(v.Get("tool_id"), value{}, v.Get("output").Or(v.Get("error").Get("message")).JSON(), flagged(v))
	case kind.Is("message") && v.Get("role").Is("assistant") && v.Get("delta").Truthy() && v.Get("content").IsString():
		t.say(v.Get("content"))
		t.last().update = true
	case kind.Is("result") && v.Get("stats").Has("input_tokens"):
		u := tokens(v.Get("stats"))
		u.Cached = v.Get("stats").Get("cached").Int()
		t.usage = []Usage{*u}
	default:
		return false
	}
	t.format, t.resumes = geminiCLI, true
	t.stamp(0, timeOf(v))
	return true
}

// geminiCLIMessage reads a message of the model. A session file has it again after each change.
func geminiCLIMessage(t *thread, v value) {
	from := len(t.events)
	t.batching, t.model = false, modelOf(v)
	for part := range v.Get("content").Items() {
		if !part.Get("thought").Truthy() && part.Get("text").Or(part).IsString() {
			t.say(part.Get("text").Or(part))
		}
	}
	for c := range v.Get("toolCalls").Children() {
		e := t.call(geminiCLI, c.Get("id"), c.Get("name").Text(), arguments(c.Get("args")))
		e.turn = v.Get("id").Text()
		result := c.Get("result")
		response := result.First().Get("functionResponse").Get("response")
		if status := c.Get("status"); result.Exists() || status.Is("success", "error", "cancelled") {
			problem := response.Get("error")
			if problem.Is("", "(none)") { // how its shell tool says that there was no error
				problem = value{}
			}
			failed := status.Is("error", "cancelled") || problem.Exists()
			e.settle(problem.Or(response.Get("output")).Or(response).Or(result).JSON(), failed)
		}
	}
	if counts := v.Get("tokens"); counts.Has("input") && len(t.events) > from {
		output := counts.Get("output").Int() + counts.Get("thoughts").Int()
		usage := &Usage{Model: t.model, Input: counts.Get("input").Int(), Cached: counts.Get("cached").Int(), Output: output}
		t.last().spent = &spent{reply: v.Get("id").Text(), usage: usage}
	}
}
