package mcp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/target/pipe"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/tool"
)

const (
	// maxRounds is how often a call is repeated with the input that it asks for, as in the official clients.
	maxRounds = 10
	// pollPause grows with each round in a row that asks for nothing but another try.
	pollPause = 50 * time.Millisecond
)

// An inputRequired is a result that asks for the call to be repeated, with answers.
type inputRequired struct {
	Requests map[string]pipe.Message `json:"inputRequests"`
	State    jsontext.Value          `json:"requestState"`
}

func readInputRequired(raw jsontext.Value) callResult {
	var needs inputRequired
	err := pipe.Unmarshal(raw, &needs)
	if err != nil || len(needs.Requests) == 0 && needs.State.Kind() != '"' {
		return callResult{Result: tool.Result{Status: tool.OK, Malformed: "the result is input_required, but has no valid inputRequests or requestState"}}
	}
	return callResult{Result: tool.Result{Status: tool.Error, Text: "the tool asks its client for more input"}, needs: &needs}
}

// inputs returns the members with which the call is repeated, each after a comma.
func (c client) inputs(needs *inputRequired) (members []byte, err error) {
	responses := object{}
	for _, key := range jsonval.Keys(needs.Requests) {
		request := needs.Requests[key]
		result, ok := c.answer(request.Method, request.Params)
		if !ok {
			return nil, fmt.Errorf("the result asks for input by %.60q, which no client offers", request.Method)
		}
		responses[key] = result
	}
	if len(responses) > 0 {
		members = append([]byte(`,"inputResponses":`), jsonval.Encode(responses)...)
	}
	if needs.State.Kind() == '"' {
		members = fmt.Appendf(members, `,"requestState":%s`, needs.State)
	}
	return members, nil
}

// complete takes a call from its first answer to its last. post sends tools/call again.
func (d *dialogue) complete(ctx context.Context, call tool.Call, r callResult, post func(params []byte) callResult) tool.Result {
	var pause time.Duration
	for round := 0; r.needs != nil; round++ {
		if round == maxRounds {
			r.Text = fmt.Sprintf("the tool still asks for input after %d rounds, where clients give up", maxRounds)
			break
		}
		inputs, err := d.client.inputs(r.needs)
		if err != nil {
			r.Status, r.Malformed = tool.OK, err.Error()
			break
		}
		if len(r.needs.Requests) > 0 {
			pause = 0
		} else {
			sleep(ctx, pause)
			pause += pollPause
		}
		next := post(d.call(call, inputs))
		next.Noise, next.Stray = cmp.Or(r.Noise, next.Noise), cmp.Or(r.Stray, next.Stray)
		r = next
	}
	if d.revision == stateless {
		d.readAsStateless(call, &r)
	}
	return r.Result
}

// ownRequest matches what SDKs say when a tool tries to send a request of its own.
var ownRequest = lazy.Regexp(`server-initiated request|(?:elicitation/create|sampling/createMessage|roots/list)['"] cannot be sent`)

// readAsStateless applies what only the stateless revision says about a result.
func (d *dialogue) readAsStateless(call tool.Call, r *callResult) {
	if r.null && d.hasOutputSchema(call.Tool) { // the earlier revisions allow only an object
		r.Structured = []byte("null")
	}
	if r.Status == tool.Error && ownRequest().MatchString(r.Text) {
		r.Missing = "the tool needs an older revision: on " + stateless + " it can ask its client only through input_required; " +
			"test it with --protocol " + newestStateful
	}
}

func (d *dialogue) hasOutputSchema(name string) bool {
	return slices.ContainsFunc(d.tools, func(t tool.Tool) bool { return t.Name == name && t.OutputSchema != nil })
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
