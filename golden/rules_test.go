package golden

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/trace"
)

// runOf reads calls such as `auth! | refund{"id":1} & log?`: | parts batches, & the
// calls of one, ! marks a failure and ? a missing result. A leading > marks a handoff, and ~
// an answered call.
func runOf(text string) *trace.Run {
	run := &trace.Run{}
	for tick, batch := range strings.Split(text, " | ") {
		for call := range strings.SplitSeq(batch, " & ") {
			c := trace.Call{Begin: tick, End: tick, Outcome: trace.OK}
			if outcome, marked := map[byte]trace.Outcome{'!': trace.Error, '?': trace.Unknown}[call[len(call)-1]]; marked {
				c.Outcome, c.Result, call = outcome, []byte(`"no such user"`), call[:len(call)-1]
			}
			c.HandledAs = map[byte]trace.Handling{'>': trace.Handoff, '~': trace.Answered}[call[0]]
			tool, args, recorded := strings.Cut(strings.TrimLeft(call, ">~"), "{")
			if c.Tool = tool; recorded {
				c.Arguments = []byte("{" + args)
			}
			run.Calls = append(run.Calls, c)
		}
	}
	return run
}

func list(names ...string) []string { return names }

func TestViolationsSayWhy(t *testing.T) {
	auth := Rule{Tool: list("refund"), Needs: list("auth")}
	order := Rule{Tool: list("refund"), Needs: list("auth", "get"), Same: list("id")}
	hosts := Rule{AllowHosts: list("shop.example", "*.cdn.example")}
	for _, c := range []struct {
		rule      Rule
		run, want string
	}{
		{auth, "auth | refund", ""},
		{auth, "refund", "auth was never called"},
		{auth, "auth! | refund", "auth failed: no such user"},
		{auth, "auth? | refund", "auth has no recorded result"},
		{auth, "auth & refund", "auth ran in parallel"},
		{auth, "refund | auth | refund", "call 1: refund started with no successful auth before it; auth came later"},
		{order, `auth{} | get{"id":5.0} | refund{"id":5}`, ""},
		{order, `auth{} | get{"id":9007199254740992} | refund{"id":9007199254740993}`, "get had another id: id 9007199254740992"},
		{order, `auth{} | get{"id":5} | refund{}`, "it has no id"},
		{Rule{Needs: list("auth", "terms")}, "terms | auth | refund", ""},
		{Rule{Tool: list("delete_*"), Deny: true}, "delete_user!", "is denied"},
		{Rule{Assert: "args.amount <= 500"}, `pay{"amount":499.5}`, ""},
		{Rule{Assert: "args.amount <= 500"}, `pay{"amount":501,"token":"abc"}`, `{"amount": 501, "token": "[redacted]"}`},
		{Rule{Assert: "args.amount <= 500"}, `pay{"amount":"9"}`, "cannot be evaluated"},
		{Rule{Assert: `outcome == "ok"`}, "pay!", "is false"},
		{hosts, `get{"a":["see https://SHOP.example:8443/x, or (https://a.cdn.example)."]}`, ""},
		{hosts, `get{"a":{"b":"https://shop.example@evil.invalid/"}}`, "evil.invalid in a.b"},
		{hosts, `get{"a":"https://evil.invalid\\@shop.example"}`, "evil.invalid"},
		{hosts, `get{"url":"shop.example.evil.invalid/x"}`, "shop.example.evil.invalid"},
		{Rule{ValidArguments: true}, `pay{"amount":1}`, ""},
		{Rule{ValidArguments: true}, `pay{"amount":"1"}`, "amount: got string, want number"},
		{Rule{ValidArguments: true}, `pey{}`, "the nearest is pay"},
		{Rule{MaxTokens: 2999}, "pay", "3000 tokens"},
		{Rule{MaxDollars: new(0.012)}, "pay", "$0.0125"},
		{Rule{MaxDuration: time.Second}, "pay", "took 2s"},
		{Rule{OutputSchema: map[string]any{"required": []any{"done"}}}, "pay", ""},
		{Rule{OutputSchema: map[string]any{"required": []any{"total"}}}, "pay", "total: is required"},
	} {
		run := runOf(c.run)
		run.Tools = map[string]json.RawMessage{"pay": []byte(`{"type":"OBJECT","properties":{"amount":{"type":"NUMBER"}}}`)}
		run.Usage = []trace.Usage{{Model: "acme/large-2", Input: 2000, Cached: 1000, Output: 1000}}
		run.Started, run.Ended, run.Output = time.Unix(1, 0), time.Unix(3, 0), []byte("\"```json\\n{\\\"done\\\": true}\\n```\"")
		prices := map[string]Price{"*": {Input: new(0.0), Output: new(0.0)}, "large-*": {Input: new(2.0), Output: new(10.0), Cached: new(0.5)}}
		got := ""
		for _, f := range errorsIn(t, Options{Rules: []Rule{c.rule}, Prices: prices}, run) {
			got = f.Message
		}
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", c.run, got, c.want)
		}
	}
}

func TestWhatWasNotRecordedNeverPassesInSilence(t *testing.T) {
	for want, rule := range map[string]Rule{
		"needs could not be checked: found no arguments": {Tool: list("pay"), Needs: list("get"), Same: list("id")},
		"assert could not":      {Assert: "args.amount < 5"},
		"allow_hosts could not": {AllowHosts: list("a")},
		"max_repeats could not": {MaxRepeats: 1},
		"no tool schemas":       {ValidArguments: true},
		"no tokens":             {MaxDollars: new(1.0)},
		"no times":              {MaxDuration: time.Second},
		"no final output":       {OutputSchema: map[string]any{}},
	} {
		rules, _ := Compile(Options{Rules: []Rule{rule}})
		c := rules.NewChecker(nil)
		c.Check(runOf("get | pay"))
		r := c.Finish()
		if r.Conclude(); len(r.Findings) != 1 || !strings.Contains(r.Findings[0].Message, want) || r.Rules[0].Status != report.Unproven {
			t.Errorf("got %+v, want %q", r, want)
		}
	}
}

func TestMistakesInRules(t *testing.T) {
	for want, rules := range map[string][]Rule{
		"b needs c needs a needs b": {{Tool: list("a"), Needs: list("b")}, {Tool: list("b"), Needs: list("c")}, {Tool: list("c"), Needs: list("a")}},
		"login needs captcha":       {{Needs: list("login")}, {Tool: list("login"), Needs: list("captcha")}},
		"asks for nothing":          {{Tool: list("a")}},
		"undeclared reference":      {{Assert: "arg.amount < 5"}},
		"not true or false":         {{Assert: "1 + 1"}},
		"tool is blank":             {{Tool: list(" "), Deny: true}},
		"same compares":             {{MinCalls: 1, Same: list("id")}},
	} {
		if _, err := Compile(Options{Rules: rules}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// printer stands in for the *testing.T of a test.
type printer struct{}

func (printer) Helper()                           {}
func (printer) Errorf(format string, args ...any) { fmt.Printf(format+"\n", args...) }

func ExampleCheck() {
	t := printer{}
	Check(t, "testdata/*.jsonl", Rule{Tool: []string{"refund"}, Needs: []string{"login"}})
	// Output: testdata/hasty.jsonl, run 0: refund needs login: call 2: refund started with no successful login before it; login failed: wrong password
}
