package openapi

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/json/schema"
)

// A reader returns a keyword's value in its proper form. ok is false if the value could
// mean several things, or nothing.
type reader func(raw any) (value any, ok bool)

// A keyword is a member that a schema may have.
type keyword struct {
	name string
	read reader // nil if it constrains nothing
}

// keywords holds the known ones by their names in lower case.
var keywords = sync.OnceValue(func() map[string]keyword {
	rows := []struct {
		names string
		read  reader
	}{
		{"minimum maximum", readNumber},
		{"multipleOf", readFactor},
		{"exclusiveMinimum exclusiveMaximum", either(readNumber, readFlag)},
		{"minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties", readCount},
		{"uniqueItems nullable readOnly writeOnly", readFlag},
		{"$ref title description format contentMediaType contentEncoding", is[string]},
		{"pattern", readPattern},
		{"type", readType},
		{"required", either(readFlag, readNames)},
		{"enum allOf anyOf oneOf prefixItems", is[[]any]},
		{"properties patternProperties dependentSchemas dependentRequired", is[object]},
		{"additionalProperties additionalItems unevaluatedProperties unevaluatedItems propertyNames contains not if then else", either(is[object], readFlag)},
		{"items", either(is[object], is[[]any], readFlag)},
		{"const default example examples discriminator contentSchema", is[any]},
		{"$schema $id id $anchor $dynamicAnchor $comment $defs definitions deprecated externalDocs xml summary name", nil},
	}
	known := map[string]keyword{}
	for _, row := range rows {
		for name := range strings.FieldsSeq(row.names) {
			known[strings.ToLower(name)] = keyword{name, row.read}
		}
	}
	return known
})

// tidy returns a schema's keywords in their proper spelling and form, as far as those are
// beyond doubt: maximum: "5000" is 5000. It says what it has left out.
func tidy(raw object) (out object, ignored []string) {
	out = object{}
	for _, key := range jsonval.Keys(raw) {
		k, known := keywords()[strings.ToLower(key)]
		switch {
		case strings.HasPrefix(key, "x-"):
		case !known:
			ignored = append(ignored, fmt.Sprintf("agentkit does not know the keyword %.60q", key))
		case k.read == nil:
		case raw[key] == nil:
			if k.name == "const" || k.name == "default" {
				out[k.name] = nil
			}
		default:
			value, ok := k.read(raw[key])
			if !ok {
				ignored = append(ignored, fmt.Sprintf("%s cannot be %s", key, jsonval.Brief(raw[key])))
				continue
			}
			out[k.name] = value
		}
	}
	modernize(out)
	return out, ignored
}

// modernize rewrites the forms of Swagger 2.0, OpenAPI 3.0 and the older drafts of JSON Schema.
func modernize(s object) {
	for open, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		exclusive, isFlag := s[open].(bool)
		if isFlag {
			delete(s, open)
		}
		if exclusive && s[bound] != nil {
			s[open] = s[bound]
			delete(s, bound)
		}
	}
	if tuple, isTuple := s["items"].([]any); isTuple {
		s["prefixItems"] = tuple
		delete(s, "items")
		if rest := s["additionalItems"]; rest != nil {
			s["items"] = rest
		}
	}
	if s["type"] == "file" {
		s["type"], s["format"] = "string", "binary"
	}
	required := slices.Clone(asList(s["required"]))
	properties := asObject(s["properties"])
	for _, name := range jsonval.Keys(properties) {
		if isSet(asObject(properties[name])["required"]) && !slices.Contains(required, any(name)) {
			required = append(required, name)
		}
	}
	s["required"] = required
}

func is[T any](raw any) (any, bool) {
	_, ok := raw.(T)
	return raw, ok
}

func either(readers ...reader) reader {
	return func(raw any) (any, bool) {
		for _, read := range readers {
			if value, ok := read(raw); ok {
				return value, true
			}
		}
		return nil, false
	}
}

func readNumber(raw any) (any, bool) {
	if text, isText := raw.(string); isText {
		raw, _ = jsonval.Decode([]byte(text)) // what is no JSON is no number
	}
	return is[json.Number](raw)
}

func readFactor(raw any) (any, bool) {
	number, ok := readNumber(raw)
	factor, _ := strconv.ParseFloat(text(number), 64)
	return number, ok && factor > 0
}

func readCount(raw any) (any, bool) {
	number, ok := readNumber(raw)
	count, _ := strconv.ParseFloat(text(number), 64)
	return number, ok && count >= 0 && math.Trunc(count) == count
}

func readFlag(raw any) (any, bool) {
	word := strings.ToLower(asText(raw))
	if word == "true" || word == "false" {
		return word == "true", true
	}
	return is[bool](raw)
}

// isSet reports whether a flag is true, also where it is written as text.
func isSet(raw any) bool {
	value, _ := readFlag(raw)
	return value == true
}

func readPattern(raw any) (any, bool) {
	pattern, isText := raw.(string)
	if !isText {
		return nil, false
	}
	_, err := regexp.Compile(pattern)
	if err != nil { // it may need the slower engine
		_, err = schema.Compile(object{"pattern": pattern})
	}
	return pattern, err == nil
}

// readNames takes one name for a list of one, and drops the repeats.
func readNames(raw any) (any, bool) {
	list, isList := raw.([]any)
	if !isList {
		list = []any{raw}
	}
	var names []any
	for _, item := range list {
		if asObject(item) != nil || asList(item) != nil {
			return nil, false
		}
		name := text(item) // YAML reads the name null, or 200, as another type
		if !slices.Contains(names, any(name)) {
			names = append(names, name)
		}
	}
	return names, true
}

var typeNames = strings.Fields("null boolean integer number string array object")

func readType(raw any) (any, bool) {
	if name, isText := raw.(string); isText {
		name = strings.ToLower(name)
		return name, name == "file" || slices.Contains(typeNames, name)
	}
	names, _ := readNames(raw)
	var types []any
	for _, name := range asList(names) {
		lower := strings.ToLower(asText(name))
		if !slices.Contains(typeNames, lower) {
			return nil, false
		}
		types = append(types, lower)
	}
	return types, len(types) > 0
}
