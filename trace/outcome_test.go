package trace_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentkit/agentkit/trace"
)

func TestCallsThatDidNotSucceed(t *testing.T) {
	const (
		responses = `[{"type":"function_call","call_id":"1","name":"a"},{"type":"function_call_output","call_id":"1",%s}]`
		chat      = `[{"role":"assistant","tool_calls":[{"id":"1","function":{"name":"a"}}]},{"role":"tool","tool_call_id":"1",%s}]`
		gemini    = `[{"role":"model","parts":[{"functionCall":{"name":"a"}}]},{"role":"user","parts":[{"functionResponse":{"name":"a",%s}}]}]`
		vercel    = `{"role":"assistant","parts":[{"type":"tool-a","toolCallId":"1",%s}]}`
		span      = `{"traceId":"1","spanId":"1","attributes":{"gen_ai.tool.name":"a",%s}}`
	)
	for _, c := range []struct{ format, members, want string }{
		{responses, `"output":"Tool execution was not approved."`, "a!"},
		{responses, `"output":"Tool 'a' timed out after 0.05 seconds."`, "a!"},
		{responses, `"output":{"type":"text","text":"Tool 'a' timed out after 50ms."}`, "a!"},
		{responses, `"output":"aborted","status":"incomplete"`, "a!"},
		{responses, `"output":[{"stdout":"","outcome":{"type":"timeout"}}]`, "a!"},
		{responses, `"output":"The log says: Tool execution was not approved."`, "a"},
		{responses, `"output":"fine","status":"completed"`, "a"},
		{chat, `"content":"no","status":"REJECTED"`, "a!"},
		{chat, `"content":"no","success":false`, "a!"},
		{chat, `"content":"The tool call was denied."`, "a!"},
		{chat, `"content":"Error: boom\n Please fix your mistakes."`, "a!"},
		{chat, `"content":"{\"content\":[],\"isError\":true}"`, "a!"},
		{chat, `"content":"{\"content\":[],\"isError\":false}"`, "a"},
		{chat, `"content":"{\"status\":\"rejected\"}"`, "a"},
		{gemini, `"response":{"error":"This tool call is rejected."}`, "a!"},
		{gemini, `"response":{"status":"cancelled"}`, "a"},
		{vercel, `"state":"approval-responded","approval":{"approved":false}`, "a!"},
		{vercel, `"state":"approval-responded","approval":{"approved":true}`, "a?"},
		{span, `"gen_ai.tool.status":"timeout"`, "a!"},
		{span, `"output.value":"Tool execution was not approved."`, "a!"},
	} {
		text := fmt.Sprintf(c.format, c.members)
		if got := outline(collect(t, read(text, trace.Options{}))); got != c.want {
			t.Errorf("%s: got %s, want %s", text, got, c.want)
		}
	}
}

func TestKeysOfOtherLoggers(t *testing.T) {
	for _, c := range []struct{ members, want, warning string }{
		{`"result":1,"status":"ok"`, "a", ""},
		{`"status":"Success"`, "a", ""},
		{`"result":1,"status":"error"`, "a!", ""},
		{`"result":1,"status":"timed_out"`, "a!", ""},
		{`"result":1,"status":503`, "a!", ""},
		{`"result":1,"status":"pending"`, "a?", ""},
		{`"success":true`, "a", ""},
		{`"result":1,"success":false`, "a!", ""},
		{`"result":1,"success":0,"status":"completed"`, "a!", ""},
		{`"result":1,"is_error":true`, "a!", ""},
		{`"status":"error","success":false,"outcome":"ok"`, "a", ""},
		{`"run_id":"x"`, "x: a?", ""},
		{`"run_id":"x","run":"y"`, "y: a?", ""},
		{`"result":1,"status":"purple"`, "a", `t.json:1: "status" is "purple", which does not say`},
		{`"result":1,"status":"NO_ERROR"`, "a", "does not say"},
		{`"result":1,"exit_code":1`, "a", `the key "exit_code" is not read; if it says how the call ended, write that as "outcome"`},
		{`"result":1,"Status":"error"`, "a", `the key "Status" is not read`},
		{`"sessionId":"x"`, "a?", `write that as "run"`},
		{`"params":{}`, "a?", `write that as "arguments"`},
		{`"response":1`, "a?", `write that as "result"`},
		{`"outcome":"ok","exit_code":0,"input_tokens":5,"level":"info"`, "a", ""},
	} {
		var warnings []string
		line := `{"tool":"a",` + c.members + "}\n"
		opts := trace.Options{Warn: func(w string) { warnings = append(warnings, w) }}
		runs := collect(t, read(line+line, opts))
		runs[0].Calls = runs[0].Calls[:1]
		if got := outline(runs); got != c.want {
			t.Errorf("%s: got %s, want %s", line, got, c.want)
		}
		if len(warnings) != min(len(c.warning), 1) || !strings.Contains(strings.Join(warnings, ""), c.warning) {
			t.Errorf("%s: got the warnings %q, want %q once", line, warnings, c.warning)
		}
	}
}

func TestRunIDKeepsRunsApart(t *testing.T) {
	runs := collect(t, read(`{"run_id":0,"tool":"a"} {"run_id":1,"tool":"b"} {"run_id":0,"tool":"c"}`, trace.Options{}))
	if got := outline(runs); got != "0: a? c? | 1: b?" {
		t.Errorf("got %s", got)
	}
}

func TestCacheWritesOfASpan(t *testing.T) {
	const span = `{"traceId":"1","spanId":"1","attributes":{"gen_ai.usage.input_tokens":5,"gen_ai.usage.cache_creation.input_tokens":70}}`
	runs := collect(t, read(span, trace.Options{}))
	if diff := cmp.Diff([]trace.Usage{{Input: 75, CacheWrite: 70}}, runs[0].Usage); diff != "" {
		t.Error(diff)
	}
	checkRoundTrip(t, runs)
}
