package model

import (
	"context"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/tool"
)

// idleLooks is how often a read is repeated to learn what varies in it by itself.
const idleLooks = 8

func (s *survey) hasWriters() bool {
	return slices.ContainsFunc(s.Tools, func(t *Tool) bool { return !t.ReadOnly && !t.Capped })
}

// restore brings the target back to the end of the world.
func (s *survey) restore(ctx context.Context) {
	s.tryPersistence(ctx)
	s.r.Reset(ctx, slices.Clip(s.World))
	s.provideSamples()
	if s.hasWriters() {
		s.r.WatchChanged(nil) // so that a file made at the start is not taken for a tool's work
	}
	s.seen, _ = s.r.Look(ctx, s.Observers)
}

// provideSamples makes the ordinary sample files, so that none is taken for a tool's work.
func (s *survey) provideSamples() {
	if slices.ContainsFunc(s.Tools, func(t *Tool) bool { return t.TakesPaths() }) {
		names := jsonval.Encode(strings.Join(append([]string{safety.SampleFolder}, safety.Samples...), " "))
		s.r.ProvideSamples(runner.Case{Reads: []tool.Call{{Arguments: names}}})
	}
}

// changes looks at the state, and returns what t's calls have changed since the last look.
func (s *survey) changes(ctx context.Context, t *Tool) []state.Change {
	if t.ReadOnly || !s.r.Live() {
		return nil
	}
	before := s.r.WatchChanged(s.seen)
	others := slices.DeleteFunc(slices.Clone(s.Observers), func(read tool.Call) bool { return read.Tool == t.Name })
	s.seen, _ = s.r.Look(ctx, others)
	all := state.Changes(before, s.seen, s.Noise)
	changes := state.Substantial(all, t.Name)
	if len(changes) == 0 && t.TakesPaths() && slices.ContainsFunc(all, state.IsNewFolder) {
		changes = all // making a folder may be the tool's purpose
	}
	s.seen = append(s.seen, before.Reads().Where(func(v *state.View) bool { return v.Name == t.Name && len(changes) == 0 })...)
	sameFiles := slices.EqualFunc(before.Files(), s.seen.Files(), func(a, b *state.View) bool { return a.Name == b.Name && a.Text == b.Text })
	s.inMemory = s.inMemory || len(changes) > 0 && sameFiles
	return changes
}

// learnFromReads takes the new values from the reads that have changed.
func (s *survey) learnFromReads(ctx context.Context, changes []state.Change) {
	for _, name := range viewNames(changes) {
		s.reread(ctx, s.Tool(name))
	}
}

func (s *survey) reread(ctx context.Context, t *Tool) outcome.Outcome {
	in, _ := t.Input(t.Working, generate.Edge)
	o := s.r.Call(ctx, runner.Step{Call: in.Call})
	if o.Succeeded() {
		s.remember(runner.Step{Call: in.Call, Gave: s.learnResult(t, o)})
	}
	return o
}

// findObservers asks the tools that have shown no effect again. One whose answer was
// empty at first may have data now.
func (s *survey) findObservers(ctx context.Context) {
	for _, t := range s.Tools {
		if t.Effect != Unseen || !t.repeats || t.Capped || t.observes {
			continue
		}
		o := s.reread(ctx, t)
		s.reclassify(ctx, t, s.changes(ctx, t))
		if t.Effect == Unseen && o.Succeeded() && carriesData(o) {
			s.addObserver(ctx, t)
		}
	}
}

// consumes reports whether a read has taken away what it returned, as one that empties a
// queue does. As an observer, its work would be blamed on other tools.
func (s *survey) consumes(ctx context.Context, t *Tool, first outcome.Outcome) bool {
	if t.Capped || !s.hasWriters() {
		return false
	}
	in, _ := t.Input(t.Working, generate.Edge)
	second := s.r.Call(ctx, runner.Step{Call: in.Call})
	third := s.r.Call(ctx, runner.Step{Call: in.Call})
	if !second.Succeeded() || !third.Succeeded() {
		return false
	}
	noise := state.Learn(state.State{second.View()}, state.State{third.View()})
	changes := state.Differences(state.State{first.View()}, state.State{second.View()}, noise)
	if effectOf(changes) != Destroys {
		return false
	}
	s.Restless = true
	s.seen = s.r.LookAgain(ctx, s.Observers)
	return true
}

