package golden

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/glob"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/trace"
)

// An Inferrer proposes the needs that hold over a set of good runs. The zero
// value is ready for use.
type Inferrer struct {
	runs    int
	tools   map[string]*habit
	openers map[string]bool // tools that were the first to succeed in some run
}

// A habit is what held for every call to one tool so far.
type habit struct {
	runs, calls int
	after       map[edge]bool
	// values has up to two values of each argument: an equal value means nothing
	// if there only ever is one.
	values map[string][]string
	// preceded has, for each different history, the tools that had succeeded.
	preceded map[string][]string
}

// An edge is an earlier successful call, with an equal argument if same is not "".
type edge struct{ tool, same string }

// Add takes in one run.
func (in *Inferrer) Add(run *trace.Run) {
	if in.runs++; in.tools == nil {
		in.tools, in.openers = map[string]*habit{}, map[string]bool{}
	}
	ended := map[edge]map[string]int{} // by value: when the first such call had succeeded
	counted := map[string]bool{}
	for _, recorded := range run.Calls {
		c := call{Call: recorded}
		values := map[string]string{"": ""}
		args, _ := c.args().(map[string]any)
		for name, v := range args {
			if t := jsonval.Type(v); (t == "string" || t == "number") && name != "" && !strings.Contains(name, ".") {
				values[name] = canonical(v)
			}
		}
		holds := map[edge]bool{}
		var earlier []string
		for e, byValue := range ended {
			value, has := values[e.same]
			if end, ok := byValue[value]; has && ok && end < c.Begin && e.tool != c.Tool {
				if holds[e] = true; e.same == "" {
					earlier = append(earlier, e.tool)
				}
			}
		}
		h := in.tools[c.Tool]
		if h == nil {
			h = &habit{after: holds, values: map[string][]string{}, preceded: map[string][]string{}}
			in.tools[strings.Clone(c.Tool)] = h
		}
		h.note(holds, values, earlier)
		if !counted[c.Tool] {
			h.runs, counted[c.Tool] = h.runs+1, true
		}
		if c.Outcome != trace.OK {
			continue
		}
		if len(earlier) == 0 {
			in.openers[strings.Clone(c.Tool)] = true
		}
		for name, value := range values {
			e := edge{strings.Clone(c.Tool), name}
			if ended[e] == nil {
				ended[e] = map[string]int{}
			}
			if end, ok := ended[e][value]; !ok || c.End < end {
				ended[e][value] = c.End
			}
		}
	}
}

// maxHistories bounds the memory of one tool. Past it, no choice of tools is proposed.
const maxHistories = 5000

func (h *habit) note(holds map[edge]bool, values map[string]string, earlier []string) {
	h.calls++
	maps.DeleteFunc(h.after, func(e edge, _ bool) bool { return !holds[e] })
	for e := range h.after {
		if seen := h.values[e.same]; len(seen) < 2 && !slices.Contains(seen, values[e.same]) {
			h.values[e.same] = append(seen, values[e.same])
		}
	}
	if slices.Sort(earlier); len(h.preceded) < maxHistories {
		h.preceded[strings.Join(earlier, "\n")] = earlier
	}
}

// either reports whether one of two tools, but neither alone, always came first.
func (h *habit) either(a, b string) bool {
	for _, earlier := range h.preceded {
		if !slices.Contains(earlier, a) && !slices.Contains(earlier, b) {
			return false
		}
	}
	return len(h.preceded) < maxHistories && !h.after[edge{tool: a}] && !h.after[edge{tool: b}]
}

// entrance finds the two tools, such as two ways to log in, of which either one
// opens the way to the most others.
func (in *Inferrer) entrance(names []string) (pair, opens []string) {
	openers := jsonval.Keys(in.openers)
	for i, a := range openers {
		for _, b := range openers[i+1:] {
			behind := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == a || name == b || !in.tools[name].either(a, b) })
			if len(behind) > len(opens) {
				pair, opens = []string{a, b}, behind
			}
		}
	}
	return pair, opens
}

// YAML returns the proposal as a golden section, each rule with its support. It
// leaves out a need that follows from the others, and one seen in a single run of several.
func (in *Inferrer) YAML() (text string, rules int) {
	names := slices.DeleteFunc(jsonval.Keys(in.tools), func(name string) bool { return in.tools[name].runs < min(2, in.runs) })
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(in.tools[b].runs, in.tools[a].runs) })
	pair, opens := in.entrance(names)
	group := "first_step"
	for in.tools[group] != nil {
		group += "_"
	}
	needs := func(tool, other string) bool {
		return slices.Contains(names, tool) && (in.tools[tool].after[edge{tool: other}] || other == group && slices.Contains(opens, tool))
	}

	var b strings.Builder
	grouped := false
	for _, name := range names {
		h := in.tools[name]
		before := slices.DeleteFunc(append(jsonval.Keys(in.tools), group), func(other string) bool { return !needs(name, other) })
		for _, other := range before {
			var same []string
			for e := range h.after {
				if e.tool == other && e.same != "" && len(h.values[e.same]) > 1 {
					same = append(same, e.same)
				}
			}
			// Two arguments may each have matched a different call, so only one is safe to ask for.
			slices.Sort(same)
			implied := slices.ContainsFunc(before, func(via string) bool { return via != group && needs(via, other) })
			if implied && same == nil {
				continue
			}
			rules, grouped = rules+1, grouped || other == group
			fmt.Fprintf(&b, "    - {tool: %s, needs: [%s]", scalar(glob.Quote(name)), scalar(glob.Quote(other)))
			if same != nil {
				fmt.Fprintf(&b, ", same: [%s]", scalar(same[0]))
			}
			fmt.Fprintf(&b, "} # support: %d of %d runs, %d calls\n", h.runs, in.runs, h.calls)
		}
	}
	head := "# Each rule held in every run that calls its tool. Keep those that you mean: a habit is not yet a rule.\ngolden:\n"
	if grouped {
		head += fmt.Sprintf("  groups:\n    %s: [%s, %s]\n", group, scalar(glob.Quote(pair[0])), scalar(glob.Quote(pair[1])))
	}
	return head + "  rules:\n" + b.String(), rules
}

var (
	word    = lazy.Regexp(`^[A-Za-z_][\w.-]*$`)
	keyword = lazy.Regexp(`(?i)^(?:true|false|yes|no|on|off|null)$`)
)

// scalar writes text for YAML, in quotes unless it is a plain word.
func scalar(text string) string {
	if word().MatchString(text) && !keyword().MatchString(text) {
		return text
	}
	return fmt.Sprintf("%+q", text)
}
