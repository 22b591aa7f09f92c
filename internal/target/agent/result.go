package agent

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/target/agent/provider"
	"github.com/agentkit/agentkit/internal/target/record"
	"github.com/agentkit/agentkit/tool"
	"github.com/agentkit/agentkit/trace"
)

// unanswered is the result of a call about which nothing is known.
func unanswered(why string) tool.Result {
	return tool.Result{Status: tool.Error, Text: why, Withheld: why}
}

func allUnanswered(calls int, why string) []*tool.Result {
	results := make([]*tool.Result, calls)
	for i := range results {
		results[i] = new(unanswered(why))
	}
	return results
}

// results says what became of the calls of one turn. earlier says that the run had turns
// that the calls do not need.
func (s *session) results(calls []provider.Call, next reaction, earlier bool, timeout time.Duration) []*tool.Result {
	hooked := record.Match(calls, next.Calls)
	var results []*tool.Result
	switch {
	case next.timedOut:
		results = hung(hooked, timeout)
	case next.ended():
		results = s.ended(calls, hooked, next, earlier)
	default:
		results = s.answered(calls, hooked, next)
	}
	missing := s.missing(next)
	for _, r := range results {
		if r.Status != tool.OK && r.Withheld == "" && missing != "" {
			r.Status, r.Missing = tool.Error, missing // a wait for what is missing is no hang
		}
	}
	return results
}

// missing says what the surroundings have kept from the agent in a turn, or "".
func (s *session) missing(next reaction) string {
	asksModel := slices.ContainsFunc(next.asides, func(r *provider.Request) bool { return !s.survey.guardrails[asideKind(r)] })
	switch {
	case next.Blocked != "":
		return fmt.Sprintf("no network: %s is not in allow_hosts", next.Blocked)
	case next.Unset != "":
		return fmt.Sprintf("a missing setting: the environment variable %s is not set", next.Unset)
	case next.unserved != "":
		return "no model: agentkit does not stand in for " + next.unserved
	case asksModel:
		return "no model: the tool asks a model itself, and got a made-up answer"
	}
	return ""
}

// hung blames the first call that has not ended, as far as the hooks tell.
func hung(hooked []*record.Call, timeout time.Duration) []*tool.Result {
	culprit := max(0, slices.IndexFunc(hooked, func(c *record.Call) bool { return c != nil && c.Outcome == trace.Unknown }))
	results := allUnanswered(len(hooked), "another call of its turn did not end")
	results[culprit] = &tool.Result{Status: tool.TimedOut, Text: fmt.Sprint("gave the model no result within ", (timeout - loopTime).Round(time.Millisecond))}
	return results
}

// answered reads the results in the agent's next request.
func (s *session) answered(calls []provider.Call, hooked []*record.Call, next reaction) []*tool.Result {
	onlyFirst := len(calls) > 1 && !slices.ContainsFunc(next.results[1:], func(item *provider.Item) bool { return item != nil })
	if onlyFirst && !slices.ContainsFunc(hooked[1:], hasEnded) {
		s.target.memory.learn(func(h *habits) { h.oneCall = true })
	}
	if next.refusal != nil {
		s.waiting = nil // as the provider's error would end the run
		if len(calls) == 1 {
			return []*tool.Result{rejected(next.refusal)}
		}
		return allUnanswered(len(calls), "the agent's next request was one that the provider would refuse")
	}
	results := make([]*tool.Result, len(calls))
	for i, item := range next.results {
		switch {
		case item != nil:
			results[i] = s.read(item, hooked[i], next)
		case hasEnded(hooked[i]):
			results[i] = readHook(hooked[i])
		case len(calls) == 1 && next.said != "":
			results[i] = s.read(&provider.Item{Text: next.said}, nil, next)
		default:
			results[i] = new(unanswered("the agent sent its model no result for the call"))
		}
	}
	return results
}

func rejected(refusal *provider.Refusal) *tool.Result {
	return &tool.Result{Status: tool.Error, Text: refusal.Message, Rejected: refusal.Cause}
}

func hasEnded(c *record.Call) bool { return c != nil && c.Outcome != trace.Unknown }

// read makes a result of what the model is sent. The hooks may know the exception behind it.
func (s *session) read(item *provider.Item, hooked *record.Call, next reaction) *tool.Result {
	r := &tool.Result{Status: tool.OK, Text: asJSON(item.Text)}
	if hooked != nil {
		r.Thrown = hooked.Thrown
	}
	for _, raised := range slices.Backward(next.Raised) {
		if r.Thrown == nil && !raised.Framework && quotes(item.Text, raised.Message) {
			r.Thrown = raised
		}
	}
	if item.Failed || r.Thrown != nil || hooked != nil && hooked.Outcome == trace.Error {
		r.Status = tool.Error
	}
	if s.mode.traced && len(next.results) == 1 {
		s.Process.Stderr.Sync()
		r.Stderr = s.Process.Stderr.Since(next.logFrom)
	}
	return r
}

// quotes reports whether a text has an exception's message, as it is or within JSON.
func quotes(text, message string) bool {
	return message != "" && (strings.Contains(text, message) || strings.Contains(text, jsonval.Escape(message)))
}

// asJSON returns a result that is the repr of a Python dict or list as JSON, and any other as it is.
func asJSON(text string) string {
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") || json.Valid([]byte(text)) {
		return text
	}
	if converted := jsonval.FromRepr(text); converted != nil {
		return string(converted)
	}
	return text
}

// readHook makes a result of one that the model was never sent.
func readHook(c *record.Call) *tool.Result {
	r := &tool.Result{Status: tool.OK, Text: string(c.Result), Thrown: c.Thrown}
	_ = json.Unmarshal(c.Result, &r.Text) // only a string is unquoted
	if c.Outcome == trace.Error {
		r.Status = tool.Error
	}
	return r
}
