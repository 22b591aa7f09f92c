package record

import (
	"encoding/json"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/trace"
)

// handoffTools are the tools through which a framework makes all its handoffs, each with
// the argument that names the next agent.
var handoffTools = map[string]string{
	"transfer_to_agent": "agent_name", // ADK
	"handoff":           "to_agent",   // LlamaIndex
}

// WithHandoffs adds a handoff named transfer_to_AGENT after each call to a tool that takes
// the next agent as an argument. A snapshot keeps no values, so without it all the handoffs
// of such a framework would look the same. The call itself stays an ordinary one.
func WithHandoffs(calls []trace.Call) []trace.Call {
	all := make([]trace.Call, 0, len(calls))
	for _, c := range calls {
		all = append(all, c)
		agent := nextAgent(c)
		if agent == "" {
			continue
		}
		handoff := c
		handoff.Tool = "transfer_to_" + agent
		handoff.HandledAs = trace.Handoff
		handoff.Arguments = json.RawMessage("{}")
		handoff.Result = nil
		all = append(all, handoff)
	}
	return all
}

// nextAgent names the agent that a call handed over to, or returns "".
func nextAgent(c trace.Call) string {
	argument, known := handoffTools[c.Tool]
	if !known || !c.Happened() || c.Outcome == trace.Error {
		return ""
	}
	decoded, _ := jsonval.Decode(c.Arguments)
	arguments, _ := decoded.(map[string]any)
	agent, _ := arguments[argument].(string)
	return agent
}
