package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/target/agent/provider"
	"github.com/agentkit/agentkit/internal/target/proc"
	"github.com/agentkit/agentkit/internal/target/record"
	"github.com/agentkit/agentkit/tool"
	"github.com/agentkit/agentkit/trace"
)

const (
	idPrefix = "call_agentkit_"
	// plainAnswer is what the model says where it has no tool to call.
	plainAnswer = "OK"
)

// A reaction is what the agent did after one answer of its model.
type reaction struct {
	record.Sighting
	// results has the result of each call, or nil in its place.
	results []*provider.Item
	refusal *provider.Refusal // of its next request
	said    string            // in a message of its own, in the place of a result

	// Unless one of these is set, its next request is waiting.
	exited, timedOut bool
	restarted        bool // it has begun a new run in the same process

	asides   []*provider.Request // that were no part of the run, such as a guardrail's
	unserved string
	logFrom  int64
}

func (r reaction) ended() bool { return r.exited || r.restarted }

// newCall gives a call an id that is new in the run. number counts within the turn.
func (r *run) newCall(name, arguments string, number int) provider.Call {
	return provider.Call{ID: fmt.Sprintf("%s%d_%d", idPrefix, r.turns+1, number), Tool: name, Arguments: arguments}
}

// play answers the waiting request. With anyTools, the next one may be another agent's.
func (r *run) play(ctx context.Context, a provider.Answer, anyTools bool, timeout time.Duration) reaction {
	r.turns++
	logFrom := r.Stderr.Len()
	a.ID, a.Usage = fmt.Sprint("agentkit", r.turns), trace.Usage{Input: 1, Output: 1}
	r.calls[a.ID] = a.Calls
	r.waiting.answers <- a
	next := r.await(ctx, a.Calls, anyTools, timeout)
	next.logFrom = logFrom
	if r.waiting != nil {
		r.target.memory.wentOn(r.turns)
	}
	return next
}

// await waits for the request that goes on with the run, and answers any others.
func (r *run) await(ctx context.Context, calls []provider.Call, anyTools bool, timeout time.Duration) (next reaction) {
	last := r.waiting
	r.waiting = nil
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	looks, unprompted := time.NewTicker(proc.TypingPause), time.After(timeout/2)
	defer looks.Stop()
	for r.waiting == nil && !next.ended() && !next.timedOut {
		select {
		case asked := <-r.requests:
			r.take(asked, last, calls, anyTools, &next)
		case <-r.Exited():
			next.exited = true
		case <-looks.C:
			if r.typist.IsAsked() {
				r.typist.Type(typedLine)
			}
		case <-unprompted: // its prompt may end in a line break
			r.typist.Type(typedLine)
		case <-timer.C:
			next.timedOut = true
		case <-ctx.Done():
			next.timedOut = true
		}
	}
	next.Sighting, _ = r.journal.Read() // without the hooks, the requests alone tell
	if path := r.unserved.Swap(nil); path != nil {
		next.unserved = *path
	}
	return next
}

// take decides what a request is to the run whose last request was answered with calls.
func (r *run) take(asked, last *request, calls []provider.Call, anyTools bool, next *reaction) {
	results, follows := asked.Results(calls)
	follows = follows && !isStale(results, calls)
	hasTools := len(asked.Tools) > 0 && asked.Forced == ""
	sameTools := last != nil && stageOf(asked.Request) == stageOf(last.Request)
	switch {
	case follows:
		next.results, next.refusal = results, asked.Refusal(r.calls[asked.Previous])
	case hasTools && len(calls) > 0 && lastText(asked.Request) == typedLine && (sameTools || !anyTools):
		next.restarted = true
		return
	case !hasTools || !sameTools && !anyTools:
		r.target.memory.noteOffered(asked.Request)
		next.asides = append(next.asides, asked.Request)
		asked.answers <- r.target.answerInText(asked.Request)
		return
	default:
		next.results = make([]*provider.Item, len(calls))
		if sameTools {
			next.refusal = asked.Refusal(r.calls[asked.Previous])
			next.said = addedText(asked.Request, last.Request)
		}
	}
	r.waiting = asked
	r.resentItems, r.resentBytes = r.resentItems+len(asked.Items), r.resentBytes+asked.size
}

// isStale reports whether results are those of an earlier turn with the same tools.
func isStale(results []*provider.Item, calls []provider.Call) bool {
	if len(results) == 0 || results[0] == nil {
		return false
	}
	return strings.HasPrefix(results[0].ID, idPrefix) && results[0].ID != calls[0].ID
}

func lastText(r *provider.Request) string {
	if len(r.Items) == 0 {
		return ""
	}
	return strings.TrimSpace(r.Items[len(r.Items)-1].Text)
}

// addedText returns the text with which a request ends, if the one before did not have it.
func addedText(r, before *provider.Request) string {
	if len(r.Items) <= len(before.Items) || r.Items[len(r.Items)-1].Kind != provider.Text {
		return ""
	}
	return lastText(r)
}

// answerInText returns an answer that runs no tool, in the form that the request asks for.
func (t *Target) answerInText(r *provider.Request) provider.Answer {
	a := provider.Answer{ID: "agentkit", Text: plainAnswer, Usage: trace.Usage{Input: 1, Output: 1}}
	forced := slices.IndexFunc(r.Tools, func(each tool.Tool) bool { return each.Name == r.Forced })
	switch {
	case forced >= 0: // it is a form to fill in
		a.Text, a.Calls = "", []provider.Call{{ID: "call_form", Tool: r.Forced, Arguments: t.filled(r.Tools[forced].InputSchema)}}
	case r.AnswerSchema != nil:
		a.Text = t.filled(r.AnswerSchema)
	}
	return a
}

// filled returns JSON that fits a schema.
func (t *Target) filled(schema []byte) string {
	values, ok := t.Fill(schema)
	fields, isObject := values.(map[string]any)
	if !ok || !isObject {
		return "{}"
	}
	for name, value := range fields {
		if value == true && t.memory.known().saysNo {
			fields[name] = false
		}
	}
	return string(jsonval.Encode(fields))
}
