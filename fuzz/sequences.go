package fuzz

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/judge"
	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// tryRepeats sends the same twice: the call, an item of a list, a value in two arguments.
func (b *lab) tryRepeats(ctx context.Context, carriers []carrier) {
	s, args := b.of, b.fresh(b.of.seed)
	once, reads := b.steps(args), b.aim(b.reads, args)
	if s.Idempotent && len(b.scene(ctx, once, 2, once, reads).Unasked(s.Name, false)) > 0 {
		b.note(lead{
			subject: s, check: report.WrongHint, cause: "idempotent", what: "it is declared idempotent, but the same call is made twice", first: once, probe: once,
			Study: judge.Study{Expect: judge.NoChange, Reads: reads},
		})
	}
	if s.verb != creates && once != nil {
		b.compareReaders(ctx, once)
	}
	if s.verb == destroys && once != nil {
		b.tryReuse(ctx, once)
	}
	for _, c := range s.samePairs(args) {
		probe := b.steps(c.apply(args))
		if s.verb == creates || probe == nil || once == nil {
			break
		}
		twin := []judge.Step{{Call: once[0].Call}}
		probe[0].Gave = nil // the reads must go on asking for the same things
		if sc := b.scene(ctx, nil, 1, probe, reads); sc.Succeeded() && len(state.Lost(sc.Before[0], sc.Before[0], sc.After)) > 0 {
			b.note(lead{
				subject: s, check: report.LostWrite, cause: "same value", what: "it takes the same value for its source and for " + c.path.String(), probe: probe,
				Study: judge.Study{Expect: judge.NoLoss, Twin: twin, Reads: reads}, fix: "Refuse, or do nothing, when both are the same.",
			})
		}
	}
	for _, c := range carriers[:min(len(carriers), 3)] {
		if b.tryDouble(ctx, c) {
			break
		}
	}
}

// samePairs gives a destination the value of its source.
func (s *subject) samePairs(args any) (changes []change) {
	object, _ := args.(map[string]any)
	for _, from := range jsonval.Keys(object) {
		for _, to := range jsonval.Keys(object) {
			if safety.OneOf(safety.Words(from), "from source src old") && safety.OneOf(safety.Words(to), "to destination dest dst target new") &&
				jsonval.Type(object[from]) == jsonval.Type(object[to]) && !jsonval.Equal(object[from], object[to]) {
				changes = append(changes, change{tier: edge, base: args, path: jsonval.Path{to}, value: object[from]})
			}
		}
	}
	return changes
}

// tryDouble compares [x, x] with two calls of [x], for a tool that adds the items of a list.
func (b *lab) tryDouble(ctx context.Context, c carrier) bool {
	i := slices.Index(c.path, "0")
	if i < 0 || b.of.node(c.base, c.path[:i]).Unique {
		return false
	}
	base := b.fresh(c.base)
	with := func(marker string) any { return b.of.mark(base, c.path, marker) }
	one, other, repeated, doubled := b.marker(), b.marker(), b.marker(), b.marker()
	reads := b.aim(c.reads, with(doubled))
	adds := b.scene(ctx, nil, 0, b.steps(with(one), with(other)), reads)
	if adds.After.Count(one) == 0 || adds.After.Count(other) == 0 {
		return false
	}
	item, _ := jsonval.Get(with(doubled), c.path[:i+1])
	probe := b.steps(jsonval.With(base, c.path[:i], []any{item, item}))
	twin, sc := b.scene(ctx, nil, 0, b.steps(with(repeated), with(repeated)), reads), b.scene(ctx, nil, 0, probe, reads)
	if kept := twin.After.Most(repeated); kept > 0 && sc.Succeeded() && sc.After.Most(doubled) > kept {
		b.note(lead{
			subject: b.of, check: report.CorruptedValue, cause: "doubled", what: "it keeps out a repeat in a later call but not in one list", probe: probe,
			Study: judge.Study{Expect: judge.NoDouble, Twin: b.steps(with(doubled), with(doubled)), Reads: reads, Values: []string{doubled}},
			fix:   "Check each item against the earlier ones of the same call too.",
		})
	}
	return true
}

