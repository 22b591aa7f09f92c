package provider

import (
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonindex"
	"github.com/agentkit/agentkit/tool"
)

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
	return len(Agents(t)) > 0
}

// Agents lists those that ADK's one handoff tool can hand over to. It is nil for any other tool.
func Agents(t tool.Tool) (names []string) {
	if t.Name != "transfer_to_agent" {
		return nil
	}
	for name := range jsonindex.Parse(t.InputSchema).Get("properties").Get("agent_name").Get("enum").Children() {
		names = append(names, name.Text())
	}
	return names
}
