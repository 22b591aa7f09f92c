package engine_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/internal/engine"
	"github.com/agentkit/agentkit/internal/engine/property"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/testkit/memory"
	"github.com/agentkit/agentkit/replay"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// till refunds a payment of 100 in parts. Unless it is fixed, it forgets the earlier parts.
func till(fixed bool) memory.Target {
	return func(string) []memory.Tool {
		const paid, amount = 100, `"amount": {"type": "integer", "minimum": 1, "maximum": 100}`
		var refunded int64
		order := func() any { return map[string]any{"order_id": "A-100", "refunded": refunded, "paid": paid} }
		return []memory.Tool{
			memory.Define("refund", amount, []string{"amount"}, func(c *memory.Call) any {
				amount, _ := c.Args["amount"].(json.Number).Float64()
				if fixed && refunded+int64(amount) > paid {
					return errors.New("that is more than is left")
				}
				refunded += int64(amount)
				return order()
			}),
			memory.Define("greet", "", nil, func(*memory.Call) any { return "hello" }),
			memory.Define("get_order", `"order_id": {"type": "string", "examples": ["A-100"]}`, []string{"order_id"}, func(c *memory.Call) any {
				if c.Text("order_id") != "A-100" {
					return errors.New("no such order")
				}
				return order()
			}).Reading(),
		}
	}
}

func withProperty(t *testing.T, tools tool.Target, rule property.Rule) *runner.Target {
	t.Helper()
	a, err := property.Compile(rule)
	if err != nil {
		t.Fatal(err)
	}
	return &runner.Target{Name: "t", Tools: tools, Properties: []*property.Assertion{a}}
}

func fuzzProperty(t *testing.T, tools tool.Target, rule property.Rule, shard report.Shard) *engine.Report {
	t.Helper()
	found, err := engine.Run(t.Context(), withProperty(t, tools, rule), engine.Options{Seed: 1, AllowWrites: []string{"*"}, Isolated: true, Shard: shard})
	if err != nil {
		t.Fatal(err)
	}
	found.Conclude()
	return found
}

func TestProperties(t *testing.T) {
	for name, rule := range map[string]property.Rule{
		"on a call": {Name: "paid", Tool: "ref*", Assert: "result.refunded <= result.paid"},
		"on a read": {Name: "paid", Read: "get_order", Assert: "result.paid - result.refunded >= 0"},
	} {
		t.Run(name, func(t *testing.T) {
			found := fuzzProperty(t, till(false), rule, report.Shard{})
			f := failureOf(found, "refund", report.BrokenProperty, "")
			if len(found.Findings) != 1 || f == nil || len(f.Calls) != 2 {
				t.Fatalf("want one finding with two refunds, got:\n%s", describe(found))
			}
			allow := func([]tool.Tool) error { return nil }
			for want, fixed := range map[replay.State]bool{replay.StillFails: false, replay.Fixed: true} {
				if now, err := f.Again(t.Context(), withProperty(t, till(fixed), rule), allow); err != nil || now.State != want {
					t.Errorf("replay: want %v, got %v, %v", want, now.State, err)
				}
			}
			if _, err := f.Again(t.Context(), &runner.Target{Tools: till(false)}, allow); err == nil {
				t.Error("a replay without the property has a verdict")
			}
			if twin := fuzzProperty(t, till(true), rule, report.Shard{}); len(twin.Findings) > 0 || twin.Properties[0].Evaluated == 0 {
				t.Error(describe(twin))
			}
		})
	}
}

func TestAPropertyThatIsNotEvaluatedNeverPasses(t *testing.T) {
	for says, rule := range map[string]property.Rule{
		`did you mean "refund"`:          {Tool: "refnud", Assert: "true"},
		"no such key: refnded":           {Tool: "refund", Assert: "result.refnded > 0"},
		`no tool matches "list`:          {Read: "list_everything", Assert: "true"},
		"get_order failed":               {Read: "get_order", Args: map[string]any{"order_id": "B-1"}, Assert: "true"},
		"was false before the write too": {Read: "get_order", Assert: "result.paid == 0"},
	} {
		found := fuzzProperty(t, till(true), rule, report.Shard{})
		if found.Passed || !strings.Contains(describe(found), says) {
			t.Errorf("want a failure that says %q, got:\n%s", says, describe(found))
		}
	}
}

func TestShardsAddUpTheirJudgements(t *testing.T) {
	for tool, passes := range map[string]bool{"refund": true, "refnud": false} {
		var parts []*report.Results
		for index := range 2 {
			parts = append(parts, &fuzzProperty(t, till(true), property.Rule{Tool: tool, Assert: "true"}, report.Shard{Index: index + 1, Count: 2}).Results)
		}
		merged, err := report.Merge(parts, []string{"a", "b"})
		if err != nil {
			t.Fatal(err)
		}
		if merged.Conclude(); merged.Passed != passes || len(merged.Properties) != 1 {
			t.Errorf("%s: passed is %v, with %+v", tool, merged.Passed, merged.Properties)
		}
	}
}
