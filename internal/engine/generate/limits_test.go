package generate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/tool"
)

// repeated joins n copies of a text, in which %[1]d is the copy's number and %[2]d the next.
func repeated(n int, format string) string {
	var copies []string
	for i := range n {
		copies = append(copies, fmt.Sprintf(format, i, i+1))
	}
	return strings.Join(copies, ",")
}

const (
	toFirst = `{"$ref": "#/$defs/d0"}`
	leaf    = `{"type": "object", "required": ["a", "b", "c"]}`
	cube    = `{"type": "array", "minItems": 500, "items": {"type": "array", "minItems": 500, "items": {"type": "array", "minItems": 500}}}`
)

func withDefinitions(definitions string) *Generator {
	input := `{"type": "object", "required": ["p"], "properties": {"p": ` + toFirst + `}, "$defs": {` + definitions + `}}`
	return New(tool.Tool{Name: "t", ReadOnly: true, InputSchema: []byte(input)}, nil, Surroundings{Pool: &Pool{}})
}

func recursiveUnion(n int, branch string) string {
	return `"d0": {"anyOf": [` + repeated(n, branch) + `,` + leaf + `]}`
}

func TestHardSchemasGiveBoundedCalls(t *testing.T) {
	for name, definitions := range map[string]string{
		"own keys":   recursiveUnion(50, `{"required": ["k%[1]d"], "properties": {"k%[1]d": {"items": `+toFirst+`}}}`),
		"shared key": recursiveUnion(30, `{"required": ["op", "of"], "properties": {"op": {"const": %[1]d}, "of": {"items": `+toFirst+`}}}`),
		"binary":     recursiveUnion(3, `{"required": ["l", "r%[1]d"], "properties": {"l": `+toFirst+`, "r%[1]d": `+toFirst+`}}`),
		"optional":   `"d0": {"properties": {"cube": ` + cube + `}}`,
	} {
		g := withDefinitions(definitions)
		whyNot := g.Bound()
		g.Working = g.FirstGuess()
		if whyNot != "" || !g.Valid(g.Working) {
			t.Fatalf("%s: refused with %q, or %s is invalid", name, whyNot, jsonval.Brief(g.Working))
		}
		changes := g.Variations(nil).changes
		if len(changes) > 2*maxChangeBytes/changeBytes {
			t.Errorf("%s: %d changes", name, len(changes))
		}
		for _, c := range changes {
			if sizeOf(c.value) > 2*maxListBytes {
				t.Fatalf("%s: %s gets %d bytes", name, c.path, sizeOf(c.value))
			}
		}
	}
}

func TestTooHardSchemasAreRefused(t *testing.T) {
	for want, definitions := range map[string]string{
		"too many steps": repeated(30, `"d%[1]d": {"oneOf": [{"$ref": "#/$defs/d%[2]d"}, {"$ref": "#/$defs/d%[2]d"}]}`) + `, "d30": {}`,
		"over 16 kB":     `"d0": ` + cube,
	} {
		got := withDefinitions(definitions).Bound()
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWhatIsLeftOutIsSaid(t *testing.T) {
	for want, definition := range map[string]string{
		wideUnion: `{"anyOf": [` + repeated(100, `{"const": %[1]d}`) + `]}`,
		longEnum:  `{"enum": [` + repeated(1000, `"v%[1]d"`) + `]}`,
		cutValues: `{"properties": {"cube": ` + cube + `}}`,
		"":        leaf,
	} {
		g := withDefinitions(`"d0": ` + definition)
		g.Working = g.FirstGuess()
		g.Variations(nil)
		got := strings.Join(g.LeftOut(), "; ")
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestFill(t *testing.T) {
	for properties, want := range map[string]string{
		`"sure": {"type": "boolean", "default": false}, "size": {"enum": ["s", "m"]}`: `{"size":"s","sure":true}`,
		`"sure": {"const": false}`:                                `{"sure":false}`,
		`"sure": {"type": "string", "format": "uri"}`:             `.invalid`,
		`"sure": {"type": "boolean"}, "n": {"not": {}}`:           `{"sure":true}`,
		`"sure": {"type": "integer", "minimum": 2, "maximum": 1}`: `null`,
	} {
		values, ok := Fill([]byte(`{"type": "object", "required": ["sure"], "properties": {` + properties + `}}`))
		got := string(jsonval.Encode(values))
		if !strings.Contains(got, want) || ok != (values != nil) {
			t.Errorf("%s: got %s, want %s", properties, got, want)
		}
	}
}
