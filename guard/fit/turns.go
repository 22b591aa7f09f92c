package fit

import (
	"slices"

	"github.com/agentkit/agentkit/internal/json/jsonindex"
)

// links returns the ids of the tool calls that a message makes, and of those that it answers.
func links(m jsonindex.Value) (calls, answers []string) {
	for call := range m.Get("tool_calls").Children() {
		calls = append(calls, call.Get("id").Text())
	}
	switch {
	case m.Has("function_call"):
		calls = append(calls, "")
	case m.Get("role").Is("tool", "function"):
		answers = append(answers, m.Get("tool_call_id").Text())
	case m.Has("call_id") && m.Has("output"): // the Responses API
		answers = append(answers, m.Get("call_id").Text())
	case m.Has("call_id"):
		calls = append(calls, m.Get("call_id").Text())
	}
	for block := range m.Get("content").Children() {
		if block.Get("type").Is("tool_use", "server_tool_use", "mcp_tool_use") {
			calls = append(calls, block.Get("id").Text())
		} else if block.Has("tool_use_id") {
			answers = append(answers, block.Get("tool_use_id").Text())
		}
	}
	return calls, answers
}

// expendable returns the groups of messages that may go, in the order in which they are
// to: the earlier turns, each whole, and then the steps of the last turn but its last.
func expendable(messages []jsonindex.Value, middle bool) [][]int {
	// tied says that a message cannot be parted from the one before it.
	tied, made := make([]bool, len(messages)), map[string]int{}
	for i, m := range messages {
		calls, answers := links(m)
		for _, id := range calls {
			made[id] = i
		}
		for _, id := range answers {
			from, known := made[id]
			if !known {
				from = max(i-1, 0)
			}
			for j := i; j > from; j-- {
				tied[j] = true
			}
		}
		// A model's reply may come in several messages, with its reasoning first.
		if i > 0 && fromModel(m) && fromModel(messages[i-1]) {
			tied[i] = true
		}
	}
	var turns, steps [][]int
	asked := false // the steps open with a message of the user's
	for i, m := range messages {
		switch opens := !tied[i] && m.Get("role").Is("user"); {
		case m.Get("role").Is("system", "developer"):
		case opens && steps != nil:
			turns, steps = append(turns, slices.Concat(steps...)), nil
			fallthrough
		case !tied[i] || steps == nil:
			steps, asked = append(steps, []int{i}), asked || opens
		default:
			steps[len(steps)-1] = append(steps[len(steps)-1], i)
		}
	}
	if asked {
		steps = steps[1:]
	}
	steps = steps[:max(0, len(steps)-1)]
	if middle {
		return slices.Concat(outwards(turns), outwards(steps))
	}
	return slices.Concat(turns, steps)
}

func fromModel(m jsonindex.Value) bool {
	return m.Get("role").Is("assistant") || !m.Has("role") && !m.Has("output")
}

// outwards orders groups from the middle to the ends. The first goes last.
func outwards(groups [][]int) (order [][]int) {
	for rest := slices.Clone(groups); len(rest) > 0; rest = slices.Delete(rest, len(rest)/2, len(rest)/2+1) {
		order = append(order, rest[len(rest)/2])
	}
	return order
}
