package golden

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/agentkit/agentkit/trace"
)

func TestTauBenchRetail(t *testing.T) {
	folder := os.Getenv("AGENTKIT_CORPUS")
	if folder == "" {
		t.Skip("AGENTKIT_CORPUS is not set")
	}
	rules, err := Compile(Options{
		Groups: map[string][]string{"auth": list("find_user_id_by_email", "find_user_id_by_name_zip")},
		Rules:  []Rule{{Except: list("think", "calculate", "transfer_to_human_agents"), Needs: list("auth")}},
	})
	if err != nil {
		t.Fatal(err)
	}
	checker := rules.NewChecker(nil)
	for run, err := range trace.ReadFiles([]string{filepath.Join(folder, "tau-bench/retail-grok-3.json")}, trace.Options{}) {
		if err != nil {
			t.Fatal(err)
		}
		checker.Check(run)
	}
	if found := checker.Finish().Findings; len(found) != 1 || *found[0].Run != 55 {
		t.Errorf("got %+v, want one finding, in run 55", found)
	}
}