// tryReuse creates a record after one was deleted. If ids are reused, it takes the place of another.
func (b *lab) tryReuse(ctx context.Context, deletion []judge.Step) {
	i := slices.IndexFunc(b.setup, func(step judge.Step) bool {
		return b.surveyed[step.Tool].verb == creates && slices.Equal(head(stems(step.Tool)), head(stems(b.of.Name)))
	})
	if i < 0 {
		return
	}
	s := b.known(b.setup[i].Tool)
	var creations []judge.Step
	markers := []string{b.marker(), b.marker()}
	for n, marker := range markers {
		args, paths := s.freshen(s.seed, s.keys(), b.serial+n), s.texts(s.seed)
		if len(paths) == 0 {
			return
		}
		t, safe := s.trial(s.mark(args, paths[len(paths)-1], marker), edge)
		if creations = append(creations, t.step); !safe || t.args == nil {
			return
		}
	}
	kept := b.scene(ctx, creations[:1], 0, deletion, b.reads)
	if kept.After.Count(markers[0]) == 0 {
		return
	}
	sc, err := b.stage.Perform(ctx, 0, creations[1:], b.reads)
	if b.fail(err); sc.Succeeded() && sc.After.Count(markers[0]) == 0 {
		b.note(lead{
			subject: s, check: report.LostWrite, cause: "after a deletion", what: "after " + b.of.Name + " it overwrites another record",
			first: creations[:1], probe: slices.Concat(deletion, creations[1:]), fix: "Never give out an id that is in use.",
			Study: judge.Study{Expect: judge.ValuesKept, Twin: slices.Concat(creations[1:], deletion), Reads: b.reads, Values: markers[:1]},
		})
	}
}

// special holds what replacing, quoting, splitting and encoding get wrong.
var special = []string{"$$ $& $1", `O'Brien said "hi"`, "one\ntwo", "Café 東京 🙂", `C:\new\table`, "a,b|c;d=e", "50% {0} %s <b> & #1"}

// tryValues stores special characters, and looks whether they come back.
func (b *lab) tryValues(ctx context.Context, carriers []carrier) {
	for _, c := range carriers[:min(len(carriers), 3)] {
		// Plain text goes first: a field that does not keep that is not meant to keep anything as it is.
		for i, text := range append([]string{"Plain Text that is Kept as it is"}, special...) {
			head, tail := b.marker(), b.marker()
			value := head + " " + text + " " + tail
			args := jsonval.With(b.fresh(c.base), c.path, value)
			if c.rank() == 3 || len(b.of.violations(args)) > 0 {
				break
			}
			probe, reads := b.steps(args), b.aim(c.reads, args)
			sc := b.scene(ctx, nil, 0, probe, reads)
			_, _, mangled := sc.After.Mangled(value, head, tail)
			if i == 0 && (mangled || sc.After.Count(value) == 0) {
				break
			}
			if mangled && sc.Succeeded() {
				b.note(lead{
					subject: b.of, check: report.CorruptedValue, cause: "mangled", what: "it takes special characters in " + c.path.String(), probe: probe,
					Study: judge.Study{Expect: judge.Intact, Reads: reads, Values: []string{value, head, tail}},
				})
			}
		}
	}
	if len(carriers) > 0 {
		b.tryWide(ctx, carriers[0])
	}
}

var countsBytes = lazy.Regexp(`(?i)byte|offset`)

// tryWide stores characters of three bytes, enough to straddle the end of any usual
// buffer, and reads them back in every way that takes a number.
func (b *lab) tryWide(ctx context.Context, c carrier) {
	for _, length := range []int{400, 24_000} {
		args := jsonval.With(b.fresh(c.base), c.path, b.marker()+strings.Repeat("字", length))
		if len(b.of.violations(args)) > 0 {
			return
		}
		var reads []tool.Call
		for _, read := range b.aim(c.reads, args) {
			s, asked := b.surveyed[read.Tool], arguments(judge.Step{Call: read})
			reads = append(reads, read)
			for _, name := range s.input.For(asked).Names {
				path := jsonval.Path{name}
				t, safe := s.trial(jsonval.With(asked, path, jsonval.Int(1)), edge)
				if n := s.node(t.args, path); safe && (n.Type == "integer" || n.Type == "number") && !countsBytes().MatchString(name+n.Description) {
					reads = append(reads, t.step.Call)
				}
			}
		}
		write := b.steps(args)
		sc := b.scene(ctx, nil, 0, write, reads)
		l := lead{subject: b.of, check: report.CorruptedValue, cause: "wide", what: "it is given characters of several bytes", fix: "Decode the bytes as one stream, and cut text between characters."}
		l.Expect = judge.NoGarbage
		if _, _, garbled := state.Garbled(nil, sc.After.Stored(), ""); garbled {
			l.probe = write
			b.note(l)
			return
		}
		for i, v := range sc.After.Reads() {
			if _, _, garbled := state.Garbled(nil, state.State{v}, ""); garbled {
				l.subject, l.first, l.probe, l.what = b.known(v.Name), write, []judge.Step{{Call: reads[i]}}, "it reads characters of several bytes"
				b.note(l)
			}
		}
	}
}

