package provider

import (
	"fmt"
	"slices"
)

// A Refusal says why a provider would answer a request with the status 400.
type Refusal struct {
	Cause   string // the same wherever it happens
	Message string
}

// The causes of a refusal that lie between a call and its result.
const (
	NoResult = "a call has no result"
	NoCall   = "a result has no call"
)

// refuse notes the first flaw in a message.
func (r *Request) refuse(cause string, message int) {
	if r.refusal == nil {
		r.refusal = &Refusal{cause, fmt.Sprintf("%s (%s[%d])", cause, r.API.History, message)}
	}
}

// Refusal says why the provider would refuse the request, or returns nil. previous holds the
// calls of the answer that r.Previous names.
func (r *Request) Refusal(previous []Call) *Refusal {
	if r.refusal != nil {
		return r.refusal
	}
	waiting, made := asItems(previous), asItems(previous)
	for _, item := range r.Items {
		movesOn := item.Kind != ToolResult && len(waiting) > 0 && item.Message != waiting[0].Message
		if movesOn && r.API.adjacent {
			break
		}
		switch item.Kind {
		case ToolCall:
			waiting, made = append(waiting, item), append(made, item)
		case ToolResult:
			i := slices.IndexFunc(waiting, item.answers)
			if i < 0 && !r.partial && !slices.ContainsFunc(made, item.answers) {
				return &Refusal{NoCall, fmt.Sprintf("%s (%s[%d])", NoCall, r.API.History, item.Message)}
			}
			waiting = withoutAnswered(waiting, i)
		}
	}
	if len(waiting) > 0 {
		return &Refusal{NoResult, fmt.Sprintf("the call to %s has no result", waiting[0].Tool)}
	}
	return nil
}

// withoutAnswered drops the call at i, if there is one, and the others with its id.
func withoutAnswered(waiting []Item, i int) []Item {
	if i < 0 {
		return waiting
	}
	id := waiting[i].ID
	waiting = slices.Delete(waiting, i, i+1)
	return slices.DeleteFunc(waiting, func(call Item) bool { return id != "" && call.ID == id })
}

// answers reports whether a result may be that of a call. Gemini needs no ids.
func (result Item) answers(call Item) bool {
	if result.ID != "" && call.ID != "" {
		return result.ID == call.ID
	}
	return result.Tool != "" && result.Tool == call.Tool
}

func asItems(calls []Call) []Item {
	items := make([]Item, len(calls))
	for i, c := range calls {
		items[i] = Item{Kind: ToolCall, Message: -1, ID: c.ID, Tool: c.Tool}
	}
	return items
}

// Results returns the result of each call of an answer, or nil in its place. follows is false if
// the request has no trace of the calls, and so belongs to another conversation.
func (r *Request) Results(calls []Call) (results []*Item, follows bool) {
	asked, from, follows := r.find(calls)
	results = make([]*Item, len(calls))
	for i := from; follows && i < len(r.Items); i++ {
		item := &r.Items[i]
		for k, call := range asked {
			if item.Kind == ToolResult && results[k] == nil && item.answers(call) {
				results[k] = item
				break
			}
		}
	}
	return results, follows
}

// find returns the calls as the request has them, and where their results can start.
func (r *Request) find(calls []Call) (asked []Item, from int, found bool) {
	asked = asItems(calls)
	ids := map[string]bool{}
	for _, c := range calls {
		ids[c.ID] = c.ID != ""
	}
	last, from := r.lastCalls()
	hasID := func(item Item) bool { return ids[item.ID] }
	if slices.ContainsFunc(last, hasID) || slices.ContainsFunc(r.Items[from:], hasID) {
		return asked, from, true
	}
	// A framework may drop the ids, or give the calls its own.
	sameTools := slices.EqualFunc(last, asked, func(a, b Item) bool { return a.Tool == b.Tool })
	if sameTools && len(last) > 0 {
		return last, from, true
	}
	// Or it makes a call of its own afterwards.
	first := slices.IndexFunc(r.Items, hasID)
	return asked, max(first, 0), first >= 0
}

// lastCalls returns the calls of the conversation's last turn that has any, and where they end.
func (r *Request) lastCalls() (calls []Item, end int) {
	for i, item := range slices.Backward(r.Items) {
		if item.Kind == ToolResult && end > 0 {
			break
		}
		if item.Kind == ToolCall {
			calls, end = append(calls, item), max(end, i+1)
		}
	}
	slices.Reverse(calls)
	return calls, end
}
