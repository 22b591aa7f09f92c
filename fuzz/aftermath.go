package fuzz

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/crash"
	"github.com/agentkit/agentkit/internal/engine/judge"
	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// How many of a tool's cases are made again with an eye on the state.
const (
	maxAccepted = 90
	maxRefused  = 12 // of those that the schema allows, and half as many of the others
)

// keep sets a trial aside for the lab, if it may show something that the others do not.
func (tl *tally) keep(t trial, o judge.Outcome) {
	switch {
	case t.tier == massive || len(t.step.Arguments) > bulky:
	case o.Status == tool.OK && (t.systematic || t.tier < odd || len(tl.accepted) < maxAccepted/2):
		t.garbled = strings.Contains(o.Text, state.Garbage[0])
		// Odd texts must leave room for the wrong types, which come later.
		if room := len(tl.accepted) < maxAccepted-35 || t.tier != odd && len(tl.accepted) < maxAccepted; room && (t.verb != reads || t.slip != nil || t.garbled || t.tier == ordinary) {
			tl.accepted = append(tl.accepted, t)
		}
	case o.Status != tool.Error || o.Missing != "":
	case t.step.Arguments == nil && t.slip != nil && len(o.Faults) == 0 && o.Doubt == "" && !sdkWords().MatchString(o.Text):
		tl.accepted = append(tl.accepted, t) // leaving the arguments out is allowed, so it has a twin too
	case t.verb != reads && (t.systematic || t.tier < odd):
		cause := crash.Cause(o.Text[:min(len(o.Text), 120)], func(string) bool { return true })
		if cause += fmt.Sprint(t.traitPaths(t.args)); !tl.causes[cause] && len(tl.causes) < 200 {
			tl.causes[cause], tl.refused = true, append(tl.refused, t)
		}
	}
}

// traitPaths names the places where args depart from the seed.
func (s *subject) traitPaths(args any) (fields []string) {
	for _, d := range differences(nil, s.seed, s.stale(args)) {
		fields = append(fields, d.path.Field())
	}
	return fields
}

// tryAccepted looks at what each call that the tool took leaves behind.
func (b *lab) tryAccepted(ctx context.Context, accepted []trial, carriers []carrier) {
	// A lost instance or a poisoned one may cost a restart, so the valid calls go first.
	invalid := func(t trial) bool { return len(t.violations(t.args)) > 0 }
	seed, _ := b.of.trial(b.fresh(b.of.seed), ordinary)
	trials := slices.Concat([]trial{seed}, slices.DeleteFunc(slices.Clone(accepted), invalid), slices.DeleteFunc(slices.Clone(accepted), func(t trial) bool { return !invalid(t) }))
	watching := b.nearest(carriers)
	var healthy state.State
	for i, t := range trials {
		class := map[bool]string{true: "invalid input"}[invalid(t)]
		if b.usesUp && !b.stage.Rewinds && i > 20 && class == "" || class != "" && b.noted(b.of, report.PoisonedState, class) > 0 {
			continue
		}
		args, reads, marker, c := t.args, watching, b.marker(), b.untouched(t, carriers)
		if c != nil {
			args = b.of.mark(args, c.path, marker)
			reads = slices.Concat(watching, b.aim(c.reads, args)[len(c.reads):])
		}
		probe, looks := b.steps(args), 0
		if healthy == nil || b.spoilt || !b.stage.Live() || b.usesUp && !b.stage.Rewinds {
			looks = 1
		}
		sc := b.scene(ctx, nil, looks, probe, reads)
		if looks > 0 {
			healthy = slices.Concat(sc.Before[0].Stored(), sc.Before[0].Reads()[:min(len(watching), len(sc.Before[0].Reads()))])
		}
		if !sc.Succeeded() {
			continue
		}
		if k := state.Broken(healthy, sc.After); k >= 0 && !b.ownDoing(t.args, reads[k], sc.After.Reads()[k]) {
			b.notePoison(probe, watching, reads[k].Tool)
			b.spoil()
			continue
		}
		if _, _, garbled := state.Garbled(healthy, sc.Result(true), string(probe[0].Arguments)); garbled {
			b.note(lead{
				subject: b.of, check: report.CorruptedValue, cause: "garbage", what: "it succeeds", probe: probe,
				Study: judge.Study{Expect: judge.NoGarbage, Reads: reads}, fix: "Serialise objects as JSON, and refuse those where text is expected.",
			})
		}
		if c != nil && sc.After.Count(marker) == 0 && sc.Claims(c.written, probe, c.writing, marker) {
			d := differences(nil, c.base, b.of.stale(t.args))
			b.noteLost("dropped", "it reports success when "+d[0].String(), probe, b.steps(b.put(*c, marker)), reads, marker)
		}
		if !b.stage.Rewinds {
			healthy = slices.Concat(sc.After.Stored(), sc.After.Reads()[:min(len(watching), len(sc.After.Reads()))])
		}
	}
}

