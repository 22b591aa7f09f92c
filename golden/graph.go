package golden

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// findCycle looks for tools that need each other. A glob in needs stands for the
// tools that it matches, so a rule whose tool covers it applies to it.
func (rs *Rules) findCycle() error {
	done := map[string]bool{}
	var visit func(path []string) error
	visit = func(path []string) error {
		tool := path[len(path)-1]
		for i, r := range rs.rules {
			for _, need := range r.needs {
				for _, next := range need.patterns {
					if done[next] || !r.asks(callee{name: tool}, need) {
						continue
					}
					if at := slices.Index(path, next); at >= 0 {
						return &RuleError{i, fmt.Errorf("the needs form a cycle, so none of these can be called first: %s; remove one, or list a tool under except",
							strings.Join(append(slices.Clone(path[at:]), next), " needs "))}
					}
					if err := visit(append(path, next)); err != nil {
						return err
					}
				}
			}
		}
		done[tool] = true
		return nil
	}
	for _, r := range rs.rules {
		for _, need := range r.needs {
			for _, tool := range need.patterns {
				if err := visit([]string{tool}); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// Mermaid draws the needs as a flowchart: an arrow leads from what comes first.
func (rs *Rules) Mermaid() string {
	var nodes, edges []string
	ids := map[string]string{}
	id := func(label, open, shut string) string {
		if ids[open+label] == "" {
			ids[open+label] = fmt.Sprint("n", len(ids)+1)
			nodes = append(nodes, ids[open+label]+open+mermaidText(label)+shut)
		}
		return ids[open+label]
	}
	edge := func(text string) {
		if !slices.Contains(edges, text) {
			edges = append(edges, text)
		}
	}
	node := func(s set, suffix string) string {
		if slices.Equal(s.patterns, []string{s.name}) {
			return id(s.name+suffix, "[", "]")
		}
		group := id(s.name+suffix, "{{", "}}")
		for _, member := range s.patterns {
			edge(id(member, "[", "]") + " -. any one .-> " + group)
		}
		return group
	}
	for _, r := range rs.rules {
		arrow, except := " --> ", ""
		if len(r.Same) > 0 {
			arrow = " -->|" + mermaidText("same "+strings.Join(r.Same, ", ")) + "| "
		}
		if len(r.Except) > 0 {
			except = " except " + strings.Join(r.Except, ", ")
		}
		for _, need := range r.needs {
			for _, tool := range r.tools {
				if tool.name != need.name {
					edge(node(need, "") + arrow + node(tool, except))
				}
			}
		}
	}
	return strings.Join(slices.Concat([]string{"flowchart TD"}, nodes, edges), "\n    ") + "\n"
}

// mermaidText quotes a label so that it stays text.
func mermaidText(label string) string {
	var b strings.Builder
	for _, r := range label {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" _-.,*", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return `"` + b.String() + `"`
}
