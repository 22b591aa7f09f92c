package generate

import (
	"slices"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/tool"
)

func generatorFor(input string) *Generator {
	g := New(tool.Tool{Name: "t", ReadOnly: true, InputSchema: []byte(input)}, nil, Surroundings{Pool: &Pool{}})
	g.Working = g.FirstGuess()
	return g
}

// inputs returns every single change, and then random inputs until there are n.
func inputs(g *Generator, seed, n int) []Input {
	v, rng := g.Variations(nil), seeded(seed)
	all := slices.Collect(v.Singles(Ordinary, Massive))
	for len(all) < n {
		in, _ := v.Random(rng)
		all = append(all, in)
	}
	return all
}

func encoded(all []Input) (sent []string) {
	for _, in := range all {
		sent = append(sent, string(in.Arguments))
	}
	return sent
}

func TestFirstGuessIsValid(t *testing.T) {
	for name, property := range map[string]string{
		"pattern":     `{"type": "string", "pattern": "^[A-Z]{3}-\\d{4}$"}`,
		"lookahead":   `{"type": "string", "pattern": "^(?=.*\\d)(?=.*[A-Z])\\w{8,}$"}`,
		"length":      `{"type": "string", "minLength": 40, "maxLength": 41}`,
		"open bounds": `{"type": "number", "exclusiveMinimum": 0.6, "exclusiveMaximum": 0.7}`,
		"multiple":    `{"type": "integer", "minimum": 101, "multipleOf": 25}`,
		"unique":      `{"type": "array", "items": {"type": "string"}, "minItems": 3, "uniqueItems": true}`,
		"tuple":       `{"type": "array", "prefixItems": [{"type": "integer"}, {"const": "x"}], "items": false}`,
		"draft-07":    `{"type": "array", "items": [{"type": "boolean"}, {"type": "null"}], "minItems": 2}`,
		"allOf":       `{"allOf": [{"required": ["a"], "properties": {"a": {"type": "integer"}}}, {"properties": {"a": {"minimum": 7}}}]}`,
		"oneOf":       `{"oneOf": [{"required": ["k"], "properties": {"k": {"const": 1}}}, {"required": ["k"], "properties": {"k": {"const": 2}}}]}`,
		"recursion":   `{"type": "object", "required": ["next"], "properties": {"next": {"anyOf": [{"$ref": "#/properties/p"}, {"type": "null"}]}}}`,
		"map":         `{"type": "object", "additionalProperties": {"type": "integer"}, "minProperties": 2}`,
		"condition":   `{"properties": {"k": {"enum": ["a", "b"]}}, "required": ["k"], "if": {"properties": {"k": {"const": "a"}}}, "then": {"required": ["x"]}}`,
	} {
		s := generatorFor(`{"type": "object", "required": ["p"], "properties": {"p": ` + property + `}}`)
		if s.validator == nil {
			t.Fatalf("%s: the schema did not compile", name)
		}
		valid := 0
		for _, in := range inputs(s, 1, 300) {
			if s.Valid(in.Args) {
				valid++
			}
		}
		if broken := s.Violations(s.Working); len(broken) > 0 && name != "condition" || valid < 40 {
			t.Errorf("%s: %s breaks %v, and %d cases are valid", name, jsonval.Brief(s.Working), broken, valid)
		}
	}
}

const nested = `{"type": "object", "required": ["order"], "$defs": {"line": {"type": "object", "required": ["unit_count"], "properties": {
	"unit_count": {"type": "integer", "maximum": 9}, "gift": {"type": "boolean"}, "tags": {"type": "array", "items": {"enum": ["a", "b"]}},
	"parts": {"type": "array", "items": {"$ref": "#/$defs/line"}}}}},
	"properties": {"order": {"type": "array", "items": {"$ref": "#/$defs/line"}}, "note": {"type": "string"}}}`

func TestWhatModelsSendAtDepth(t *testing.T) {
	sent := encoded(inputs(generatorFor(nested), 1, 0))
	for _, want := range []string{"", "null", `""`, "{}"} {
		if !slices.Contains(sent, want) {
			t.Errorf("no case has the arguments %q", want)
		}
	}
	all := strings.Join(sent, "\n")
	for _, want := range []string{
		`"gift":null`, `"tags":"[\"a\"]"`, `"unitCount":`, `"unit_count":0`, `"tags":[]`, `"unit_count":"1"`, `"gift":"false"`,
		`"tags":"a"`, `"tags":"a, harbor"`, `"note":"None"`, `"order":[{}]`, `"tags":["b"]`, `"unit_count":9`, `"unit_count":10`,
		`"note":"constructor"`, `"parts":[{"gift":null`, strings.Repeat("walnut harbor ", 9000),
	} {
		if !strings.Contains(all, want) {
			t.Errorf("no case has %.40s", want)
		}
	}
}

func TestCasesFollowFromTheSeed(t *testing.T) {
	first := encoded(inputs(generatorFor(nested), 7, 900))
	if len(first) != 900 || !slices.Equal(first, encoded(inputs(generatorFor(nested), 7, 900))) {
		t.Errorf("the same seed gave other cases, or not 900 of them (%d)", len(first))
	}
	if slices.Equal(first, encoded(inputs(generatorFor(nested), 8, 900))) {
		t.Error("another seed gave the same cases")
	}
}

func TestEndlessSchemasEnd(t *testing.T) {
	for _, input := range []string{
		`{"$ref": "#"}`,
		`{"required": ["a", "b"], "properties": {"a": {"$ref": "#"}, "b": {"$ref": "#"}}}`,
		`{"required": ["a"], "properties": {"a": {"type": "array", "minItems": 1e9, "items": {"type": "string", "minLength": 1e2}}}}`,
		`{"required": ["a"], "properties": {"a": {"type": "strnig", "minimum": "x", "items": 3, "enum": 4, "pattern": "("}}}`,
	} {
		if len(encoded(inputs(generatorFor(input), 1, 20))) == 0 {
			t.Errorf("no cases for %s", input)
		}
	}
}

func TestEveryPairOfSwitchesIsSent(t *testing.T) {
	g := generatorFor(`{"required": ["text"], "properties": {"text": {"type": "string"}, "exact": {"type": "boolean"},
		"order": {"enum": ["up", "down"]}, "unit": {"enum": ["m", "km", "mi"]}}}`)
	sent := strings.Join(encoded(slices.Collect(g.Variations(nil).Combinations(seeded(1)))), "\n")
	for _, want := range []string{
		`{"order":"down","text":"walnut","unit":"mi"}`, `{"exact":true,"order":"down","text":"walnut"}`, `{"exact":true,"text":"a(b[c\\"}`,
	} {
		if !strings.Contains(sent, want) {
			t.Errorf("no combination is %s", want)
		}
	}
}

func TestDescriptionsGiveValues(t *testing.T) {
	for description, want := range map[string]string{
		`The day as YYYY-MM-DD, such as '2024-05-01'`: "2024-05-01",
		`The date in the format 'YYYY-MM-DD'`:         "2030-01-15",
		`One of: economy, business`:                   "economy",
	} {
		g := generatorFor(`{"required": ["p"], "properties": {"p": {"type": "string", "description": "` + description + `"}}}`)
		if got, _ := jsonval.Get(g.Working, jsonval.Path{"p"}); got != want {
			t.Errorf("%s: got %v, want %s", description, got, want)
		}
	}
}
