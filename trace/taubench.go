package trace

// tauBenchRun reads one result of tau-bench. Its "info" lists the calls that were
// expected, so only the trajectory is read.
func tauBenchRun(t *thread, v value) bool {
	messages := v.Get("traj")
	if !messages.IsArray() || !v.Has("task_id") {
		return false
	}
	calls := 0
	for m := range messages.Children() {
		if m.Has("tool_calls") {
			calls++
		}
	}
	t.events, t.calls = make([]event, 0, calls+2), make([]int, 0, calls)
	// Most messages are talk. A whole run needs only its first prompt, the prompts that
	// come between a call and its result, and its last answer.
	var answer value
	for m := range messages.Children() {
		switch who, text := plainTalk(m); {
		case who == model && text.Truthy():
			answer = text
		case who == user && (len(t.events) == 0 || len(t.open) > 0):
			t.userText(text)
		case who == nobody:
			known := len(t.events)
			if !chatMessage(t, m) {
				t.read(m)
			}
			if len(t.events) > known {
				answer = value{}
			}
		}
	}
	t.say(answer)
	t.format, t.name, t.complete, t.bare = tauBench, taskName(v), true, false
	return true
}

// plainTalk returns the speaker and the text of a message that has nothing else, and is
// no result. Of any other message, the speaker is nobody.
func plainTalk(message value) (speaker, value) {
	var role, text value
	for member := range message.Children() {
		switch key := member.Key(); {
		case string(key) == "role":
			role = member
		case string(key) == "content":
			text = member
		case member.Truthy():
			return nobody, value{}
		}
	}
	who := speakers[string(role.Word())]
	if who == tool || !text.IsString() {
		return nobody, value{}
	}
	return who, text
}

func taskName(v value) string {
	name := "task " + v.Get("task_id").Text()
	if trial := v.Get("trial"); trial.Truthy() {
		name += " trial " + trial.Text()
	}
	return name
}
