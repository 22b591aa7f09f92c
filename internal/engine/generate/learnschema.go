package generate

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/lazy"
)

var missingArgument = lazy.Regexp(`(?m)^(\w+)\n\s+Field required|'(\w+)' is a required property|received undefined at (\w+)|(?i:missing required \w+:? ['"]?(\w+))`)

// learnSchema fills in a schema that lists no properties from a validator's
// complaint about them, and reports whether it learnt anything.
func (g *Generator) learnSchema(refusal string) bool {
	if published, _ := jsonval.Decode(g.InputSchema); published != nil {
		if _, lists := jsonval.Get(published, jsonval.Path{"properties"}); lists {
			return false
		}
	}
	type issue struct {
		Expected string
		Path     []any
	}
	var issues []issue
	if i := strings.Index(refusal, "["); i >= 0 {
		_ = json.NewDecoder(strings.NewReader(refusal[i:])).Decode(&issues) // zod's form, if it is that
	}
	for _, m := range missingArgument().FindAllStringSubmatch(refusal, 20) {
		issues = append(issues, issue{"string", []any{strings.Join(m[1:], "")}})
	}
	doc := g.doc
	for _, is := range issues {
		if slices.Contains([]string{"string", "number", "boolean", "array", "object"}, is.Expected) && len(is.Path) > 0 {
			doc = require(doc, is.Path, is.Expected)
		}
	}
	if jsonval.Equal(doc, g.doc) {
		return false
	}
	g.setSchema(doc)
	g.Working = nil
	return true
}

// require returns a schema that also asks for a value of a type at a path.
func require(doc any, path []any, typ string) any {
	object, _ := doc.(map[string]any)
	set := func(key string, v any) { object = jsonval.With(object, jsonval.Path{key}, v).(map[string]any) }
	if len(path) == 0 {
		set("type", typ)
	} else if name, ok := path[0].(string); !ok {
		set("items", require(object["items"], path[1:], typ))
	} else {
		properties, _ := object["properties"].(map[string]any)
		if required, _ := object["required"].([]any); !slices.Contains(required, any(name)) {
			set("required", append(slices.Clip(required), name))
		}
		set("properties", jsonval.With(properties, jsonval.Path{name}, require(properties[name], path[1:], typ)))
	}
	return object
}
