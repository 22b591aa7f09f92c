package lint

import (
	"strings"
	"testing"

	"github.com/agentkit/agentkit/tool"
)

func brokenRules(name, keywords, server string) string {
	var names []string
	for _, flaw := range Tool(tool.Tool{Name: name, InputSchema: []byte(`{"type": "object", ` + keywords + `}`)}, server) {
		names = append(names, flaw.Rule)
	}
	return strings.Join(names, " ")
}

func TestRules(t *testing.T) {
	for keywords, want := range map[string]string{
		`"properties": {}`: "",
		`"properties": {"a": {"type": "string", "default": null}, "default": {"type": "object"}}`:           "",
		`"properties": {"a": {"$ref": "#/$defs/A", "default": "x"}}, "$defs": {"A": {"enum": ["x"]}}`:       "",
		`"properties": {"a": {"properties": {"b": {}}, "anyOf": [{"required": ["b"]}]}}`:                    "",
		`"properties": {"const": {"type": "object", "additionalProperties": {}}}`:                           "",
		`"properties": {"a": {"type": "object", "properties": {"b-c": {"type": "string"}}}}`:                "",
		`"properties": {"a": {"$ref": "#/$defs/A", "default": "y"}}, "$defs": {"A": {"enum": ["x"]}}`:       "default",
		`"properties": {"a": {"type": "object", "properties": {"b/c d%": {"type": "null", "default": 1}}}}`: "default",
		`"properties": {"a": {"type": "string"}, "b": {"$ref": "#/properties/a", "default": 1}}`:            "default",
		`"properties": {"a": {"type": "integer", "maximum": 5, "default": 10, "examples": [1, "two"]}}`:     "default example",
		`"properties": {"a": {"type": "string"}}, "required": ["b"]`:                                        "required",
		`"properties": {"a": {"type": "string"}}, "oneOf": [{"required": ["a"]}]`:                           "root",
		`"properties": {"a": {"anyOf": [{"type": "array"}, {"type": "null"}]}}`:                             "items",
		`"properties": {"a": {"type": "array", "items": [{"type": "number"}, {"const": 1}]}}`:               "tuple const",
		`"properties": {"a": {"description": "anything"}}`:                                                  "type",
		`"properties": {"a": {"type": "array", "items": {}}}`:                                               "type",
		`"properties": {"a": {"anyOf": [{"const": 1}, {"const": 2}]}}`:                                      "const",
		`"properties": {"a[]": {"type": "number", "exclusiveMinimum": 0}}`:                                  "bounds key",
		`"properties": {"a-b": {"type": "string"}}`:                                                         "identifier",
		`"title": "nothing"`:                    "properties",
		`"properties": {"a": {"type": "text"}}`: "input",
	} {
		got := brokenRules("get", keywords, "shop")
		if got != want {
			t.Errorf("%s: got %q, want %q", keywords, got, want)
		}
	}
}

func TestDerivedSchemasAreSpared(t *testing.T) {
	got := brokenRules("get", `"properties": {"x-token": {}}`, "")
	if got != "" {
		t.Errorf("got %q", got)
	}
}

func TestNames(t *testing.T) {
	for _, c := range []struct{ name, server, want string }{
		{"get-a_B", "shop", ""},
		{"a.b", "shop", "name"},
		{"2fa", "shop", "name"},
		{strings.Repeat("a", 64), "shop", ""},
		{strings.Repeat("a", 65), "", "name"},
		{strings.Repeat("a", 64), strings.Repeat("s", 60), "name"},
	} {
		got := brokenRules(c.name, `"properties": {}`, c.server)
		if got != c.want {
			t.Errorf("%s on %q: got %q, want %q", c.name, c.server, got, c.want)
		}
	}
}
