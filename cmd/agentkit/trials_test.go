package main

import (
	"encoding/json"
	"os"
	"regexp"
	"testing"

	"github.com/agentkit/agentkit/golden"
	"github.com/agentkit/agentkit/internal/project/config"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/snapshot"
	"github.com/agentkit/agentkit/trace"
)

// realTrials sorts the runs of a tau-bench file. Tasks with no rewarded trial are left out.
func realTrials(t *testing.T) (first, rewarded, failed []*trace.Run) {
	path := os.Getenv("AGENTKIT_TRIALS")
	if path == "" {
		t.Skip("AGENTKIT_TRIALS is not set")
	}
	data, err := os.ReadFile(path)
	must(t, err)
	var labels []struct {
		Task   int `json:"task_id"`
		Reward float64
	}
	must(t, json.Unmarshal(data, &labels))
	solved, seen := map[int]bool{}, map[int]bool{}
	for _, label := range labels {
		solved[label.Task] = solved[label.Task] || label.Reward == 1
	}
	for run, err := range trace.ReadFiles([]string{path}, trace.Options{}) {
		must(t, err)
		switch label := labels[run.Index]; {
		case label.Reward == 1 && !seen[label.Task]:
			first, seen[label.Task] = append(first, run), true
		case label.Reward == 1:
			rewarded = append(rewarded, run)
		case solved[label.Task]:
			failed = append(failed, run)
		}
	}
	return first, rewarded, failed
}

func TestRealTrialsInEffects(t *testing.T) {
	first, rewarded, failed := realTrials(t)
	dir := t.TempDir()
	flagged := func(mode string, runs []*trace.Run) int {
		checker, err := snapshot.New(snapshot.Options{Dir: dir, Mode: mode, Key: regexp.MustCompile(`#(task \d+)`)})
		must(t, err)
		for _, run := range runs {
			must(t, checker.Check(run))
		}
		results, err := checker.Finish(false)
		must(t, err)
		t.Logf("%s flags %d of %d", mode, len(results.Findings), len(runs))
		return len(results.Findings)
	}
	for _, runs := range [][]*trace.Run{first, rewarded, failed} {
		flagged(snapshot.Exact, runs)
	}
	if flagged(snapshot.Effects, rewarded)*24 > len(rewarded) {
		t.Error("more than 1 in 24 rewarded trials is flagged")
	}
	if flagged(snapshot.Effects, failed)*10 < len(failed)*7 {
		t.Error("fewer than 7 in 10 failed trials are flagged")
	}
}

func TestRealTrialsKeepInferredRules(t *testing.T) {
	first, rewarded, _ := realTrials(t)
	var in golden.Inferrer
	for _, run := range first {
		in.Add(run)
	}
	text, proposed := in.YAML()
	w := newWorkspace(t)
	w.write("agentkit.yaml", text)
	c, err := config.Load(w.path("agentkit.yaml"))
	must(t, err)
	rules, err := golden.Compile(c.Golden)
	must(t, err)
	checker := rules.NewChecker(nil)
	for _, run := range rewarded {
		checker.Check(run)
	}
	results := checker.Finish()
	results.Conclude()
	held := 0
	for _, rule := range results.Rules {
		if rule.Status == report.Passed {
			held++
		}
	}
	t.Logf("%d of %d rules hold", held, proposed)
	if proposed == 0 || held*5 < proposed*4 {
		t.Error("fewer than 4 in 5 rules hold")
	}
}
