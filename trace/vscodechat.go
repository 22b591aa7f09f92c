package trace

// vsCodeChat reads a session of Copilot Chat, as VS Code stores or exports it.
func vsCodeChat(t *thread, v value) bool {
	requests := v.Get("requests")
	if !requests.First().Has("requestId") || !v.Has("responderUsername") {
		return false
	}
	// The session is not complete, because later lines of its file may add to it.
	t.format, t.listed = "vscode-chat", true
	for request := range requests.Children() {
		t.prompt(request.Get("message").Get("text"))
		t.model = modelOf(request)
		metadata := request.Get("result").Get("metadata")
		for round := range metadata.Get("toolCallRounds").Children() {
			t.say(round.Get("response"))
			t.batching = false
			for c := range round.Get("toolCalls").Children() {
				e := t.call(t.format, c.Get("id"), c.Get("name").Text(), arguments(c.Get("arguments")))
				e.turn = ""
				result := metadata.Get("toolCallResults").Get(c.Get("id").Text())
				if result.Exists() {
					e.settle(result.Get("content").JSON(), false)
				}
			}
		}
	}
	return true
}
