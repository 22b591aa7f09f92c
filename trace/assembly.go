package trace

import (
	"cmp"
	"slices"
	"time"
)

// An assembly holds the spans of formats that write one span in several records,
// such as its start and its end, until the file ends.
type assembly struct {
	spans []*span
	byID  map[[2]string]*span
	sizes map[string]int // of each trace
	ticks int64
	root  string // the outermost span that is under way, for events that name no parent
}

// add takes the spans that are in parts, and returns the others.
func (a *assembly) add(spans []*span) []*span {
	return slices.DeleteFunc(spans, func(s *span) bool {
		if s.inParts {
			a.addPart(s)
		}
		return s.inParts
	})
}

func (a *assembly) addPart(s *span) {
	if a.byID == nil {
		a.byID, a.sizes = map[[2]string]*span{}, map[string]int{}
	}
	if s.boundary {
		if a.root == s.id {
			a.root = ""
		} else {
			a.root = cmp.Or(a.root, s.id)
		}
		return
	}
	s.trace = cmp.Or(s.trace, a.root)
	key := [2]string{s.trace, s.id}
	first := a.byID[key]
	// Without times, the order of the records is the clock.
	if s.from.IsZero() && (first == nil || isTick(first.from)) {
		a.ticks++
		s.from = time.Unix(0, a.ticks)
		s.to = s.from
	}
	if first == nil || s.id == "" {
		a.byID[key], a.spans = s, append(a.spans, s)
		a.sizes[s.trace]++
		return
	}
	switch {
	case first.call != nil && s.asTool != nil:
		first.absorb(s.asTool)
	case first.reply != nil && s.asModel != nil:
		first.absorb(s.asModel)
	default:
		first.absorb(s)
	}
}

func isTick(t time.Time) bool { return !t.IsZero() && t.Unix() == 0 }

// absorb adds a later record of the same span.
func (s *span) absorb(later *span) {
	times := period{s.from, s.to}
	times.include(later.from, later.to)
	s.from, s.to = times.from, times.to
	s.inherit(&later.facts)
	s.agentic = s.agentic || later.agentic
	s.tokens = cmp.Or(later.tokens, s.tokens)
	s.results = append(s.results, later.results...)
	if later.history != nil {
		s.history = later.history
	}
	if later.reply != nil && (s.reply == nil || len(later.reply.events) > 0) {
		s.reply = later.reply
	}
	if s.call == nil || later.call == nil {
		s.call = cmp.Or(s.call, later.call)
		return
	}
	s.call.complete(later.call)
}

// finish returns the whole spans. A span that is alone in its trace, as in an export of
// root runs, tells of its calls only in its messages, so those are returned in its place.
func (a *assembly) finish() (spans []*span, conversations []*thread) {
	for _, s := range a.spans {
		if a.sizes[s.trace] == 1 && s.history != nil {
			conversations = append(conversations, s.history...)
			continue
		}
		if s.call != nil {
			s.call.Started, s.call.Ended = s.from, s.to
		}
		spans = append(spans, s)
	}
	return spans, conversations
}

// dropTicks removes the times that only stood for the order of the records.
func dropTicks(run *Run) {
	if !isTick(run.Started) {
		return
	}
	run.Started, run.Ended = time.Time{}, time.Time{}
	for i := range run.Calls {
		run.Calls[i].Started, run.Calls[i].Ended = time.Time{}, time.Time{}
	}
}
