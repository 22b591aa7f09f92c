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

// hasEffect checks that a call which says that it has changed a record has changed something.
// The change may lie where no read looks, so it gives warnings.
var hasEffect = &Check{
	Name: report.LostWrite, Expect: "has-effect", Needs: needsState,
	Applies: func(t *model.Tool) bool { return t.Works && t.Effect == model.Unseen && t.Intent != generate.Reads },
	Cases: func(s *Subject) iter.Seq[runner.Case] {
		return slices.Values([]runner.Case{s.Case(s.Fresh(s.Working))})
	},
	Property: withoutEffect,
}

var claimsChange = lazy.Regexp(`(?i)\b(?:deleted|removed|added|created|updated|saved|stored|cancell?ed|renamed|moved|closed|archived)\b`)

func withoutEffect(c runner.Case, o runner.Observation) []Violation {
	if !o.Looked || !o.Succeeded() || len(o.Changes()) > 0 || hedges().MatchString(o.Last().Text) {
		return nil
	}
	claim := claimsChange().FindString(o.Last().Text)
	id, hasID := addressed(o.Last().Arguments(), nil, nil)
	if claim == "" || !hasID || o.Before.Reads().Mentions(claim) {
		return nil
	}
	for _, record := range o.After.Reads().Records() {
		if isNamed(record, id) {
			v := violated(c, report.LostWrite, "no effect", fmt.Sprintf("it answers %q, but no read and no file shows a change", inert.Cut(o.Last().Summary(), 80)))
			v[0].View, v[0].Warning = record.View, true
			v[0].Difference = state.Expected(record.View.Where(record.Path), "a change", state.Show(record.Fields))
			return v
		}
	}
	return nil
}
