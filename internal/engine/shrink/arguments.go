package shrink

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/json/jsonval"
)

// A call is one step whose arguments are being shrunk.
type call struct {
	*Shrinker
	g       *generate.Generator
	inSetup bool
	index   int
	args    any
	tried   map[uint64]bool
}

func (s *Shrinker) shrinkArguments(inSetup bool, index int) {
	steps := s.c.Steps
	if inSetup {
		steps = s.c.Setup
	}
	// Parallel calls, and a control of another length, would have to shrink in step.
	inStep := len(s.c.Control) == 0 && !s.c.Last().Parallel || len(s.c.Control) == 1 && len(s.c.Steps) == 1
	if !inSetup && !inStep {
		return
	}
	step := steps[index]
	c := call{s, s.Generator(step.Tool), inSetup, index, generate.ArgsOf(step.Call), map[uint64]bool{}}
	c.prune()
	if !s.KeepSizes {
		c.reduce()
	}
}

// set changes the value at path, or takes it out if v is absent. The control gets the same
// change where it has the same value, so that it still differs in the one place alone.
func (c *call) set(path jsonval.Path, v any) bool {
	edit := func(args any) any {
		if v == (generate.Absent{}) {
			return jsonval.Without(args, path)
		}
		return jsonval.With(args, path, v)
	}
	args := edit(c.args)
	in, safe := c.g.Input(args, generate.Odd)
	key := generate.Hash(in.Arguments)
	if !safe || c.tried[key] || jsonval.Equal(args, c.args) || len(c.g.Violations(args)) > len(c.g.Violations(c.args)) {
		return false
	}
	c.tried[key] = true
	control := c.c.Control
	if !c.inSetup && len(control) == 1 {
		ours, _ := jsonval.Get(c.args, path)
		theirs, has := jsonval.Get(control[0].Args(), path)
		edited, safe := c.g.Input(edit(control[0].Args()), generate.Odd)
		if !has || !safe || !jsonval.Equal(ours, theirs) {
			return false
		}
		control = withArguments(control, 0, edited.Arguments)
	}
	accepted := c.try(func(smaller *runner.Case) {
		if c.inSetup {
			smaller.Setup = withArguments(smaller.Setup, c.index, in.Arguments)
			return
		}
		smaller.Steps, smaller.Control = withArguments(smaller.Steps, c.index, in.Arguments), control
		smaller.Invalid = smaller.Invalid && (len(smaller.Steps) > 1 || !c.g.Valid(args))
	})
	if accepted {
		c.args = args
	}
	return accepted
}

func withArguments(steps []runner.Step, i int, arguments []byte) []runner.Step {
	steps = slices.Clone(steps)
	steps[i].Arguments = arguments
	return steps
}

// prune takes out what has no part in the fault, and puts the working values back where
// any value will do.
func (c *call) prune() {
	if _, isObject := c.args.(map[string]any); !isObject && !c.set(nil, map[string]any{}) {
		return
	}
	c.each(func(path jsonval.Path, v any) {
		parent, _ := jsonval.Get(c.args, path[:len(path)-1])
		list, inList := parent.([]any)
		if (!inList || len(list) > 1 && len(list) <= 8) && c.set(path, generate.Absent{}) {
			return
		}
		// A marker is what a check looks for, so it stays as it is.
		text, _ := v.(string)
		isSought := !c.inSetup && c.c.Stateful && generate.HasMarker(text) && (c.c.Values != nil || c.c.Fields != nil)
		if isSought {
			return
		}
		working, has := jsonval.Get(c.g.Working, path)
		restored := has && c.set(path, working)
		if !restored && generate.HasMarker(text) {
			c.set(path, safety.Word)
		}
	})
	for _, d := range generate.Differences(c.g.Working, c.args) {
		if d.Is == (generate.Absent{}) && !c.g.Valid(c.args) {
			c.set(d.Path, d.Was)
		}
	}
}

// each visits what the arguments hold, and starts over whenever they have changed.
func (c *call) each(visit func(jsonval.Path, any)) {
	for changed := true; changed; {
		before := c.args
		changed = false
		jsonval.Walk(before, 8, func(path jsonval.Path, v any) {
			if !changed && len(path) > 0 {
				visit(path, v)
				changed = !jsonval.Equal(before, c.args)
			}
		})
	}
}

// reduce cuts down the long strings, the long lists and the large numbers.
func (c *call) reduce() {
	c.each(func(path jsonval.Path, v any) {
		if working, _ := jsonval.Get(c.g.Working, path); jsonval.Equal(working, v) {
			return
		}
		switch v := v.(type) {
		case []any:
			least(int64(len(v)), func(n int64) bool { return c.set(path, v[:n]) })
		case string:
			runes := []rune(v)
			isFree := len(c.g.Node(c.args, path).Enum) == 0 && !json.Valid([]byte(v)) && !generate.HasMarker(v) && !safety.InScratch(v)
			if isFree && len(runes) > 20 {
				least(int64(len(runes)), func(n int64) bool { return c.set(path, string(runes[:n])) })
			}
		case json.Number:
			if n, err := strconv.ParseInt(v.String(), 10, 32); err == nil && !generate.Identifies(path.Name()) {
				sign := int64(cmp.Compare(n, 0))
				least(sign*n, func(n int64) bool { return c.set(path, jsonval.Int(int(sign*n))) })
			}
		}
	})
}

// least searches for the smallest size under known at which fails holds. It starts
// from below, since a call that passes is cheap and one that fails may cost a restart.
func least(known int64, fails func(int64) bool) {
	low := int64(0)
	for n := int64(1); n < known; n *= 4 {
		if fails(n) {
			known = n
		} else {
			low = n
		}
	}
	for known-low > 1 {
		if mid := low + (known-low)/2; fails(mid) {
			known = mid
		} else {
			low = mid
		}
	}
}
