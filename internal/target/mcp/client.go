package mcp

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/target/pipe"
	"github.com/agentkit/agentkit/internal/target/proc"
)

const (
	capabilities = `{"elicitation":{"form":{},"url":{}},"roots":{},"sampling":{"tools":{}}}`
	sampledText  = "This is a sample answer."
)

// A Filler makes an object that fits a schema and is safe to send, or reports that it cannot.
// The object may hold ${scratch}.
type Filler func(schema []byte) (values any, ok bool)

// A client plays the user and the model for a server that asks them something. Its
// answers depend on the question alone, so that a failure replays.
type client struct {
	scratch string
	fill    Filler // nil declines every form
}

type object = map[string]any

// respond returns the members of the response to a server's request, besides "jsonrpc".
func (c client) respond(m pipe.Message) string {
	result, ok := c.answer(m.Method, m.Params)
	if !ok {
		return m.Unknown()
	}
	return `"result":` + string(jsonval.Encode(result)) + `,"id":` + string(m.ID)
}

func (c client) answer(method string, params jsontext.Value) (result object, ok bool) {
	switch method {
	case "ping":
		return object{}, true
	case "roots/list":
		return c.roots(), true
	case "elicitation/create":
		return c.elicit(params), true
	case "sampling/createMessage":
		return c.sample(params), true
	}
	return nil, false
}

func (c client) roots() object {
	path := "/" + strings.TrimPrefix(filepath.ToSlash(c.scratch), "/") // also before a drive letter
	root := url.URL{Scheme: "file", Path: path}
	return object{"roots": []any{object{"uri": root.String(), "name": "scratch"}}}
}

// elicit accepts a form. It declines to visit a URL, which comes without a schema.
func (c client) elicit(params jsontext.Value) object {
	var request struct {
		Schema jsontext.Value `json:"requestedSchema"`
	}
	_ = pipe.Unmarshal(params, &request) // what cannot be read is declined
	content, ok := c.values(request.Schema)
	if !ok {
		return object{"action": "decline"}
	}
	return object{"action": "accept", "content": content}
}

// sample answers with a fixed text, or with a call if the server insists on one.
func (c client) sample(params jsontext.Value) object {
	var request struct {
		Tools  []listedTool `json:"tools"`
		Choice struct {
			Mode string `json:"mode"`
		} `json:"toolChoice"`
	}
	_ = pipe.Unmarshal(params, &request) // what cannot be read gets the text
	result := object{"role": "assistant", "model": "agentkit", "stopReason": "endTurn", "content": object{"type": "text", "text": sampledText}}
	if request.Choice.Mode != "required" || len(request.Tools) == 0 {
		return result
	}
	input, ok := c.values(request.Tools[0].InputSchema)
	if ok {
		result["stopReason"] = "toolUse"
		result["content"] = []any{object{"type": "tool_use", "id": "call_1", "name": request.Tools[0].Name, "input": input}}
	}
	return result
}

func (c client) values(schema jsontext.Value) (any, bool) {
	if c.fill == nil || schema.Kind() != '{' {
		return nil, false
	}
	values, ok := c.fill(schema)
	expand := func(text string) any { return strings.ReplaceAll(text, proc.Placeholder, c.scratch) }
	return jsonval.MapStrings(values, expand), ok
}