// nearest picks a few observers to ask after every call: those that go through all
// records, and those that show what the tool stores.
func (b *lab) nearest(carriers []carrier) []tool.Call {
	if len(b.reads) <= 4 {
		return b.reads
	}
	own := stems(b.of.Name)
	rank := func(read tool.Call) (rank int) {
		for _, likely := range []bool{
			slices.ContainsFunc(carriers, func(c carrier) bool {
				return slices.ContainsFunc(c.reads, func(r tool.Call) bool { return r.Tool == read.Tool })
			}),
			slices.ContainsFunc(stems(read.Tool), func(word string) bool { return slices.Contains(own, word) }),
			len(read.Arguments) <= 2 || strings.Contains(string(read.Arguments), unmatched),
		} {
			if likely {
				rank--
			}
		}
		return rank
	}
	return slices.SortedStableFunc(slices.Values(b.reads), func(x, y tool.Call) int { return rank(x) - rank(y) })[:4]
}

// untouched returns a carrier that can show whether a valid call was stored, if the
// call gives no reason for it not to be.
func (b *lab) untouched(t trial, carriers []carrier) *carrier {
	for i, c := range carriers {
		d := differences(nil, c.base, b.of.stale(t.args))
		if len(d) != 1 || len(d[0].path) == 0 || slices.Equal(d[0].path, c.path) || len(t.violations(t.args)) > 0 || b.of.mark(t.args, c.path, "zq") == nil {
			continue
		}
		// A flag or a number may turn the write off, and a filter may hide it from reads.
		text, isText := d[0].is.(string)
		if safety.OneOf(head(stems(d[0].path.Name())), identifying) && text+jsonval.Type(d[0].is) != "string" && d[0].is != (absent{}) && d[0].is != nil ||
			isText && c.stored && len(b.of.node(t.args, d[0].path).Enum) == 0 && b.of.slotAt(t.args, d[0].path).role == safety.Plain {
			return &carriers[i]
		}
	}
	return nil
}

// ownDoing reports whether a read's failure may be what the write was meant to bring
// about, or else is the read's own fault.
func (b *lab) ownDoing(args any, read tool.Call, victim state.View) bool {
	s, shared := b.of, false
	jsonval.Walk(args, 8, func(_ jsonval.Path, v any) {
		text, _ := v.(string)
		if t := jsonval.Type(v); (t == "string" || t == "number") && (s.verb == destroys || s.guard.TakesPaths() && strings.ContainsAny(text, "./")) {
			shared = shared || strings.Contains(string(read.Arguments), string(jsonval.Encode(v)))
		}
	})
	if shared || victim.Corrupt() {
		return shared
	}
	chosen := func(d difference) bool { return jsonval.Type(d.is) == "boolean" || len(s.node(args, d.path).Enum) > 0 }
	d := differences(nil, s.seed, s.stale(args))
	return s.verb == destroys || s.guard.TakesPaths() || len(d) == 0 || len(s.violations(args)) == 0 && slices.ContainsFunc(d, chosen)
}

