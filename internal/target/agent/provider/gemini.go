package provider

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/trace"
)

const (
	plainMethod  = ":generateContent"
	streamMethod = ":streamGenerateContent"
)

// generateContent is Gemini's API. It takes each name in camel case and in snake case.
var generateContent = &API{
	Name: "gemini", Provider: Gemini, History: "contents", adjacent: true,
	serves: func(path string) bool {
		return strings.HasSuffix(path, plainMethod) || strings.HasSuffix(path, streamMethod)
	},
	read: readGemini, answer: geminiAnswer, readAnswer: readGeminiAnswer, failure: geminiFailure, join: joinGemini,
	split: func(body object) []event { return []event{{data: body}} },
}

func readGemini(body value, r *Request) {
	method := strings.LastIndexByte(r.path, ':')
	r.Model, r.Stream = r.path[strings.LastIndexByte(r.path, '/')+1:method], r.path[method:] == streamMethod
	calling := body.Get("toolConfig", "tool_config").Get("functionCallingConfig", "function_calling_config")
	for group := range body.Get("tools").Items() {
		for f := range group.Get("functionDeclarations", "function_declarations").Children() {
			if !calling.Get("mode").Is("NONE") {
				r.addTool(f, geminiSchema(f.Get("parametersJsonSchema", "parameters_json_schema"), f.Get("parameters")))
			}
		}
	}
	if allowed := slices.Collect(calling.Get("allowedFunctionNames", "allowed_function_names").Children()); len(allowed) == 1 {
		r.Forced = allowed[0].Text()
	}
	config := body.Get("generationConfig", "generation_config")
	r.AnswerSchema = geminiSchema(config.Get("responseJsonSchema", "response_json_schema"), config.Get("responseSchema", "response_schema"))
	index := 0
	for content := range body.Get("contents").Items() {
		if !content.Get("parts").Truthy() {
			r.refuse("a message has no parts", index)
		}
		for part := range content.Get("parts").Items() {
			r.Items = append(r.Items, readPart(part, index))
		}
		index++
	}
}

func readPart(part value, index int) Item {
	if call := part.Get("functionCall", "function_call"); call.Exists() {
		return Item{Kind: ToolCall, Message: index, ID: call.Get("id").Text(), Tool: call.Get("name").Text()}
	}
	result := part.Get("functionResponse", "function_response")
	if !result.Exists() {
		return Item{Message: index, Text: part.Get("text").Text()}
	}
	response := result.Get("response")
	item := Item{Kind: ToolResult, Message: index, ID: result.Get("id").Text(), Tool: result.Get("name").Text(), Text: string(response.JSON())}
	// The response has to be an object, so any other result is wrapped in one.
	members := slices.Collect(response.Children())
	if len(members) == 1 && slices.Contains([]string{"result", "output", "content", "error"}, string(members[0].Key())) {
		item.Failed = response.Get("error").Truthy()
		item.Text = cmp.Or(members[0].Text(), string(members[0].JSON()))
	}
	return item
}

// geminiSchema returns a JSON Schema, or else makes one of a schema in Gemini's own dialect.
func geminiSchema(standard, own value) json.RawMessage {
	if standard.Exists() || !own.Exists() {
		return standard.JSON()
	}
	return jsonval.Encode(standardSchema(jsonval.FromIndex(own)))
}

var standardKeywords = map[string]string{
	"any_of": "anyOf", "min_items": "minItems", "max_items": "maxItems", "min_length": "minLength", "max_length": "maxLength",
	"min_properties": "minProperties", "max_properties": "maxProperties", "additional_properties": "additionalProperties",
}

func standardSchema(own any) any {
	keywords, isObject := own.(object)
	if !isObject {
		return own
	}
	schema := object{}
	for key, v := range keywords {
		key = cmp.Or(standardKeywords[key], key)
		schema[key] = standardKeyword(key, v)
	}
	if schema["type"] == "type_unspecified" {
		delete(schema, "type")
	}
	if schema["nullable"] == true && schema["type"] != nil {
		schema["type"] = []any{schema["type"], "null"}
	}
	delete(schema, "nullable")
	return schema
}

