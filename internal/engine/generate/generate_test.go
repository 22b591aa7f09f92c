package generate

import (
	"slices"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/internal/engine/judge"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/tool"
)

func seededSubject(input string) *subject {
	s := newSubject(tool.Tool{Name: "t", ReadOnly: true, InputSchema: []byte(input)}, nil, nil, &pool{})
	s.seed = (&builder{subject: s}).value(s.root())
	return s
}

func sentBy(s *subject, seed int64, budget int) []string {
	var sent []string
	for t := range s.cases(seed, "shop", budget) {
		sent = append(sent, string(t.step.Arguments))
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
		s := seededSubject(`{"type": "object", "required": ["p"], "properties": {"p": ` + property + `}}`)
		if s.validator == nil {
			t.Fatalf("%s: the schema did not compile", name)
		}
		valid := 0
		for trial := range s.cases(1, "shop", 200) {
			if len(s.violations(trial.args)) == 0 {
				valid++
			}
		}
		if broken := s.violations(s.seed); len(broken) > 0 && name != "condition" || valid < 40 {
			t.Errorf("%s: %s breaks %v, and %d of 200 cases are valid", name, jsonval.Brief(s.seed), broken, valid)
		}
	}
}

const nested = `{"type": "object", "required": ["order"], "$defs": {"line": {"type": "object", "required": ["unit_count"], "properties": {
	"unit_count": {"type": "integer", "maximum": 9}, "gift": {"type": "boolean"}, "tags": {"type": "array", "items": {"enum": ["a", "b"]}},
	"parts": {"type": "array", "items": {"$ref": "#/$defs/line"}}}}},
	"properties": {"order": {"type": "array", "items": {"$ref": "#/$defs/line"}}, "note": {"type": "string"}}}`

func TestWhatModelsSendAtDepth(t *testing.T) {
	sent := sentBy(seededSubject(nested), 1, -1)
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
	first := sentBy(seededSubject(nested), 7, 900)
	if len(first) != 900 || !slices.Equal(first, sentBy(seededSubject(nested), 7, 900)) {
		t.Errorf("the same seed gave other cases, or not 900 of them (%d)", len(first))
	}
	if slices.Equal(first, sentBy(seededSubject(nested), 8, 900)) {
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
		if len(sentBy(seededSubject(input), 1, 20)) == 0 {
			t.Errorf("no cases for %s", input)
		}
	}
}

func TestShrinkFindsTheBoundary(t *testing.T) {
	s := seededSubject(nested)
	start, _ := jsonval.Decode([]byte(`{"order": [{"unit_count": 3, "gift": true}, {"unit_count": 2}], "note": "` + s.filler + `"}`))
	sh := shrinker{subject: s, args: start, tried: map[uint64]bool{}}
	sh.fails = func(step judge.Step) bool {
		note, _ := jsonval.Get(arguments(step), jsonval.Path{"note"})
		text, _ := note.(string)
		return len(text) > 1000
	}
	sh.prune()
	sh.reduce()
	if got, want := jsonval.Brief(sh.args), `{"note": "walnut harbor walnut har… (1001 characters)", "order": [{"unit_count": 1}]}`; got != want {
		t.Errorf("shrunk to %s, want %s", got, want)
	}
}
