package provider

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/trace"
)

// chat is OpenAI's Chat Completions.
var chat = &API{
	Name: "openai-chat", Provider: OpenAI, History: "messages", TextArguments: true, adjacent: true,
	serves: func(path string) bool { return strings.HasSuffix(path, "/chat/completions") },
	read:   readChat, answer: chatAnswer, readAnswer: readChatAnswer, failure: openAIFailure, split: splitChat, join: joinChat,
}

func readChat(body value, r *Request) {
	choice := body.Get("tool_choice")
	for t := range body.Get("tools").Children() {
		if function := t.Get("function"); function.Exists() && !choice.Is("none") {
			r.addTool(function, function.Get("parameters").JSON())
		}
	}
	r.Forced = choice.Get("function").Get("name").Text()
	r.OneCall = isFalse(body.Get("parallel_tool_calls"))
	r.AnswerSchema = answerSchema(body.Get("response_format"), body.Get("response_format").Get("json_schema"))
	index := 0
	for message := range body.Get("messages").Children() {
		readChatMessage(message, index, r)
		index++
	}
}

// answerSchema returns the schema of an OpenAI format, which the holder has.
func answerSchema(format, holder value) []byte {
	if format.Get("type").Is("json_object") {
		return []byte(`{"type":"object"}`)
	}
	return holder.Get("schema").JSON()
}

func readChatMessage(message value, index int, r *Request) {
	content, calls := message.Get("content"), message.Get("tool_calls")
	if message.Get("role").Is("tool") {
		if !isContent(content) {
			r.refuse("a result is no text", index)
		}
		r.Items = append(r.Items, Item{Kind: ToolResult, Message: index, ID: message.Get("tool_call_id").Text(), Text: textOf(content)})
		return
	}
	switch {
	case calls.IsArray() && !calls.Truthy():
		r.refuse("a message has an empty list of tool_calls", index)
	case !content.Exists() && !message.Has("tool_calls", "function_call", "refusal", "audio"):
		r.refuse("a message has neither content nor tool_calls", index)
	}
	r.Items = append(r.Items, Item{Message: index, Text: textOf(content)})
	for call := range calls.Children() {
		r.Items = append(r.Items, Item{Kind: ToolCall, Message: index, ID: call.Get("id").Text(), Tool: call.Get("function").Get("name").Text()})
	}
}

func chatAnswer(r *Request, a Answer) object {
	message, reason := object{"role": "assistant", "content": a.Text}, "stop"
	var calls []any
	for _, c := range a.Calls {
		calls = append(calls, object{"id": c.ID, "type": "function", "function": object{"name": c.Tool, "arguments": c.Arguments}})
	}
	if calls != nil {
		message["content"], message["tool_calls"], reason = nil, calls, "tool_calls"
	}
	if a.CutOff {
		reason = "length"
	}
	return object{
		"id": "chatcmpl-" + a.ID, "object": "chat.completion", "created": 1, "model": r.Model,
		"choices": []any{object{"index": 0, "message": message, "finish_reason": reason}},
		"usage":   object{"prompt_tokens": a.Usage.Input, "completion_tokens": a.Usage.Output, "total_tokens": a.Usage.Input + a.Usage.Output},
	}
}

func readChatAnswer(body value) Answer {
	message, usage := body.Get("choices").First().Get("message"), body.Get("usage")
	a := Answer{Text: textOf(message.Get("content")), Usage: trace.Usage{
		Model: body.Get("model").Text(), Input: usage.Get("prompt_tokens").Int(), Output: usage.Get("completion_tokens").Int(),
		Cached: usage.Get("prompt_tokens_details").Get("cached_tokens").Int(),
	}}
	for call := range message.Get("tool_calls").Children() {
		function := call.Get("function")
		a.Calls = append(a.Calls, Call{call.Get("id").Text(), function.Get("name").Text(), function.Get("arguments").Text()})
	}
	return a
}

func openAIFailure(status int, message string) object {
	kind := "invalid_request_error"
	if status >= http.StatusInternalServerError {
		kind = "server_error"
	}
	return object{"error": object{"message": message, "type": kind, "param": nil, "code": nil}}
}

func splitChat(body object) (events []event) {
	chunk := func(choice object) {
		events = append(events, event{data: with(body, object{"object": "chat.completion.chunk", "choices": []any{choice}, "usage": nil})})
	}
	for _, choice := range objects(body["choices"]) {
		delta := func(d object) { chunk(object{"index": choice["index"], "delta": d, "finish_reason": nil}) }
		message := with(member(choice, "message"), nil)
		calls := objects(message["tool_calls"])
		delete(message, "tool_calls")
		delta(message)
		for i, call := range calls {
			function := member(call, "function")
			delta(object{"tool_calls": []any{with(call, object{"index": i, "function": with(function, object{"arguments": ""})})}})
			delta(object{"tool_calls": []any{object{"index": i, "function": object{"arguments": function["arguments"]}}}})
		}
		chunk(object{"index": choice["index"], "delta": object{}, "finish_reason": choice["finish_reason"]})
	}
	// A chunk without choices would crash a client that has not asked for the usage.
	if len(events) > 0 {
		events[len(events)-1].data.(object)["usage"] = body["usage"]
	}
	return append(events, event{data: "[DONE]"})
}

func joinChat(events []object) object {
	body, finished := object{}, false
	var choices []any
	for _, e := range events {
		for key, v := range e {
			if v != nil && v != any("") {
				body[key] = v
			}
		}
		for _, part := range objects(e["choices"]) {
			var choice object
			choices, choice = atIndex(choices, part["index"])
			mergeDelta(choice, object{"message": member(part, "delta")})
			if reason := part["finish_reason"]; reason != nil {
				choice["finish_reason"], finished = reason, true
			}
		}
	}
	if !finished || body["error"] != nil {
		return nil
	}
	delete(body, "obfuscation") // random padding
	return with(body, object{"object": "chat.completion", "choices": choices})
}

// atIndex returns the object in a list that has an index, which it adds if need be. Without an
// index it always adds one.
func atIndex(list []any, index any) ([]any, object) {
	i := slices.IndexFunc(objects(list), func(o object) bool { return index != nil && fmt.Sprint(o["index"]) == fmt.Sprint(index) })
	if i < 0 {
		list, i = append(list, object{"index": index}), len(list)
	}
	return list, list[i].(object)
}

// wholeInDelta names the members that a delta repeats, where it continues the others.
var wholeInDelta = []string{"role", "id", "type", "name", "format"}

func mergeDelta(into, delta object) {
	for key, v := range delta {
		switch v := v.(type) {
		case string:
			if !slices.Contains(wholeInDelta, key) || into[key] == nil {
				appendText(into, key, v)
			}
		case object:
			into[key] = with(member(into, key), nil)
			mergeDelta(member(into, key), v)
		case []any:
			list, _ := into[key].([]any)
			for _, part := range objects(v) {
				var item object
				list, item = atIndex(list, part["index"])
				mergeDelta(item, part)
				into[key] = list
			}
		default:
			if v != nil || into[key] == nil {
				into[key] = v
			}
		}
	}
}
