package agent

import (
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/target/agent/provider"
	"github.com/agentkit/agentkit/tool"
)

// A stage is one set of tools that an agent offers, as each of the agents behind its handoffs has.
type stage struct {
	tools []tool.Tool
	ways  []way // out of it
	// untried are the answers that may lead to another stage. The zero Call is a plain text.
	untried []tool.Call
}

// A way is an answer that leads to another stage. The zero Call is a plain text.
type way struct {
	tool.Call
	to string
}

// stageOf names the stage of a request.
func stageOf(r *provider.Request) string {
	var names []string
	for _, t := range r.Tools {
		names = append(names, t.Name+strings.Join(provider.Agents(t), " "))
	}
	slices.Sort(names)
	return strings.Join(names, "\n")
}

func (s *stage) offers(name string) bool {
	return slices.ContainsFunc(s.tools, func(t tool.Tool) bool { return t.Name == name })
}

// stages holds those of one agent, by name.
type stages map[string]*stage

// route returns the fewest ways from a stage to one that is wanted. ok is false if there are none.
func (all stages) route(from string, wanted func(*stage) bool) (_ []way, ok bool) {
	routes := map[string][]way{from: nil}
	for queue := []string{from}; len(queue) > 0; queue = queue[1:] {
		s := all[queue[0]]
		if s == nil {
			continue
		}
		if wanted(s) {
			return routes[queue[0]], true
		}
		for _, w := range s.ways {
			if _, seen := routes[w.to]; !seen {
				routes[w.to] = append(slices.Clip(routes[queue[0]]), w)
				queue = append(queue, w.to)
			}
		}
	}
	return nil, false
}
