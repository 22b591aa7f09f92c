package provider

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/trace"
)

// messages is Anthropic's Messages API.
var messages = &API{
	Name: "anthropic", Provider: Anthropic, History: "messages", adjacent: true,
	serves: func(path string) bool {
		return strings.HasSuffix(path, "/messages") && !strings.Contains(path, "/threads/")
	},
	read: readMessages, answer: messagesAnswer, readAnswer: readMessagesAnswer, failure: anthropicFailure, split: splitMessages, join: joinMessages,
}

func readMessages(body value, r *Request) {
	choice := body.Get("tool_choice")
	for t := range body.Get("tools").Children() {
		if t.Has("input_schema") && !choice.Get("type").Is("none") {
			r.addTool(t, t.Get("input_schema").JSON())
		}
	}
	r.Forced = choice.Get("name").Text()
	r.OneCall = choice.Get("disable_parallel_tool_use").Truthy()
	r.AnswerSchema = body.Get("output_config").Get("format").Or(body.Get("output_format")).Get("schema").JSON()
	index, emptyAt := 0, -1
	for message := range body.Get("messages").Children() {
		if emptyAt >= 0 { // only the last message may be empty
			r.refuse("a message has no content", emptyAt)
		}
		if !message.Get("content").Truthy() {
			emptyAt = index
		}
		for block := range message.Get("content").Items() {
			readBlock(block, index, r)
		}
		index++
	}
}

func readBlock(block value, index int, r *Request) {
	switch kind, content := block.Get("type"), block.Get("content"); {
	case kind.Is("tool_use"):
		r.Items = append(r.Items, Item{Kind: ToolCall, Message: index, ID: block.Get("id").Text(), Tool: block.Get("name").Text()})
	case kind.Is("tool_result"):
		if content.Exists() && !isContent(content) {
			r.refuse("a result is no text", index)
		}
		r.Items = append(r.Items, Item{
			Kind: ToolResult, Message: index, ID: block.Get("tool_use_id").Text(), Text: textOf(content), Failed: block.Get("is_error").Truthy(),
		})
	default:
		if kind.Is("text") && !block.Get("text").Truthy() {
			r.refuse("a text block is empty", index)
		}
		r.Items = append(r.Items, Item{Message: index, Text: block.Get("text").Or(block).Text()})
	}
}

func messagesAnswer(r *Request, a Answer) object {
	content, reason := []any{}, "end_turn"
	if a.Text != "" {
		content = append(content, object{"type": "text", "text": a.Text})
	}
	for _, c := range a.Calls {
		var input any = c.argumentsObject()
		if r.Stream && a.CutOff {
			input = cutInput(c.Arguments)
		}
		content, reason = append(content, object{"type": "tool_use", "id": c.ID, "name": c.Tool, "input": input}), "tool_use"
	}
	if a.CutOff {
		reason = "max_tokens"
	}
	return object{
		"id": "msg_" + a.ID, "type": "message", "role": "assistant", "model": r.Model, "content": content,
		"stop_reason": reason, "stop_sequence": nil, "usage": object{"input_tokens": a.Usage.Input, "output_tokens": a.Usage.Output},
	}
}

// A cutInput is the start of a call's arguments. Only a stream can carry it.
type cutInput string

func readMessagesAnswer(body value) Answer {
	usage := body.Get("usage")
	cached, written := usage.Get("cache_read_input_tokens").Int(), usage.Get("cache_creation_input_tokens").Int()
	a := Answer{Text: textOf(body.Get("content")), Usage: trace.Usage{
		Model: body.Get("model").Text(), Input: usage.Get("input_tokens").Int() + cached + written, Output: usage.Get("output_tokens").Int(),
		Cached: cached, CacheWrite: written, CacheWriteHour: usage.Get("cache_creation").Get("ephemeral_1h_input_tokens").Int(),
	}}
	for block := range body.Get("content").Children() {
		if block.Get("type").Is("tool_use") {
			a.Calls = append(a.Calls, Call{block.Get("id").Text(), block.Get("name").Text(), string(block.Get("input").JSON())})
		}
	}
	return a
}

func anthropicFailure(status int, message string) object {
	kind := "invalid_request_error"
	if status >= http.StatusInternalServerError {
		kind = "api_error"
	}
	return object{"type": "error", "error": object{"type": kind, "message": message}}
}

func splitMessages(body object) (events []event) {
	add := func(name string, data object) { events = append(events, event{name, with(data, object{"type": name})}) }
	add("message_start", object{"message": with(body, object{"content": []any{}, "stop_reason": nil, "stop_sequence": nil})})
	for i, block := range objects(body["content"]) {
		empty, deltas := splitBlock(block)
		add("content_block_start", object{"index": i, "content_block": with(block, empty)})
		for _, delta := range deltas {
			add("content_block_delta", object{"index": i, "delta": delta})
		}
		add("content_block_stop", object{"index": i})
	}
	add("message_delta", object{"delta": object{"stop_reason": body["stop_reason"], "stop_sequence": body["stop_sequence"]}, "usage": body["usage"]})
	add("message_stop", nil)
	return events
}

// splitBlock returns the members with which a block starts empty, and the deltas that fill them.
func splitBlock(block object) (empty object, deltas []object) {
	switch block["type"] {
	case "text":
		return object{"text": ""}, []object{{"type": "text_delta", "text": block["text"]}}
	case "thinking":
		return object{"thinking": "", "signature": ""}, []object{
			{"type": "thinking_delta", "thinking": block["thinking"]}, {"type": "signature_delta", "signature": block["signature"]},
		}
	case "tool_use", "server_tool_use":
		text, isCut := block["input"].(cutInput)
		if !isCut {
			text = cutInput(jsonval.Encode(block["input"]))
		}
		return object{"input": object{}}, []object{{"type": "input_json_delta", "partial_json": string(text)}}
	}
	return nil, nil
}

func joinMessages(events []object) object {
	body, content := object{}, []any{}
	blocks := map[string]object{}
	for _, e := range events {
		index := fmt.Sprint(e["index"])
		switch e["type"] {
		case "message_start":
			body = with(member(e, "message"), nil)
		case "content_block_start":
			blocks[index] = with(member(e, "content_block"), nil)
			content = append(content, blocks[index])
		case "content_block_delta":
			if blocks[index] != nil {
				addDelta(blocks[index], member(e, "delta"))
			}
		case "content_block_stop":
			finishInput(blocks[index])
		case "message_delta":
			maps.Copy(body, member(e, "delta"))
			usage := with(member(e, "usage"), nil)
			maps.DeleteFunc(usage, func(_ string, count any) bool { return count == nil })
			body["usage"] = with(member(body, "usage"), usage)
		case "message_stop":
			return with(body, object{"content": content})
		}
	}
	return nil
}

func addDelta(block, delta object) {
	for key, piece := range delta {
		switch key {
		case "type":
		case "citation":
			citations, _ := block["citations"].([]any)
			block["citations"] = append(citations, piece)
		default:
			appendText(block, key, piece)
		}
	}
}

// finishInput makes a block's input of the pieces that have come. Their order of keys stays.
func finishInput(block object) {
	text, _ := block["partial_json"].(string)
	delete(block, "partial_json")
	if json.Valid([]byte(text)) {
		block["input"] = json.RawMessage(text)
	}
}
