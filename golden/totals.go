package golden

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/glob"
	"github.com/agentkit/agentkit/internal/jsonval"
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
		cost, lacks := rs.cost(run)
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
		output := content(run.Output)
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

// cost prices a run's tokens. Where it cannot, the cost that the recording states
// will do; failing that, it says what is lacking.
func (rs *Rules) cost(run *trace.Run) (dollars float64, lacks string) {
	if run.Usage == nil {
		lacks = "tokens"
	}
	for _, u := range run.Usage {
		model := cmp.Or(u.Model, run.Model)
		p, ok := rs.price(model)
		if !ok {
			lacks = fmt.Sprintf("price for the model %q (add it under golden.prices)", model)
			continue
		}
		dollars += (float64(u.Input-u.Cached)**p.Input + float64(u.Cached)**cmp.Or(p.Cached, p.Input) + float64(u.Output)**p.Output) / 1e6
	}
	if lacks != "" && run.Dollars != nil {
		return *run.Dollars, ""
	}
	return dollars, lacks
}

// price takes the most specific entry that fits the model, with or without its
// provider's prefix.
func (rs *Rules) price(model string) (p Price, found bool) {
	best := -1
	for _, pattern := range jsonval.Keys(rs.prices) {
		rank := len(pattern)
		if !glob.Wild(pattern) {
			rank += 1000
		}
		entry := rs.prices[pattern]
		fits := glob.Match(pattern, model) || glob.Match(pattern, model[strings.LastIndex(model, "/")+1:])
		if fits && rank > best && entry.Input != nil && entry.Output != nil {
			p, found, best = entry, true, rank
		}
	}
	return p, found
}
