package cassette

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/target/agent/provider"
	"github.com/agentkit/agentkit/internal/target/record"
	"github.com/agentkit/agentkit/internal/text/failure"
	"github.com/agentkit/agentkit/tool"
	"github.com/agentkit/agentkit/trace"
)

// A turn is an exchange in which a model has answered.
type turn struct {
	*Exchange
	request *provider.Request
	answer  provider.Answer
	run     string // as the hooks name it
}

// Traffic is the model's side of an agent's runs, joined with what the hooks saw of them.
type Traffic struct {
	// Calls has all that the model asked for, and the other calls that the hooks saw.
	Calls []record.Call
	// Unseen names the tools that the hooks did not see run, though they saw others.
	Unseen []string
	// Unsent names the tools with a result that no request had.
	Unsent []string
	turns  []turn
}

func (e *Exchange) readAnswer() provider.Answer {
	api := provider.At(e.Path)
	if api == nil || !e.succeeded() {
		return provider.Answer{}
	}
	return api.ReadAnswer(jsonval.Encode(e.Answer))
}

// Join returns the traffic of some exchanges. seen are the calls that the hooks have recorded.
func Join(exchanges []*Exchange, seen []record.Call) *Traffic {
	t := &Traffic{Calls: slices.Clone(seen)}
	var asked []provider.Call
	for _, e := range exchanges {
		if r := e.request(); r != nil && e.succeeded() {
			t.turns = append(t.turns, turn{Exchange: e, request: r, answer: e.readAnswer()})
			asked = append(asked, t.turns[len(t.turns)-1].answer.Calls...)
		}
	}
	hooked := record.Match(asked, t.Calls)
	var added []record.Call
	for i := range t.turns {
		n := len(t.turns[i].answer.Calls)
		added = append(added, t.joinTurn(i, hooked[:n])...)
		hooked = hooked[n:]
	}
	t.Calls = append(t.Calls, added...)
	slices.SortStableFunc(t.Calls, func(a, b record.Call) int { return a.Started.Compare(b.Started) })
	return t
}

// joinTurn puts the calls of a turn into one batch, and returns those that the hooks lack.
func (t *Traffic) joinTurn(i int, hooked []*record.Call) (added []record.Call) {
	turn := &t.turns[i]
	turn.run = t.runOf(i, hooked)
	batch := fmt.Sprint("turn ", i)
	results, answeredBy := t.resultsOf(i)
	for k, asked := range turn.answer.Calls {
		isUnsent := results == nil && turn.request.Offers(asked.Tool) && !provider.IsHandoff(toolNamed(turn.request, asked.Tool))
		if isUnsent && !slices.Contains(t.Unsent, asked.Tool) {
			t.Unsent = append(t.Unsent, asked.Tool)
		}
		if hooked[k] != nil {
			hooked[k].Batch = batch
			continue
		}
		c := record.Call{Run: turn.run, Batch: batch}
		c.Call = trace.Call{Tool: asked.Tool, Arguments: arguments(asked), Outcome: trace.Unknown, Started: turn.answered, Ended: turn.answered}
		c.HandledAs = t.handling(turn.request, asked.Tool)
		if results != nil && results[k] != nil {
			c.Result, c.Outcome, c.Ended = jsonval.Encode(results[k].Text), outcomeOf(results[k]), answeredBy.asked
		}
		if !turn.request.Offers(asked.Tool) && c.HandledAs == trace.Answered {
			c.Outcome = trace.Error
		}
		added = append(added, c)
	}
	return added
}

// runOf names the run of a turn: that of its calls, or else of the last call before it.
func (t *Traffic) runOf(i int, hooked []*record.Call) (name string) {
	for _, c := range hooked {
		if c != nil {
			return c.Run
		}
	}
	for k, c := range t.Calls {
		if k == 0 || c.Started.Before(t.turns[i].asked) {
			name = c.Run
		}
	}
	return name
}

// resultsOf finds the results of a turn's calls in the first later request that has them.
func (t *Traffic) resultsOf(i int) ([]*provider.Item, *Exchange) {
	calls := t.turns[i].answer.Calls
	for _, later := range t.turns[i+1:] {
		results, follows := later.request.Results(calls)
		if len(calls) == 0 || follows && slices.ContainsFunc(results, func(item *provider.Item) bool { return item != nil }) {
			return results, later.Exchange
		}
	}
	return nil, nil
}

// handling says what has become of a call that the hooks did not see.
func (t *Traffic) handling(r *provider.Request, name string) trace.Handling {
	switch {
	case !r.Offers(name):
		return trace.Answered
	case provider.IsHandoff(toolNamed(r, name)) && name != provider.ADKHandoff:
		return trace.Handoff
	case len(t.Calls) == 0: // there are no hooks, so it is taken to have run
		return ""
	}
	if !slices.Contains(t.Unseen, name) {
		t.Unseen = append(t.Unseen, name)
	}
	return trace.Answered
}

// toolNamed returns a tool that the request offers.
func toolNamed(r *provider.Request, name string) tool.Tool {
	return r.Tools[slices.IndexFunc(r.Tools, func(each tool.Tool) bool { return each.Name == name })]
}

func arguments(c provider.Call) json.RawMessage {
	decoded, err := jsonval.Decode([]byte(cmp.Or(c.Arguments, "{}")))
	if err != nil {
		return jsonval.Encode(c.Arguments)
	}
	return jsonval.Encode(decoded)
}

func outcomeOf(result *provider.Item) trace.Outcome {
	if result.Failed || failure.Is(result.Text) {
		return trace.Error
	}
	return trace.OK
}

// Describe adds the model, the tokens, the tools and the final answer to a run. isOwn tells the
// run by the name that the hooks have for it, which may be "".
func (t *Traffic) Describe(run *trace.Run, isOwn func(name string) bool) {
	for _, turn := range t.turns {
		if !isOwn(turn.run) {
			continue
		}
		usage := turn.answer.Usage
		usage.Model = cmp.Or(usage.Model, turn.request.Model)
		addUsage(run, usage)
		addTools(run, turn.request.Tools)
		// A guardrail or a title may be asked for after the agent's last word.
		if len(turn.request.Tools) > 0 || run.Output == nil || run.Tools == nil {
			run.Model, run.Output = usage.Model, nil
			if len(turn.answer.Calls) == 0 {
				run.Output = jsonval.Encode(turn.answer.Text)
			}
		}
		if run.Started.IsZero() || turn.asked.Before(run.Started) {
			run.Started = turn.asked.UTC()
		}
		if turn.answered.After(run.Ended) {
			run.Ended = turn.answered.UTC()
		}
	}
}

func addUsage(run *trace.Run, u trace.Usage) {
	if u.Input+u.Output == 0 { // the provider has not counted, as in a stream that does not ask for it
		return
	}
	i := slices.IndexFunc(run.Usage, func(each trace.Usage) bool { return each.Model == u.Model })
	if i < 0 {
		run.Usage = append(run.Usage, u)
		return
	}
	sum := &run.Usage[i]
	sum.Input, sum.Cached, sum.Output = sum.Input+u.Input, sum.Cached+u.Cached, sum.Output+u.Output
	sum.CacheWrite, sum.CacheWriteHour = sum.CacheWrite+u.CacheWrite, sum.CacheWriteHour+u.CacheWriteHour
}

func addTools(run *trace.Run, tools []tool.Tool) {
	for _, each := range tools {
		if run.Tools == nil {
			run.Tools = map[string]json.RawMessage{}
		}
		run.Tools[each.Name] = each.InputSchema
	}
}
