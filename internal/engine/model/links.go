package model

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/json/jsonval"
)

// SmallWorld is the size up to which every tool gets the whole world as its setup.
const SmallWorld = 24

// A source is a place in a tool's results from which other calls take values.
type source struct{ tool, field string }

// link finds which results feed which arguments. It keeps the bindings for those, and
// gives each tool the part of the world that it needs.
func (s *survey) link() {
	takers := map[source][]string{} // as "tool.field"
	note := func(t *Tool, args any) {
		jsonval.Walk(args, 3, func(path jsonval.Path, v any) {
			origin, ok := s.originOf(t, path, v)
			if !ok {
				return
			}
			from := source{origin.Tool, sourceField(origin.At)}
			takers[from] = appendNew(takers[from], t.Name+"."+path.Field())
			t.providers = appendNew(t.providers, origin.Tool)
		})
	}
	for _, t := range s.Tools {
		if t.Working == nil {
			continue
		}
		// A tool that worked on an example may have come before the things that it can work on too.
		g := t.Clone()
		full := g.Full()
		note(t, full)
		for _, path := range generate.Scalars(full) {
			if generate.Identifies(path.Name()) {
				note(t, jsonval.With(full, path, g.Likeliest(full, path)[0]))
			}
		}
	}
	for _, step := range s.World {
		note(s.Tool(step.Tool), step.Args())
	}
	s.World = s.keepBindings(s.World, takers)
	for _, t := range s.Tools {
		if first := s.keepBindings([]runner.Step{t.firstStep}, takers); t.Works && len(first) > 0 {
			t.Gave = first[0].Gave
		}
	}
	for _, t := range s.Tools {
		t.Related = s.related(t)
	}
	for _, t := range s.Tools {
		t.takers, t.Setup = takers, s.setupFor(t)
	}
}

// sourceField names a place in a result, whichever item of a list it is in. In prose
// the place is the word's index.
func sourceField(at jsonval.Path) string { return cmp.Or(at.Field(), "(word)") }

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// originOf returns the result that an argument's value came from. A tool that writes
// has made the thing, so it goes before one that only lists it.
func (s *survey) originOf(t *Tool, path jsonval.Path, v any) (generate.Origin, bool) {
	if kind := jsonval.Type(v); kind != "string" && kind != "number" {
		return generate.Origin{}, false
	}
	origins := slices.DeleteFunc(s.pool.Origins(t.Tool, path.Name(), v), func(o generate.Origin) bool {
		return !s.gives(o, v) || o.Tool == t.Name && !t.Writes()
	})
	if i := slices.IndexFunc(origins, func(o generate.Origin) bool { return !s.Tool(o.Tool).observes }); i >= 0 {
		return origins[i], true
	}
	if len(origins) == 0 {
		return generate.Origin{}, false
	}
	return origins[0], true
}

// gives reports whether a step has a binding for the value.
func (s *survey) gives(origin generate.Origin, v any) bool {
	has := func(step runner.Step) bool {
		return step.Tool == origin.Tool && slices.ContainsFunc(step.Gave, func(b runner.Binding) bool {
			return unquoted(b.Value) == unquoted(jsonval.Encode(v))
		})
	}
	return has(s.Tool(origin.Tool).firstStep) || slices.ContainsFunc(s.World, has)
}

func unquoted(raw json.RawMessage) string { return strings.Trim(string(raw), `"`) }

// keepBindings returns steps with only the bindings that some call takes, and without
// the reads that then have none.
func (m *Model) keepBindings(steps []runner.Step, takers map[source][]string) (kept []runner.Step) {
	for _, step := range steps {
		all := step.Gave
		step.Gave = nil
		for _, b := range all {
			into := takers[source{step.Tool, sourceField(b.At)}]
			if into == nil {
				continue
			}
			if value := unquoted(b.Value); len(value) < 4 || strings.Trim(value, "0123456789") == "" && len(value) < 7 {
				b.Into = into
			}
			step.Gave = append(step.Gave, b)
		}
		t := m.Tool(step.Tool)
		if t != nil && (step.Gave != nil || t.Effect != Reads && !t.observes) {
			kept = append(kept, step)
		}
	}
	return kept
}

// related lists the tools that share a provider of values or a read with t.
func (s *survey) related(t *Tool) (names []string) {
	ties := func(t *Tool) []string { return slices.Concat([]string{t.Name}, t.providers, t.shownBy) }
	own := ties(t)
	for _, other := range s.Tools {
		if slices.ContainsFunc(ties(other), func(name string) bool { return slices.Contains(own, name) }) {
			names = append(names, other.Name)
		}
	}
	return names
}

// setupFor returns the part of the world that t and its related tools work on.
func (s *survey) setupFor(t *Tool) []runner.Step {
	switch {
	case s.r.Target.Persists && !t.onBranch:
		return s.providersOf(t)
	case t.onBranch:
		return s.keepBindings(t.worldBefore, t.takers)
	case t.Effect == Reads || !t.Works:
		return s.World
	case len(s.World) <= SmallWorld:
		return t.withoutOwnCalls(s.World)
	}
	needed := slices.Clone(t.Related)
	for i := 0; i < len(needed); i++ {
		for _, provider := range s.Tool(needed[i]).providers {
			needed = appendNew(needed, provider)
		}
	}
	return t.withoutOwnCalls(slices.DeleteFunc(slices.Clone(s.World), func(step runner.Step) bool { return !slices.Contains(needed, step.Tool) }))
}

// withoutOwnCalls leaves out the tool's own calls, unless it can make one record after
// another. They may not be possible twice, or leave nothing to change.
func (t *Tool) withoutOwnCalls(steps []runner.Step) []runner.Step {
	if !t.UsesUp && (t.Effect == Creates || t.Gave != nil || t.Keys != nil) {
		return steps
	}
	return slices.DeleteFunc(slices.Clone(steps), func(step runner.Step) bool { return step.Tool == t.Name })
}

// Needed returns the steps that give the values which calls take, and those that they
// take values from in turn.
func Needed(steps []runner.Step, calls ...runner.Step) (needed []runner.Step) {
	for _, step := range slices.Backward(steps) {
		if len(Taken(step, slices.Concat(needed, calls))) > 0 {
			needed = append([]runner.Step{step}, needed...)
		}
	}
	return needed
}

// Taken returns the bindings of a step that later calls take.
func Taken(step runner.Step, later []runner.Step) []runner.Binding {
	return slices.DeleteFunc(slices.Clone(step.Gave), func(b runner.Binding) bool {
		taken := false
		for _, call := range later {
			if !strings.Contains(string(call.Arguments), unquoted(b.Value)) {
				continue
			}
			jsonval.Walk(call.Args(), 20, func(path jsonval.Path, v any) {
				text := unquoted(jsonval.Encode(v))
				fits := len(b.Into) == 0 && strings.Contains(text, unquoted(b.Value)) ||
					text == unquoted(b.Value) && slices.Contains(b.Into, call.Tool+"."+path.Field())
				taken = taken || fits && jsonval.IsScalar(v)
			})
		}
		return !taken
	})
}
