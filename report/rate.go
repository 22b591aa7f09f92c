package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/agentkit/agentkit/internal/rules/chance"
	"github.com/agentkit/agentkit/internal/text/inert"
)

// A BaseRate is how a rule fared in the results that these were compared with.
type BaseRate struct {
	Passed int `json:"passed"`
	Runs   int `json:"runs"`
	// PValue is how often chance alone makes the two rates differ this much.
	PValue      float64 `json:"p_value"`
	Significant bool    `json:"significant"`
}

// significance is the p-value under which a change counts as more than chance.
const significance = 0.05

// A ruleKey identifies a row of [Results.Rules].
type ruleKey struct{ kind, name string }

func (r Rule) key() ruleKey { return ruleKey{r.Kind, r.Name} }

func (f Finding) ruleKey() ruleKey { return ruleKey{f.Kind, f.Rule} }

// isBreach reports whether the finding says that a rule or a snapshot was not kept.
func (f Finding) isBreach() bool { return f.Rule != "" && (f.Severity == Error || f.Tolerated) }

// isScenario tells the snapshot of recorded runs from that of a target's contract.
func (r Rule) isScenario() bool { return r.Kind == KindSnapshot && r.Target == "" }

// countPasses works out from the findings how many runs kept each rule.
func (r *Results) countPasses() {
	broken := map[ruleKey]int{}
	scanned := map[string]bool{}
	for _, f := range r.Findings {
		if !f.isBreach() {
			continue
		}
		if f.Kind == KindScan { // only a scan has several findings for one run
			if scanned[f.Place()] {
				continue
			}
			scanned[f.Place()] = true
		}
		broken[f.ruleKey()]++
	}
	for i, rule := range r.Rules {
		r.Rules[i].Passed = max(0, rule.Runs-broken[rule.key()])
	}
}

func (r Rule) reachesMinimum() bool {
	return r.MinPassRate != nil && float64(r.Passed) >= *r.MinPassRate*float64(r.Runs)-1e-9
}

// awaitsMerge reports whether the rule's rate is unknown here, because a shard has
// only some of the runs. A scenario has all its runs in one shard.
func (r *Results) awaitsMerge(rule Rule) bool {
	return r.Shard.Count > 1 && rule.Kind == KindGolden && rule.MinPassRate != nil
}

// applyPassRates makes a breach a warning if its rule still reaches its minimum pass rate.
func (r *Results) applyPassRates() {
	r.countPasses()
	tolerant := map[ruleKey]bool{}
	for i, rule := range r.Rules {
		r.Rules[i].Base = nil
		tolerant[rule.key()] = rule.reachesMinimum() || r.awaitsMerge(rule)
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		if !f.isBreach() {
			continue
		}
		f.Severity, f.Tolerated = Error, false
		if tolerant[f.ruleKey()] {
			f.Severity, f.Tolerated = Warning, true
		}
	}
}

func (r *Results) compareRates(base *Results) {
	earlier := map[ruleKey]Rule{}
	for _, rule := range base.Rules {
		earlier[rule.key()] = rule
	}
	complete := !r.Interrupted() && !base.Interrupted()
	for i, rule := range r.Rules {
		r.Rules[i].Base = nil
		was := earlier[rule.key()]
		if complete && was.Runs > 0 && rule.Runs > 0 {
			r.Rules[i].Base = rule.against(was)
		}
	}
}

func (r Rule) against(was Rule) *BaseRate {
	p := chance.Difference(r.Passed, r.Runs, was.Passed, was.Runs)
	return &BaseRate{Passed: was.Passed, Runs: was.Runs, PValue: p, Significant: p < significance}
}

func (r Rule) rateChanged() bool {
	return r.Base != nil && r.Passed*r.Base.Runs != r.Base.Passed*r.Runs
}

