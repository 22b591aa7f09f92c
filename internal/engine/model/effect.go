package model

import (
	"bytes"
	"context"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/tool"
)

// learnEffect finds out what the call that has just succeeded does, and whether it can
// be made again. A call that leaves the others something to work on joins the world.
func (s *survey) learnEffect(ctx context.Context, t *Tool, o outcome.Outcome, changes []state.Change) {
	t.Effect, t.shownBy = effectOf(changes), viewNames(changes)
	s.World = append(s.World, t.firstStep)
	s.learnFromReads(ctx, changes)
	if t.Effect != Destroys {
		s.repeat(ctx, t, o)
	}
	closesDoor := t.Effect == Changes || t.Effect == Unseen && t.Intent == generate.Destroys
	if t.Effect == Destroys || t.UsesUp && closesDoor {
		t.UsesUp, s.World = true, t.worldBefore
		s.restore(ctx)
	}
}

// repeat makes the working call again, and makes a second record where it can. Two
// records let other tools relate one to another.
func (s *survey) repeat(ctx context.Context, t *Tool, first outcome.Outcome) {
	in, again := s.try(ctx, t, t.Working)
	if again.Status == "" {
		return // it was not allowed
	}
	if !again.Succeeded() {
		if len(s.changes(ctx, t)) > 0 {
			s.restore(ctx)
		}
		t.UsesUp = !s.findKeys(ctx, t, true)
		return
	}
	step, changes := s.learn(t, in, again), s.changes(ctx, t)
	givesNewID := slices.ContainsFunc(step.Gave, func(b runner.Binding) bool {
		return generate.Identifies(jsonval.Path(b.At).Name()) || t.Intent == generate.Creates
	})
	t.repeats = !givesNewID || t.Intent == generate.Reads
	t.Overwrites = true
	switch {
	case len(changes) > 0 || !t.repeats:
		s.World = append(s.World, step)
		s.learnFromReads(ctx, changes)
		if t.Effect == Unseen {
			t.Effect, t.shownBy = effectOf(changes), viewNames(changes)
		}
		if t.Effect == Creates || t.Effect == Unseen {
			s.addRecord(ctx, t, s.distinct(t, t.Full()), false)
			s.addFlaggedRecord(ctx, t)
		}
	case t.Effect == Creates || t.Effect == Unseen && t.Intent == generate.Creates:
		s.findKeys(ctx, t, false)
	case t.Effect == Unseen && carriesData(first):
		s.addObserver(ctx, t)
	}
}

// distinct returns args with another word in each text that has the usual one and names
// nothing, so that two records can be told apart.
func (s *survey) distinct(t *Tool, args any) any {
	for _, path := range t.Texts(args) {
		if v, _ := jsonval.Get(args, path); v == safety.Word && (!generate.Identifies(path.Name()) || path.Name() == "title") {
			args, _ = t.Mark(args, path, s.marker())
		}
	}
	return args
}

// FirstMarker is the first of the markers that are left to the cases.
const FirstMarker = 256

func (s *survey) marker() string {
	s.serial++
	return generate.Marker(s.serial % FirstMarker)
}

// findKeys looks for the arguments that must be new for a call to make a second record.
// refused says that the tool turns a repeated call away.
func (s *survey) findKeys(ctx context.Context, t *Tool, refused bool) bool {
	const maxChoices = 8
	names := t.Names()
	choices := [][]jsonval.Path{names}
	for _, path := range slices.Backward(names) {
		choices = append(choices, []jsonval.Path{path})
	}
	// Where it shows whether a call has made a record, any argument can be tried.
	if refused || t.Effect == Creates {
		choices = append(choices, t.Dates()) // all together, so that a start stays before its end
		for _, path := range t.Texts(t.Working) {
			choices = append(choices, []jsonval.Path{path})
		}
	}
	var tried []any
	for _, keys := range choices[:min(len(choices), maxChoices)] {
		args := s.withUnusedKeys(t, t.Working, keys)
		if jsonval.Equal(args, t.Working) || slices.ContainsFunc(tried, func(v any) bool { return jsonval.Equal(v, args) }) {
			continue
		}
		tried = append(tried, args)
		if s.addRecord(ctx, t, args, t.Effect == Creates) {
			t.Keys = keys
			s.addRecord(ctx, t, s.distinct(t, s.withUnusedKeys(t, t.Full(), keys)), false)
			s.addFlaggedRecord(ctx, t)
			return true
		}
	}
	if refused && t.Effect == Creates {
		s.addFlaggedRecord(ctx, t)
	}
	return false
}

