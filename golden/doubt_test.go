package golden

import (
	"strings"
	"testing"
)

func TestASuccessThatReadsLikeAFailure(t *testing.T) {
	needs := Rule{Tool: list("refund"), Needs: list("verify")}
	for _, c := range []struct {
		rule     Rule
		run      string
		rejected []int
		want     string
	}{
		{needs, "verify | refund", []int{0}, `call 1 succeeded, but the result of verify reads like a failure: {"status": "rejected"}`},
		{needs, "verify | refund | verify", []int{0, 2}, "call 1 succeeded"},
		{needs, "verify | verify | refund", []int{0}, ""},
		{needs, "verify | refund", []int{1}, ""},
		{needs, "verify", []int{0}, ""},
		{Rule{Tool: list("refund"), FollowedBy: list("verify")}, "refund | verify", []int{1}, "call 2 succeeded"},
		{Rule{Tool: list("verify"), MinCalls: 1}, "verify", []int{0}, "call 1 succeeded"},
		{Rule{Assert: `outcome == "ok"`}, "verify", []int{0}, "call 1 succeeded"},
	} {
		rules, err := Compile(Options{Rules: []Rule{c.rule}})
		if err != nil {
			t.Fatal(err)
		}
		run := runOf(c.run)
		for _, i := range c.rejected {
			run.Calls[i].Result = []byte(`{"status":"rejected"}`)
		}
		checker := rules.NewChecker(nil)
		checker.Check(run)
		checker.Check(run)
		got := ""
		for _, f := range checker.Finish().Findings {
			if f.Check == checkDoubtful && f.Times == 2 {
				got = f.Message
			}
		}
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", c.run, got, c.want)
		}
	}
}
