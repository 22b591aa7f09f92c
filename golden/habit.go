package golden

import (
	"math/big"
	"math/bits"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/trace"
)

// A habit is what came before the calls to one tool, over all runs.
type habit struct {
	runs  []int // that call the tool, as positions in Inferrer.places
	calls int
	after map[edge]*support
}

// An edge is an earlier successful call, with an equal argument if same is not "".
type edge struct{ tool, same string }

// A support counts the runs in which every call to a tool had one edge.
type support struct {
	runs big.Int // has a bit for each of the habit's runs
	kept int
	// luck adds up, over those runs, how likely the edge is if the run's calls come in a random order.
	luck float64
	// values has some different values of the argument. An equal value means little if there are few.
	values []string
}

const maxValues = 20

// An argument is a name with its value. Every call has the zero argument.
type argument struct{ name, value string }

// plainArguments returns the texts and numbers that a rule can name under same.
func plainArguments(recorded trace.Call) []argument {
	all := []argument{{}}
	c := call{Call: recorded}
	args, _ := c.args().(map[string]any)
	for name, v := range args {
		kind := jsonval.Type(v)
		nameable := name != "" && !strings.Contains(name, ".")
		if nameable && (kind == "string" || kind == "number") {
			all = append(all, argument{name, canonical(v)})
		}
	}
	return all
}

// A usage sums up the calls of one run that share a tool and an argument.
type usage struct {
	calls, firstBegin   int
	succeeded, firstEnd int // firstEnd is that of a call that succeeded
}

// usages holds a run's calls by argument, and then by tool.
type usages map[argument]map[string]usage

func usagesOf(run *trace.Run) usages {
	all := usages{}
	for _, c := range run.Calls {
		if !c.Happened() {
			continue
		}
		for _, arg := range plainArguments(c) {
			if all[arg] == nil {
				all[arg] = map[string]usage{}
			}
			all[arg][c.Tool] = all[arg][c.Tool].with(c)
		}
	}
	return all
}

func (u usage) with(c trace.Call) usage {
	if u.calls == 0 {
		u.firstBegin = c.Begin
	}
	u.calls++
	if c.Outcome != trace.OK {
		return u
	}
	if u.succeeded == 0 || c.End < u.firstEnd {
		u.firstEnd = c.End
	}
	u.succeeded++
	return u
}

// An observation is what one run shows of an edge.
type observation struct {
	calls  int // that had the edge
	luck   float64
	values []string
}

// edges returns, by tool, the edges that any of its calls had.
func (all usages) edges() map[string]map[edge]*observation {
	found := map[string]map[edge]*observation{}
	for tool := range all[argument{}] {
		found[tool] = map[edge]*observation{}
	}
	for arg, byTool := range all {
		for tool, later := range byTool {
			for other, earlier := range byTool {
				precedes := earlier.succeeded > 0 && earlier.firstEnd < later.firstBegin
				if !precedes || other == tool {
					continue
				}
				e := edge{other, arg.name}
				if found[tool][e] == nil {
					found[tool][e] = &observation{luck: 1}
				}
				seen := found[tool][e]
				seen.calls += later.calls
				seen.luck *= float64(earlier.succeeded) / float64(earlier.succeeded+later.calls)
				seen.values = append(seen.values, arg.value)
			}
		}
	}
	return found
}

// note takes in a run that calls the tool so many times.
func (h *habit) note(run, calls int, edges map[edge]*observation) {
	for e, seen := range edges {
		if seen.calls < calls {
			continue
		}
		s := h.after[e]
		if s == nil {
			s = &support{}
			h.after[edge{strings.Clone(e.tool), strings.Clone(e.same)}] = s
		}
		s.runs.SetBit(&s.runs, len(h.runs), 1)
		s.kept++
		s.luck += seen.luck
		for _, value := range seen.values {
			if len(s.values) < maxValues && !slices.Contains(s.values, value) {
				s.values = append(s.values, value)
			}
		}
	}
	h.runs = append(h.runs, run)
	h.calls += calls
}

// afterAny returns the support for one of the tools coming first.
func (h *habit) afterAny(tools []string) *support {
	s := &support{}
	for _, tool := range tools {
		one := h.after[edge{tool: tool}]
		if one != nil {
			s.runs.Or(&s.runs, &one.runs)
			s.luck += one.luck
		}
	}
	for _, word := range s.runs.Bits() {
		s.kept += bits.OnesCount(uint(word))
	}
	return s
}

// breakers returns the runs that call the tool without the support's edge.
func (h *habit) breakers(s *support) (runs []int) {
	for i, run := range h.runs {
		if s.runs.Bit(i) == 0 {
			runs = append(runs, run)
		}
	}
	return runs
}
