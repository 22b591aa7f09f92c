package trace

import (
	"cmp"
	"encoding/json"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/json/jsonindex"
)

type kind uint8

const (
	prompted kind = iota // the user said something
	said                 // the model did; Result holds the text
	called
	answered // a result whose call has not been met
	streamed // a piece of the arguments of the call with its id, or of the last call
)

// adjacent starts the turn of calls that are listed one by one. They are one
// batch for as long as no result comes between them.
const adjacent = "*"

// An event is one thing that happened in a conversation.
type event struct {
	step
	kind   kind
	hosted bool // the provider ran the tool, so the list of tools need not name it
	// update says that the event adds to an earlier one, if there is one: to the call
	// with its id, or to the text before it.
	update   bool
	optional bool // the result need not be that of a call
	failed   bool // another record says that the call failed, whatever its result
	format   string
	id       string
	turn     string // calls that share one are a batch
	hash     uint64 // of the text, to know it again
	pieces   []byte // of streamed arguments
	spent    *spent
}

// A thread is a conversation or a stretch of one. A call in it holds its result.
type thread struct {
	events []event
	calls  []int // places in events
	open   []int // places in calls, of those that wait for a result
	byID   map[string]int
	facts

	line     int
	bare     bool // it is one message with nothing around it
	listed   bool // its messages stood in a list
	complete bool // its format says that it is a whole run
	opens    bool // it is the start of a new run
	batching bool // the message being read has made a call
	doubt    string
	nameless int // how many calls had no name
}

var textSeed = maphash.MakeSeed()

func (t *thread) prompt(text value) {
	t.events = append(t.events, event{kind: prompted, hash: maphash.Bytes(textSeed, text.Raw())})
}

func (t *thread) say(text value) {
	if !text.Truthy() {
		return
	}
	e := event{kind: said, hash: maphash.Bytes(textSeed, text.Raw())}
	e.Result = text.JSON()
	t.events = append(t.events, e)
}

// call adds a call. The event that it returns is valid until the next is added.
func (t *thread) call(format string, id value, tool string, args json.RawMessage) *event {
	if tool == "" {
		t.doubt = "a call without a name"
		t.nameless++
		return new(event)
	}
	t.add(&event{
		kind: called, format: format, id: id.Text(), turn: adjacent,
		step: step{Call: Call{Tool: tool, Arguments: args, Outcome: Unknown}, joins: t.batching},
	})
	t.batching = true
	return &t.events[len(t.events)-1]
}

func (t *thread) result(id, tool value, result json.RawMessage, failed bool) {
	e := event{kind: answered, id: id.Text()}
	e.Tool = tool.Text()
	e.settle(result, failed)
	t.add(&e)
	t.batching = false
}

func (t *thread) stream(piece value) {
	t.add(&event{kind: streamed, pieces: []byte(piece.Text())})
}

func (e *event) settle(result json.RawMessage, failed bool) {
	if e.Result, e.Outcome = result, OK; failed {
		e.Outcome = Error
	}
}

func (t *thread) nth(call int) *event { return &t.events[t.calls[call]] }

func (t *thread) last() *event {
	if len(t.events) == 0 {
		return &event{kind: answered}
	}
	return &t.events[len(t.events)-1]
}

func (t *thread) add(e *event) {
	switch e.kind {
	case called:
		if e.Outcome == Unknown {
			t.open = append(t.open, len(t.calls))
		}
		if t.byID != nil {
			t.byID[e.id] = len(t.calls)
		}
		t.calls = append(t.calls, len(t.events))
	case answered:
		if i := t.waiting(e); i >= 0 {
			c := t.nth(t.open[i])
			c.Result, c.Outcome, c.Ended = e.Result, e.Outcome, e.Ended
			c.overlaps = len(t.calls) - 1 - t.open[i]
			t.open = slices.Delete(t.open, i, i+1)
			return
		}
	case streamed:
		if len(t.calls) > 0 {
			n, named := t.byID[e.id]
			if !named || e.id == "" {
				n = len(t.calls) - 1
			}
			c := t.nth(n)
			c.pieces = append(c.pieces, e.pieces...)
			return
		}
	}
	t.events = append(t.events, *e)
}

