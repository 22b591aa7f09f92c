// Package sarif writes results as SARIF 2.1.0, with all that GitHub's code scanning requires.
package sarif

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/report"
)

type object = map[string]any

const (
	// maxResults is how many results of one run GitHub shows.
	maxResults = 5000
	// defaultFile stands for a finding that has no file in the repository. GitHub rejects
	// the whole upload if one result has none.
	defaultFile = "agentkit.yaml"
)

// levels are SARIF's, the gravest first.
var levels = []string{"error", "warning", "note"}

// In a message, brackets make links and braces placeholders.
var literal = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func message(text string) object { return object{"text": literal.Replace(text)} }

// Write writes r to w.
func Write(w io.Writer, r *report.Results) error {
	findings := slices.Clone(r.Findings)
	slices.SortStableFunc(findings, func(a, b report.Finding) int { return slices.Index(levels, level(a)) - slices.Index(levels, level(b)) })
	rules, results := []object{}, []object{}
	ruleIndex, withID := map[report.Check]int{}, map[string]int{}
	for _, f := range findings[:min(len(findings), maxResults)] {
		index, listed := ruleIndex[f.Check]
		if !listed {
			index, ruleIndex[f.Check] = len(rules), len(rules)
			rules = append(rules, rule(f.Check))
		}
		withID[f.ID]++ // runs in files of one name share an id
		entry := result(f, withID[f.ID])
		entry["ruleIndex"] = index
		if r.BaseScore != nil {
			entry["baselineState"] = map[bool]string{false: "new", true: "unchanged"}[f.InBase]
		}
		results = append(results, entry)
	}
	data, err := jsonval.Indented(object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "agentkit", "informationUri": "https://github.com/agentkit/agentkit", "rules": rules}},
			"invocations": []object{invocation(r)},
			"results":     results,
			"properties":  properties(r),
		}},
	})
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

func properties(r *report.Results) object {
	all := object{"score": r.Score}
	rates := r.Rates()
	if len(rates) > 0 {
		all["passRates"] = rates
	}
	return all
}

// level makes a note of a known finding, since GitHub ignores suppressions and would fail
// its check on an error.
func level(f report.Finding) string {
	if f.Known {
		return "note"
	}
	return string(f.Severity)
}

func rule(check report.Check) object {
	return object{
		"id":                   check,
		"name":                 check,
		"shortDescription":     message("agentkit: " + string(check)),
		"fullDescription":      message(check.Meaning()),
		"help":                 message(check.Explain()),
		"defaultConfiguration": object{"level": check.Severity()},
		"properties":           object{"tags": []string{"reliability"}, "problem.severity": check.Severity()},
	}
}

// result describes the nth finding with f's id.
func result(f report.Finding, nth int) object {
	entry := object{
		"ruleId":    f.Check,
		"level":     level(f),
		"message":   message(inert.Line(f.Subject()) + ": " + f.Text()),
		"locations": []object{location(f)},
		// GitHub reads only the first. A hash of the line would make one alert of all the
		// findings that point at the same line of the config.
		"partialFingerprints": object{"primaryLocationLineHash": fmt.Sprintf("%s:%d", f.ID, nth), "agentkit/v1": f.ID},
	}
	if f.Known {
		entry["suppressions"] = []object{{"kind": "external", "justification": inert.Line("In the baseline. " + f.Reason)}}
	}
	return entry
}

func location(f report.Finding) object {
	file, line := url.URL{Path: cmp.Or(f.File, defaultFile)}, max(f.Line, 1)
	return object{
		"physicalLocation": object{
			"artifactLocation": object{"uri": file.String()},
			// GitHub asks for columns. Only the line is known, so this marks its start.
			"region": object{"startLine": line, "startColumn": 1, "endLine": line, "endColumn": 2},
		},
		"logicalLocations": []object{{"fullyQualifiedName": inert.Line(f.Subject())}},
	}
}

func invocation(r *report.Results) object {
	notifications := []object{}
	notify := func(level, text string) {
		notifications = append(notifications, object{"level": level, "message": message(inert.Text(text))})
	}
	if r.Interrupted() {
		notify("error", r.Verdict())
	}
	for _, text := range r.Errors {
		notify("error", text)
	}
	if len(r.Findings) > maxResults {
		notify("warning", inert.Count(len(r.Findings)-maxResults, "more finding")+" left out for size; --json has them all")
	}
	return object{"executionSuccessful": len(r.Errors) == 0 && !r.Interrupted(), "toolExecutionNotifications": notifications}
}
