package check

import (
	"fmt"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/internal/text/words"
	"github.com/agentkit/agentkit/report"
)

// noNegativeStock checks that no call takes more out of a stock than there is. An overdraft
// may be allowed, so it gives warnings.
var noNegativeStock = &Check{
	Name: report.CorruptedValue, Expect: "not-negative", Everywhere: true, Applies: mayWrite, Needs: needsState,
	Property: negativeStock,
}

const stockNames = "balance quantity qty stock count unit seat inventory available remaining capacity"

var negativeNumber = lazy.Regexp(`[\s:]-\d`)

func negativeStock(c runner.Case, o runner.Observation) []Violation {
	hasNegative := func(v *state.View) bool { return v.Kind != state.Binary && negativeNumber().MatchString(v.Text) }
	if !o.Looked || !o.Succeeded() || c.Invalid || !slices.ContainsFunc(o.After, hasNegative) {
		return nil
	}
	for _, change := range o.Changes() {
		if _, isNumber := change.Delta(); !isNumber || !words.OneOf(words.Stems(change.Is.Path.Name()), stockNames) {
			continue
		}
		was, is := state.Plain(change.Was.Data), state.Plain(change.Is.Data)
		if was[0] == '-' || is[0] != '-' || setsField(o.Last().Arguments(), change.Is.Path.Name()) {
			continue
		}
		v := violated(c, report.CorruptedValue, "negative", fmt.Sprintf("it takes %q below zero", change.Is.Path.Name()))
		v[0].View, v[0].Difference = change.View(), state.Expected(change.Is.Where(), "0 or more", state.Show(change.Is.Data))
		v[0].Warning, v[0].Fix = true, "Refuse a call that takes more than there is, unless that is allowed."
		return v
	}
	return nil
}

// setsField reports whether the caller has asked for a negative value in that very field.
func setsField(args any, name string) bool {
	return slices.ContainsFunc(generate.Scalars(args), func(path jsonval.Path) bool {
		v, _ := jsonval.Get(args, path)
		return slices.Equal(words.Split(path.Name()), words.Split(name)) && negativeNumber().MatchString(" "+state.Plain(v))
	})
}
