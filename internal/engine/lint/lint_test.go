package lint

import (
	"strings"
	"testing"

	"github.com/agentkit/agentkit/tool"
)

func TestRules(t *testing.T) {
	for keywords, want := range map[string]string{
		`"properties": {}`: "",
		`"properties": {"a": {"type": "string", "default": null}, "default": {"type": "object"}}`:       "",
		`"properties": {"a": {"$ref": "#/$defs/A", "default": "x"}}, "$defs": {"A": {"enum": ["x"]}}`:   "",
		`"properties": {"a": {"properties": {"b": {}}, "anyOf": [{"required": ["b"]}]}}`:                "",
		`"properties": {"a": {"$ref": "#/$defs/A", "default": "y"}}, "$defs": {"A": {"enum": ["x"]}}`:   "default",
		`"properties": {"a": {"type": "integer", "maximum": 5, "default": 10, "examples": [1, "two"]}}`: "default example",
		`"properties": {"a": {}}, "required": ["b"]`:                                                    "required",
		`"properties": {"a": {}}, "oneOf": [{"required": ["a"]}]`:                                       "root",
		`"properties": {"a": {"anyOf": [{"type": "array"}, {"type": "null"}]}}`:                         "items",
		`"properties": {"a[]": {"exclusiveMinimum": 0}}`:                                                "bounds key",
		`"title": "nothing"`:                    "properties",
		`"properties": {"a": {"type": "text"}}`: "input",
	} {
		var got []string
		for _, flaw := range Tool(tool.Tool{Name: "get", InputSchema: []byte(`{"type": "object", ` + keywords + `}`)}, "shop") {
			got = append(got, flaw.Rule)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", keywords, got, want)
		}
	}
	for name, flaws := range map[string]int{"get-a_B": 0, "a.b": 1, "2fa": 1, strings.Repeat("a", 60): 1} {
		if got := Tool(tool.Tool{Name: name, InputSchema: []byte(`{"type": "object", "properties": {}}`)}, "shop"); len(got) != flaws {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
