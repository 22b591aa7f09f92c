package provider

import (
	"fmt"
	"strings"

	"github.com/agentkit/agentkit/trace"
)

const responseID = "resp_"

// responses is OpenAI's Responses API.
var responses = &API{
	Name: "openai-responses", Provider: OpenAI, History: "input", TextArguments: true,
	serves: func(path string) bool { return strings.HasSuffix(path, "/responses") },
	read:   readResponses, answer: responsesAnswer, readAnswer: readResponsesAnswer, failure: openAIFailure, split: splitResponses, join: joinResponses,
}

func readResponses(body value, r *Request) {
	choice, format := body.Get("tool_choice"), body.Get("text").Get("format")
	for t := range body.Get("tools").Children() {
		if t.Get("type").Is("function") && !choice.Is("none") {
			r.addTool(t, t.Get("parameters").JSON())
		}
	}
	r.Forced = choice.Get("name").Text()
	r.OneCall = isFalse(body.Get("parallel_tool_calls"))
	r.AnswerSchema = answerSchema(format, format)
	r.Previous, r.partial = strings.TrimPrefix(body.Get("previous_response_id").Text(), responseID), body.Has("conversation")
	index := 0
	for item := range body.Get("input").Items() {
		readResponsesItem(item, index, r)
		index++
	}
}

func readResponsesItem(item value, index int, r *Request) {
	id := item.Get("call_id").Text()
	switch kind := item.Get("type"); {
	case kind.Is("function_call"):
		r.Items = append(r.Items, Item{Kind: ToolCall, Message: index, ID: id, Tool: item.Get("name").Text()})
	case kind.Is("function_call_output"):
		if !isContent(item.Get("output")) {
			r.refuse("a result is no text", index)
		}
		r.Items = append(r.Items, Item{Kind: ToolResult, Message: index, ID: id, Text: textOf(item.Get("output"))})
	case kind.Is("item_reference"):
		r.partial = true
		r.Items = append(r.Items, Item{Message: index})
	default:
		r.Items = append(r.Items, Item{Message: index, Text: textOf(item.Get("content").Or(item))})
	}
}

func responsesAnswer(r *Request, a Answer) object {
	var output []any
	for i, c := range a.Calls {
		output = append(output, object{
			"type": "function_call", "id": fmt.Sprintf("fc_%s_%d", a.ID, i), "status": "completed", "call_id": c.ID, "name": c.Tool, "arguments": c.Arguments,
		})
	}
	if output == nil {
		text := object{"type": "output_text", "text": a.Text, "annotations": []any{}, "logprobs": []any{}}
		output = []any{object{"type": "message", "id": "msg_" + a.ID, "status": "completed", "role": "assistant", "content": []any{text}}}
	}
	body := object{
		"id": responseID + a.ID, "object": "response", "created_at": 1, "model": r.Model, "status": "completed", "output": output,
		"error": nil, "incomplete_details": nil, "parallel_tool_calls": !r.OneCall, "tool_choice": "auto", "tools": []any{},
		"usage": object{
			"input_tokens": a.Usage.Input, "output_tokens": a.Usage.Output, "total_tokens": a.Usage.Input + a.Usage.Output,
			"input_tokens_details": object{"cached_tokens": 0, "cache_write_tokens": 0}, "output_tokens_details": object{"reasoning_tokens": 0},
		},
	}
	if a.CutOff {
		body["status"], body["incomplete_details"] = "incomplete", object{"reason": "max_output_tokens"}
		output[len(output)-1].(object)["status"] = "incomplete"
	}
	return body
}

func readResponsesAnswer(body value) Answer {
	usage := body.Get("usage")
	a := Answer{Usage: trace.Usage{
		Model: body.Get("model").Text(), Input: usage.Get("input_tokens").Int(), Output: usage.Get("output_tokens").Int(),
		Cached: usage.Get("input_tokens_details").Get("cached_tokens").Int(),
	}}
	for item := range body.Get("output").Children() {
		switch kind := item.Get("type"); {
		case kind.Is("function_call", "custom_tool_call"):
			a.Calls = append(a.Calls, Call{item.Get("call_id").Text(), item.Get("name").Text(), item.Get("arguments", "input").Text()})
		case kind.Is("message"):
			a.Text += textOf(item.Get("content"))
		}
	}
	return a
}

// A responseStream numbers the events of a response.
type responseStream []event

func (s *responseStream) add(name string, data object) {
	name = "response." + name
	*s = append(*s, event{name, with(data, object{"type": name, "sequence_number": len(*s)})})
}

func splitResponses(body object) []event {
	var s responseStream
	begun := object{"response": with(body, object{"status": "in_progress", "output": []any{}, "usage": nil, "incomplete_details": nil})}
	s.add("created", begun)
	s.add("in_progress", begun)
	for i, item := range objects(body["output"]) {
		s.addItem(i, item)
	}
	s.add(fmt.Sprint(body["status"]), object{"response": body})
	return s
}

func (s *responseStream) addItem(index int, item object) {
	place := object{"output_index": index, "item_id": item["id"]}
	added := func(empty object) {
		s.add("output_item.added", object{"output_index": index, "item": with(item, empty)})
	}
	switch item["type"] {
	case "function_call":
		added(object{"status": "in_progress", "arguments": ""})
		s.add("function_call_arguments.delta", with(place, object{"delta": item["arguments"]}))
		s.add("function_call_arguments.done", with(place, object{"name": item["name"], "arguments": item["arguments"]}))
	case "message":
		added(object{"status": "in_progress", "content": []any{}})
		for i, part := range objects(item["content"]) {
			s.addPart(with(place, object{"content_index": i}), part)
		}
	default:
		added(nil)
	}
	s.add("output_item.done", object{"output_index": index, "item": item})
}

func (s *responseStream) addPart(place, part object) {
	if part["type"] == "output_text" {
		s.add("content_part.added", with(place, object{"part": with(part, object{"text": ""})}))
		s.add("output_text.delta", with(place, object{"delta": part["text"], "logprobs": []any{}}))
		s.add("output_text.done", with(place, object{"text": part["text"], "logprobs": []any{}}))
	} else {
		s.add("content_part.added", with(place, object{"part": part}))
	}
	s.add("content_part.done", with(place, object{"part": part}))
}

func joinResponses(events []object) object {
	var items []any
	for _, e := range events {
		switch e["type"] {
		case "response.output_item.done":
			items = append(items, e["item"])
		case "response.completed", "response.incomplete", "response.failed":
			body := with(member(e, "response"), nil)
			if len(objects(body["output"])) == 0 && items != nil { // some gateways send the items only once
				body["output"] = items
			}
			return body
		}
	}
	return nil
}
