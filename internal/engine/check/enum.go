package check

import (
	"fmt"
	"iter"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/model"
	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/report"
)

// enumValuesWork checks that no value of an enum always fails while its siblings work.
var enumValuesWork = &Check{
	Name: report.WrongRefusal, Expect: "enum-value-works", Paired: true,
	Applies: func(t *model.Tool) bool { return t.Works },
	Round:   1, Cases: failingEnumValues, Property: refusedEnumValue,
}

// notNow matches a refusal that is about the state of a thing, and not about the value.
var notNow = lazy.Regexp(`(?i)\b(?:already|transition|first|before|current|yet|only|requires?|required|needs?)\b`)

func failingEnumValues(s *Subject) iter.Seq[runner.Case] {
	const maxFields = 6
	return func(yield func(runner.Case) bool) {
		for _, refusal := range slices.Clone(s.Refused) {
			path, value, ok := s.onlyEnumValue(refusal)
			if !ok || s.hasAccepted(path, value) || !s.blamesValue(refusal, path, value) {
				continue
			}
			// The value may need another field, or another value in one.
			others := []any{jsonval.With(s.Full(), path, value)}
			for _, other := range generate.Scalars(s.Full()) {
				if args, ok := s.Other(s.Including(other), other); ok && len(others) <= maxFields && other[0] != path[0] {
					member, _ := jsonval.Get(refusal.Args, path[:1])
					others = append(others, jsonval.With(args, path[:1], member))
				}
			}
			for _, args := range others {
				if !s.hasAccepted(path, value) && !yield(s.Case(s.Fresh(args))) {
					return
				}
			}
			c := s.Compared(s.Fresh(refusal.Args), s.Fresh(s.Including(path)))
			c.Fields = []jsonval.Path{path}
			if !s.hasAccepted(path, value) && !yield(c) {
				return
			}
		}
	}
}

// onlyEnumValue returns the enum's value in which alone a refused call departs from one that works.
func (s *Subject) onlyEnumValue(refusal Refusal) (jsonval.Path, any, bool) {
	departures := s.Departures(refusal.Args)
	if refusal.Tier != generate.Ordinary || len(departures) != 1 || len(departures[0].Path) == 0 {
		return nil, nil, false
	}
	d := departures[0]
	return d.Path, d.Is, len(s.Node(refusal.Args, d.Path).Enum) > 1 && s.Valid(refusal.Args)
}

func (s *Subject) hasAccepted(path jsonval.Path, value any) bool {
	return slices.ContainsFunc(s.Accepted, func(in generate.Input) bool {
		v, _ := jsonval.Get(in.Args, path)
		return jsonval.Equal(v, value)
	})
}

var unsupported = lazy.Regexp(`(?i)\b(?:unsupported|not supported|not implemented|unknown|unrecogni[sz]ed|must be one of|expected one of|not a valid)`)

// blamesValue reports whether a refusal is about the enum's value itself, and not about
// what goes with it or the state that it meets.
func (s *Subject) blamesValue(refusal Refusal, path jsonval.Path, value any) bool {
	siblings := 0
	for _, other := range s.Node(refusal.Args, path).Enum {
		if !jsonval.Equal(other, value) && generate.Mentions(refusal.Text, state.Plain(other)) {
			siblings++
		}
	}
	namesValue := generate.Mentions(refusal.Text, state.Plain(value))
	namesField := generate.Mentions(refusal.Text, path.Name())
	switch {
	case notNow().MatchString(refusal.Text):
		return false
	case siblings > 0 && s.Effect == model.Changes: // it lists the states that may come next
		return false
	case unsupported().MatchString(refusal.Text) || namesField:
		return namesValue || namesField
	}
	// Exactly one sibling is the state that the thing is in, as in "cannot go from open to done".
	return siblings != 1 && !generate.Blames(refusal.Args, refusal.Text) && !outcome.SaysMissing(refusal.Text) && !mayWrite(s.Tool)
}

func refusedEnumValue(c runner.Case, o runner.Observation) []Violation {
	if !refusedUnlikeControl(c, o) {
		return nil
	}
	path := c.Fields[0]
	value, _ := jsonval.Get(c.Last().Args(), path)
	message := fmt.Sprintf("every call with %s %s failed, though the schema lists that value and others work: %s", path.Field(), state.Show(value), o.Last().Summary())
	v := violated(c, report.WrongRefusal, "enum "+path.Field()+" "+state.Plain(value), message)
	v[0].Fix = "Make the value work, or take it out of the enum."
	return v
}

func refusedUnlikeControl(c runner.Case, o runner.Observation) bool {
	if len(c.Fields) == 0 || o.Control == nil {
		return false
	}
	return o.Last().RefusedOnPurpose() && o.Control.Succeeded()
}
