package trace

import (
	"strings"

	"github.com/agentkit/agentkit/internal/text/lazy"
)

// sweAgentRun reads a trajectory of SWE-agent or mini-swe-agent whose model wrote its
// actions as text. One with function calls is read from its messages, like any chat.
func sweAgentRun(t *thread, v value) bool {
	steps := v.Get("trajectory")
	mini := strings.HasPrefix(v.Get("trajectory_format").Text(), "mini-swe-agent")
	if !mini && (!steps.First().Get("action").IsString() || !v.Has("history", "environment")) {
		return false
	}
	for message := range v.Get("history", "messages").Children() {
		if message.Get("tool_calls").Truthy() || message.Has("output") {
			return false
		}
	}
	t.format, t.complete = "swe-agent", true
	t.identify(v)
	for step := range steps.Children() {
		action := strings.TrimSpace(step.Get("action").Text())
		if action == "" {
			continue
		}
		tool := strings.Fields(action)[0]
		t.call(t.format, value{}, tool, quoted(strings.TrimSpace(action[len(tool):])))
		t.result(value{}, value{}, step.Get("observation").JSON(), false)
	}
	if mini {
		miniSWEAgentMessages(t, v.Get("messages"))
	}
	return true
}

var (
	fencedCommand = lazy.Regexp("(?s)```(?:bash|mswea_bash_command)\\s*\n(.*?)\n```")
	failedCommand = lazy.Regexp(`<returncode>-?[1-9]|timed out and has been killed`)
)

func miniSWEAgentMessages(t *thread, messages value) {
	for message := range messages.Children() {
		text := message.Get("content")
		text = text.First().Get("text").Or(text)
		if !message.Get("role").Is("assistant") {
			if len(t.open) > 0 {
				t.result(value{}, value{}, text.JSON(), failedCommand().Match(text.Word()))
			}
			continue
		}
		// The agent runs a command only if the message has exactly one.
		if commands := fencedCommand().FindAllStringSubmatch(text.Text(), 2); len(commands) == 1 {
			t.call(t.format, value{}, "bash", []byte(`{"command":`+string(quoted(commands[0][1]))+`}`))
		}
	}
}
