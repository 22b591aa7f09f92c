package trace_test

import (
	"strings"
	"testing"
)

func TestVariantsOfMessagesAndSpans(t *testing.T) {
	const (
		said = `{"role":"assistant","content":"Let me look."}`
		run  = `[` + prompt + `,` + said + `,` + callOfA + `,{"role":"tool","content":"x"}]`
	)
	for name, c := range map[string]struct{ text, want, warning string }{
		"a run told again without its calls": {
			`{"full":` + run + `,"shown":[` + prompt + `,` + said + `,{"role":"user","content":"x"}]}`, "a", "",
		},
		"another answer to the prompt": {
			`{"chosen":` + run + `,"rejected":[` + prompt + `,{"role":"assistant","content":"No."},{"role":"user","content":"Why?"}]}`, "a | -", "if it is a copy",
		},
		"parts with states of their own": {`[` + prompt + `,{"role":"assistant","parts":[
			{"type":"tool-call","id":"1","name":"a","arguments":"{}","state":"input-complete"},
			{"type":"tool-result","toolCallId":"1","content":"x","state":"complete"},
			{"type":"tool-call","id":"2","name":"b","arguments":"{}","state":"input-complete"},
			{"type":"tool-result","toolCallId":"2","content":"x","state":"error"}]}]`, "a b!", ""},
		"results inside an outcome": {`[` + prompt + `,
			{"type":"tool_call","content":"","tool_calls":[{"call_id":"1","name":"a","arguments":{}}]},
			{"type":"tool_result","call_id":"1","outcome":{"type":"success","result":1}},
			{"type":"tool_call","content":"","tool_calls":[{"call_id":"2","name":"b","arguments":{}}]},
			{"type":"tool_result","call_id":"2","outcome":{"type":"failure"}}]`, "a b!", ""},
		"a result with an unknown role": {`[` + prompt + `,` + callOfA + `,{"role":3,"toolCallId":"call_8fK2mQ9xLw41ZpR7","content":"x"}]`, "a", ""},
		"Cursor": {`
			{"type":"tool_call","subtype":"started","call_id":"1","tool_call":{"readToolCall":{"args":{"parsingResult":{"commands":[{"name":"ls","args":[]}]}}}}}
			{"type":"tool_call","subtype":"completed","call_id":"1","tool_call":{"readToolCall":{"result":{"success":{"content":"x"}}}}}
			{"type":"tool_call","subtype":"completed","call_id":"2","tool_call":{"mcpToolCall":{"args":{"toolName":"b","args":{}},"result":{"rejected":{}}}}}`, "read b!", ""},
		"actions with what was seen": {`{"problem":"p","log":[{"action":null,"obs":"start"},
			{"action":{"id":"1","name":"a","arguments":{}},"obs":"x"},
			{"action":{"id":"2","name":"b","arguments":{}},"obs":"y","prompt":[` + prompt + `]}]}`, "p: a b", ""},
		"nested rows": {`{"trace_id":"1","span_id":"1","span_name":"main","span_attributes":{},"child_spans":[
			{"trace_id":"1","span_id":"2","span_name":"A","status_code":"Error","duration":"PT1.5S","span_attributes":{"openinference.span.kind":"TOOL","tool.name":"a"}}]}`, "a!", ""},
		"a run for each task id": {`
			{"task_id":"s","tool_calls":[{"func_name":"a","args":{},"result":1}]}
			{"task_id":"t","tool_calls":[{"func_name":"b","args":{},"result":1}]}`, "a | b", "the format is not known"},
		"a kind of message": {`[
			{"message_type":"tool_call_message","tool_calls":[{"name":"a","arguments":"{}","tool_call_id":"1"}]},
			{"message_type":"tool_return_message","tool_call_id":"1","tool_return":"x","status":"error"}]`, "a!", "the format is not known"},
	} {
		t.Run(name, func(t *testing.T) {
			runs, warnings := readWithWarnings(t, c.text, "")
			if runs != c.want {
				t.Errorf("got %q, want %q", runs, c.want)
			}
			if !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
				t.Errorf("got the warnings %q, want %q", warnings, c.warning)
			}
		})
	}
}
