// Package lint checks a tool's name and schemas without calling it.
package lint

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/json/schema"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/tool"
)

// A Flaw is one rule that a tool breaks, in one place or several.
type Flaw struct {
	Rule, Message, Fix string
	Invalid            bool // no client can use the schema as it is
}

type object = map[string]any

// A place is a part of an input schema.
type place struct {
	schema, root object
	path         jsonval.Path // of the argument; empty for the root
	branch       bool         // it is one of several schemas for its argument
}

type rule struct {
	name, fix string
	check     func(place) string
}

var rules = []rule{
	{"default", "Correct the default, or widen the schema to allow it.", func(p place) string { return p.misfit("default", p.values("default")) }},
	{"example", "Correct the example, or widen the schema to allow it.", func(p place) string {
		examples, _ := p.schema["examples"].([]any)
		return p.misfit("example", slices.Concat(examples, p.values("example")))
	}},
	{"required", "List it under properties, or take it out of required.", func(p place) string {
		properties, listed := p.schema["properties"].(object)
		required, _ := p.schema["required"].([]any)
		for _, name := range required {
			if _, ok := properties[fmt.Sprint(name)]; !ok && !p.branch && (listed || len(p.path) == 0) && !p.has("allOf", "anyOf", "oneOf", "$ref", "patternProperties") {
				return fmt.Sprintf("%s requires %q, which is none of its properties", p, name)
			}
		}
		return ""
	}},
	{"root", "Make the root one plain object, and move the choice into a property.", func(p place) string {
		for _, keyword := range []string{"anyOf", "oneOf", "allOf", "enum", "not"} {
			if len(p.path) == 0 && !p.branch && p.has(keyword) {
				return fmt.Sprintf("%s %s at the root of a schema", map[bool]string{true: "OpenAI and Anthropic refuse", false: "OpenAI refuses"}[strings.HasSuffix(keyword, "Of")], keyword)
			}
		}
		return ""
	}},
	{"items", "Say what the items are.", func(p place) string {
		return when(p.is("array") && !p.has("items"), "%s is an array without items, which OpenAI and Gemini refuse", p)
	}},
	{"properties", `Add "properties": {}.`, func(p place) string {
		return when(len(p.path) == 0 && !p.branch && !p.has("properties", "$ref", "anyOf", "oneOf", "allOf"), "%s is an object without properties, which OpenAI refuses", p)
	}},
	{"bounds", "Use minimum or maximum.", func(p place) string {
		return when(p.has("exclusiveMinimum", "exclusiveMaximum"), "%s has an exclusive bound, which Gemini's function parameters refuse", p)
	}},
	{"key", "Rename the argument.", func(p place) string {
		return when(len(p.path) == 1 && !anthropicKey().MatchString(p.path[0]), "Anthropic refuses the argument name %q: it takes up to 64 letters, digits, _, . and -", p.path.Name())
	}},
}

var (
	anthropicKey = lazy.Regexp(`^[\w.-]{1,64}$`)
	portableName = lazy.Regexp(`^[A-Za-z_][\w-]*$`)
)

