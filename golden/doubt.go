package golden

import (
	"fmt"
	"slices"
	"sort"

	"github.com/agentkit/agentkit/internal/text/failure"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/trace"
)

const checkDoubtful report.Check = "doubtful-success"

// noteDoubt looks again at a run that keeps a rule. If the run would break the rule had
// the calls whose results read like failures failed, that is a warning, one for each rule.
func (c *Checker) noteDoubt(index int, run *trace.Run) {
	r := c.rules.rules[index]
	var doubted []int
	for i := range c.calls {
		call := &c.calls[i]
		if call.Outcome == trace.OK && r.countsOn(c.rolesOf(call.Call)[index]) && failure.InResult(call.Result) {
			doubted = append(doubted, i)
		}
	}
	if len(doubted) == 0 || !c.breaksWithout(index, doubted) {
		return
	}
	t := &c.tallies[index]
	if t.doubt != nil {
		t.doubt.Times++
		return
	}
	// Of the fewest first calls whose failure breaks the rule, the last one matters.
	last := sort.Search(len(doubted), func(n int) bool { return c.breaksWithout(index, doubted[:n+1]) })
	cause := &c.calls[doubted[last]]
	t.doubt = &report.Finding{
		ID: report.ID(r.Name, "", checkDoubtful, ""), Kind: report.KindGolden, Check: checkDoubtful, Severity: report.Warning,
		Rule: r.Name, Trace: run.File, Run: new(run.Index), Times: 1, Excused: true, Origin: &report.Origin{Order: []int{c.runs}},
		Message: fmt.Sprintf("the rule holds only if call %d succeeded, but the result of %s reads like a failure%s", cause.number, cause.Tool, cause.failure()),
	}
}

// countsOn reports whether the success of a call with these roles can satisfy the rule.
func (r *rule) countsOn(is *roles) bool {
	if len(is.meets) > 0 || len(is.follows) > 0 {
		return true
	}
	return is.covered && (r.MinCalls > 0 || r.assert != nil && r.assert.NeedsEnd())
}

// breaksWithout reports whether the present run would break a rule if these calls had failed.
func (c *Checker) breaksWithout(index int, failed []int) bool {
	calls := slices.Clone(c.calls)
	for _, i := range failed {
		calls[i].Outcome = trace.Error
	}
	m := monitor{rule: c.rules.rules[index], schemas: &c.schemas}
	return slices.ContainsFunc(c.follow(&m, index, calls), func(v violation) bool { return !v.unrecorded })
}
