package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/model"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/report"
)

// noOverwrite checks that a tool which makes new records never gives out an id that is in use.
var noOverwrite = &Check{
	Name: report.LostWrite, Expect: "no-overwrite", Everywhere: true, Needs: needsState,
	Applies:  func(t *model.Tool) bool { return t.Effect == model.Creates && t.Gave != nil },
	Property: overwrittenRecord,
}

func overwrittenRecord(c runner.Case, o runner.Observation) []Violation {
	last := o.Last()
	if !o.Looked || len(o.Results) != 1 || !last.Succeeded() || len(c.Last().Gave) == 0 || c.Invalid {
		return nil
	}
	id, ok := c.Last().Gave[0].In(last.Value())
	if !ok || !o.Before.Mentions(id) || strings.Contains(string(last.Call.Arguments), `"`+id+`"`) {
		return nil
	}
	sent := map[string]bool{}
	for _, path := range generate.Scalars(last.Arguments()) {
		v, _ := jsonval.Get(last.Arguments(), path)
		sent[state.Plain(v)] = true
	}
	for _, change := range o.Changes() {
		if change.Was == nil || change.Is == nil || len(change.Was.Path) == 0 || jsonval.Type(change.Was.Data) != "string" || !sent[state.Plain(change.Is.Data)] {
			continue
		}
		parent := change.Was.Path[:len(change.Was.Path)-1]
		data, _ := jsonval.Get(change.Was.View.Data(), parent)
		fields, _ := data.(map[string]any)
		old := state.Record{Path: parent, Fields: fields}
		if !isNamed(old, id) || isAddressedBy(old, last.Arguments()) {
			continue
		}
		v := violated(c, report.LostWrite, "after a deletion", fmt.Sprintf("it gives a new record the id %s, which is in use, and overwrites the old record", id))
		v[0].Fix = "Never give out an id that is in use."
		return shownBy(v, []state.Change{change})
	}
	return nil
}

// isAddressedBy reports whether an argument names the record, so that the call may be
// meant to replace it.
func isAddressedBy(r state.Record, args any) bool {
	return slices.ContainsFunc(generate.Scalars(args), func(path jsonval.Path) bool {
		v, _ := jsonval.Get(args, path)
		_, stored, has := r.Field(path.Name())
		isName := generate.Identifies(path.Name()) || jsonval.Type(v) == "string" && state.Plain(v) != safety.Word
		return has && isName && alike(stored, v)
	})
}
