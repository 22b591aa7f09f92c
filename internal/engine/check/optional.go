package check

import (
	"fmt"
	"iter"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/model"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/report"
)

// optionalIsOptional checks that an argument which the schema calls optional can be left out.
var optionalIsOptional = &Check{
	Name: report.WrongRefusal, Expect: "optional-works", Paired: true,
	Applies: func(t *model.Tool) bool { return t.Works },
	Cases:   withoutNeededOptional, Property: refusedWithoutOptional,
}

// offersChoice matches a refusal that asks for any one of several arguments, or for one
// that depends on another. A schema can hardly say that.
var offersChoice = lazy.Regexp(`(?i)\b(?:either|at least|one of|when|if|unless|for|nothing to|no \w+ to)\b`)

func withoutNeededOptional(s *Subject) iter.Seq[runner.Case] {
	return func(yield func(runner.Case) bool) {
		working, _ := s.Working.(map[string]any)
		for _, name := range jsonval.Keys(working) {
			path := jsonval.Path{name}
			without := jsonval.Without(working, path)
			worksWithout := slices.ContainsFunc(s.Accepted, func(in generate.Input) bool {
				_, has := jsonval.Get(in.Args, path)
				return !has
			})
			i := slices.IndexFunc(s.Refused, func(r Refusal) bool { return jsonval.Equal(r.Args, without) })
			if worksWithout || i < 0 || !s.Valid(without) || s.namesAlternative(s.Refused[i].Text, name) {
				continue
			}
			c := s.Compared(s.Fresh(without), s.Fresh(working))
			c.Fields = []jsonval.Path{path}
			if !yield(c) {
				return
			}
		}
	}
}

func (s *Subject) namesAlternative(refusal, name string) bool {
	return offersChoice().MatchString(refusal) || slices.ContainsFunc(s.Node(s.Working, nil).Names, func(other string) bool {
		return other != name && generate.Mentions(refusal, other)
	})
}

// OptionalCause starts the cause of a refusal without an optional argument.
const OptionalCause = "optional "

func refusedWithoutOptional(c runner.Case, o runner.Observation) []Violation {
	if !refusedUnlikeControl(c, o) {
		return nil
	}
	name := c.Fields[0].Field()
	message := fmt.Sprintf("every call without %s failed, though the schema calls it optional: %s", name, o.Last().Summary())
	v := violated(c, report.WrongRefusal, OptionalCause+name, message)
	v[0].Fix = "Give the argument a default that works, or make it required."
	return v
}