// addFlaggedRecord makes a record with its flags turned over, such as a private or a locked
// one. Other tools may treat it in another way.
func (s *survey) addFlaggedRecord(ctx context.Context, t *Tool) {
	full := t.Full()
	flagged := full
	for _, path := range generate.Scalars(full) {
		v, _ := jsonval.Get(full, path)
		if flag, isFlag := v.(bool); isFlag {
			flagged = jsonval.With(flagged, path, !flag)
		}
	}
	if jsonval.Equal(flagged, full) || t.TakesPaths() {
		return
	}
	flagged = s.distinct(t, s.withUnusedKeys(t, flagged, t.Keys))
	if s.addRecord(ctx, t, flagged, false) {
		return
	}
	// What has to be new may be a date or a number.
	for _, path := range generate.Scalars(t.Working) {
		if !generate.Identifies(path.Name()) {
			flagged, _ = t.Other(flagged, path)
		}
	}
	s.addRecord(ctx, t, flagged, false)
}

// withUnusedKeys gives the keys values that no call of the world has. A tool that accepts
// those makes a new thing, and does not just find one that another tool has made.
func (s *survey) withUnusedKeys(t *Tool, args any, keys []jsonval.Path) any {
	for _, serial := range []int{2, 3} {
		fresh := t.Freshen(args, keys, serial)
		isUsed := func(key jsonval.Path) bool {
			v, _ := jsonval.Get(fresh, key)
			return slices.ContainsFunc(s.World, func(step runner.Step) bool { return bytes.Contains(step.Arguments, jsonval.Encode(v)) })
		}
		if !slices.ContainsFunc(keys, isUsed) {
			return fresh
		}
	}
	return t.Freshen(args, keys, 9000+len(s.World))
}

// addRecord makes a call, and adds it to the world if it succeeds and, where that is
// asked for, adds values.
func (s *survey) addRecord(ctx context.Context, t *Tool, args any, mustAdd bool) bool {
	if jsonval.Equal(args, t.Working) {
		return false
	}
	in, o := s.try(ctx, t, args)
	changes := s.changes(ctx, t)
	if !o.Succeeded() && len(changes) > 0 || effectOf(changes) == Destroys {
		s.restore(ctx)
		return false
	}
	if !o.Succeeded() || mustAdd && len(changes) == 0 {
		return false
	}
	s.World = append(s.World, s.learn(t, in, o))
	s.learnFromReads(ctx, changes)
	return !mustAdd || effectOf(changes) == Creates
}

// classify tries other arguments on the tools whose working call showed no effect, now
// that all observers are known. A setter may have set what was there already.
func (s *survey) classify(ctx context.Context) {
	for _, t := range s.Tools {
		if !t.Works || t.Effect != Unseen || t.UsesUp || t.onBranch || t.Capped {
			continue
		}
		for _, args := range s.otherCalls(t) {
			if in, safe := t.Input(args, generate.Edge); safe {
				s.call(ctx, t, in)
			}
		}
		changes := s.changes(ctx, t)
		s.reclassify(ctx, t, changes)
	}
	for _, t := range s.Tools {
		if t.Effect != Unseen || !t.repeats {
			continue
		}
		showsWrites := slices.ContainsFunc(s.Tools, func(other *Tool) bool { return slices.Contains(other.shownBy, t.Name) })
		if t.Intent == generate.Reads || t.observes && showsWrites && !t.SaysItChanges() {
			t.Effect, s.r.Target.Readers[t.Name] = Reads, true
		}
		// Even an answer of one word may show a write.
		if t.Intent == generate.Reads || t.Intent == generate.Changes && len(generate.Scalars(t.Working)) <= 1 {
			s.addObserver(ctx, t)
		}
	}
}

// reclassify gives a tool that had shown no effect the one that it has shown now.
func (s *survey) reclassify(ctx context.Context, t *Tool, changes []state.Change) {
	t.Effect, t.shownBy = effectOf(changes), viewNames(changes)
	if t.Writes() {
		t.observes = false
		s.Observers = slices.DeleteFunc(s.Observers, func(read tool.Call) bool { return read.Tool == t.Name })
	}
	if t.Effect == Destroys {
		t.UsesUp = true
		s.World = slices.DeleteFunc(slices.Clone(s.World), func(step runner.Step) bool { return step.Tool == t.Name })
		s.restore(ctx)
	}
}

// otherCalls returns the working call, and versions of it with one value changed.
func (s *survey) otherCalls(t *Tool) []any {
	const maxCalls = 16
	calls := []any{t.Fresh(t.Working, 4)}
	full := t.Full()
	texts := t.Texts(full)
	for _, path := range generate.Scalars(full) {
		args, ok := t.Other(t.Including(path), path)
		if slices.ContainsFunc(texts, func(text jsonval.Path) bool { return slices.Equal(text, path) }) {
			args, ok = t.Mark(t.Including(path), path, s.marker())
		}
		if ok {
			calls = append(calls, args)
		}
		// An enum may choose what the tool does, and each choice may need other fields.
		if enum := t.Node(full, path).Enum; len(enum) > 2 {
			for _, v := range enum[1:min(len(enum), 6)] {
				calls = append(calls, jsonval.With(full, path, v))
			}
		}
	}
	return calls[:min(len(calls), maxCalls)]
}
