package project

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/agentkit/agentkit/guard/scan"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/trace"
)

const scanRule = "scan"

// scanRun returns a finding for the injections in a run, and one for its secrets.
func scanRun(scanner scan.Scanner, run *trace.Run) (findings []report.Finding) {
	look := func(number int, what string, payload []byte) {
		for _, h := range scanner.Text(string(payload)) {
			check := map[bool]report.Check{false: "injection", true: "secret"}[h.Rule == "secret"]
			i := slices.IndexFunc(findings, func(f report.Finding) bool { return f.Check == check })
			if i < 0 {
				i, findings = len(findings), append(findings, report.Finding{
					ID:   report.ID(scanRule, "", check, filepath.Base(run.File)+"#"+cmp.Or(run.Name, fmt.Sprint(run.Index))),
					Kind: report.KindScan, Check: check, Severity: report.Error, Rule: scanRule, Trace: run.File, Run: new(run.Index),
					Message: fmt.Sprintf("the rule %s matches %s", h.Rule, what), Fix: h.Advice,
				})
			}
			f, label := &findings[i], "run"
			if number > 0 {
				f.Broken, label = slices.Compact(append(f.Broken, number)), fmt.Sprint("call ", number)
			}
			if len(f.Evidence) < 5 {
				f.Evidence = append(f.Evidence, report.Detail{Label: label, Text: fmt.Sprintf("%s %s: %s [%s]", what, cmp.Or(h.Place, fmt.Sprint("at line ", h.Line)), h.Excerpt, h.Rule)})
			}
		}
	}
	for i, c := range run.Calls {
		look(i+1, "the arguments of "+c.Tool, c.Arguments)
		look(i+1, "the result of "+c.Tool, c.Result)
	}
	look(0, "the final output", run.Output)
	return findings
}
