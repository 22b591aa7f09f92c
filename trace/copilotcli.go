package trace

const copilotCLI = "copilot-cli"

// copilotCLIEvent reads an event of a session of GitHub's Copilot CLI.
func copilotCLIEvent(t *thread, v value) bool {
	data := v.Get("data")
	switch kind := v.Get("type"); {
	case !data.IsObject():
		return false
	case kind.Is("session.start"):
		t.identify(data)
	case kind.Is("user.message") && data.Has("content"):
		t.prompt(data.Get("content"))
	case kind.Is("assistant.message") && data.Has("content", "toolRequests"):
		t.say(data.Get("content"))
		for c := range data.Get("toolRequests").Children() {
			t.call(copilotCLI, c.Get("toolCallId"), c.Get("name").Text(), arguments(c.Get("arguments"))).turn = ""
		}
	case kind.Is("tool.execution_start") && data.Has("toolCallId"):
		t.call(copilotCLI, data.Get("toolCallId"), data.Get("toolName").Text(), arguments(data.Get("arguments")))
	case kind.Is("tool.execution_complete") && data.Has("toolCallId"):
		result := data.Get("result").Get("content").Or(data.Get("error").Get("message"))
		t.result(data.Get("toolCallId"), value{}, result.JSON(), flagged(data))
	default:
		return false
	}
	t.format, t.model, t.resumes = copilotCLI, modelOf(data), true
	t.stamp(0, timeOf(v))
	return true
}
