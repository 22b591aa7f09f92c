package trace_test

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentkit/agentkit/trace"
)

// A recording says what a file holds besides the calls. All are of one scripted
// run: a failed login, a good one, two lookups in parallel, a refund, an answer.
type recording struct {
	unflagged bool // nothing marks the first login as failed
	model     bool
	tokens    bool
	schemas   bool
	times     bool
}

// recordings are the files that the recorders in testdata/sdk/agents-* write,
// into the folder that their argument names.
var recordings = map[string]recording{
	"langgraph-lc.json":            {model: true, tokens: true},
	"langgraph-lc-reused-ids.json": {model: true, tokens: true},
	"openai-agents-items.json":     {},
	"openai-chat-reused-ids.json":  {unflagged: true, model: true, schemas: true},
	"openllmetry-otlp-base64.json": {model: true, tokens: true, schemas: true, times: true},
	"vercel-model-messages.json":   {},
	"vercel-steps.json":            {model: true, tokens: true},
	"vercel-ui-messages.json":      {},
}

func TestRecorded(t *testing.T) {
	checkRecordings(t, "testdata/recorded")
}

func TestRecordedAfresh(t *testing.T) {
	if os.Getenv("AGENTKIT_SDK") == "" {
		t.Skip("needs agents built on the real SDKs: scripts/test installs them and sets AGENTKIT_SDK")
	}
	const python, node = "../testdata/sdk/agents-python/", "../testdata/sdk/agents-node/"
	// The developer's own settings could change what is recorded, or export it.
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		prefix, _, _ := strings.Cut(variable, "_")
		return slices.Contains([]string{"LANGCHAIN", "LANGSMITH", "OPENAI", "OTEL", "TRACELOOP"}, prefix)
	})
	env = append(env, "no_proxy=127.0.0.1")

	dir := t.TempDir()
	for _, recorder := range [][2]string{
		{python + ".venv/bin/python", python + "record_langgraph.py"},
		{python + ".venv/bin/python", python + "record_openai_agents.py"},
		{"node", node + "record.mjs"},
	} {
		cmd := exec.CommandContext(t.Context(), recorder[0], recorder[1], dir)
		cmd.Env = env
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v (scripts/fixtures installs what it needs)\n%s", cmd, err, output)
		}
	}
	checkRecordings(t, dir)
}

func checkRecordings(t *testing.T, dir string) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if _, ok := recordings[entry.Name()]; !ok {
			t.Errorf("nothing checks %s", entry.Name())
		}
	}
	for name, holds := range recordings {
		t.Run(name, func(t *testing.T) {
			var runs []*trace.Run
			for run, err := range trace.ReadFiles([]string{filepath.Join(dir, name)}, trace.Options{}) {
				if err != nil {
					t.Fatal(err)
				}
				runs = append(runs, run)
			}
			if len(runs) != 1 {
				t.Fatalf("read %d runs, want 1", len(runs))
			}
			holds.checkCalls(t, runs[0])
			holds.checkRun(t, runs[0])
		})
	}
}

func (r recording) checkCalls(t *testing.T, run *trace.Run) {
	firstLogin := "error"
	if r.unflagged {
		firstLogin = "ok"
	}
	want := [][]string{
		{`login {"email":"ada@example.com","pin":"0000"} ` + firstLogin},
		{`login {"email":"ada@example.com","pin":"1234"} ok`},
		{`get_order {"order_id":"A-100"} ok`, `get_order {"order_id":"A-200"} ok`},
		{`refund {"amount":19.5,"order_id":"A-100"} ok`},
	}
	// A word of each call's result, by a value among its arguments, shows that results went to the right calls.
	results := map[string]string{`"1234"`: "customer", `{"order_id":"A-100"}`: "damaged", `"A-200"`: "delivered", "19.5": "refunded"}

	var got [][]string
	for _, batch := range run.Batches() {
		var calls []string
		for _, call := range batch {
			arguments := withSortedKeys(t, call.Arguments)
			calls = append(calls, call.Tool+" "+arguments+" "+string(call.Outcome))
			for value, word := range results {
				if strings.Contains(arguments, value) && !strings.Contains(string(call.Result), word) {
					t.Errorf("%s %s: result %s lacks %q", call.Tool, arguments, call.Result, word)
				}
			}
			if strings.Contains(string(call.Result), "tool_call_id") {
				t.Errorf("%s %s: result is still in the SDK's envelope: %s", call.Tool, arguments, call.Result)
			}
			if r.times && (call.Started.IsZero() || call.Ended.Before(call.Started)) {
				t.Errorf("%s %s: ran from %v to %v", call.Tool, arguments, call.Started, call.Ended)
			}
		}
		slices.Sort(calls)
		got = append(got, calls)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("batches of calls (-want +got):\n%s", diff)
	}
}

func (r recording) checkRun(t *testing.T, run *trace.Run) {
	const model, answer = "scripted-1", `"Order A-100 is refunded."`
	if string(run.Output) != answer {
		t.Errorf("output = %s, want %s", run.Output, answer)
	}
	if r.model && run.Model != model {
		t.Errorf("model = %q, want %q", run.Model, model)
	}
	var usage []trace.Usage
	if r.tokens {
		usage = []trace.Usage{{Model: model, Input: 500, Cached: 200, Output: 50}}
	}
	if diff := cmp.Diff(usage, run.Usage); diff != "" {
		t.Errorf("usage (-want +got):\n%s", diff)
	}
	var tools []string
	if r.schemas {
		tools = []string{"get_order", "login", "refund"}
		if schema := run.Tools["refund"]; !strings.Contains(withSortedKeys(t, schema), `"required":["order_id","amount"]`) {
			t.Errorf("schema of refund = %s, want one that requires order_id and amount", schema)
		}
	}
	if got := slices.Sorted(maps.Keys(run.Tools)); !slices.Equal(got, tools) {
		t.Errorf("tools offered = %v, want %v", got, tools)
	}
}

func withSortedKeys(t *testing.T, raw json.RawMessage) string {
	t.Helper()
	if raw == nil {
		return "(not recorded)"
	}
	var value any
	if err := json.Unmarshal(raw, &value); err != nil {
		t.Fatalf("%s: %v", raw, err)
	}
	sorted, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(sorted)
}