// addObserver makes a tool's working call one of the observers, and learns what varies
// in its answer.
func (s *survey) addObserver(ctx context.Context, t *Tool) {
	in, safe := t.Input(t.Working, generate.Edge)
	if !safe || t.Capped || t.observes {
		return
	}
	looks := make([]state.State, 2, idleLooks)
	if s.hasWriters() {
		looks = looks[:idleLooks]
	}
	for i := range looks {
		looks[i] = s.r.LookAgain(ctx, []tool.Call{in.Call})
	}
	last := looks[len(looks)-1].Reads()
	if !s.r.Live() || len(last) == 0 || last[0].Crashed || len(last[0].Text) > 1<<18 {
		return
	}
	s.Restless = s.Restless || len(state.Changes(s.seen.Files(), looks[0].Files(), s.Noise)) > 0
	s.Noise = s.Noise.With(state.Learn(looks...))
	s.Observers, t.observes, t.Keys = append(s.Observers, in.Call), true, nil
	s.seen = slices.Concat(looks[len(looks)-1].Files(), s.seen.Reads(), last)
}

// carriesData reports whether an answer says more than that the call was done.
func carriesData(o outcome.Outcome) bool {
	view := o.View()
	if data, isJSON := state.Decode(strings.TrimSpace(view.Text)); isJSON && jsonval.Type(data) == "array" {
		return true
	}
	own := 0
	for _, v := range view.Values() {
		text := state.Plain(v.Data)
		for _, path := range generate.Scalars(o.Arguments()) {
			sent, _ := jsonval.Get(o.Arguments(), path)
			text = strings.ReplaceAll(text, state.Plain(sent), "")
		}
		switch {
		case strings.ContainsAny(text, "123456789") || strings.Contains(text, safety.Word):
			own += 2
		case text != "" && text != "true":
			own++
		}
	}
	return own >= 2 || len(view.Values()) >= len(generate.Scalars(o.Arguments()))+3
}

// tryResets sees whether a restart undoes the world, and whether putting the files back does.
func (s *survey) tryResets(ctx context.Context) {
	target := s.r.Target
	differ := func(a, b state.State) bool { return len(state.Differences(a.Reads(), b.Reads(), s.Noise)) > 0 }
	surveyed := s.r.LookAgain(ctx, s.Observers)
	if !s.hasWriters() {
		s.Resets, s.Restless = true, s.Restless || differ(s.seen, surveyed)
		return
	}
	if target.Persists {
		return
	}
	_ = s.r.Close() // the runner keeps its error
	usesCopy := len(target.Workspace.Watched()) > 0 && target.Reset == nil
	target.Rewinds = (s.isolated || usesCopy) && !s.inMemory
	look := func(setup []runner.Step) state.State {
		s.r.Reset(ctx, setup)
		s.provideSamples()
		return s.r.LookAgain(ctx, s.Observers)
	}
	blank := look(nil)
	s.Resets = s.isolated || target.Reset != nil || differ(surveyed, blank) || usesCopy && len(s.Observers) == 0
	filled := look(s.World)
	again := s.r.LookAgain(ctx, s.Observers)
	s.Restless = s.Restless || len(state.Changes(filled, again, s.Noise)) > 0
	if target.Rewinds {
		starts := s.r.Starts
		stored := state.Differences(blank.Files(), filled.Files(), s.Noise)
		target.Rewinds = len(stored) > 0 && (differ(blank, filled) || state.OnlyInMemory(stored))
		target.Rewinds = target.Rewinds && !differ(blank, look(nil)) && s.r.Starts == starts
	}
}
