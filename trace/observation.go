package trace

import (
	"cmp"
	"slices"

	"github.com/agentkit/agentkit/internal/json/jsonindex"
)

// An observation is a span in a tracing platform's own format.
type observation struct {
	format, trace, id, parent string
	name                      string
	kind                      string // "tool", "llm", or "" for any other
	start, end                value
	input, output             value
	callID, model, tools      value
	failure                   value // the error, if it failed
	failed                    bool
	untyped                   bool // it updates a span without saying of which kind
	running                   bool // it has not ended
	tokens                    *Usage
	attributes                attributes // of the OpenTelemetry span that it was made from
}

// word returns text as a value.
func word(text string) value { return jsonindex.Parse(quoted(text)) }

// fill sets an attribute, unless the span has it.
func (a attributes) fill(key string, v value) {
	if v.Exists() && !a[key].Exists() {
		a[key] = v
	}
}

// observe adds an observation to the record as a span.
func (r *record) observe(o observation) {
	s := o.span(r.line)
	if o.untyped {
		o.kind = "tool"
		s.asTool = o.span(r.line)
		o.kind = "llm"
		s.asModel = o.span(r.line)
	}
	r.spans = append(r.spans, s)
}

func (o *observation) span(line int) *span {
	s := &span{format: o.format, trace: o.trace, id: o.id, parent: o.parent, from: instant(o.start), to: instant(o.end), inParts: true}
	a := o.attributes
	if a == nil {
		a = attributes{}
	}
	if o.kind != "" {
		a["openinference.span.kind"] = word(o.kind)
	}
	if !a.get(kindKeys...).Exists() && !a.get(toolKeys[:4]...).Exists() {
		a["openinference.span.kind"] = word("chain")
	}
	a.fill("input.value", o.input)
	a.fill("output.value", o.output)
	a.fill("tool_call.id", o.callID)
	a.fill("llm.model_name", o.model)
	if o.failed || o.failure.Truthy() {
		a["otel.status_code"], a["otel.status_description"] = word("ERROR"), o.failure
	}
	s.interpret(o.name, a)
	s.agentic = true
	s.offer(o.tools)
	if o.tokens != nil {
		o.tokens.Model, s.tokens = s.model, o.tokens
	}
	if s.call != nil && o.running && s.call.Outcome == OK && s.call.Result == nil {
		s.call.Outcome = Unknown
	}
	if s.call == nil && s.reply == nil {
		s.results = resultsIn(o.output)
	}
	if s.call == nil {
		s.history = o.history(s, line)
	}
	return s
}

// history returns the conversation in the input and output of a root, if it has calls.
func (o *observation) history(s *span, line int) []*thread {
	if o.parent != "" {
		return nil
	}
	var single, several []*thread
	for _, side := range []value{o.input, o.output} {
		found := new(record).search(side)
		if len(found) == 1 {
			single = append(single, found...)
		} else {
			several = append(several, found...)
		}
	}
	threads := reconcile(single, several)
	if !slices.ContainsFunc(threads, func(t *thread) bool { return len(t.calls) > 0 }) {
		return nil
	}
	for _, t := range threads {
		t.line, t.bare, t.listed = line, false, true
		t.model = cmp.Or(t.model, s.model)
	}
	return threads
}

// resultsIn returns the results in v that name a call which is not in it.
func resultsIn(v value) (results []event) {
	for _, t := range new(record).search(v) {
		for _, e := range t.events {
			if e.kind == answered && e.id != "" {
				results = append(results, e)
			}
		}
	}
	return results
}

// dialects translate the attributes that a platform gives its OpenTelemetry spans
// into those of the open conventions.
var dialects = []func(name string, a attributes){langfuseAttributes, langSmithAttributes, mlflowAttributes, beeAIAttributes, monocleAttributes}
