package contract

import "testing"

func TestWhatBreaks(t *testing.T) {
	const tree = `{"type": "object", "properties": {"a": {"$ref": "#"}, "b": {"$ref": "#"}}}`
	for _, c := range []struct {
		was, is       string
		input, output bool // whether it breaks as an argument, and as a result
	}{
		{`{"type": "integer"}`, `{"type": "number"}`, false, true},
		{`{"type": "number"}`, `{"type": "integer"}`, true, false},
		{`{"type": "string"}`, `{"type": ["string", "null"]}`, false, true},
		{`{"type": ["string", "null"]}`, `{"anyOf": [{"type": "null"}, {"type": "string"}]}`, false, false},
		{`{"enum": ["a", "b"]}`, `{"enum": ["a"]}`, true, false},
		{`{"enum": ["a"]}`, `{"enum": ["b", "a"]}`, false, true},
		{`{"type": "array", "items": {"type": "integer"}}`, `{"type": "array", "items": {"type": "integer", "maximum": 9}}`, true, false},
		{`{"type": "object"}`, `{"type": "object", "properties": {"x": {}}}`, false, false},
		{`{"type": "object"}`, `{"type": "object", "properties": {"x": {}}, "required": ["x"]}`, true, false},
		{`{"type": "object", "properties": {"x": {}}}`, `{"type": "object"}`, true, true},
		{tree, `{"description": "a tree", ` + tree[1:], false, false},
	} {
		wrap := func(s string) []byte { return []byte(`{"type": "object", "properties": {"v": ` + s + `}}`) }
		input := Compare("t", map[string]Tool{"t": {Input: wrap(c.was)}}, map[string]Tool{"t": {Input: wrap(c.is)}})
		output := Compare("t", map[string]Tool{"t": {Output: wrap(c.was)}}, map[string]Tool{"t": {Output: wrap(c.is)}})
		if input[0].Breaking != c.input || output[0].Breaking != c.output {
			t.Errorf("%s → %s:\nas input %v\nas output %v", c.was, c.is, input, output)
		}
	}
}
