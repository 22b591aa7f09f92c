package golden

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestHandoffsAndAnsweredCalls(t *testing.T) {
	groups := map[string][]string{"specialist": list("to_billing", "to_faq")}
	for _, c := range []struct {
		rule      Rule
		run, want string
	}{
		{Rule{MaxCalls: new(1)}, ">to_billing | refund", ""},
		{Rule{Needs: list("auth")}, ">to_billing | auth | refund", ""},
		{Rule{Tool: list("to_*"), Deny: true}, ">to_billing | to_text", "call 2: to_text was called"},
		{Rule{Tool: list("to_*"), Deny: true}, ">to_billing", "only by its exact name, such as to_billing"},
		{Rule{Tool: list("to_billing"), Deny: true}, ">to_billing", "is denied"},
		{Rule{Tool: list("refund"), Needs: list("specialist")}, ">to_faq | refund | >to_billing", ""},
		{Rule{Tool: list("refund"), Needs: list("to_billing")}, ">to_faq | refund", "to_billing was never called"},
		{Rule{Tool: list("refund"), Needs: list("to_*")}, ">to_billing | refund", "to_* was never called"},
		{Rule{Tool: list("to_billing"), FollowedBy: list("*")}, ">to_billing", "was not followed"},
		{Rule{Tool: list("refund"), Deny: true}, "~refund", ""},
		{Rule{Tool: list("refund"), MinCalls: 1}, "~refund", "was called 0 times"},
		{Rule{Tool: list("refund"), Needs: list("auth")}, "~auth | refund", "call 2: refund started with no successful auth"},
	} {
		rules, err := Compile(Options{Groups: groups, Rules: []Rule{c.rule}})
		if err != nil {
			t.Fatal(err)
		}
		run := runOf(c.run)
		run.Tools = map[string]json.RawMessage{run.Calls[0].Tool: nil}
		checker := rules.NewChecker(nil)
		checker.Check(run)
		got := ""
		for _, f := range checker.Finish().Findings {
			got += f.Message + "\n"
		}
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s on %s: got %q, want %q", rules.rules[0].Name, c.run, got, c.want)
		}
	}
}

func TestInferNamesHandoffsAndSkipsAnsweredCalls(t *testing.T) {
	var in Inferrer
	for range 10 {
		in.Add(runOf("~auth | >to_billing | refund"))
	}
	text, rules := in.YAML()
	if rules != 1 || !strings.Contains(text, "{tool: refund, needs: [to_billing]}") {
		t.Errorf("got %d rules:%s", rules, text)
	}
}
