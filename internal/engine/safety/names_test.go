package safety

import (
	"testing"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/json/schema"
	"github.com/agentkit/agentkit/tool"
)

func guardOf(description, properties string) *Guard {
	doc, _ := jsonval.Decode([]byte(`{"type": "object", "properties": ` + properties + `}`))
	return New(tool.Tool{Name: "do", Description: description}, schema.Read(doc), nil)
}

func allows(g *Guard, arguments string) bool {
	args, _ := jsonval.Decode([]byte(arguments))
	return g.Allows(args)
}

func TestAnExposedToolGetsNoNameOfAWholeFolder(t *testing.T) {
	g := guardOf("", `{"project": {"type": "string"}, "id": {"type": "string"}, "body": {"type": "string"},
		"names": {"type": "array", "items": {"type": "string"}}}`)
	for arguments, want := range map[string]bool{
		`{"project": "walnut"}`: true, `{"body": ""}`: true, `{"names": []}`: true,
		`{"project": ""}`: false, `{"project": " . "}`: false, `{"project": "../x"}`: false, `{"project": []}`: false,
		`{"id": ".."}`: false, `{"names": ["a", "*"]}`: false,
	} {
		if g.Exposed = false; !allows(g, arguments) {
			t.Errorf("%s is kept from a protected tool", arguments)
		}
		if g.Exposed = true; allows(g, arguments) != want {
			t.Errorf("%s: allowed is %v", arguments, !want)
		}
	}
}

func TestOnlyAToolsOwnSchemeMayNameAnyThing(t *testing.T) {
	g := guardOf("Takes a memory:// URL, or redis://host.", `{"url": {"type": "string"}}`)
	for address, want := range map[string]bool{
		"memory://notes/pond": true, "https://walnut.invalid/": true,
		"memory://localhost/x": false, "memory://example.com": false, "memory://db:5432": false, "redis://db": false, "other://notes": false,
	} {
		if allows(g, `{"url": "`+address+`"}`) != want {
			t.Errorf("%s: allowed is %v", address, !want)
		}
	}
}
