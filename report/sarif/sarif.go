// Package sarif writes results as SARIF 2.1.0, for code scanning.
package sarif

import (
	"io"
	"net/url"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/report"
)

type object = map[string]any

// maxResults is how many results of one run GitHub shows.
const maxResults = 5000

// In a message, brackets make links and braces placeholders.
var literal = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

// Write writes r to w.
func Write(w io.Writer, r *report.Results) error {
	rules, results, notifications := []object{}, []object{}, []object{}
	ruleIndex := map[report.Check]int{}
	for _, f := range r.Findings[:min(len(r.Findings), maxResults)] {
		if _, listed := ruleIndex[f.Check]; !listed {
			ruleIndex[f.Check] = len(rules)
			rules = append(rules, object{
				"id": f.Check, "shortDescription": object{"text": "agentkit: " + string(f.Check)}, "help": object{"text": literal.Replace(f.Check.Explain())},
				"defaultConfiguration": object{"level": f.Check.Severity()}, "properties": object{"tags": []string{"reliability"}},
			})
		}
		location := object{"logicalLocations": []object{{"fullyQualifiedName": inert.Line(f.Subject())}}}
		if f.File != "" {
			location["physicalLocation"] = object{
				"artifactLocation": object{"uri": (&url.URL{Path: f.File}).String()}, "region": object{"startLine": max(f.Line, 1)},
			}
		}
		result := object{
			"ruleId": f.Check, "ruleIndex": ruleIndex[f.Check], "level": f.Severity, "locations": []object{location},
			"message":             object{"text": literal.Replace(inert.Line(f.Subject()) + ": " + f.Text())},
			"partialFingerprints": object{"agentkit/v1": f.ID},
		}
		if f.Known {
			result["suppressions"] = []object{{"kind": "external", "justification": inert.Line("In the baseline. " + f.Reason)}}
		}
		if r.BaseScore != nil {
			result["baselineState"] = map[bool]string{false: "new", true: "unchanged"}[f.InBase]
		}
		results = append(results, result)
	}
	notify := func(level, text string) {
		notifications = append(notifications, object{"level": level, "message": object{"text": literal.Replace(inert.Text(text))}})
	}
	for _, text := range r.Errors {
		notify("error", text)
	}
	if left := len(r.Findings) - maxResults; left > 0 {
		notify("warning", inert.Count(left, "more finding")+" left out for size; --json has them all")
	}
	data, err := jsonval.Indented(object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "agentkit", "informationUri": "https://github.com/agentkit/agentkit", "rules": rules}},
			"invocations": []object{{"executionSuccessful": len(r.Errors) == 0, "toolExecutionNotifications": notifications}},
			"results":     results, "properties": object{"score": r.Score},
		}},
	})
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}
