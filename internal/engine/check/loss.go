package check

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/model"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/report"
)

// unknownKeyLosesNothing checks that a key in another case style, such as dry_run for
// dryRun, is not ignored at the cost of data. Most SDKs drop unknown keys, so it gives warnings.
var unknownKeyLosesNothing = &Check{
	Name: report.MisreadArgument, Expect: "no-loss", Paired: true, Applies: mayWrite, Needs: needsState,
	Round: 1, Cases: acceptedUnknownKeys, Property: lostToUnknownKey,
}

func acceptedUnknownKeys(s *Subject) iter.Seq[runner.Case] {
	return func(yield func(runner.Case) bool) {
		for _, in := range s.Accepted {
			if !in.Renamed {
				continue
			}
			args, meant := in.Args, in.Meant
			for _, d := range generate.Differences(meant, args) { // a flag matters when it is set
				if d.Was == false {
					meant = jsonval.With(meant, d.Path, true)
				}
				if d.Is == false {
					args = jsonval.With(args, d.Path, true)
				}
			}
			if !s.onEachThing(args, meant, yield) {
				return
			}
		}
	}
}

// onEachThing yields a call and its control for each of a few things that exist. A loss
// shows only on one that has texts of its own.
func (s *Subject) onEachThing(args, control any, yield func(runner.Case) bool) bool {
	paths := generate.Scalars(s.Working)
	i := slices.IndexFunc(paths, func(path jsonval.Path) bool { return generate.Identifies(path.Name()) })
	if i < 0 || s.Effect == model.Creates {
		return yield(s.Compared(args, control))
	}
	for _, id := range s.Likeliest(s.Working, paths[i]) {
		if _, has := jsonval.Get(args, paths[i]); has && !yield(s.Compared(jsonval.With(args, paths[i], id), jsonval.With(control, paths[i], id))) {
			return false
		}
	}
	return true
}

func lostToUnknownKey(c runner.Case, o runner.Observation) []Violation {
	if o.Control == nil {
		return needsControl
	}
	lost := lostAgainstControl(o)
	if len(lost) == 0 {
		return nil
	}
	var unknown, known string
	for _, d := range generate.Differences(c.Control[0].Args(), c.Last().Args()) {
		if d.Was == (generate.Absent{}) {
			unknown = d.Path.Field()
		} else {
			known = d.Path.Field()
		}
	}
	message := fmt.Sprintf("it ignores the unknown key %q, and so loses data that it keeps with %q", unknown, known)
	v := shownBy(violated(c, report.MisreadArgument, "unknown key", message), lost)
	v[0].Warning, v[0].Fix = true, "Refuse keys that the schema does not list."
	return v
}

func lostAgainstControl(o runner.Observation) []state.Change {
	if !o.Looked || !o.Succeeded() || !o.Control.Succeeded() {
		return nil
	}
	return state.Lost(o.Before, o.Control.After, o.After, o.Noise)
}

// sameValueLosesNothing checks that a call whose source is also its destination neither
// loses data nor changes a total that other calls keep.
var sameValueLosesNothing = &Check{
	Name: report.LostWrite, Expect: "no-loss", Paired: true, Applies: mayWrite, Needs: needsState,
	Round: 1, Cases: sourceAsDestination, Property: lostToSameValue,
}

func sourceAsDestination(s *Subject) iter.Seq[runner.Case] {
	return func(yield func(runner.Case) bool) {
		for _, pair := range s.Pairs(s.Working) {
			source, _ := jsonval.Get(s.Working, pair[0])
			same := jsonval.With(s.Working, pair[1], source)
			accepted := slices.ContainsFunc(s.Accepted, func(in generate.Input) bool { return jsonval.Equal(in.Args, same) })
			if !accepted || s.Effect == model.Creates {
				continue
			}
			// A loss shows only on a thing that has texts of its own, so several are tried.
			for _, thing := range append([]any{source}, s.Likeliest(s.Working, pair[0])[1:]...) {
				control := jsonval.With(s.Working, pair[0], thing)
				c := s.Compared(jsonval.With(control, pair[1], thing), s.Fresh(control))
				c.Fields = pair[:]
				if !yield(c) {
					return
				}
			}
		}
	}
}

func lostToSameValue(c runner.Case, o runner.Observation) []Violation {
	if o.Control == nil {
		return needsControl
	}
	lost := lostAgainstControl(o)
	if len(lost) == 0 && o.Succeeded() && keepsTotal(o.Control.Changes()) {
		lost = slices.DeleteFunc(o.Changes(), func(c state.Change) bool { _, isNumber := c.Delta(); return !isNumber })
		if keepsTotal(lost) {
			return nil
		}
	}
	if len(lost) == 0 {
		return nil
	}
	message := "it damages data when its source is also its destination"
	if len(c.Fields) == 2 {
		message = fmt.Sprintf("it damages data when %q is the same as %q", c.Fields[1].Field(), c.Fields[0].Field())
	}
	v := shownBy(violated(c, report.LostWrite, "same value", message), lost)
	v[0].Fix = "Refuse, or do nothing, when both are the same."
	return v
}

// keepsTotal reports whether numbers have moved, and each view has as much in all as before.
func keepsTotal(changes []state.Change) bool {
	totals, moved := map[string]float64{}, map[string]int{}
	for _, c := range changes {
		if delta, ok := c.Delta(); ok {
			totals[c.View().Name] += delta
			moved[c.View().Name]++
		}
	}
	for name, n := range moved {
		if n > 1 && math.Abs(totals[name]) < 1e-9 {
			return true
		}
	}
	return false
}
