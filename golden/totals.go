package golden

import (
	"fmt"
	"time"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/rules/expr"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/trace"
)

// checkTotals returns what a run breaks by what it used and what it answered.
func (rs *Rules) checkTotals(r *rule, run *trace.Run) (broken []violation) {
	judge := func(check report.Check, lacks string, over bool, format string, args ...any) {
		if lacks != "" {
			broken = append(broken, unrecorded(check, lacks))
		} else if over {
			broken = append(broken, violation{check: check, message: fmt.Sprintf(format, args...)})
		}
	}
	lacking := func(lacks bool, what string) string {
		if lacks {
			return what
		}
		return ""
	}
	if r.MaxTokens > 0 {
		tokens := 0
		for _, u := range run.Usage {
			tokens += u.Input + u.Output
		}
		judge(checkTokens, lacking(run.Usage == nil, "tokens"), tokens > r.MaxTokens, "the run used %d tokens, and at most %d are allowed", tokens, r.MaxTokens)
	}
	if r.MaxDollars != nil {
		cost, lacks := rs.prices.Run(run)
		over := cost > *r.MaxDollars+1e-12 // what can be priced may be too much already
		judge(checkDollars, lacking(!over, lacks), over, "the run cost $%.4g, and at most $%g is allowed", cost, *r.MaxDollars)
	}
	if r.MaxDuration > 0 {
		took := run.Ended.Sub(run.Started)
		judge(checkDuration, lacking(run.Started.IsZero() || run.Ended.IsZero(), "times"), took > r.MaxDuration,
			"the run took %s, and at most %s is allowed", took.Round(time.Millisecond), r.MaxDuration)
	}
	if r.output != nil {
		var problem string
		output := expr.Content(run.Output)
		if r.OutputSchema["type"] == "string" {
			output, _ = jsonval.Decode(run.Output)
		}
		if wrong := r.output.Check(output); len(wrong) > 0 {
			problem = wrong[0].String()
		}
		judge(checkOutput, lacking(run.Output == nil, "final output"), problem != "", "the final output breaks its schema: %.300s", problem)
	}
	return broken
}