// waiting returns the place in t.open of the call that a result answers, or -1.
// Ids repeat or are missing, so it is the first that fits in the latest batch.
func (t *thread) waiting(result *event) int {
	found, byID := -1, false
	for i := len(t.open) - 1; i >= 0; i-- {
		n := t.open[i]
		c := t.nth(n)
		named := c.Tool == result.Tool || result.Tool == ""
		switch {
		case c.Outcome != Unknown:
		case c.id != "" && c.id == result.id:
			if named || !byID {
				found, byID = i, true
			}
		case named && !byID && (c.id == "" || result.id == ""):
			found = i
		}
		if found >= 0 && !t.together(n) {
			break
		}
	}
	return found
}

// together reports whether the nth call is of one batch with the one before it.
func (t *thread) together(n int) bool {
	if n == 0 {
		return false
	}
	c, before := t.nth(n), t.nth(n-1)
	switch {
	case c.joins:
		return true
	case c.turn == "" || c.turn != before.turn:
		return false
	case !strings.HasPrefix(c.turn, adjacent):
		return true
	}
	between := t.events[t.calls[n-1]:t.calls[n]]
	return (before.Outcome == Unknown || before.overlaps > 0) &&
		!slices.ContainsFunc(between, func(e event) bool { return e.kind == prompted })
}

func (t *thread) has(k kind) bool {
	for i := range t.events {
		if t.events[i].kind == k {
			return true
		}
	}
	return false
}

// stamp gives the time of a message to what it added, from that event on.
func (t *thread) stamp(from int, at time.Time) {
	t.period.include(at)
	for i := from; i < len(t.events); i++ {
		if e := &t.events[i]; e.kind == called {
			e.Started = cmp.Or(e.Started, at)
		} else {
			e.Ended = cmp.Or(e.Ended, at)
		}
	}
}

// settleEarlyResults gives a call the result that stands before it, as in a log that
// lists all requests and then all responses.
func (t *thread) settleEarlyResults() {
	if len(t.open) == 0 {
		return
	}
	early := map[string]*event{}
	for i := range t.events {
		if e := &t.events[i]; e.kind == answered && unique(e.id) {
			early[e.id] = e
		}
	}
	for _, n := range t.open {
		c := t.nth(n)
		result := early[c.id]
		if result != nil && c.Outcome == Unknown {
			c.Result, c.Outcome = result.Result, result.Outcome
		}
	}
}

// finish returns the run, or nil if the thread has no message, and whether it
// has results but no calls.
func (t *thread) finish() (run *Run, unanswered bool) {
	unanswered = len(t.calls) == 0 && slices.ContainsFunc(t.events, func(e event) bool { return e.kind == answered && !e.optional })
	if len(t.calls) == 0 && !t.complete && !t.opens && !t.has(said) && !t.has(prompted) {
		return nil, unanswered
	}
	t.settleEarlyResults()
	run = &Run{Format: t.format, Name: t.name, Model: t.model, Tools: t.tools, ReadOnly: t.readOnly, Output: t.output}
	steps := make([]step, len(t.calls))
	for n := range steps {
		c := t.nth(n)
		steps[n] = c.step
		steps[n].joins = t.together(n)
		if c.failed {
			steps[n].Outcome = Error
		}
		if len(c.pieces) > 0 && len(c.Arguments) <= len("{}") {
			steps[n].Arguments = arguments(jsonindex.Parse(quoted(string(c.pieces))))
		}
		if _, listed := run.Tools[c.Tool]; c.hosted && !listed && run.Tools != nil {
			run.Tools[c.Tool] = nil
		}
		if n == 0 && family(t.format) != c.format {
			run.Format = c.format
		}
	}
	run.Format = cmp.Or(run.Format, "openai-chat")
	run.Calls = place(steps)
	for i := len(t.events) - 1; i >= 0 && t.events[i].kind != called && run.Output == nil; i-- {
		if t.events[i].kind == said {
			run.Output = t.events[i].Result
		}
	}
	if t.period.to.After(t.period.from) {
		run.Started, run.Ended = t.period.from, t.period.to
	}
	t.account(run)
	return run, unanswered
}
