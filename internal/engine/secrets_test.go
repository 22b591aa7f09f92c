package engine_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/internal/engine"
	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/testkit/memory"
	"github.com/agentkit/agentkit/internal/text/redact"
	"github.com/agentkit/agentkit/replay"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

const accountKey = "Qz7KxW2mPv9RtB4n"

// accounts has one account, whose id is also a secret.
func accounts(crashes bool) memory.Target {
	return func(string) []memory.Tool {
		list := memory.Define("list_accounts", "", nil, func(*memory.Call) any {
			text := `{"accounts": [{"account_id": "` + accountKey + `", "password": "set"}]}`
			return tool.Result{Status: tool.OK, Text: text, Structured: json.RawMessage(text)}
		})
		list.OutputSchema = json.RawMessage(`{"type": "object", "properties": {"accounts": {"type": "array", "items":
			{"type": "object", "required": ["password"], "properties": {"account_id": {"type": "string", "pattern": "^[A-Za-z0-9]+$"}}}}}}`)
		get := memory.Define("get_account", `"account_id": {"type": "string"}, "page": {"type": "integer"}`, []string{"account_id"}, func(c *memory.Call) any {
			switch {
			case c.Text("account_id") != accountKey:
				return errors.New("account not found")
			case crashes && c.Args["page"] == json.Number("0"):
				return errors.New("ZeroDivisionError: division by zero in " + accountKey + " on postgres")
			}
			return "an account"
		})
		return []memory.Tool{list.Reading(), get.Reading()}
	}
}

func withSecrets(tools tool.Target) *runner.Target {
	secrets := redact.New(map[string]string{"ACCOUNT_KEY": accountKey, "DB_PASSWORD": "password", "PGPASSWORD": "postgres"})
	return &runner.Target{Name: "t", Tools: tools, Judge: outcome.Judge{Secrets: secrets}}
}

func TestRedactionMakesNoFinding(t *testing.T) {
	found, err := engine.Run(t.Context(), withSecrets(accounts(false)), engine.Options{Seed: 1, Jobs: 1})
	if err != nil {
		t.Fatal(err)
	}
	found.Conclude()
	if len(found.Findings) > 0 || found.Worked() != 2 {
		t.Error(describe(found))
	}
}

func TestAFailureThatNeedsASecretKeepsItsIDAndReplays(t *testing.T) {
	found, err := engine.Run(t.Context(), withSecrets(accounts(true)), engine.Options{Seed: 1, Jobs: 1})
	if err != nil || len(found.Failures) != 1 {
		t.Fatalf("%v\n%s", err, describe(found))
	}
	f := found.Failures[found.Findings[0].ID]
	saved, _ := json.Marshal(f)
	if strings.Contains(string(saved), accountKey) {
		t.Errorf("the failure has the secret: %s", saved)
	}
	if unredacted := fuzz(t, accounts(true)); unredacted.Failures[f.ID] == nil {
		t.Errorf("without the secrets, the id is not %s:\n%s", f.ID, describe(unredacted))
	}
	f.Cause = strings.ReplaceAll(f.Cause, "postgres", "${PGPASSWORD}") // as its file has it
	now, err := f.Again(t.Context(), withSecrets(accounts(true)), func([]tool.Tool) error { return nil })
	if err != nil || now.State != "still fails" {
		t.Errorf("the replay of %s: %s, %v", saved, now.State, err)
	}
}

func TestAReplayThatLacksASecretDoesNotSayFixed(t *testing.T) {
	call := tool.Call{Tool: "get_account", Arguments: json.RawMessage(`{"account_id": "${ACCOUNT_KEY}", "page": 0}`)}
	f := &replay.Failure{Verdict: outcome.Verdict{Check: report.Exception}, Calls: []runner.Step{{Call: call}}}
	_, err := f.Again(t.Context(), withSecrets(accounts(true)), func([]tool.Tool) error { return nil })
	if err == nil || !strings.Contains(err.Error(), "need ${ACCOUNT_KEY}") {
		t.Errorf("got %v", err)
	}
}

func TestACallGetsNoSecretThatTheTargetHasNotGivenOut(t *testing.T) {
	var got string
	echo := memory.Target(func(string) []memory.Tool {
		return []memory.Tool{memory.Define("echo", `"text": {"type": "string"}`, nil, func(c *memory.Call) any {
			got = c.Text("text")
			return got
		})}
	})
	r := &runner.Runner{Target: withSecrets(echo)}
	defer r.Close()
	r.Reset(t.Context(), nil)
	for _, text := range []string{accountKey[:8] + "…", "${ACCOUNT_KEY}"} {
		r.Call(t.Context(), runner.Step{Call: tool.Call{Tool: "echo", Arguments: json.RawMessage(`{"text": "` + text + `"}`)}})
		if got != text {
			t.Errorf("sent %q, and the tool got %q", text, got)
		}
	}
}
