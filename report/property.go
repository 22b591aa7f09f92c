package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/agentkit/agentkit/internal/text/inert"
)

// A Property is one row of the results: a rule that the user has stated about a target's tools.
type Property struct {
	Target    string `json:"target"`
	Name      string `json:"name"`
	Evaluated int    `json:"evaluated"`          // how often it was found to be true or false
	Unclear   int    `json:"unclear,omitempty"`  // how often it could not be evaluated
	Problem   string `json:"problem,omitempty"`  // why not
	LeftOut   bool   `json:"left_out,omitempty"` // the run was of some tools only, so it need not have been evaluated
}

// joinProperties adds up the rows of several shards.
func (r *Results) joinProperties() {
	var rows []Property
	for _, p := range r.Properties {
		i := slices.IndexFunc(rows, func(row Property) bool { return row.Target == p.Target && row.Name == p.Name })
		if i < 0 {
			rows = append(rows, p)
			continue
		}
		rows[i].Evaluated += p.Evaluated
		rows[i].Unclear += p.Unclear
		rows[i].Problem = cmp.Or(rows[i].Problem, p.Problem)
	}
	r.Properties = rows
}

// unevaluated returns a finding for each property that was not always evaluated.
func (r *Results) unevaluated() (findings []Finding) {
	for _, p := range r.Properties {
		f := Finding{ID: ID(p.Target, "", Unevaluated, p.Name), Kind: KindFuzz, Check: Unevaluated, Severity: Error, Target: p.Target}
		switch {
		case p.Evaluated == 0:
			f.Message = fmt.Sprintf("the property %q was never evaluated: %s", p.Name, cmp.Or(p.Problem, "no call that it is about succeeded"))
		case p.Unclear > 0:
			f.Message = fmt.Sprintf("the property %q could not be evaluated on %s: %s", p.Name, inert.Count(p.Unclear, "call"), p.Problem)
		default:
			continue
		}
		if p.Evaluated > 0 || p.LeftOut {
			f.Severity, f.Excused = Warning, true
		}
		findings = append(findings, f)
	}
	return findings
}
