package mcp

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentkit/agentkit/internal/target/pipe"
	"github.com/agentkit/agentkit/tool"
)

const codeInternalError = -32603

// blockFields lists the members that each type of content block must have, and
// that are strings.
var blockFields = map[string][]string{
	"text":          {"text"},
	"image":         {"data", "mimeType"},
	"audio":         {"data", "mimeType"},
	"resource_link": {"uri", "name"},
	"resource":      {},
}

// Result reads the result or the error with which a server has answered a call.
func Result(result, failure []byte) tool.Result {
	return readResult(pipe.Reply{Status: tool.OK, Result: result, Error: failure})
}

// readResult turns the reply to tools/call into a result.
func readResult(reply pipe.Reply) tool.Result {
	var r tool.Result
	switch {
	case reply.Status != tool.OK:
		r = tool.Result{Status: reply.Status, Text: reply.Problem}
	case reply.Problem != "":
		r = tool.Result{Status: tool.OK, Malformed: reply.Problem}
	case reply.Error != nil && reply.Error.Kind() != 'n':
		r = readError(reply.Error)
	default:
		r = readContent(reply.Result)
	}
	r.Noise = reply.Noise
	return r
}

func readError(raw jsontext.Value) tool.Result {
	var e struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
		Data    any    `json:"data"`
	}
	if pipe.Unmarshal(raw, &e) != nil {
		return tool.Result{Status: tool.Error, Text: string(raw)}
	}
	if detail, ok := e.Data.(string); ok && detail != "" {
		e.Message += ": " + detail
	}
	return tool.Result{Status: tool.Error, Text: e.Message, Internal: e.Code == codeInternalError}
}

func readContent(raw jsontext.Value) tool.Result {
	var body struct {
		Type       any            `json:"resultType"`
		Content    any            `json:"content"`
		Structured jsontext.Value `json:"structuredContent"`
		IsError    any            `json:"isError"`
	}
	r := tool.Result{Status: tool.OK}
	if raw.Kind() != '{' || pipe.Unmarshal(raw, &body) != nil {
		r.Malformed = "the result is not an object"
		return r
	}
	if body.Type == "input_required" {
		return tool.Result{Status: tool.Error, Text: "the tool asks its client for more input"}
	}
	if body.IsError == true {
		r.Status = tool.Error
	}
	if body.Structured.Kind() != 'n' {
		r.Structured = []byte(body.Structured)
	}
	blocks, ok := body.Content.([]any)
	if !ok && (body.Content != nil || r.Structured == nil) {
		r.Malformed = "the result has no list of content"
	}
	var texts []string
	for _, b := range blocks {
		text, problem := readBlock(b)
		r.Malformed = cmp.Or(r.Malformed, problem)
		if text != "" {
			texts = append(texts, text)
		}
	}
	r.Text = strings.Join(texts, "\n")
	return r
}

func readBlock(b any) (text, problem string) {
	block, _ := b.(map[string]any)
	kind, _ := block["type"].(string)
	fields, known := blockFields[kind]
	if !known {
		return "", fmt.Sprintf("a content block has the type %.40q, which MCP lacks", kind)
	}
	for _, field := range fields {
		if _, ok := block[field].(string); !ok {
			return "", fmt.Sprintf("a content block of type %s has no string in its %s", kind, field)
		}
	}
	if kind == "resource" {
		if block, known = block["resource"].(map[string]any); !known {
			return "", "a content block of type resource holds no resource"
		}
	}
	text, _ = block["text"].(string)
	return text, ""
}
