package lint

import (
	"fmt"
	"slices"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/lazy"
)

// A rule is about one place in an input schema. Its name is part of a finding's id.
type rule struct {
	name, fix string
	check     func(place) (message string)
	// servedOnly spares the schemas that agentkit may have derived itself, from a function
	// without type hints or from the headers of an OpenAPI operation.
	servedOnly bool
}

var rules = []rule{
	{name: "default", check: badDefault, fix: "Correct the default, or widen the schema to allow it."},
	{name: "example", check: badExample, fix: "Correct the example, or widen the schema to allow it."},
	{name: "required", check: unknownRequired, fix: "List it under properties, or take it out of required."},
	{name: "root", check: choiceAtRoot, fix: "Make the root one plain object, and move the choice into a property."},
	{name: "items", check: noItems, fix: "Say what the items are."},
	{name: "tuple", check: oldTuple, fix: "Use a list with minItems and maxItems, or an object."},
	{name: "properties", check: noProperties, fix: `Add "properties": {}.`},
	{name: "type", check: noType, fix: "Give it a type.", servedOnly: true},
	{name: "bounds", check: exclusiveBound, fix: "Use minimum or maximum."},
	{name: "const", check: hasConst, fix: "Use an enum of strings, or minimum and maximum for a number."},
	{name: "key", check: anthropicKey, fix: "Rename the argument."},
	{name: "identifier", check: geminiKey, fix: "Rename the argument.", servedOnly: true},
}

// apply returns one flaw for all the places that break the rule, or none.
func (r rule) apply(places []place) []Flaw {
	first, seen := "", map[string]bool{}
	for _, p := range places {
		message := r.check(p)
		if message == "" {
			continue
		}
		seen[message] = true
		if first == "" {
			first = message
		}
	}
	if first == "" {
		return nil
	}
	if len(seen) > 1 {
		first += fmt.Sprintf(" (and %d more like it)", len(seen)-1)
	}
	return []Flaw{{Rule: r.name, Message: first, Fix: r.fix}}
}

func when(broken bool, format string, args ...any) string {
	if !broken {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func badDefault(p place) string { return misfit(p, "default", p.values("default")) }

func badExample(p place) string {
	examples, _ := p.schema["examples"].([]any)
	return misfit(p, "example", slices.Concat(examples, p.values("example")))
}

func misfit(p place, what string, values []any) string {
	for _, v := range values {
		validator := p.parts.At(p.pointer)
		if !validator.Affords(v) {
			continue
		}
		broken := validator.Check(v)
		if len(broken) > 0 {
			return fmt.Sprintf("the %s of %s, %s, breaks its own schema: %.200s", what, p, jsonval.Brief(v), broken[0].Message)
		}
	}
	return ""
}

func unknownRequired(p place) string {
	properties, listed := p.schema["properties"].(object)
	listsAll := !p.branch && !p.isComposed() && !p.has("patternProperties")
	if !listsAll || !listed && !p.isRoot() {
		return ""
	}
	required, _ := p.schema["required"].([]any)
	for _, name := range required {
		_, ok := properties[fmt.Sprint(name)]
		if !ok {
			return fmt.Sprintf("%s requires %q, which is none of its properties", p, name)
		}
	}
	return ""
}

var refusedAtRoot = []struct{ keyword, by string }{
	{"anyOf", "OpenAI and Anthropic refuse"}, {"oneOf", "OpenAI and Anthropic refuse"}, {"allOf", "OpenAI and Anthropic refuse"},
	{"enum", "OpenAI refuses"}, {"not", "OpenAI refuses"},
}

func choiceAtRoot(p place) string {
	for _, refused := range refusedAtRoot {
		if p.isRoot() && p.has(refused.keyword) {
			return fmt.Sprintf("%s %s at the root of a schema", refused.by, refused.keyword)
		}
	}
	return ""
}

func noItems(p place) string {
	return when(p.is("array") && !p.has("items"), "%s is an array without items, which OpenAI and Gemini refuse", p)
}

func oldTuple(p place) string {
	_, isList := p.schema["items"].([]any)
	return when(isList, "%s is a draft-07 tuple, with a list for items, which Anthropic and OpenAI refuse", p)
}

func noProperties(p place) string {
	return when(p.isRoot() && !p.has("properties") && !p.isComposed(), "%s is an object without properties, which OpenAI refuses", p)
}

func noType(p place) string {
	typed := p.has("type", "enum", "const") || p.isComposed()
	return when(p.needsType && !typed, "%s has no type, which Gemini's function parameters refuse", p)
}

func exclusiveBound(p place) string {
	return when(p.has("exclusiveMinimum", "exclusiveMaximum"), "%s has an exclusive bound, which Gemini's function parameters refuse", p)
}

func hasConst(p place) string {
	return when(p.has("const"), "%s has const, which Gemini's function parameters refuse", p)
}

var (
	anthropicName = lazy.Regexp(`^[\w.-]{1,64}$`)
	geminiName    = lazy.Regexp(`^[A-Za-z_]\w*$`)
)

func anthropicKey(p place) string {
	return when(p.argument != nil && !anthropicName().MatchString(*p.argument),
		"Anthropic refuses the argument name %q: it takes up to 64 letters, digits, _, . and -", p.path.Name())
}

// geminiKey leaves out the names that anthropicKey has reported.
func geminiKey(p place) string {
	if p.argument == nil || anthropicKey(p) != "" {
		return ""
	}
	return when(!geminiName().MatchString(*p.argument),
		"Gemini's reference forbids the argument name %q: it takes letters, digits and _, and no digit first", *p.argument)
}