func (b *lab) notePoison(probe []judge.Step, reads []tool.Call, victim string) {
	l := lead{
		subject: b.of, check: report.PoisonedState, cause: "valid input", what: "it accepts a call", probe: probe,
		Study: judge.Study{Expect: judge.ReadsWork, Reads: reads},
		fix:   "Refuse or complete such a value before storing it, or make " + victim + " cope with it.",
	}
	if len(probe) > 1 {
		l.cause, l.what, l.fix = "parallel", "it accepts parallel calls", "Let one write finish before the next starts, and replace files atomically."
	} else if len(b.of.violations(arguments(probe[0]))) > 0 {
		l.cause, l.fix = "invalid input", "Check the arguments against the schema before storing them."
	}
	b.note(l)
}

// tryRefusals makes the calls that the tool refused again, each with as much as
// possible that is fine beside what is not, and looks whether that part was done.
func (b *lab) tryRefusals(ctx context.Context, refused []trial, carriers []carrier) {
	// The seed names what the setup has made, so it is a duplicate.
	duplicate, _ := b.of.trial(b.of.seed, ordinary)
	room, looks := map[bool]int{true: 1 + maxRefused, false: maxRefused / 2}, 1
	if b.restless {
		looks = 3
	}
	for _, t := range append([]trial{duplicate}, refused...) {
		valid := len(t.violations(t.args)) == 0
		if room[valid]--; room[valid] < 0 {
			continue
		}
		for _, args := range b.enrich(t.args, carriers) {
			probe, reads := b.steps(args), b.aim(b.reads, args)
			sc := b.scene(ctx, nil, looks, probe, reads)
			if sc.Last().Status != tool.Error {
				continue
			}
			// A crash on invalid input is reported as that, with the same remedy.
			if len(sc.Unasked(b.of.Name, true)) > 0 && (len(sc.Last().Faults) == 0 || len(t.violations(args)) == 0) {
				b.note(lead{
					subject: b.of, check: report.ErrorChangedState, what: "it reports an error", probe: probe,
					Study: judge.Study{Expect: judge.NoChange, Reads: reads},
				})
			}
			break
		}
	}
}

// enrich returns versions of refused arguments, the fullest first: with markers in
// the carriers, and a good item before the bad one in a list.
func (b *lab) enrich(args any, carriers []carrier) []any {
	if _, ok := args.(map[string]any); !ok {
		return []any{args}
	}
	changed := differences(nil, b.of.seed, b.of.stale(args))
	rich := args
	for _, c := range carriers {
		apart := !slices.ContainsFunc(changed, func(d difference) bool { return len(d.path) == 0 || d.path[0] == c.path[0] })
		if member, _ := jsonval.Get(c.base, c.path[:1]); apart && !slices.ContainsFunc(b.keys, func(key jsonval.Path) bool { return key[0] == c.path[0] }) {
			if marked := b.of.mark(jsonval.With(rich, c.path[:1], member), c.path, b.marker()); marked != nil {
				rich = marked
			}
		}
	}
	for _, d := range changed[:min(len(changed), 1)] {
		if i := slices.Index(d.path, "0"); i > 0 {
			good := b.fresh(b.of.seed)
			if len(carriers) > 0 && jsonval.Equal(carriers[0].base, b.of.seed) {
				good = b.put(carriers[0], b.marker())
			}
			first, has := jsonval.Get(good, d.path[:i+1])
			if bad, is := jsonval.Get(rich, d.path[:i+1]); has && is {
				rich = jsonval.With(rich, d.path[:i], []any{first, bad})
			}
		}
	}
	if jsonval.Equal(rich, args) {
		return []any{args}
	}
	return []any{rich, args}
}
