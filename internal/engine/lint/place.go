package lint

import (
	"slices"
	"strconv"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/json/schema"
)

// A place is a part of an input schema.
type place struct {
	schema  object
	parts   *schema.Parts // of the whole schema
	pointer jsonval.Path  // from the root of the schema to here

	path      jsonval.Path // of the value; empty for the root
	argument  *string      // its name, if it is a property of the input itself
	branch    bool         // it is one of several schemas for its value
	needsType bool         // it is a property or an item, and no other schema can give its type
}

// walk appends the place and those below it to all. A definition is named after itself.
func (p place) walk(all []place) []place {
	all = append(all, p)
	visit := func(below place, steps ...string) {
		value, _ := jsonval.Get(p.schema, steps)
		below.schema, _ = value.(object)
		if below.schema != nil {
			below.parts, below.pointer = p.parts, slices.Concat(p.pointer, steps)
			all = below.walk(all)
		}
	}
	isWhole := p.has("type") && (p.branch || !p.isComposed())
	for _, name := range p.keys("properties") {
		property := place{path: p.path.Child(name), needsType: isWhole}
		if len(p.path) == 0 {
			property.argument = &name
		}
		visit(property, "properties", name)
	}
	for _, keyword := range []string{"$defs", "definitions"} {
		for _, name := range p.keys(keyword) {
			visit(place{path: jsonval.Path{keyword, name}}, keyword, name)
		}
	}
	visit(place{path: p.path.Child("0"), needsType: isWhole}, "items")
	visit(place{path: p.path.Child("*")}, "additionalProperties")
	for _, keyword := range []string{"items", "prefixItems"} {
		for _, index := range p.indexes(keyword) {
			visit(place{path: p.path.Child(index)}, keyword, index)
		}
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		for _, index := range p.indexes(keyword) {
			visit(place{path: p.path, branch: true}, keyword, index)
		}
	}
	return all
}

func (p place) keys(keyword string) []string {
	members, _ := p.schema[keyword].(object)
	return jsonval.Keys(members)
}

func (p place) indexes(keyword string) (indexes []string) {
	list, _ := p.schema[keyword].([]any)
	for i := range list {
		indexes = append(indexes, strconv.Itoa(i))
	}
	return indexes
}

func (p place) String() string {
	if len(p.path) == 0 {
		return "the input"
	}
	return p.path.String()
}

func (p place) isRoot() bool { return len(p.pointer) == 0 }

// isComposed reports whether other schemas say more about the value.
func (p place) isComposed() bool { return p.has("$ref", "$dynamicRef", "anyOf", "oneOf", "allOf") }

func (p place) has(keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool {
		_, ok := p.schema[keyword]
		return ok
	})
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
