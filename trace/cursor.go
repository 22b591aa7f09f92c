package trace

import "strings"

const cursorCLI = "cursor"

// cursorEvent reads the start or the end of a call in the stream-json of Cursor's CLI.
// Its other lines are those of Claude Code.
func cursorEvent(t *thread, v value) bool {
	if !v.Get("type").Is("tool_call") || !v.Get("subtype").Is("started", "completed") {
		return false
	}
	for c := range v.Get("tool_call").Children() {
		name, isBuiltIn := strings.CutSuffix(string(c.Key()), "ToolCall")
		if !isBuiltIn && name != "function" {
			continue
		}
		args := c.Get("args", "arguments")
		switch name {
		case "function":
			name = c.Get("name").Text()
		case "mcp":
			name, args = args.Get("toolName", "name").Text(), args.Get("args")
		}
		e := t.call(cursorCLI, v.Get("call_id"), name, arguments(args))
		e.update = true
		// The result has one member, which is named for the outcome.
		if result := c.Get("result"); result.Exists() {
			e.settle(result.Get("success").Or(result).JSON(), !result.Has("success"))
		}
		t.format = cursorCLI
		t.identify(v)
		return true
	}
	return false
}
