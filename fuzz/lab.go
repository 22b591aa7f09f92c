package fuzz

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/judge"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/tool"
)

// maxLabStarts bounds the restarts that looking for leads in one tool may take.
const maxLabStarts = 10

// A lab looks for the faults that show in the state. It screens cheaply, going on
// with one instance where it cannot rewind, and notes leads; these are then proved
// from a clean start.
type lab struct {
	*lane
	of     *subject // nil in the census
	stage  *judge.Stage
	setup  []judge.Step
	reads  []tool.Call
	usesUp bool // a call that succeeds leaves nothing for the next to work on

	keys     []jsonval.Path
	serial   int
	borrowed bool // the stage has the lane's instance
	spoilt   bool // the next scene needs a reset
	leads    []lead
}

func (l *lane) newLab(s *subject) *lab {
	b := &lab{
		lane: l, of: s, setup: l.setup, serial: 5000,
		stage: &judge.Stage{Rig: l.rig, Rewinds: l.rewinds, Samples: l.samples},
	}
	if s != nil {
		b.stage.Samples = slices.Concat(l.samples, jsonval.Encode(s.seed))
		b.reads = slices.DeleteFunc(slices.Clone(l.observers), func(read tool.Call) bool { return read.Tool == s.Name })
	}
	return b
}

// borrow goes on with the lane's instance, as it is.
func (b *lab) borrow() {
	if b.in != nil {
		b.stage.Adopt(b.in, b.blank)
		b.in, b.borrowed = nil, true
	}
}

func (b *lab) giveBack() {
	if b.borrowed {
		b.in, b.borrowed = b.stage.Release(), false
	}
}

func (b *lab) fail(err error) {
	if !errors.Is(err, judge.ErrHeldBack) {
		b.err = cmp.Or(b.err, err)
	}
}

func (b *lab) spoil() { b.spoilt, b.borrowed = true, false }

func (b *lab) look(ctx context.Context, reads []tool.Call) state.State {
	seen, err := b.stage.Look(ctx, reads)
	b.fail(err)
	return seen
}

// scene plays lead-in steps, and then performs steps. It is empty if that was not possible.
func (b *lab) scene(ctx context.Context, first []judge.Step, looks int, steps []judge.Step, reads []tool.Call) judge.Scene {
	none := judge.Scene{Before: make([]state.State, max(looks, 1))}
	switch needsReset := b.spoilt || !b.stage.Live(); {
	case b.err != nil, steps == nil, needsReset && b.stage.Starts >= maxLabStarts:
		return none
	case needsReset, b.stage.Rewinds && !b.borrowed && b.stage.Starts < maxLabStarts:
		b.spoilt, b.borrowed = false, false
		b.fail(b.stage.Reset(ctx, b.setup))
	case b.usesUp:
		first = slices.Concat(slices.DeleteFunc(slices.Clone(b.setup), func(step judge.Step) bool { return b.surveyed[step.Tool].verb == changes }), first)
	}
	_, err := b.stage.Play(ctx, first)
	b.fail(err)
	sc, err := b.stage.Perform(ctx, looks, steps, reads)
	if b.fail(err); err != nil {
		return none
	}
	return sc
}

// steps makes calls to the lab's tool, or nil if one is not safe.
func (b *lab) steps(all ...any) []judge.Step {
	var steps []judge.Step
	for _, args := range all {
		t, safe := b.of.trial(args, edge)
		if !safe || args == nil {
			return nil
		}
		t.step.Gave = b.gifts(b.of.Name)
		steps = append(steps, t.step)
	}
	return steps
}

// gifts are those of a tool's call in the world. A call that has them too makes
// later calls work on the record that it creates.
func (r *run) gifts(name string) []judge.Given {
	if i := slices.IndexFunc(r.world, func(step judge.Step) bool { return step.Tool == name }); i >= 0 {
		return r.world[i].Gave
	}
	return nil
}

// fresh gives the keys in args names that no call has had.
func (b *lab) fresh(args any) any {
	b.serial++
	return b.of.freshen(args, b.keys, b.serial)
}

// study runs the checks on state for a tool whose cases have been sent. It takes
// over the lane's instance.
func (l *lane) study(ctx context.Context, s *subject, keys []jsonval.Path, usesUp bool) {
	if l.capped(s.Name) || l.err != nil {
		return
	}
	b, tl := l.newLab(s), l.tally(s.Name)
	defer b.finish(ctx)
	b.keys, b.usesUp = keys, usesUp
	if b.borrow(); s.verb == reads || !l.resets || len(b.reads) == 0 && !ownFilesChanged(l.prepared, b.look(ctx, nil)) {
		if b.reads = nil; s.verb == reads || l.resets {
			b.compareAnswers(ctx, s, tl.accepted, nil)
		}
		return
	}
	b.spoil()
	carriers := b.findCarriers(ctx)
	b.compareTwins(ctx, tl.accepted, carriers)
	b.tryRefusals(ctx, tl.refused, carriers)
	b.tryRepeats(ctx, carriers)
	b.tryValues(ctx, carriers)
	b.tryParallel(ctx, carriers)
	b.tryAccepted(ctx, tl.accepted, carriers)
}

// studyReader does the same for a tool that is read-only, and leaves the lane its
// instance. wrote says that the files changed during its cases.
func (l *lane) studyReader(ctx context.Context, s *subject, wrote bool) {
	if l.capped(s.Name) || l.err != nil {
		return
	}
	b, accepted := l.newLab(s), l.tally(s.Name).accepted
	defer b.finish(ctx)
	b.borrow()
	b.compareAnswers(ctx, s, accepted, nil)
	if !s.declared || !l.resets || !wrote {
		return
	}
	b.spoil()
	for _, t := range accepted {
		if t.tier == ordinary && b.changesState(ctx, s, t.step, nil) {
			return
		}
	}
}