func standardKeyword(key string, v any) any {
	text, isText := v.(string)
	switch {
	case key == "type" && isText:
		return strings.ToLower(text)
	case isText && (strings.HasPrefix(key, "min") || strings.HasPrefix(key, "max")) && json.Valid([]byte(text)):
		return json.Number(text) // protobuf writes 64-bit numbers as strings
	case key == "items" || key == "additionalProperties":
		return standardSchema(v)
	case key == "anyOf":
		options := []any{}
		for _, option := range objects(v) {
			options = append(options, standardSchema(option))
		}
		return options
	case key == "properties":
		properties, _ := v.(object)
		for name, property := range properties {
			properties[name] = standardSchema(property)
		}
	}
	return v
}

func geminiAnswer(r *Request, a Answer) object {
	var parts []any
	if a.Text != "" {
		parts = append(parts, object{"text": a.Text})
	}
	for _, c := range a.Calls {
		parts = append(parts, object{"functionCall": object{"id": c.ID, "name": c.Tool, "args": c.argumentsObject()}})
	}
	candidate := object{"index": 0, "finishReason": "STOP", "content": object{"role": "model", "parts": parts}}
	switch {
	case a.CutOff: // Gemini keeps a broken call to itself
		candidate = object{"index": 0, "finishReason": "MALFORMED_FUNCTION_CALL"}
	case parts == nil:
		candidate["content"] = object{"role": "model"}
	}
	return object{
		"responseId": a.ID, "modelVersion": r.Model, "candidates": []any{candidate},
		"usageMetadata": object{"promptTokenCount": a.Usage.Input, "candidatesTokenCount": a.Usage.Output, "totalTokenCount": a.Usage.Input + a.Usage.Output},
	}
}

func readGeminiAnswer(body value) Answer {
	usage := body.Get("usageMetadata")
	a := Answer{Usage: trace.Usage{
		Model: body.Get("modelVersion").Text(), Input: usage.Get("promptTokenCount").Int(), Cached: usage.Get("cachedContentTokenCount").Int(),
		Output: usage.Get("candidatesTokenCount").Int() + usage.Get("thoughtsTokenCount").Int(),
	}}
	for part := range body.Get("candidates").First().Get("content").Get("parts").Children() {
		if call := part.Get("functionCall"); call.Exists() {
			a.Calls = append(a.Calls, Call{call.Get("id").Text(), call.Get("name").Text(), cmp.Or(string(call.Get("args").JSON()), "{}")})
		} else if !part.Get("thought").Truthy() {
			a.Text += part.Get("text").Text()
		}
	}
	return a
}

func geminiFailure(status int, message string) object {
	kind := "INVALID_ARGUMENT"
	if status >= http.StatusInternalServerError {
		kind = "INTERNAL"
	}
	return object{"error": object{"code": status, "message": message, "status": kind}}
}

// joinGemini keeps the parts as they came, since a chat sends them back so. Only plain texts are joined.
func joinGemini(events []object) object {
	body, candidate := object{}, object{}
	var parts []any
	for _, e := range events {
		maps.Copy(body, e)
		for _, c := range objects(e["candidates"]) {
			maps.Copy(candidate, c)
			for _, part := range objects(member(c, "content")["parts"]) {
				parts = addPart(parts, part)
			}
		}
	}
	if candidate["finishReason"] == nil || body["error"] != nil {
		return nil
	}
	if parts != nil {
		candidate["content"] = object{"role": "model", "parts": parts}
	}
	return with(body, object{"candidates": []any{candidate}})
}

func addPart(parts []any, part object) []any {
	isPlain := func(p object) bool { return len(p) == 1 && p["text"] != nil }
	if len(parts) == 0 || !isPlain(part) || !isPlain(parts[len(parts)-1].(object)) {
		return append(parts, part)
	}
	appendText(parts[len(parts)-1].(object), "text", part["text"])
	return parts
}
