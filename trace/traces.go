package trace

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// A tree is the spans of one trace.
type tree struct {
	spans []*span
	byID  map[string]*span
}

func newTree(spans []*span) *tree {
	t := &tree{byID: make(map[string]*span, len(spans))}
	payloads := map[string]*event{}
	for _, s := range spans {
		if s.payload != nil {
			payloads[s.id] = s.payload
		}
	}
	for _, s := range spans {
		if s.payload != nil && !s.agentic {
			continue
		}
		if s.call != nil && payloads[s.id] != nil {
			s.call.complete(payloads[s.id])
		}
		if again := t.byID[s.id]; again == nil || !again.from.Equal(s.from) { // exporters retry
			t.byID[s.id], t.spans = s, append(t.spans, s)
		}
	}
	return t
}

// above returns the nearest span over s that is wanted, or nil.
func (t *tree) above(s *span, wanted func(*span) bool) *span {
	for range t.spans { // bounded, in case the parents form a ring
		if s = t.byID[s.parent]; s == nil || wanted(s) {
			return s
		}
	}
	return nil
}

func (t *tree) run() *Run {
	slices.SortStableFunc(t.spans, func(a, b *span) int { return cmp.Or(a.from.Compare(b.from), b.to.Compare(a.to)) })
	run := &Run{Format: t.spans[0].format}
	var all facts
	var answeredAt time.Time
	// Outer spans repeat or sum the tokens of those inside them.
	counted := func(s *span) bool { return s.tokens != nil }
	outer := map[*span]bool{}
	for _, s := range t.spans {
		if counted(s) {
			outer[t.above(s, counted)] = true
		}
	}
	for _, s := range t.spans {
		all.inherit(&s.facts)
		all.period.include(s.from, s.to)
		if counted(s) && !outer[s] {
			run.count(*s.tokens)
		}
		if s.reply != nil && len(s.reply.events) > 0 && !s.to.Before(answeredAt) {
			if run.Output, answeredAt = nil, s.to; len(s.reply.calls) == 0 && s.reply.last().kind == said {
				run.Output = s.reply.last().Result
			}
		}
	}
	run.Model, run.Tools, run.Started, run.Ended = all.model, all.tools, all.period.from, all.period.to
	run.ReadOnly = all.readOnly

	executed := t.executed()
	var steps []step
	requests := t.onlyRequested(executed)
	for _, s := range executed {
		steps = append(steps, s.call.step)
	}
	// A call without a span of its own is placed where the model finished asking.
	for i, r := range requests {
		r.Started, r.Ended, r.overlaps, r.joins = r.span.to, time.Time{}, 0, i > 0 && requests[i-1].span == r.span
		steps = append(steps, r.step)
	}
	orderByTime(steps)
	for i := range steps {
		if steps[i].Ended.IsZero() {
			steps[i].Started = time.Time{}
		}
	}
	run.Calls = place(steps)
	return run
}

// executed returns a span for each call that has any. The agent, an MCP client
// and the server may each have recorded it.
func (t *tree) executed() []*span {
	var calls, running []*span
	standsFor, origins := map[*span]*span{}, map[*span][]string{}
	for _, s := range t.spans {
		if s.call == nil {
			continue
		}
		running = slices.DeleteFunc(running, func(r *span) bool { return !r.to.After(s.from) })
		first := standsFor[t.above(s, func(s *span) bool { return s.call != nil })]
		if first != nil && (!sameTool(first.call.Tool, s.call.Tool) || differ(first.call.id, s.call.id) && first.origin == s.origin) {
			first = nil
		}
		// Where no parent links them, they are told by their id, or by their differing source.
		for _, r := range running {
			if first == nil && same(r.call, s.call) && !slices.Contains(origins[r], s.origin) {
				first = r
			}
		}
		if first == nil {
			first, calls, running = s, append(calls, s), append(running, s)
		} else {
			first.call.complete(s.call)
		}
		standsFor[s], origins[first] = first, append(origins[first], s.origin)
	}
	return calls
}

// sameTool allows for the prefix that a client gives to a server's tools.
func sameTool(outer, inner string) bool {
	prefix, ok := strings.CutSuffix(outer, inner)
	return ok && (prefix == "" || strings.ContainsAny(prefix[len(prefix)-1:], "_-./:"))
}

// A request is a call that a model asked for.
type request struct {
	*event
	span *span
}

// requests returns what the models asked for, with the results that they were
// shown afterwards.
func (t *tree) requests() []request {
	var all []request
	latest := 0 // where the requests of the latest turn start
	for _, s := range t.spans {
		for _, result := range s.results {
			answer(all, latest, &result)
		}
		if s.reply == nil {
			continue
		}
		// A framework's span and its provider's span both record one reply.
		twins := slices.DeleteFunc(slices.Clone(all[latest:]), func(r request) bool { return !r.span.to.After(s.from) })
		previous := latest
		if len(twins) == 0 && len(s.reply.calls) > 0 {
			latest = len(all)
		}
		for n := range s.reply.calls {
			c := s.reply.nth(n)
			if i := slices.IndexFunc(twins, func(r request) bool { return same(r.event, c) }); i >= 0 {
				twins = slices.Delete(twins, i, i+1)
			} else if !unique(c.id) || !slices.ContainsFunc(all[previous:], func(r request) bool { return r.id == c.id && same(r.event, c) }) {
				all = append(all, request{c, s})
			}
		}
	}
	return all
}

// answer gives a result to its request: one of the latest turn, or one with its unique id.
func answer(all []request, latest int, result *event) {
	i := slices.IndexFunc(all[latest:], func(r request) bool {
		return r.Outcome == Unknown && !differ(r.id, result.id) && !differ(r.Tool, result.Tool)
	})
	if i >= 0 {
		i += latest
	} else if unique(result.id) {
		i = slices.IndexFunc(all, func(r request) bool { return r.Outcome == Unknown && r.id == result.id })
	}
	if i >= 0 {
		all[i].settle(result.Result, result.Outcome == Error)
	}
}

// onlyRequested returns the requests that have no span of their own. The others
// give their span what it did not record.
func (t *tree) onlyRequested(executed []*span) []request {
	requests, free := t.requests(), slices.Clone(executed)
	for _, fits := range []func(r request, c *event) bool{
		func(r request, c *event) bool { return r.id != "" && r.id == c.id && sameTool(r.Tool, c.Tool) },
		func(r request, c *event) bool { return r.Tool == c.Tool && sameArguments(r.Arguments, c.Arguments) },
		func(r request, c *event) bool {
			return unique(r.id) && r.id == c.id || sameTool(r.Tool, c.Tool) && !differ(r.id, c.id)
		},
	} {
		requests = slices.DeleteFunc(requests, func(r request) bool {
			i := slices.IndexFunc(free, func(s *span) bool { return !s.to.Before(r.span.from) && fits(r, s.call) })
			if i < 0 {
				return false
			}
			c := free[i].call
			// A span may hold a lone argument without its name.
			if len(c.Arguments) > 0 && c.Arguments[0] != '{' && r.Arguments != nil {
				c.Arguments = nil
			}
			c.complete(r.event)
			copy(free[1:], free[:i])
			free = free[1:]
			return true
		})
	}
	return requests
}
