package check

import (
	"fmt"
	"iter"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/model"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/report"
)

// hasEffect checks that a call which is meant to change a record has changed something.
// The change may lie where no read looks, so it gives warnings.
var hasEffect = &Check{
	Name: report.LostWrite, Expect: "has-effect", Needs: needsState,
	Applies: func(t *model.Tool) bool { return t.Works && t.Effect == model.Unseen && t.Intent != generate.Reads },
	Cases:   callsThatShouldChange, Property: withoutEffect,
}

// NoEffectCause is the cause of a call that is meant to change a record and does not.
const NoEffectCause = "no effect"

var claimsChange = lazy.Regexp(`(?i)\b(?:deleted|removed|added|created|updated|saved|stored|cancell?ed|renamed|moved|closed|archived)\b`)

// callsThatShouldChange gives the working call new values, so that it has something to change.
func callsThatShouldChange(s *Subject) iter.Seq[runner.Case] {
	renewed := s.Full()
	for _, path := range generate.Scalars(renewed) {
		if generate.Identifies(path.Name()) {
			continue
		}
		marked, fits := s.Mark(renewed, path, s.Marker())
		if !fits {
			marked, _ = s.Other(renewed, path)
		}
		renewed = marked
	}
	cases := []runner.Case{s.Case(s.Fresh(renewed)), s.Case(s.Fresh(s.Working))}
	if s.SaysItChanges() {
		cases[0].Cause, cases[1].Cause = NoEffectCause, NoEffectCause
	}
	return slices.Values(cases)
}

func withoutEffect(c runner.Case, o runner.Observation) []Violation {
	if !o.Looked || !o.Succeeded() || hedges().MatchString(o.Last().Text) {
		return nil
	}
	if len(o.Changes()) > 0 || wroteBinaryFile(o) {
		return nil
	}
	claim := claimsChange().FindString(o.Last().Text)
	isMeantTo := c.Cause == NoEffectCause || claim != "" && !o.Before.Reads().Mentions(claim)
	id, hasID := addressed(o.Last().Arguments(), nil, nil)
	if !isMeantTo || !hasID {
		return nil
	}
	for _, record := range slices.Concat(o.After.Reads(), o.After.Files()).Records() {
		if isNamed(record, id) {
			v := violated(c, report.LostWrite, NoEffectCause, fmt.Sprintf("it answers %q, but no read and no file shows a change", inert.Cut(o.Last().Summary(), 80)))
			v[0].View, v[0].Warning = record.View, true
			v[0].Difference = state.Expected(record.View.Where(record.Path), "a change", state.Show(record.Fields))
			return v
		}
	}
	return nil
}
