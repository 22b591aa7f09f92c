package golden

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/glob"
	"github.com/agentkit/agentkit/internal/text/nearest"
)

// callees are the tools and handoffs that are known to exist.
type callees []callee

// seen lists what the runs called, and then what they or the targets only offer.
func (c *Checker) seen() (all callees) {
	for tool := range c.roles {
		all = append(all, tool)
	}
	slices.SortFunc(all, func(a, b callee) int { return strings.Compare(a.name, b.name) })
	for _, name := range slices.Concat(jsonval.Keys(c.offered), jsonval.Keys(c.schemas.targets)) {
		// A model is offered a handoff as if it were a tool.
		if c.roles[callee{name, true}] == nil {
			all = append(all, callee{name: name})
		}
	}
	return all
}

// unseen lists the rule's names that match none of the callees.
func (r *rule) unseen(seen callees) []string {
	var names []string
	for _, s := range slices.Concat(r.tools, r.except, r.needs, r.followedBy, r.notAfter) {
		for _, pattern := range s.patterns {
			known := slices.ContainsFunc(seen, func(tool callee) bool { return tool.matches(pattern) })
			if pattern != "*" && !known && !slices.Contains(names, pattern) {
				names = append(names, pattern)
			}
		}
	}
	return names
}

// hint says what a pattern that matches nothing may have meant, after a semicolon, or returns "".
func (seen callees) hint(pattern string) string {
	var names []string
	for _, tool := range seen {
		if tool.handoff && glob.Match(pattern, tool.name) {
			return "; a rule counts a handoff only by its exact name, such as " + tool.name
		}
		names = append(names, tool.name)
	}
	near := nearest.Name(strings.Trim(pattern, "*"), names)
	if near == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %s?", near)
}
