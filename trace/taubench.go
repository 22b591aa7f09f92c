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
	for v := range messages.Children() {
		known := len(t.events)
		m, isPlain := readPlainMessage(v)
		switch {
		case !isPlain:
			if !chatMessage(t, v) {
				t.read(v)
			}
		case m.who == tool:
			t.result(m.callID, m.name, m.content.JSON(), false)
		case m.calls.Truthy():
			t.plainCalls(m.calls)
		case m.who == model && m.content.Truthy():
			answer = m.content
		case m.who == user && (known == 0 || len(t.open) > 0):
			t.userText(m.content)
		}
		if len(t.events) > known && t.last().kind != prompted {
			answer = value{}
		}
	}
	t.say(answer)
	t.format, t.name, t.complete, t.bare = tauBench, taskName(v), true, false
	return true
}

// A plainMessage is a message of OpenAI's Chat API with only its usual members. It
// is read in one pass, where any other is tried against every format.
type plainMessage struct {
	who                          speaker
	content, calls, callID, name value
}

func readPlainMessage(v value) (m plainMessage, isPlain bool) {
	for member := range v.Children() {
		switch string(member.Key()) {
		case "role":
			m.who = speakers[string(member.Word())]
		case "content":
			m.content = member
		case "tool_calls":
			m.calls = member
		case "tool_call_id":
			m.callID = member
		case "name":
			m.name = member
		default:
			if member.Truthy() {
				return m, false
			}
		}
	}
	switch {
	case m.calls.Truthy():
		isText := m.content.IsString() || !m.content.Truthy()
		return m, m.who == model && isText && areFunctionCalls(m.calls)
	case m.who == tool:
		return m, m.content.IsString() && m.callID.IsString()
	}
	return m, m.who != nobody && m.content.IsString()
}

func areFunctionCalls(calls value) bool {
	for c := range calls.Children() {
		function := c.Get("function")
		if !function.Has("name") || !function.Has("arguments") {
			return false
		}
	}
	return calls.IsArray()
}

// plainCalls adds the calls of one message, as one batch.
func (t *thread) plainCalls(calls value) {
	from := len(t.calls)
	t.batching = false
	for c := range calls.Children() {
		chatPart(t, c)
	}
	for n := from; n < len(t.calls); n++ {
		t.nth(n).turn = ""
	}
}

func taskName(v value) string {
	name := "task " + v.Get("task_id").Text()
	if trial := v.Get("trial"); trial.Truthy() {
		name += " trial " + trial.Text()
	}
	return name
}
