package mcp

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentkit/agentkit/internal/target/pipe"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/tool"
)

const (
	codeInternalError = -32603
	codeURLRequired   = -32042
)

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
	return readResult(pipe.Reply{Status: tool.OK, Result: result, Error: failure}).Result
}

// A callResult is the answer to one tools/call, which need not be the last for its call.
type callResult struct {
	tool.Result
	needs *inputRequired // what the tool asks for before it goes on, if anything
	null  bool           // structuredContent is there, and is null
}

// readResult turns the reply to tools/call into a result.
func readResult(reply pipe.Reply) callResult {
	var r callResult
	switch {
	case reply.Status != tool.OK:
		r.Result = tool.Result{Status: reply.Status, Text: reply.Problem}
	case reply.Problem != "":
		r.Result = tool.Result{Status: tool.OK, Malformed: reply.Problem}
	case reply.Error != nil && reply.Error.Kind() != 'n':
		r.Result = readError(reply.Error)
	default:
		r = readContent(reply.Result)
	}
	r.Noise, r.Stray = reply.Noise, reply.Stray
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
	r := tool.Result{Status: tool.Error, Text: e.Message, Internal: e.Code == codeInternalError}
	if e.Code == codeURLRequired {
		r.Missing = "a person must first visit a page: " + inert.Cut(inert.Squeeze(e.Message), 200)
	}
	return r
}

func readContent(raw jsontext.Value) callResult {
	var body struct {
		Type       any            `json:"resultType"`
		Content    any            `json:"content"`
		Structured jsontext.Value `json:"structuredContent"`
		IsError    any            `json:"isError"`
	}
	r := callResult{Result: tool.Result{Status: tool.OK}}
	if raw.Kind() != '{' || pipe.Unmarshal(raw, &body) != nil {
		r.Malformed = "the result is not an object"
		return r
	}
	if body.Type == "input_required" {
		return readInputRequired(raw)
	}
	if body.IsError == true {
		r.Status = tool.Error
	}
	r.null = body.Structured.Kind() == 'n'
	if !r.null {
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