func when(broken bool, format string, args ...any) string {
	if !broken {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

// Tool checks t. Clients put the name of its server, if it has one, in front of its own.
func Tool(t tool.Tool, server string) (flaws []Flaw) {
	for _, s := range []struct {
		which string
		raw   []byte
	}{{"input", t.InputSchema}, {"output", t.OutputSchema}} {
		if err := validity(s.raw, s.which == "input"); errors.Is(err, schema.ErrRemote) {
			flaws = append(flaws, Flaw{s.which, fmt.Sprintf("the %s schema cannot be checked: %.400s", s.which, err), "Put what it refers to under $defs.", false})
		} else if err != nil {
			flaws = append(flaws, Flaw{Rule: s.which, Message: fmt.Sprintf("the %s schema is invalid: %.400s", s.which, err), Invalid: true})
		}
	}
	inputBroken := len(flaws) > 0 && flaws[0].Rule == "input"
	switch prefixed := "mcp__" + server + "__" + t.Name; {
	case !portableName().MatchString(t.Name) || len(t.Name) > 64:
		flaws = append(flaws, Flaw{"name", "providers refuse its name: OpenAI takes up to 64 letters, digits, _ and -, and Gemini wants a letter or _ first", "Rename the tool.", false})
	case server != "" && len(prefixed) > 64:
		flaws = append(flaws, Flaw{"name", fmt.Sprintf("with a client's prefix, as in %s, its name passes the 64 characters that OpenAI takes", prefixed), "Shorten the name.", false})
	}
	if inputBroken {
		return flaws
	}
	doc, _ := jsonval.Decode(t.InputSchema)
	places := walk(place{schema: doc.(object), root: doc.(object)}, nil)
	for _, r := range rules {
		var found []string
		for _, p := range places {
			if message := r.check(p); message != "" && !slices.Contains(found, message) {
				found = append(found, message)
			}
		}
		if len(found) > 1 {
			found[0] += fmt.Sprintf(" (and %d more like it)", len(found)-1)
		}
		if found != nil {
			flaws = append(flaws, Flaw{Rule: r.name, Message: found[0], Fix: r.fix})
		}
	}
	return flaws
}

func validity(raw []byte, input bool) error {
	doc, err := jsonval.Decode(raw)
	root, isObject := doc.(object)
	switch {
	case !input && raw == nil:
		return nil
	case err != nil || !isObject && input:
		return errors.New("it is missing, or is no JSON object")
	}
	if _, err := schema.Compile(doc); err != nil {
		return err
	}
	if input && !(place{schema: root}).is("object") {
		return errors.New(`it lacks "type": "object" at its root, so clients refuse the tool`)
	}
	return nil
}

const maxPlaces = 2000

// walk lists a schema and those below it. A definition is named after itself.
func walk(p place, all []place) []place {
	if all = append(all, p); len(all) > maxPlaces {
		return all
	}
	below := func(v any, path jsonval.Path, branch bool) {
		if s, ok := v.(object); ok {
			all = walk(place{s, p.root, path, branch}, all)
		}
	}
	for _, keyword := range []string{"properties", "$defs", "definitions"} {
		members, _ := p.schema[keyword].(object)
		for _, name := range jsonval.Keys(members) {
			if keyword == "properties" {
				below(members[name], p.path.Child(name), false)
			} else {
				below(members[name], jsonval.Path{keyword, name}, false)
			}
		}
	}
	below(p.schema["items"], p.path.Child("0"), false)
	below(p.schema["additionalProperties"], slices.Concat(p.path, jsonval.Path{"*", "*"}[:2-min(len(p.path), 1)]), false)
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		options, _ := p.schema[keyword].([]any)
		for _, option := range options {
			below(option, p.path, true)
		}
	}
	return all
}

func (p place) String() string {
	if len(p.path) == 0 {
		return "the input"
	}
	return p.path.String()
}

func (p place) has(keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool { _, ok := p.schema[keyword]; return ok })
}

func (p place) is(typ string) bool {
	types, _ := p.schema["type"].([]any)
	return p.schema["type"] == typ || slices.Contains(types, any(typ))
}

// values leaves out null, which is how many generators say that there is no default.
func (p place) values(keyword string) []any {
	if p.schema[keyword] == nil {
		return nil
	}
	return []any{p.schema[keyword]}
}

func (p place) misfit(what string, values []any) string {
	for _, v := range values {
		// Compiling is slow, and a scalar mostly plainly fits.
		if t := jsonval.Type(v); t != "object" && t != "array" && !p.has("$ref", "anyOf", "oneOf", "allOf") && schema.Read(p.schema).For(v).Fits(v) {
			continue
		}
		alone := object{"allOf": []any{p.schema}}
		for _, keyword := range []string{"$schema", "$defs", "definitions"} {
			if p.root[keyword] != nil {
				alone[keyword] = p.root[keyword]
			}
		}
		validator, _ := schema.Compile(alone) // one that cannot stand alone accepts all
		if broken := validator.Check(v); len(broken) > 0 {
			return fmt.Sprintf("the %s of %s, %s, breaks its own schema: %.200s", what, p, jsonval.Brief(v), broken[0].Message)
		}
	}
	return ""
}
