package check

import (
	"fmt"
	"iter"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/report"
)

// forbiddenNotStored checks that a value which the schema forbids, and which cannot be
// converted, is not stored. A caller may check the arguments first, so it gives warnings.
var forbiddenNotStored = &Check{
	Name: report.CorruptedValue, Expect: "not-stored", Applies: mayWrite, Needs: needsState,
	Round: 1, Cases: forbiddenValues, Property: storedForbidden,
}

// ForbiddenCause is the cause of a stored value that the schema forbids.
const ForbiddenCause = "forbidden value"

// forbiddenValues sends a marker in place of each number, flag and enum value, and a list
// with a marker in place of each text.
func forbiddenValues(s *Subject) iter.Seq[runner.Case] {
	const maxFields = 24
	return func(yield func(runner.Case) bool) {
		paths := generate.Scalars(s.Full())
		for _, path := range paths[:min(len(paths), maxFields)] {
			marker, base := s.Marker(), s.Fresh(s.Including(path))
			args := jsonval.With(base, path, marker)
			if s.Valid(args) {
				args = jsonval.With(base, path, []any{marker})
			}
			c := s.Case(args)
			c.Values, c.Fields = []string{marker}, []jsonval.Path{path}
			if s.Works && c.Invalid && !yield(c) {
				return
			}
		}
	}
}

func storedForbidden(c runner.Case, o runner.Observation) []Violation {
	if !o.Looked || !o.Succeeded() || len(o.Changes()) == 0 {
		return nil
	}
	for _, view := range o.After.Showing(c.Values[0]) {
		stored, found := view.Find(c.Values[0])
		if !found {
			continue
		}
		sent, _ := jsonval.Get(c.Last().Args(), c.Fields[0])
		v := violated(c, report.CorruptedValue, ForbiddenCause, fmt.Sprintf("it stores %s for %q, which its schema forbids", state.Show(sent), c.Fields[0].Field()))
		v[0].View, v[0].Difference = view, state.Expected(stored.Where(), "a value that fits the schema", state.Show(stored.Data))
		v[0].Warning, v[0].Fix = true, "Check the arguments against the schema before storing them."
		return v
	}
	return nil
}
