package check

import (
	"fmt"
	"iter"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/crash"
	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/report"
)

// refusalChangesNothing checks that a call which fails leaves the state as it was.
var refusalChangesNothing = &Check{
	Name: report.ErrorChangedState, Expect: "no-change", Everywhere: true, Applies: mayWrite, Needs: needsState,
	Round: 1, Cases: partlyGoodCalls, Property: changedByRefusal,
}

// honest matches an error that tells of the part that it has done.
var honest = lazy.Regexp(`(?i)\bpartial|\b[1-9]\d* (?:of|out of) \d+|\b[1-9]\d*\W+(?:\w+ )?(?:succeeded|successful|created|applied|processed|imported)|` +
	`"?(?:succeeded|successful|created|applied|processed|imported)"?:? ?(?:[1-9]|\[\s*[^\s\]])|attempts? (?:left|remaining)`)

func changedByRefusal(c runner.Case, o runner.Observation) []Violation {
	last := o.Last()
	if !o.Looked || len(o.Results) != 1 || !last.Refused() {
		return nil
	}
	// A crash on invalid input is reported as that, with the same remedy.
	if c.Invalid && !last.RefusedOnPurpose() {
		return nil
	}
	changes := o.Changes()
	if len(changes) == 0 || honest().MatchString(last.Text) {
		return nil
	}
	message := fmt.Sprintf("it reports the error %q, but it has changed the state", inert.Cut(last.Summary(), 120))
	v := shownBy(violated(c, report.ErrorChangedState, "", message), changes)
	v[0].Warning = len(c.Reads) > 0 && onlyAddsToFiles(changes) || state.OnlyInMemory(changes)
	return v
}

// onlyAddsToFiles reports whether no read shows the changes, and nothing was lost by them.
func onlyAddsToFiles(changes []state.Change) bool {
	return !slices.ContainsFunc(changes, func(c state.Change) bool { return c.Was != nil || c.View().Kind == state.Read })
}

// partlyGoodCalls makes the refused calls again, each with as much as possible that is
// new and fine beside what is not. A tool that writes before it checks then shows it.
func partlyGoodCalls(s *Subject) iter.Seq[runner.Case] {
	const maxCalls = 40
	return func(yield func(runner.Case) bool) {
		// The working call names what the setup has made, so it may be refused as a duplicate.
		all := []any{s.Working}
		reasons := map[string]bool{}
		for _, refusal := range s.Refused {
			reason := fmt.Sprint(crash.Cause(refusal.Text, func(string) bool { return true }), s.places(refusal.Args))
			if _, isObject := refusal.Args.(map[string]any); isObject && !reasons[reason] && len(all) < maxCalls {
				reasons[reason], all = true, append(all, refusal.Args)
			}
		}
		for _, args := range all {
			if !yield(s.Case(s.withGoodParts(args))) {
				return
			}
		}
	}
}

// places names the fields in which args depart from the working call.
func (s *Subject) places(args any) (fields []string) {
	for _, d := range s.Departures(args) {
		fields = append(fields, d.Path.Field())
	}
	return fields
}

// withGoodParts puts markers into the stored fields that args leave alone, and a good
// item before the bad one in a list.
func (s *Subject) withGoodParts(args any) any {
	departures := s.Departures(args)
	for _, field := range s.Stored {
		touched := slices.ContainsFunc(departures, func(d generate.Difference) bool { return len(d.Path) == 0 || d.Path[0] == field.Path[0] })
		isKey := slices.ContainsFunc(s.Keys, func(key jsonval.Path) bool { return slices.Equal(key, field.Path) })
		if member, _ := jsonval.Get(field.Base, field.Path[:1]); !touched && !isKey {
			args, _ = s.Mark(jsonval.With(args, field.Path[:1], member), field.Path, s.Marker())
		}
	}
	if len(departures) == 0 {
		return args
	}
	path := departures[0].Path
	i := slices.Index(path, "0")
	if i <= 0 {
		return args
	}
	good := s.Fresh(s.Working)
	if fields := s.contentFields(); len(fields) > 0 {
		good, _ = s.Mark(good, fields[0].Path, s.Marker())
	}
	first, hasGood := jsonval.Get(good, path[:i+1])
	bad, hasBad := jsonval.Get(args, path[:i+1])
	if hasGood && hasBad {
		args = jsonval.With(args, path[:i], []any{first, bad})
	}
	return args
}
