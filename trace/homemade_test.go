package trace_test

import (
	"strings"
	"testing"

	"github.com/agentkit/agentkit/trace"
)

func readWithWarnings(t *testing.T, text, format string) (runs, warnings string) {
	t.Helper()
	opts := trace.Options{Format: format, Warn: func(warning string) { warnings += warning + "\n" }}
	runs = outline(collect(t, read(text, opts)))
	return runs, warnings
}

func TestCustomLogs(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"stages of a call": {`
			{"type":"tool_call_start","tool_name":"a","call_id":"1"}
			{"type":"tool_start","tool_name":"a","args":{"n":1}}
			{"type":"tool_output","tool_name":"a","output":"x"}
			{"type":"tool_start","tool_name":"a","args":{"n":1}}
			{"type":"tool_end","tool_name":"a","args":{"n":1},"error":"no"}`, "a a!"},
		"one call twice, without results": {`
			{"event":"tool_start","name":"a","input":{}}
			{"event":"tool_start","name":"a","input":{}}`, "a? a?"},
		"an end that gives no outcome": {`
			{"event":"tool_start","name":"a","input":{}}
			{"event":"tool_end","name":"a"}
			{"event":"tool_start","name":"b","input":{}}
			{"event":"tool_end","name":"b","status":"ok"}`, "a? b"},
		"ends whose kind gives the outcome": {`
			{"type":"tool.execute_start","data":{"tool":"a","toolCallId":"1"}}
			{"type":"tool.execute_success","data":{"tool":"a","toolCallId":"1"}}
			{"type":"tool_run_started","data":{"tool":"b"}}
			{"type":"tool_run_failed","data":{"tool":"b"}}`, "a b!"},
		"an end that names no call": {`
			{"event":"tool_start","session_id":"s","tool":"a","input":"x"}
			{"event":"tool_start","session_id":"t","tool":"b","input":"y"}
			{"event":"tool_end","session_id":"s","error":"no"}
			{"event":"tool_end","session_id":"t","output":"done"}`, "a! | b"},
		"payloads of mixed sessions": {`
			{"event":"tool_start","session_id":"s","data":{"name":"a","args":{}}}
			{"event":"tool_start","session_id":"t","data":{"name":"b","args":{}}}
			{"event":"tool_end","session_id":"s","data":{"name":"a","ok":false}}`, "a! | b?"},
		"a run for each task": {`[
			{"question":"one","steps":[{"tool":"a","input":{},"output":1},{"tool":"b","input":{},"success":false}]},
			{"question":"two","steps":[{"tool":"a","input":{},"output":1}]}]`, "a b! | a"},
		"a second list of the same calls": {`{"steps":[{"tool":"a","input":{"n":1},"output":1}],"audit":[{"tool":"a","params":{"n":1}}]}`, "a"},
		"messages beside the calls":       {`{"messages":[` + prompt + `],"steps":[{"tool_name":"a","input":{}}]}`, "a?"},
	} {
		t.Run(name, func(t *testing.T) {
			runs, warnings := readWithWarnings(t, c.text, "")
			if runs != c.want || !strings.Contains(warnings, "the format is not known") {
				t.Errorf("got %s with the warnings %q, want %s", runs, warnings, c.want)
			}
			runs, warnings = readWithWarnings(t, c.text, "custom")
			if runs != c.want || warnings != "" {
				t.Errorf("with the format named, got %s with the warnings %q", runs, warnings)
			}
		})
	}
}

func TestInterleavedPiecesOfArguments(t *testing.T) {
	const events = `{"type":"TOOL_CALL_START","toolCallId":"1","toolCallName":"a"}
		{"type":"TOOL_CALL_START","toolCallId":"2","toolCallName":"b"}
		{"type":"TOOL_CALL_ARGS","toolCallId":"1","delta":"{\"n\":"}
		{"type":"TOOL_CALL_ARGS","toolCallId":"2","delta":"{\"n\":2}"}
		{"type":"TOOL_CALL_ARGS","toolCallId":"1","delta":"1}"}`
	calls := collect(t, read(events, trace.Options{}))[0].Calls
	got := string(calls[0].Arguments) + string(calls[1].Arguments)
	if got != `{"n":1}{"n":2}` {
		t.Errorf("got the arguments %s", got)
	}
}

func TestDoubtfulReadingsAreReported(t *testing.T) {
	const history = "[" + prompt + "," + `{"role":"assistant","function_call":{"name":"a"}}]`
	const other = "[" + prompt + "," + `{"role":"assistant","function_call":{"name":"b"}}]`
	for text, want := range map[string]string{
		`{"steps":[{"tool":"a","input":{}}],"audit":[{"tool":"refund","params":{}}]}`: `sees it: a call of "refund"`,
		`{"span_id":"2","parent_id":"1","io":` + history + `}`:                        "a span of an unknown format",
		`{"memory":` + history + `,"log":[` + other + "," + other + `]}`:              "its calls count twice",
		`{"role":"agent","toolCalls":[{"name":"a","args":{}}],"observation":"x"}`:     "the results of tools were not read",
		callOfA + "\n" + `{"kind":"tool_result","ref":"1","value":"x"}`:               "t.json:2: the results of tools were not read",
	} {
		_, warnings := readWithWarnings(t, text, "")
		if !strings.Contains(warnings, want) {
			t.Errorf("%s: got the warnings %q, want %q", text, warnings, want)
		}
	}
}