func together(steps []judge.Step) []judge.Step {
	steps = slices.Clone(steps)
	for i := range steps {
		steps[i].Parallel = i > 0
	}
	return steps
}

const parallelFix = "Let one write finish before the next one reads, with a lock or a queue."

// tryParallel makes writes that all survive in series at the same time, as models do.
func (b *lab) tryParallel(ctx context.Context, carriers []carrier) {
	if b.of.verb == destroys {
		return
	}
	// The calls fill the same field, or else each a field of its own.
	for i := range min(len(carriers), 3) {
		if b.race(ctx, carriers[i:i+1]) || i == 1 && b.race(ctx, carriers[:2]) {
			break
		}
	}
	if b.noted(b.of, report.LostWrite, "parallel") > 0 {
		return
	}
	// A counter or a balance has no marker, but the same calls must move it as far.
	three := func() []judge.Step { return b.steps(b.fresh(b.of.seed), b.fresh(b.of.seed), b.fresh(b.of.seed)) }
	moved := func(sc judge.Scene) float64 { return sc.After.Sum() - sc.Before[0].Sum() }
	serial := b.scene(ctx, nil, 1, three(), b.reads)
	if !serial.Succeeded() || moved(serial) == 0 {
		return
	}
	steps := three()
	if sc := b.scene(ctx, nil, 1, together(steps), b.reads); sc.Succeeded() && math.Abs(moved(sc)) < math.Abs(moved(serial))*0.9 {
		b.note(lead{
			subject: b.of, check: report.LostWrite, cause: "parallel", what: "parallel calls all succeed", probe: together(steps), fix: parallelFix,
			Study: judge.Study{Expect: judge.LikeTwin, Twin: steps, Reads: b.reads},
		})
	}
}

// race reports whether writes to the carriers add up in series, so that they could be raced.
func (b *lab) race(ctx context.Context, carriers []carrier) bool {
	for round, n := range []int{2, 2, 2, 2, 2, 4, 4} {
		// A short write over a long one leaves the long one's end behind, so every other round has both.
		uneven := round > 0 && round%2 == 0
		if len(carriers) > 1 {
			n = len(carriers)
		}
		var all []any
		var markers []string
		reads := b.nearest(carriers)
		for i := range n {
			c := carriers[i%len(carriers)]
			markers = append(markers, b.marker())
			args := b.put(c, markers[i]+strings.Repeat("x", 40))
			if args == nil || !uneven || i%2 == 1 {
				args = b.put(c, markers[i])
			}
			all, reads = append(all, args), slices.Concat(reads, b.aim(c.reads, args)[len(c.reads):])
		}
		steps := b.steps(all...)
		if round > 0 {
			steps = together(steps)
		}
		sc := b.scene(ctx, nil, 1, steps, reads)
		lost := slices.ContainsFunc(markers, func(marker string) bool {
			return sc.After.Count(marker) == 0 || carriers[0].reads != nil && len(carriers) == 1 && sc.After.Reads().Count(marker) == 0
		})
		switch k := state.Broken(sc.Before[0], sc.After); {
		case round == 0 && (lost || !sc.Succeeded()):
			return false
		case round == 0 || sc.Answers == nil:
		case k >= 0:
			b.notePoison(steps, reads, "")
			b.spoil()
		case lost && sc.Succeeded() && !uneven:
			b.note(lead{
				subject: b.of, check: report.LostWrite, cause: "parallel", what: fmt.Sprintf("%d parallel calls all succeed", n), probe: steps, fix: parallelFix,
				Study: judge.Study{Expect: judge.ValuesKept, Twin: b.steps(all...), Reads: reads, Values: markers},
			})
		}
	}
	return true
}
