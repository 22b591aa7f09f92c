// Package html writes results as one page that needs no network.
package html

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"io"

	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/internal/viewer"
	"github.com/agentkit/agentkit/report"
)

//go:embed report.mjs
var script string

// A finding comes with the words that the other outputs use for it.
type finding struct {
	report.Finding
	Subject  string          `json:"subject"`
	Headline string          `json:"headline"`
	Details  []report.Detail `json:"details"`
	// Calls are text, because JavaScript would round their large numbers.
	Calls []report.TimedCall `json:"calls"`
}

// A rule comes with its pass rate in words.
type rule struct {
	report.Rule
	Rate string `json:"rate"`
}

// Write writes r to w.
func Write(w io.Writer, r *report.Results) error {
	findings := make([]finding, len(r.Findings))
	for i, f := range r.Findings {
		findings[i] = finding{f, f.Subject(), f.Headline(), append([]report.Detail{}, f.Details()...), []report.TimedCall{}}
		for _, call := range f.Calls {
			var pretty bytes.Buffer
			if json.Indent(&pretty, call.Arguments, "", "  ") != nil {
				pretty.WriteString("(no arguments)")
			}
			findings[i].Calls = append(findings[i].Calls, report.TimedCall{Tool: call.Tool, Arguments: inert.Cut(pretty.String(), 20_000)})
		}
	}
	rules := make([]rule, len(r.Rules))
	for i, row := range r.Rules {
		rules[i] = rule{row, row.Rate()}
	}
	return viewer.Write(w, script, struct {
		*report.Results
		Findings   []finding `json:"findings"`
		Rules      []rule    `json:"rules"`
		Rates      []string  `json:"rates,omitempty"`
		Verdict    string    `json:"verdict"`
		Summary    string    `json:"summary"`
		NotChecked []string  `json:"not_checked,omitempty"`
	}{r, findings, rules, r.Rates(), r.Verdict(), r.Summary(), r.NotChecked()}, false)
}
