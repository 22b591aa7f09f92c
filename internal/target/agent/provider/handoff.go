package provider

import (
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonindex"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/tool"
)

// ADKHandoff is the tool through which ADK makes all its handoffs.
const ADKHandoff = "transfer_to_agent"

// handoffDescriptions start the descriptions that frameworks give their handoffs: those of the
// OpenAI Agents SDK, LangGraph's supervisor and swarm, and AutoGen.
var handoffDescriptions = []string{"Handoff to the ", "Ask agent '", "Handoff to "}

// IsHandoff reports whether a framework has made the tool to hand over to another agent. The
// name alone cannot tell: transfer_to_savings moves money.
func IsHandoff(t tool.Tool) bool {
	for _, start := range handoffDescriptions {
		if strings.HasPrefix(t.Description, start) {
			return true
		}
	}
	return t.Name == ADKHandoff && jsonindex.Parse(t.InputSchema).Get("properties").Has("agent_name")
}

// Agents lists those that ADK's one handoff tool can hand over to. It is nil for any other tool.
func Agents(t tool.Tool) (names []string) {
	if t.Name != ADKHandoff {
		return nil
	}
	for name := range jsonindex.Parse(t.InputSchema).Get("properties").Get("agent_name").Get("enum").Children() {
		names = append(names, name.Text())
	}
	return names
}

var agentInPrompt = lazy.Regexp(`(?:Agent name: |[Yy]our parent agent is )([\pL\pN_]+)`)

// nameAgents gives ADK's handoff tool the names of the agents, where an older ADK has them only in the prompt.
func (r *Request) nameAgents(prompt string) {
	for i, t := range r.Tools {
		if t.Name != ADKHandoff || Agents(t) != nil {
			continue
		}
		var names []any
		for _, match := range agentInPrompt().FindAllStringSubmatch(prompt, -1) {
			names = append(names, match[1])
		}
		schema, _ := jsonval.Decode(t.InputSchema)
		if names != nil && IsHandoff(t) {
			r.Tools[i].InputSchema = jsonval.Encode(jsonval.With(schema, jsonval.Path{"properties", "agent_name", "enum"}, slices.Compact(names)))
		}
	}
}
