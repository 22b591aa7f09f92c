package snapshot

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/internal/text/redact"
	"github.com/agentkit/agentkit/trace"
)

// A reducer takes the data out of runs.
type reducer struct {
	pin, ignore selection
	redact      func(string) string
	pinned      map[string]bool // the Pin entries that found a value
	names       map[string]bool // keys already known to be names at any depth
}

func newReducer(opts Options) (*reducer, error) {
	var shapes *redact.Redactor
	r := &reducer{redact: shapes.String, pinned: map[string]bool{}, names: map[string]bool{}}
	if opts.Redact != nil {
		r.redact = func(s string) string { return shapes.String(opts.Redact(s)) }
	}
	var err error
	if r.pin, err = parseSelection("pin", opts.Pin); err != nil {
		return nil, err
	}
	r.ignore, err = parseSelection("ignore", opts.Ignore)
	return r, err
}

func (r *reducer) reduce(run *trace.Run) (*snapshot, error) {
	snap := &snapshot{format: version, calls: make([]call, 0, len(run.Calls))}
	forms := map[string]*form{}
	position := 0
	for batch, calls := range run.Batches() {
		for _, c := range calls {
			position++
			ignore := r.ignore.tool(c.Tool)
			if ignore.here() {
				continue
			}
			f := &form{tool: c.Tool, handling: c.HandledAs, outcome: cmp.Or(c.Outcome, trace.Unknown)}
			// What an error looks like is no part of the agent's behaviour, and neither is
			// the message with which a framework confirms a handoff.
			if f.outcome != trace.Error && f.handling != trace.Handoff {
				f.result = resultType(c.Result)
			}
			if c.Arguments != nil {
				args, err := jsonval.Decode(c.Arguments)
				if err != nil {
					return nil, fmt.Errorf("the arguments of call %d: %w", position, err)
				}
				f.args = &shape{}
				r.add(f.args, args, ignore, true)
				f.pins = r.pins(args, r.pin.tool(c.Tool), ignore)
			}
			if f.seal(); forms[f.line] == nil {
				forms[f.line] = f
			}
			snap.calls = append(snap.calls, call{forms[f.line], batch, position})
		}
	}
	snap.sort()
	return snap, nil
}

// add widens s to cover v.
func (r *reducer) add(s *shape, v any, ignore selection, top bool) {
	switch v := v.(type) {
	case map[string]any:
		s.kind |= object
		for key, value := range v {
			switch below := ignore.step(key); {
			case below.here():
			case r.isName(key, top):
				r.add(s.field(key), value, below, false)
			default:
				s.values = cmp.Or(s.values, &shape{})
				r.add(s.values, value, below, false)
			}
		}
	case []any:
		s.kind |= array
		for _, item := range v {
			if s.items == nil {
				s.items = &shape{}
			}
			r.add(s.items, item, ignore, false)
		}
	case string:
		s.kind |= text
	case bool:
		s.kind |= boolean
	case nil:
		s.kind |= null
	default:
		s.kind |= number
	}
}

var (
	// Words with at most one short number: address2, sha256, s3_bucket, $filter.
	identifier = lazy.Regexp(`^[$@]?[\pL_-]+\d{0,3}[\pL_-]*$`)
	// user_7, A-100 and W123 are more often ids than fields.
	numbered = lazy.Regexp(`[_-]\d|^\pL\d+$`)
	// A tool's own parameters are rarely data, so more passes there: line_1, filter.name.
	parameter = lazy.Regexp(`^[$@]?[\pL_.-]+(\d{1,2}[\pL_.-]*){0,2}$`)
)

// isName tells a field's name from a key that is data, such as an id, an address
// or a path, which must neither be stored nor count as a change.
func (r *reducer) isName(key string, top bool) bool {
	if anywhere, known := r.names[key]; known {
		return anywhere || top
	}
	anywhere := identifier().MatchString(key) && !numbered().MatchString(key)
	if len(key) > 64 || !anywhere && (!top || !parameter().MatchString(key)) || r.redact(key) != key {
		return false
	}
	r.names[key] = anywhere
	return true
}

// resultType names the type of a result, or of the JSON that its text holds.
func resultType(result json.RawMessage) string {
	value := jsontext.Value(result)
	if value.Kind() == '"' {
		// Unquoting replaces bad UTF-8 and then complains; the text is still good.
		inner, _ := jsontext.AppendUnquote(nil, bytes.TrimSpace(result))
		if v := jsontext.Value(inner); v.IsValid(jsontext.AllowDuplicateNames(true)) {
			value = v
		}
	}
	return typeNames[value.Kind()]
}

var typeNames = map[jsontext.Kind]string{
	'{': "object", '[': "array", '"': "string", '0': "number", 't': "boolean", 'f': "boolean", 'n': "null",
}
