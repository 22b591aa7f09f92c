package provider

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/trace"
)

var paths = map[*API]string{chat: "/chat/completions", responses: "/responses", messages: "/v1/messages", generateContent: "/models/m:streamGenerateContent"}

func read(t *testing.T, api *API, body string) *Request {
	t.Helper()
	r, err := At(paths[api]).Read(paths[api], []byte(body))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestAStreamJoinsToItsAnswer(t *testing.T) {
	usage := trace.Usage{Model: "m", Input: 3, Output: 4}
	for _, api := range APIs {
		for _, want := range []Answer{
			{Text: "Two\n\nlines", Usage: usage},
			{Calls: []Call{{"a", "add", `{"n":1}`}, {"b", "add", `{"n":12345678901234567890}`}}, Usage: usage},
		} {
			stream := read(t, api, `{"model":"m","stream":true}`).Answer(want)
			if diff := cmp.Diff(want, api.ReadAnswer(jsonval.Encode(api.Join(stream.Data)))); diff != "" {
				t.Errorf("%s: %s", api.Name, diff)
			}
			if api != generateContent && api.Join(stream.Data[:len(stream.Data)/3]) != nil {
				t.Errorf("%s: a stream that broke off was taken for whole", api.Name)
			}
		}
	}
}

// The providers send a call in many more pieces than the stand-in does.
func TestJoinSmallPieces(t *testing.T) {
	for api, events := range map[*API]string{
		chat: `{"choices":[],"model":""}
{"model":"m","choices":[{"index":0,"delta":{"role":"assistant","content":"O","tool_calls":null}}]}
{"choices":[{"index":0,"delta":{"role":"assistant","content":"K","tool_calls":[{"index":0,"id":"a","function":{"name":"add","arguments":"{\"n"}}]}}]}
{"choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"id":"a","function":{"arguments":"\":1}"}}]},"finish_reason":"tool_calls"}]}
{"choices":[],"usage":{"prompt_tokens":3,"completion_tokens":4}}`,
		messages: `{"type":"message_start","message":{"model":"m","content":[],"usage":{"input_tokens":3,"output_tokens":1}}}
{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}
{"type":"ping"}
{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"O"}}
{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"K"}}
{"type":"content_block_stop","index":0}
{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"a","name":"add","input":{}}}
{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{\"n"}}
{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"\": 1}"}}
{"type":"content_block_stop","index":1}
{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"input_tokens":null,"output_tokens":4}}
{"type":"message_stop"}`,
		generateContent: `{"modelVersion":"m","candidates":[{"content":{"parts":[{"text":"Hm","thought":true},{"text":"O"}]}}]}
{"candidates":[{"content":{"parts":[{"text":"K"},{"functionCall":{"id":"a","name":"add","args":{"n":1}}}]},"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":3,"candidatesTokenCount":3,"thoughtsTokenCount":1}}`,
	} {
		stream := ": keep-alive\r\n\r\ndata: " + strings.ReplaceAll(events, "\n", "\r\n\r\ndata: ") + "\r\n\r\n"
		want := Answer{Text: "OK", Calls: []Call{{"a", "add", `{"n":1}`}}, Usage: trace.Usage{Model: "m", Input: 3, Output: 4}}
		if diff := cmp.Diff(want, api.ReadAnswer(jsonval.Encode(api.Join([]byte(stream))))); diff != "" {
			t.Errorf("%s: %s", api.Name, diff)
		}
	}
}

func TestRefusals(t *testing.T) {
	const (
		asks   = `{"role":"assistant","tool_calls":[{"id":"a","function":{"name":"f"}},{"id":"b","function":{"name":"f"}}]}`
		a      = `{"role":"tool","tool_call_id":"a","content":"1"}`
		b      = `{"role":"tool","tool_call_id":"b","content":[{"type":"text","text":"2"}]}`
		says   = `{"role":"user","content":"hi"}`
		uses   = `{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"f"}]}`
		calls  = `{"role":"model","parts":[{"functionCall":{"id":"a","name":"f"}},{"functionCall":{"id":"b","name":"f"}}]}`
		noID   = `{"function_response":{"name":"f","response":{}}}`
		call   = `{"type":"function_call","call_id":"a","name":"f"}`
		output = `{"type":"function_call_output","call_id":"a","output":"1"}`
	)
	for _, c := range []struct {
		api     *API
		history []string
		cause   string
	}{
		{chat, []string{asks, b, a, says}, ""},
		{chat, []string{asks, a}, NoResult},
		{chat, []string{asks, a, says, b}, NoResult},
		{chat, []string{says, a}, NoCall},
		{chat, []string{asks, b, `{"role":"tool","tool_call_id":"a","content":{"n":1}}`}, "a result is no text"},
		{chat, []string{`{"role":"assistant","content":null}`}, "a message has neither content nor tool_calls"},
		{chat, []string{`{"role":"assistant","content":"","tool_calls":[]}`}, "a message has an empty list of tool_calls"},
		{responses, []string{call, says, output}, ""},
		{responses, []string{call, says}, NoResult},
		{responses, []string{output}, NoCall},
		{responses, []string{`{"type":"item_reference","id":"fc_1"}`, output}, ""},
		{messages, []string{uses, `{"role":"user","content":[{"type":"tool_result","tool_use_id":"a"},{"type":"text","text":"go on"}]}`}, ""},
		{messages, []string{uses, `{"role":"user","content":[{"type":"text","text":"go on"},{"type":"tool_result","tool_use_id":"a"}]}`}, NoResult},
		{messages, []string{says, `{"role":"assistant","content":[]}`, says}, "a message has no content"},
		{generateContent, []string{calls, `{"parts":[` + noID + `,` + noID + `]}`}, ""},
		{generateContent, []string{calls, `{"parts":[` + noID + `]}`}, NoResult},
	} {
		body := `{"` + c.api.History + `":[` + strings.Join(c.history, ",") + `]}`
		got := ""
		if refusal := read(t, c.api, body).Refusal(nil); refusal != nil {
			got = refusal.Cause
		}
		if got != c.cause {
			t.Errorf("%s: got %q, want %q", body, got, c.cause)
		}
	}
}

func TestGeminiSchemasBecomeStandard(t *testing.T) {
	r := read(t, generateContent, `{"tools":[{"function_declarations":[{"name":"f","parameters":{"type":"OBJECT","properties":{
		"type":{"type":"ARRAY","min_items":"1","items":{"type":"STRING","nullable":true}}}}}]}]}`)
	want := `{"properties":{"type":{"items":{"type":["string","null"]},"minItems":1,"type":"array"}},"type":"object"}`
	if got := string(r.Tools[0].InputSchema); got != want {
		t.Errorf("got %s", got)
	}
}

func TestAgentsThatOnlyThePromptNames(t *testing.T) {
	r := read(t, generateContent, `{"systemInstruction":{"parts":[{"text":"Agent name: sales\nAgent description: Sells.\nYour parent agent is root. If"}]},
		"tools":[{"functionDeclarations":[{"name":"transfer_to_agent","parameters":{"properties":{"agent_name":{"type":"STRING"}}}}]}]}`)
	if diff := cmp.Diff([]string{"sales", "root"}, Agents(r.Tools[0])); diff != "" {
		t.Error(diff)
	}
}
