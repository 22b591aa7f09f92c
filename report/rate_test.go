package report

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// checked returns the results of one rule, of whose runs the first few break it.
func checked(rule Rule, broken int) *Results {
	r := &Results{Rules: []Rule{rule}}
	for i := range broken {
		r.Findings = append(r.Findings, Finding{
			ID: fmt.Sprint(rule.Name, i), Kind: rule.Kind, Check: "needs", Severity: Error, Rule: rule.Name, Trace: "runs.jsonl", Run: &i,
		})
	}
	return r
}

func concluded(parts ...*Results) *Results {
	r := &Results{}
	for _, part := range parts {
		r.Add(part)
	}
	r.Conclude()
	return r
}

func TestScoreAndGateFollowThePassRate(t *testing.T) {
	for _, tt := range []struct {
		runs, broken int
		minimum      *float64
		score        int
		passed       bool
	}{
		{runs: 11270, broken: 98, score: 99},
		{runs: 100000, broken: 1, score: 99},
		{runs: 4, broken: 4, score: 0},
		{runs: 10, broken: 2, minimum: new(0.8), score: 80, passed: true},
		{runs: 10, broken: 3, minimum: new(0.8), score: 70},
		{runs: 100, broken: 93, minimum: new(0.07), score: 7, passed: true}, // 0.07 * 100 is above 7 as a float
	} {
		r := concluded(checked(Rule{Kind: KindGolden, Name: "r", Runs: tt.runs, MinPassRate: tt.minimum}, tt.broken))
		r.Conclude() // as `agentkit report` does again
		if r.Score != tt.score || r.Passed != tt.passed || r.Rules[0].Passed != tt.runs-tt.broken {
			t.Errorf("%d of %d broken: score %d, passed %v, row %+v", tt.broken, tt.runs, r.Score, r.Passed, r.Rules[0])
		}
	}
}

func TestShardsLeaveThePassRateToTheMerge(t *testing.T) {
	for broken, want := range map[int]bool{2: true, 3: false} {
		rule := Rule{Kind: KindGolden, Name: "r", Runs: 5, MinPassRate: new(0.8)}
		shards := []*Results{checked(rule, broken), checked(rule, 0)}
		for i, shard := range shards {
			shard.Shard = Shard{i + 1, 2}
			shard.Conclude()
			if !shard.Passed {
				t.Errorf("shard %d fails on a part of the runs", i+1)
			}
		}
		merged, err := Merge(shards, []string{"1.json", "2.json"})
		if err != nil {
			t.Fatal(err)
		}
		merged.Conclude()
		if merged.Passed != want || len(merged.Findings) != broken {
			t.Errorf("%d of 10 broken: passed %v with %d findings", broken, merged.Passed, len(merged.Findings))
		}
	}
}

func TestRatesAgainstABase(t *testing.T) {
	rule := func(name string, broken int) *Results {
		return checked(Rule{Kind: KindGolden, Name: name, Runs: 100}, broken)
	}
	scenario := func(name string, broken int) *Results {
		return checked(Rule{Kind: KindSnapshot, Name: name, Runs: 4, MinPassRate: new(0.5)}, broken)
	}
	r := concluded(rule("noise", 7), rule("worse", 20), scenario("a", 2), scenario("b", 0), scenario("new", 0))
	r.CompareWith(concluded(rule("noise", 5), rule("worse", 2), scenario("a", 0), scenario("b", 0)))
	want := []string{
		"worse: 80 of 100 runs passed (80%); the base had 98 of 100 (98%), and the drop is more than chance (p < 0.001)",
		"all snapshots: 10 of 12 runs passed (83.3%)",
		"the snapshots that the base has too: 6 of 8 runs passed (75%); the base had 8 of 8 (100%), and the drop could be chance (p = 0.47)",
		"noise: 93 of 100 runs passed (93%); the base had 95 of 100 (95%), and the drop could be chance (p = 0.77)",
		"a: 2 of 4 runs passed (50%), and the minimum is 50%; the base had 4 of 4 (100%), and the drop could be chance (p = 0.43)",
	}
	if diff := cmp.Diff(want, r.Rates()); diff != "" {
		t.Error(diff)
	}
}

func TestResultsWithoutCountsGetThem(t *testing.T) {
	var text bytes.Buffer
	if err := Write(&text, concluded(checked(Rule{Kind: KindGolden, Name: "r", Runs: 10}, 3))); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "old.json")
	older := strings.Replace(text.String(), `"passed": 7`, `"other": 0`, 1)
	if err := os.WriteFile(path, []byte(older), 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := Read(path)
	if err != nil || r.Rules[0].Passed != 7 {
		t.Errorf("got %+v, %v", r, err)
	}
}
