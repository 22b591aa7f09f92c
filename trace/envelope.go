package trace

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/agentkit/agentkit/internal/json/jsonindex"
	"github.com/agentkit/agentkit/internal/text/lazy"
)

// A record is what one line of a file, or one item of its array, holds.
type record struct {
	line    int
	bracket byte
	native  *nativeLine
	threads []*thread
	spans   []*span
	doubt   string // something that looks like a call, but was not read as one
	stray   string // why the record is nothing at all
	err     error
}

func scanRecords(in []jsonindex.Record, format string) []record {
	out := make([]record, len(in))
	for i, v := range in {
		r := &out[i]
		r.line, r.bracket = v.Line, v.Bracket
		switch {
		case v.Bracket != 0:
		case (format == "" || format == "native") && isNative(v.Value):
			r.native, r.err = readNative(v.Value)
		default:
			r.scan(v.Value, format)
		}
	}
	return out
}

func (r *record) scan(v value, format string) {
	r.threads = r.search(v)
	// Spans and messages side by side tell of the same calls.
	switch spanned := slices.ContainsFunc(r.spans, (*span).hasCalls); {
	case format != "" && family(format) != "otlp" && len(r.spans) > 0:
		r.spans, r.doubt = nil, "OpenTelemetry spans"
	case spanned || family(format) == "otlp":
		r.threads = nil
	case slices.ContainsFunc(r.threads, func(t *thread) bool { return len(t.calls) > 0 }):
		r.spans = nil
	}
	r.threads = slices.DeleteFunc(r.threads, func(t *thread) bool {
		t.line = r.line
		if format == "" || len(t.calls) == 0 || t.nth(0).format == family(format) {
			return format == "native"
		}
		r.doubt = "calls in the format " + t.nth(0).format
		return true
	})
	if len(r.threads) == 0 && len(r.spans) == 0 && v.Has("run", "arguments", "result", "outcome") {
		r.stray = "this line names no tool"
	}
}

// search returns the conversations in v, through whatever is wrapped around them.
func (r *record) search(v value) []*thread {
	switch v = v.Unwrapped(); {
	case v.IsArray():
		return r.searchList(v)
	case !v.IsObject():
		return nil
	}
	if s := readSpan(v); s != nil {
		s.source = bytes.Clone(v.Raw())
		r.spans = append(r.spans, s)
		return nil
	}
	t := new(thread)
	if t.read(v) {
		r.doubt = cmp.Or(r.doubt, t.doubt)
		if t.bare {
			t.identify(v)
		}
		return []*thread{t}
	}
	return r.searchEnvelope(v)
}

func (r *record) searchList(list value) (found []*thread) {
	s := sequence{emit: func(t *thread) {
		t.listed, t.bare, t.uuid = true, false, ""
		found = append(found, t)
	}}
	for item := range list.Children() {
		s.add(r.search(item))
	}
	s.flush()
	return found
}

var (
	// Members that hold what a tool is, was given or gave back, or what an agent
	// should have done. Nothing in them is a call that was made.
	notCalls = lazy.Regexp(`(?i)^(tool_?(use_?result|config|choice|definitions|input|output|response|args)|functions|(input_?)?schema)$|^(expected|reference|ground_?truth|gold)`)
	// Members that show a log to be about calls.
	callSigns = lazy.Regexp(`(?i)^(tool|function)[_.]?(calls?|uses?|name|call_?id|invocations)$`)
)

func (r *record) searchEnvelope(v value) []*thread {
	if v.Has("name", "tool", "tool_name", "toolName") && v.Has("arguments", "args") && !v.Has("kwargs") {
		r.doubt = cmp.Or(r.doubt, "a name with arguments")
		return nil
	}
	var single, several []*thread
	for member := range v.Children() {
		key := member.Key()
		var found []*thread
		if inner := member.Unwrapped(); inner.IsObject() || inner.IsArray() {
			// LangGraph's node "tools" is an object of messages, unlike a list of definitions.
			if string(key) == "tools" && !inner.Has("messages") || len(key) > 3 && notCalls().Match(key) {
				continue
			}
			found = r.search(inner)
		}
		switch {
		case len(found) == 1:
			single = append(single, found...)
		case len(found) > 1:
			several = append(several, found...)
		case r.doubt == "" && len(key) > 6 && (key[0]|0x20 == 't' || key[0]|0x20 == 'f') && member.Truthy() && !member.IsNumber() && callSigns().Match(key):
			r.doubt = fmt.Sprintf("%q", key)
		}
	}
	threads := reconcile(single, several)
	if len(threads) > 1 && v.Has("eval_id", "evalId") { // the turns of one ADK eval case
		for _, turn := range threads[1:] {
			turn.bare = true
			threads[0].join(turn)
		}
		threads = threads[:1]
	}
	for _, t := range threads {
		t.bare = false
		t.describe(v, len(threads) == 1)
	}
	return threads
}

// reconcile makes runs of what the members of one object hold. Most often those
// are views of one run: a request and its response, or events and their log.
func reconcile(single, several []*thread) []*thread {
	if len(single) == 0 || len(single)+len(several) == 1 {
		return append(single, several...)
	}
	var runs, pieces []*thread
	for _, t := range single {
		if t.complete || t.has(prompted) {
			runs = append(runs, t)
		} else {
			pieces = append(pieces, t)
		}
	}
	slices.SortStableFunc(pieces, func(a, b *thread) int { return b.progress() - a.progress() })
	if len(runs) == 0 && len(several) > 0 {
		return several // what stands beside a list of runs is no part of any
	}
	if len(runs) == 0 {
		// A request that only brings results comes before the calls of its response.
		first := max(0, slices.IndexFunc(pieces, func(t *thread) bool { return t.answersEarlier(pieces[0]) }))
		runs = []*thread{pieces[first]}
		pieces = slices.Delete(pieces, first, first+1)
	}
	var kept []*thread
	for n, t := range slices.Concat(runs, several) {
		i := slices.IndexFunc(kept[:min(len(kept), len(runs), lookBack)], func(k *thread) bool {
			// Among many members, each is a run under its own key, however alike.
			return k.shares(t) || (len(runs) <= 4 || n >= len(runs)) && (k.begins(t) || t.begins(k) || onlyAsks(k) || onlyAsks(t))
		})
		if i < 0 {
			kept = append(kept, t)
			continue
		}
		if t.progress() > kept[i].progress() {
			kept[i], t = t, kept[i]
		}
		kept[i].merge(t)
	}
	for _, piece := range pieces {
		i := slices.IndexFunc(kept, piece.shares)
		kept[max(i, 0)].merge(piece)
	}
	return kept
}

// answersEarlier reports whether t holds results for calls made before other's.
func (t *thread) answersEarlier(other *thread) bool {
	result := t.last()
	return len(t.calls) == 0 && result.kind == answered && result.id != "" && other.waiting(result) < 0
}

func onlyAsks(t *thread) bool { return len(t.calls) == 0 && !t.complete && !t.has(said) }