// Rate gives the pass rate in words, with its count, its minimum and its change from the base.
func (r Rule) Rate() string {
	if r.Runs == 0 {
		return "checked on no run"
	}
	text := fmt.Sprintf("%s of %s passed (%s)", inert.Number(r.Passed), inert.Count(r.Runs, "run"), percent(r.Passed, r.Runs))
	if r.MinPassRate != nil {
		text += fmt.Sprintf(", and the minimum is %.6g%%", *r.MinPassRate*100)
	}
	if r.Base == nil {
		return text
	}
	text += fmt.Sprintf("; the base had %s of %s (%s)", inert.Number(r.Base.Passed), inert.Number(r.Base.Runs), percent(r.Base.Passed, r.Base.Runs))
	if !r.rateChanged() {
		return text
	}
	direction := "rise"
	if r.Passed*r.Base.Runs < r.Base.Passed*r.Runs {
		direction = "drop"
	}
	verdict := "could be chance"
	if r.Base.Significant {
		verdict = "is more than chance"
	}
	p := fmt.Sprintf("p = %.2g", r.Base.PValue)
	if r.Base.PValue < 0.001 {
		p = "p < 0.001"
	}
	return fmt.Sprintf("%s, and the %s %s (%s)", text, direction, verdict, p)
}

// percent rounds down, so that 100% means every run.
func percent(part, whole int) string {
	return fmt.Sprintf("%g%%", math.Floor(float64(part)*1000/float64(whole))/10)
}

// Rates gives a line for each pass rate that tells a reader something. Changes that are more
// than chance come first. Scenarios that always pass show only in the line for all snapshots.
func (r *Results) Rates() []string {
	var significant, others []string
	for _, rule := range slices.Concat(r.scenarioTotals(), r.Rules) {
		if !rule.hasTellingRate() {
			continue
		}
		line := rule.Name + ": " + rule.Rate()
		if r.awaitsMerge(rule) {
			line += "; `agentkit report` checks it when it merges the shards"
		}
		if rule.Base != nil && rule.Base.Significant {
			significant = append(significant, line)
		} else {
			others = append(others, line)
		}
	}
	return append(significant, others...)
}

func (r Rule) hasTellingRate() bool {
	switch {
	case r.Runs == 0 || r.Target != "":
		return false
	case r.Runs == 1 && r.MinPassRate == nil:
		return r.Base != nil && r.Base.Runs > 1
	case r.isScenario():
		return r.Passed < r.Runs || r.rateChanged()
	}
	return true
}

// scenarioTotals adds the scenarios up, since a few trials of one rarely show a change. Only
// those that the base has too are compared with it, in a row of their own if others exist.
func (r *Results) scenarioTotals() []Rule {
	all := Rule{Name: "all snapshots"}
	shared := Rule{Name: "the snapshots that the base has too"}
	var was Rule
	for _, rule := range r.Rules {
		if !rule.isScenario() {
			continue
		}
		all.include(rule.Passed, rule.Runs)
		if rule.Base != nil {
			shared.include(rule.Passed, rule.Runs)
			was.include(rule.Base.Passed, rule.Base.Runs)
		}
	}
	if shared.Runs == 0 {
		return []Rule{all}
	}
	shared.Base = shared.against(was)
	if shared.Runs < all.Runs {
		return []Rule{all, shared}
	}
	all.Base = shared.Base
	return []Rule{all}
}

func (r *Rule) include(passed, runs int) {
	r.Passed += passed
	r.Runs += runs
}

// toleratedRuns ends a verdict with the broken runs that did not fail the gate, if there are any.
func (r *Results) toleratedRuns() string {
	n := 0
	for _, f := range r.Findings {
		if f.Tolerated {
			n++
		}
	}
	if n == 0 {
		return ""
	}
	if slices.ContainsFunc(r.Rules, r.awaitsMerge) {
		return " A rule's min_pass_rate is checked when `agentkit report` merges the shards."
	}
	return " min_pass_rate allows " + inert.Count(n, "failed run") + "."
}
