package provider

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonindex"
	"github.com/agentkit/agentkit/tool"
)

// A Request is what an agent asks of its model.
type Request struct {
	API    *API
	Model  string
	Stream bool

	// Tools are the functions that the model may call. Forced names the one that it must call.
	Tools   []tool.Tool
	Forced  string
	OneCall bool // parallel calls are turned off
	// AnswerSchema is the schema that a text answer must fit, or nil.
	AnswerSchema json.RawMessage

	Items []Item
	// Previous is the id of the answer that the request goes on from, if the provider holds the
	// conversation up to there.
	Previous string
	partial  bool // the provider holds some other part of it

	path    string
	refusal *Refusal // for a flaw in one message
}

// An ItemKind says what an [Item] is.
type ItemKind int

// The kinds of item.
const (
	Text ItemKind = iota
	ToolCall
	ToolResult
)

// An Item is one part of a conversation.
type Item struct {
	Kind    ItemKind
	Message int // the index of the message that has it
	ID      string
	Tool    string
	Text    string // or the result
	Failed  bool   // the result is flagged as an error
}

// Read reads the body of a request to path.
func (api *API) Read(path string, body []byte) (*Request, error) {
	v := jsonindex.Parse(body)
	if !v.IsObject() {
		return nil, errors.New("the body of the request is no JSON object")
	}
	r := &Request{API: api, Model: v.Get("model").Text(), Stream: v.Get("stream").Truthy(), path: path}
	api.read(v, r)
	if r.Offers(ADKHandoff) {
		system := v.Get("systemInstruction", "system_instruction").Get("parts").Or(v.Get("system", "instructions"))
		r.nameAgents(textOf(system.Or(v.Get("messages").First().Get("content"))))
	}
	return r, nil
}

// Offers reports whether the model may call a tool.
func (r *Request) Offers(name string) bool {
	return slices.ContainsFunc(r.Tools, func(t tool.Tool) bool { return t.Name == name })
}

func (r *Request) addTool(definition value, schema json.RawMessage) {
	if schema == nil {
		schema = []byte(`{"type":"object","properties":{}}`)
	}
	r.Tools = append(r.Tools, tool.Tool{Name: definition.Get("name").Text(), Description: definition.Get("description").Text(), InputSchema: schema})
}

// textOf returns a content that is a string, or the texts in its list of parts.
func textOf(content value) string {
	if !content.IsArray() {
		return content.Text()
	}
	var texts []string
	for part := range content.Children() {
		if part.Has("text") {
			texts = append(texts, part.Get("text").Text())
		}
	}
	return strings.Join(texts, "\n")
}

// isContent reports whether v has a type that the APIs take as a result.
func isContent(v value) bool {
	return v.IsString() || v.IsArray() && (!v.First().Exists() || v.First().Has("type"))
}

// isFalse reports whether a flag is there, and off.
func isFalse(flag value) bool { return flag.Exists() && !flag.Truthy() }
