package check

import (
	"slices"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/model"
	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/internal/engine/runner"
)

// maxSeen is how many of a tool's calls are kept for the checks to build on.
const maxSeen = 600

// A Subject is a tool under test, with what its cases have shown so far.
type Subject struct {
	*model.Tool
	Model *model.Model
	// HasProperties says that the user has stated some for the target.
	HasProperties bool

	// Accepted and Refused hold its ordinary and its edge cases.
	Accepted []generate.Input
	Refused  []Refusal

	serial int
}

// A Refusal is a call that the tool turned down, without a crash.
type Refusal struct {
	generate.Input
	Text string
}

// Note keeps the outcome of a call, if a check may build on it.
func (s *Subject) Note(in generate.Input, o outcome.Outcome) {
	switch {
	case in.Tier > generate.Edge || len(s.Accepted)+len(s.Refused) >= maxSeen:
	case o.Succeeded():
		s.Accepted = append(s.Accepted, in)
	case o.RefusedOnPurpose() && o.Doubt == "":
		s.Refused = append(s.Refused, Refusal{in, o.Summary()})
	}
}

// Marker returns a word that none of the latest cases has had.
func (s *Subject) Marker() string {
	const first = model.FirstMarker + 64 // past those of the study
	s.serial++
	return generate.Marker(first + s.serial%(1024-first))
}

// Fresh gives the keys in args names that no call has had.
func (s *Subject) Fresh(args any) any {
	s.serial++
	return s.Tool.Fresh(args, 100+s.serial)
}

// Steps returns calls to the tool, or nil if one of them is not safe to send.
func (s *Subject) Steps(all ...any) (steps []runner.Step) {
	for _, args := range all {
		in, safe := s.Input(args, generate.Edge)
		if !safe {
			return nil
		}
		steps = append(steps, s.Step(in))
	}
	return steps
}

// Case returns a case of calls to the tool, which has no steps if one is not safe to send.
func (s *Subject) Case(all ...any) runner.Case {
	c := runner.Case{Setup: s.Setup, Steps: s.Steps(all...), Stateful: s.Observed}
	if s.Observed {
		c.Reads = s.ReadsFor(all...)
		c.Invalid = slices.ContainsFunc(all, func(args any) bool { return !s.Valid(args) })
	}
	return c
}

// Compared returns a case of one call and its control, which has no steps if either
// is not safe to send.
func (s *Subject) Compared(args, control any) runner.Case {
	c := s.Case(args)
	c.Control, c.Invalid = s.Steps(control), !s.Valid(args)
	if s.Observed {
		c.Reads = s.ReadsFor(args, control)
	}
	if c.Control == nil {
		c.Steps = nil
	}
	return c
}

// After returns the case with more calls at the end of its setup.
func After(c runner.Case, steps ...runner.Step) runner.Case {
	c.Setup = slices.Concat(c.Setup, steps)
	return c
}

// contentFields returns the stored fields, with those that name a thing last. Names
// may be tidied on purpose.
func (s *Subject) contentFields() []model.StoredField {
	rank := func(f model.StoredField) int {
		if generate.Identifies(f.Path.Name()) {
			return 1
		}
		return 0
	}
	return slices.SortedStableFunc(slices.Values(s.Stored), func(a, b model.StoredField) int { return rank(a) - rank(b) })
}
