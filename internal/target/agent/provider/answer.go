package provider

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonindex"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/trace"
)

// An Answer is what a model says in one turn.
type Answer struct {
	ID    string
	Text  string
	Calls []Call
	// CutOff says that the model ran out of tokens in the arguments of its last call.
	CutOff bool
	Usage  trace.Usage
}

// A Call is one that the model asks for. Its arguments are JSON, unless the model has failed.
type Call struct {
	ID, Tool, Arguments string
}

// A Body is what is sent back over HTTP.
type Body struct {
	Type string
	Data []byte
}

const (
	jsonType   = "application/json"
	streamType = "text/event-stream"
)

// An event is one part of a stream. Its data is an object, or a word that ends the stream.
type event struct {
	name string
	data any
}

// Answer returns a as the API would send it.
func (r *Request) Answer(a Answer) Body { return r.Send(r.API.answer(r, a)) }

// Send returns a decoded answer in the form that the request asks for: plain or as a stream.
func (r *Request) Send(answer map[string]any) Body {
	if !r.Stream {
		return Body{jsonType, jsonval.Encode(answer)}
	}
	var stream bytes.Buffer
	for _, e := range r.API.split(answer) {
		if e.name != "" {
			fmt.Fprintf(&stream, "event: %s\n", e.name)
		}
		data, isWord := e.data.(string)
		if !isWord {
			data = string(jsonval.Encode(e.data))
		}
		fmt.Fprintf(&stream, "data: %s\n\n", data)
	}
	return Body{streamType, stream.Bytes()}
}

// Failure returns an error as the API would send it.
func (api *API) Failure(status int, message string) Body {
	return Body{jsonType, jsonval.Encode(api.failure(status, message))}
}

// Join returns the plain answer that a stream amounts to, or nil if it broke off.
func (api *API) Join(stream []byte) map[string]any {
	var events []object
	lines := strings.ReplaceAll(string(stream), "\r\n", "\n")
	for block := range strings.SplitSeq(lines, "\n\n") {
		var data []byte
		for line := range strings.Lines(block) {
			if rest, isData := strings.CutPrefix(line, "data:"); isData {
				data = append(data, rest...)
			}
		}
		decoded, _ := jsonval.Decode(data) // [DONE] and comments are no events
		if e, ok := decoded.(object); ok {
			events = append(events, e)
		}
	}
	return api.join(events)
}

// ReadAnswer reads a plain answer.
func (api *API) ReadAnswer(body []byte) Answer { return api.readAnswer(jsonindex.Parse(body)) }

// argumentsObject returns a call's arguments for an API that has them as an object.
func (c Call) argumentsObject() json.RawMessage {
	if !jsonindex.Parse([]byte(c.Arguments)).IsObject() {
		return []byte("{}")
	}
	return []byte(c.Arguments)
}

// TokenCount returns a made-up answer to a request that only counts tokens. ok is false for any other path.
func TokenCount(path string) (_ Body, ok bool) {
	ok = strings.HasSuffix(path, "/count_tokens") || strings.HasSuffix(path, "/input_tokens") || strings.HasSuffix(path, ":countTokens")
	return Body{jsonType, []byte(`{"input_tokens":1,"totalTokens":1}`)}, ok
}
