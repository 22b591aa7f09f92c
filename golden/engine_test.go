package golden

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/trace"
)

var toolNames = []string{"a", "b", "c", "d"}

func anyRun(t *rapid.T) *trace.Run {
	run, begin := &trace.Run{}, 0
	for range rapid.IntRange(0, 9).Draw(t, "calls") {
		begin += rapid.IntRange(0, 2).Draw(t, "gap")
		run.Calls = append(run.Calls, trace.Call{
			Tool:      rapid.SampledFrom(toolNames).Draw(t, "tool"),
			Arguments: json.RawMessage(fmt.Sprintf(`{"id":%d}`, rapid.IntRange(1, 2).Draw(t, "id"))),
			Outcome:   rapid.SampledFrom([]trace.Outcome{trace.OK, trace.OK, trace.Error, trace.Unknown}).Draw(t, "outcome"),
			Begin:     begin, End: begin + rapid.IntRange(0, 3).Draw(t, "length"),
		})
	}
	return run
}

// bruteForce says, by the letter of the manual, which calls break a rule on tool
// with one other set of tools, and whether the run as a whole does.
func bruteForce(r Rule, others []string, calls []trace.Call) (broken []int, whole bool) {
	count, notFailed := 0, 0
	for i, c := range calls {
		if r.Tool[0] != "*" && r.Tool[0] != c.Tool || slices.Contains(r.Except, c.Tool) {
			continue
		}
		exists := func(holds func(o trace.Call) bool) bool {
			return slices.ContainsFunc(calls, func(o trace.Call) bool {
				return slices.Contains(others, o.Tool) && (r.Same == nil || string(o.Arguments) == string(c.Arguments)) && holds(o)
			})
		}
		repeats := 0
		for _, o := range calls[:i+1] {
			if o.Tool == c.Tool && string(o.Arguments) == string(c.Arguments) {
				repeats++
			}
		}
		if count++; c.Outcome != trace.Error {
			notFailed++
		}
		itself := slices.Contains(others, c.Tool)
		if r.Needs != nil && !itself && !exists(func(o trace.Call) bool { return o.Outcome == trace.OK && o.End < c.Begin }) ||
			r.FollowedBy != nil && !itself && c.Outcome != trace.Error && !exists(func(o trace.Call) bool { return o.Outcome == trace.OK && c.End < o.Begin }) ||
			r.NotAfter != nil && exists(func(o trace.Call) bool { return o.Outcome != trace.Error && o.End < c.Begin }) ||
			r.MaxCalls != nil && count > *r.MaxCalls || r.MaxRepeats > 0 && repeats > r.MaxRepeats {
			broken = append(broken, i+1)
		}
	}
	return broken, notFailed < r.MinCalls
}

func errorsIn(t interface{ Fatal(...any) }, opts Options, runs ...*trace.Run) []report.Finding {
	rules, err := Compile(opts)
	if err != nil {
		t.Fatal(err)
	}
	c := rules.NewChecker(nil)
	for _, run := range runs {
		c.Check(run)
	}
	return slices.DeleteFunc(c.Finish().Findings, func(f report.Finding) bool { return f.Severity != report.Error })
}

func TestEngineAgreesWithBruteForce(t *testing.T) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "3000")
	rapid.Check(t, func(t *rapid.T) {
		others := rapid.SliceOfNDistinct(rapid.SampledFrom(toolNames), 1, 2, rapid.ID).Draw(t, "group")
		r := Rule{
			Tool:   []string{rapid.SampledFrom([]string{"*", "a", "b"}).Draw(t, "tool")},
			Except: rapid.SliceOfN(rapid.SampledFrom(toolNames), 0, 1).Draw(t, "except"),
		}
		*[]*[]string{&r.Needs, &r.FollowedBy, &r.NotAfter}[rapid.IntRange(0, 2).Draw(t, "order")] = []string{"group"}
		if rapid.Bool().Draw(t, "same") {
			r.Same = []string{"id"}
		}
		if rapid.Bool().Draw(t, "counts") {
			r.MinCalls, r.MaxCalls, r.MaxRepeats = rapid.IntRange(0, 2).Draw(t, "min"), new(rapid.IntRange(2, 5).Draw(t, "max")), rapid.IntRange(0, 2).Draw(t, "repeats")
		}
		run := anyRun(t)

		want, whole := bruteForce(r, others, run.Calls)
		findings := errorsIn(t, Options{Groups: map[string][]string{"group": others}, Rules: []Rule{r}}, run)
		if (len(findings) == 1) != (whole || want != nil) || len(findings) > 1 {
			t.Fatalf("findings: %+v, want calls %v or the whole run (%v)", findings, want, whole)
		}
		if len(findings) == 1 && !slices.Equal(slices.Sorted(slices.Values(findings[0].Broken)), want) {
			t.Fatalf("calls %v break the rule, want %v", findings[0].Broken, want)
		}
	})
}
