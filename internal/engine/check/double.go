package check

import (
	"iter"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/model"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/report"
)

// listLikeSingleCalls checks that a list with an item twice leaves no more copies than two
// calls with that item do.
var listLikeSingleCalls = &Check{
	Name: report.CorruptedValue, Expect: "no-double", Paired: true, Applies: mayWrite, Needs: needsStoredText,
	Round: 1, Cases: repeatedItems, Property: doubledItem,
}

func repeatedItems(s *Subject) iter.Seq[runner.Case] {
	return func(yield func(runner.Case) bool) {
		for _, field := range s.Stored {
			i := slices.Index(field.Path, "0")
			// A list that replaces another, or is a field of one record, may hold what it likes.
			listsRecords := i == 1 && len(field.Path) > 2
			addsToOneList := s.Effect == model.Creates && s.Gave == nil // else each call makes a list of its own
			if !listsRecords || !addsToOneList || s.Node(field.Base, field.Path[:i]).Unique {
				continue
			}
			marker := s.Marker()
			once, _ := s.Mark(s.Fresh(field.Base), field.Path, marker)
			item, _ := jsonval.Get(once, field.Path[:i+1])
			c := s.Case(jsonval.With(once, field.Path[:i], []any{item, item}))
			c.Control, c.Values = s.Steps(once, once), []string{marker}
			yield(c)
			return
		}
	}
}

func doubledItem(c runner.Case, o runner.Observation) []Violation {
	if o.Control == nil {
		return needsControl
	}
	most := func(s state.State) (view *state.View, n int) {
		for _, v := range s.Showing(c.Values[0]) {
			if count := v.Count(c.Values[0]); count > n {
				view, n = v, count
			}
		}
		return view, n
	}
	view, ours := most(o.After)
	_, theirs := most(o.Control.After)
	if !o.Succeeded() || theirs == 0 || ours <= theirs {
		return nil
	}
	v := violated(c, report.CorruptedValue, "doubled", "it keeps out a repeat in a later call, but stores an item twice that one list has twice")
	v[0].View, v[0].Fix = view, "Check each item against the earlier ones of the same call too."
	v[0].Difference = state.Expected(view.Label(), "the item once", "it twice")
	return v
}
