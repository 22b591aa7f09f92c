package schema

import (
	"maps"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
)

type object = map[string]any

// Unions multiply and references can form a cycle, so flattening is bounded.
const (
	maxOptions = 64
	maxHops    = 24
	maxWork    = 5000
)

// A flattener rewrites a schema as alternatives that have no $ref, allOf, anyOf,
// oneOf or if at their top.
type flattener struct {
	root    any
	work    int
	merges  int
	partial bool // it has left something out
}

func (f *flattener) flatten(raw any, hops int) []object {
	own, _ := raw.(object)
	if f.work++; hops > maxHops || f.work > maxWork {
		f.partial = true
		return []object{{}}
	}
	if value, ok := own["const"]; ok {
		own = merge(own, object{"enum": []any{value}})
	}
	options := []object{own}
	// and narrows the options by a choice among schemas.
	and := func(choices ...any) {
		var next []object
		for _, choice := range choices {
			for _, flat := range f.flatten(choice, hops+1) {
				room := min(len(options), maxOptions-len(next))
				f.merges, f.partial = f.merges+room, f.partial || room < len(options)
				for _, option := range options[:room] {
					next = append(next, merge(option, flat))
				}
			}
		}
		if len(next) > 0 {
			options = next
		}
	}
	for _, key := range []string{"$ref", "$dynamicRef", "$recursiveRef"} {
		if ref, ok := own[key].(string); ok {
			and(f.resolve(ref))
		}
	}
	for _, part := range list(own["allOf"]) {
		and(part)
	}
	and(list(own["anyOf"])...)
	and(list(own["oneOf"])...)
	if condition, ok := own["if"]; ok {
		and(own["else"], object{"allOf": []any{condition, own["then"]}})
	}
	return options
}

// resolve follows a reference within the document, and returns nil for any other.
func (f *flattener) resolve(ref string) any {
	ref, _ = url.PathUnescape(ref)
	if ref == "#" || strings.HasPrefix(ref, "#/") {
		path := strings.Split(ref, "/")[1:]
		for i, step := range path {
			path[i] = strings.NewReplacer("~1", "/", "~0", "~").Replace(step)
		}
		target, _ := jsonval.Get(f.root, path)
		return target
	}
	var found any
	anchor := strings.TrimPrefix(ref, "#")
	jsonval.Walk(f.root, maxOptions, func(_ jsonval.Path, v any) {
		if o, ok := v.(object); ok && (o["$id"] == ref || o["$anchor"] == anchor || o["$dynamicAnchor"] == anchor) {
			found = o
		}
	})
	return found
}

// merge returns a schema that asks for both a and b, as near as one object can.
func merge(a, b object) object {
	out := make(object, len(a)+len(b))
	maps.Copy(out, a)
	for key, theirs := range b {
		ours, both := out[key]
		switch {
		case !both:
			out[key] = theirs
		case key == "required":
			out[key] = slices.Concat(list(ours), list(theirs))
		case key == "properties":
			ourProperties, _ := ours.(object)
			theirProperties, _ := theirs.(object)
			properties := object{}
			maps.Copy(properties, theirProperties)
			for name, property := range ourProperties {
				if other, ok := properties[name]; ok {
					property = object{"allOf": []any{property, other}}
				}
				properties[name] = property
			}
			out[key] = properties
		case key == "items" && list(ours) == nil:
			out[key] = object{"allOf": []any{ours, theirs}}
		case key == "enum":
			out[key] = slices.DeleteFunc(slices.Clone(list(ours)), func(v any) bool {
				return !slices.ContainsFunc(list(theirs), func(w any) bool { return jsonval.Equal(v, w) })
			})
		case key == "type" && list(theirs) == nil && (ours == "number" || list(ours) != nil),
			strings.HasPrefix(key, "min") && number(theirs, math.NaN()) > number(ours, math.NaN()),
			strings.HasPrefix(key, "max") && number(theirs, math.NaN()) < number(ours, math.NaN()):
			out[key] = theirs
		}
	}
	return out
}

// implied gives the type that a keyword suggests where a schema states none.
var implied = [][2]string{
	{"properties", "object"}, {"required", "object"}, {"additionalProperties", "object"},
	{"items", "array"}, {"prefixItems", "array"},
	{"pattern", "string"}, {"format", "string"}, {"minLength", "string"}, {"maxLength", "string"},
	{"minimum", "number"}, {"maximum", "number"},
}

var knownTypes = []string{"string", "number", "integer", "boolean", "array", "object", "null"}

func types(flat object) []string {
	var names []string
	add := func(name any) {
		if name, _ := name.(string); slices.Contains(knownTypes, name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range append([]any{flat["type"]}, list(flat["type"])...) {
		add(name)
	}
	if len(names) == 0 {
		for _, v := range list(flat["enum"]) {
			add(jsonval.Type(v))
		}
	}
	for _, rule := range implied {
		if len(names) == 0 && flat[rule[0]] != nil {
			add(rule[1])
		}
	}
	if len(names) == 0 {
		return []string{""}
	}
	if flat["nullable"] == true {
		add("null")
	}
	return names
}
