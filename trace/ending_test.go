package trace_test

import (
	"strings"
	"testing"

	"github.com/agentkit/agentkit/trace"
)

func TestLostEndingsAreReported(t *testing.T) {
	const (
		calls = prompt + `
{"role":"assistant","tool_calls":[{"id":"1","function":{"name":"a","arguments":"{}"}},{"id":"2","function":{"name":"b","arguments":"{}"}}]}
{"role":"tool","tool_call_id":"1","content":"x"}
`
		lostResult  = `results that were not read, such as that of "b"`
		lostFailure = "t.json:4: a call seems to be marked as failed"
	)
	for name, c := range map[string]struct{ last, want string }{
		"a result by its id":        {`{"kind":"done","call_id":"2","output":"y"}`, lostResult},
		"a result by its tool":      {`{"finished":{"tool_name":"b","response":"y"}}`, lostResult},
		"a list of results":         {`{"tool_outputs":[{"id":"2","output":"y"}]}`, lostResult},
		"a result under another id": {`{"role":"tool","tool_call_id":"3","content":"y"}`, "results that fit none of its calls"},
		"a failure in a later line": {`{"kind":"audit","call_id":"1","error_message":"no"}`, lostFailure},
		"a failure in the metadata": {`{"role":"tool","tool_call_id":"2","content":"y","metadata":{"failed":true}}`, lostFailure},
		"a failure that is read":    {`{"role":"tool","tool_call_id":"2","content":"y","is_error":true}`, ""},
		"a tool's own status":       {`{"role":"tool","tool_call_id":"2","content":{"status":"failed"}}`, ""},
		"a run that stops":          {"", ""},
	} {
		t.Run(name, func(t *testing.T) {
			_, got := readWithWarnings(t, calls+c.last, "")
			if !strings.Contains(got, c.want) || c.want == "" && got != "" {
				t.Errorf("got the warnings %q, want %q", got, c.want)
			}
		})
	}
}

func TestInspectSamplesAreRuns(t *testing.T) {
	const messages = `"target":"","messages":[` + prompt + `,{"role":"assistant","content":"","tool_calls":[{"id":"1","function":"a","arguments":{}}]},`
	const log = `{"eval":{"task":"shop"},"plan":{"messages":[` + prompt + `]},"samples":[
{"id":7,"epoch":1,` + messages + `{"role":"tool","tool_call_id":"1","content":"x"}],
 "events":[{"event":"model","input":[{"role":"user","content":"Grade this."},{"role":"assistant","content":"C"}]}],
 "model_usage":{"m":{"input_tokens":5,"input_tokens_cache_read":10,"output_tokens":2,"total_tokens":17}}},
{"id":7,"epoch":2,` + messages + `{"role":"tool","tool_call_id":"1","content":"","error":{"type":"timeout"}}]}]}`
	runs := collect(t, read(log, trace.Options{Warn: func(w string) { t.Error(w) }}))
	if len(runs) != 2 {
		t.Fatalf("got %d runs", len(runs))
	}
	first, second := runs[0], runs[1]
	if first.Format != "inspect" || first.Name != "sample 7" || second.Name != "sample 7 epoch 2" {
		t.Errorf("got the format %s and the names %q and %q", first.Format, first.Name, second.Name)
	}
	if first.Calls[0].Outcome != trace.OK || second.Calls[0].Outcome != trace.Error {
		t.Errorf("read %s", outline(runs))
	}
	if want := (trace.Usage{Model: "m", Input: 15, Cached: 10, Output: 2}); first.Usage[0] != want {
		t.Errorf("got the usage %+v", first.Usage)
	}
}
