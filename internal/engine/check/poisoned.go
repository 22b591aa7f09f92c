package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/model"
	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/report"
)

// readsWork checks that no accepted call makes a read fail that worked before it.
var readsWork = &Check{
	Name: report.PoisonedState, Expect: "reads-work", Everywhere: true, Needs: needsState,
	// After a deletion, a read that crashes on what is missing has only itself to blame.
	Applies:  func(t *model.Tool) bool { return mayWrite(t) && t.Effect != model.Destroys },
	Property: brokenRead,
}

var (
	corruption = lazy.Regexp(`(?i)\b(?:json|pars(?:e|ing)|unexpected (?:token|end|non|char)|syntax|corrupt\w*|malformed|decode|unmarshal|invalid character|expecting value|extra data)`)
	// A write may well have this for its purpose.
	circumstance = lazy.Regexp(`(?i)\b(?:no \w+|eisdir|enotdir|not an? |permission|denied|forbidden|unauth\w+|log(?:ged)? ?in|sign(?:ed)? ?in|lock\w*|` +
		`closed|disabled|archived|deleted|expired|inactive|empty|not (?:yet|connected|initiali|set|available)|unavailable|rate|too many|quota|first|ambiguous|multiple)`)
)

func brokenRead(c runner.Case, o runner.Observation) []Violation {
	if !o.Looked || !slices.ContainsFunc(o.Results, outcome.Outcome.Succeeded) {
		return nil
	}
	for _, read := range o.After {
		if !read.Failed || read.Unavailable {
			continue
		}
		before := o.Before.Counterpart(read)
		if before == nil || before.Failed || mayBeIntended(c, o, read) || asksForRemovedThing(o, read) {
			continue
		}
		cause, what := "valid input", "it accepts a call"
		fix := "Refuse or complete such a value before storing it, or make " + read.Name + " cope with it."
		if c.Last().Parallel {
			cause, what, fix = "parallel", "it accepts parallel calls", "Let one write finish before the next starts, and replace files atomically."
		} else if c.Invalid {
			cause, fix = "invalid input", "Check the arguments against the schema before storing them."
		}
		v := violated(c, report.PoisonedState, cause, fmt.Sprintf("%s, and %s then fails: %s", what, read.Name, inert.Cut(inert.Squeeze(read.Text), 240)))
		v[0].View, v[0].Fix = read, fix
		return v
	}
	return nil
}

// mayBeIntended reports whether a read's failure may be what the call was meant to bring about.
func mayBeIntended(c runner.Case, o runner.Observation, read *state.View) bool {
	var sameFile, sameThing bool
	jsonval.Walk(o.Last().Arguments(), 8, func(_ jsonval.Path, v any) {
		if jsonval.IsScalar(v) && strings.Contains(read.Asked, string(jsonval.Encode(v))) {
			text, _ := v.(string)
			sameThing, sameFile = true, sameFile || strings.ContainsAny(text, "./")
		}
	})
	if read.Crashed || corruption().MatchString(read.Text) {
		return sameFile // a file holds whatever the caller has put there
	}
	isOrdinary := !c.Invalid && !c.Last().Parallel
	return isOrdinary || sameThing || outcome.SaysMissing(read.Text) || circumstance().MatchString(read.Text)
}

// asksForRemovedThing reports whether another read shows that the call has taken away the
// thing that a read names.
func asksForRemovedThing(o runner.Observation, read *state.View) bool {
	return slices.ContainsFunc(o.Changes(), func(c state.Change) bool {
		if c.Was == nil || c.View().Kind != state.Read || !strings.Contains(read.Asked, string(jsonval.Encode(c.Was.Data))) {
			return false
		}
		now := o.After.Counterpart(c.Was.View)
		return now != nil && !now.Failed && jsonval.Type(c.Was.Data) == "string"
	})
}
