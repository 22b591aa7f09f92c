package schema

import (
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/agentkit/agentkit/internal/json/jsonval"
)

// The validator tries every branch of a union and keeps each one's errors, so unions
// within unions can take time and memory that grow exponentially. The steps are
// therefore counted first. A value gets baseSteps, and stepsPerPart for each of its parts.
const (
	baseSteps    = 100_000
	stepsPerPart = 16
)

// TooCostly is the keyword of the one violation of a value that [Validator.Affords] refuses.
const TooCostly = "too-costly"

// Affords reports whether value can be checked in bounded time and memory. One that
// cannot counts as invalid, so ask first where that would blame the wrong party.
func (v *Validator) Affords(value any) bool {
	if v == nil || !v.branches {
		return true
	}
	m := meter{left: baseSteps + stepsPerPart*parts(value)}
	m.visit(v.compiled, value, nil)
	return m.left >= 0
}

// branching lists the keywords by which one value can meet several schemas.
var branching = []string{
	"$ref", "$dynamicRef", "$recursiveRef", "allOf", "anyOf", "oneOf", "not", "if",
	"dependencies", "dependentSchemas", "patternProperties", "contains",
}

func branches(doc any) bool {
	switch doc := doc.(type) {
	case object:
		for key, child := range doc {
			if slices.Contains(branching, key) || branches(child) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(doc, branches)
	}
	return false
}

func parts(v any) int {
	n := 1
	switch v := v.(type) {
	case object:
		for _, member := range v {
			n += parts(member)
		}
	case []any:
		for _, item := range v {
			n += parts(item)
		}
	}
	return n
}

// A meter counts the schemas that the validator may apply, until none is left to spend.
type meter struct{ left int }

// visit counts s, which may be any value of a field that can hold schemas. applied holds
// the schemas that led to it on this same value; the validator stops at such a cycle.
func (m *meter) visit(field, value any, applied []*jsonschema.Schema) {
	s, _ := field.(*jsonschema.Schema)
	if s == nil || m.left < 0 {
		return
	}
	m.left--
	if slices.Contains(applied, s) || failsAtOnce(s, value) {
		return
	}
	applied = append(applied, s)
	for _, group := range [][]*jsonschema.Schema{s.AllOf, s.AnyOf, s.OneOf, {s.Ref, s.RecursiveRef, s.Not, s.If, s.Then, s.Else}} {
		for _, other := range group {
			m.visit(other, value, applied)
		}
	}
	if s.DynamicRef != nil {
		m.visit(s.DynamicRef.Ref, value, applied)
	}
	switch value := value.(type) {
	case object:
		for name, member := range value {
			m.visit(s.Dependencies[name], value, applied)
			m.visit(s.DependentSchemas[name], value, applied)
			m.member(s, name, member)
		}
	case []any:
		for i, item := range value {
			m.item(s, i, item)
		}
	}
}

// failsAtOnce reports whether a container has a type that ends its validation.
func failsAtOnce(s *jsonschema.Schema, value any) bool {
	kind := jsonval.Type(value)
	if s.Types == nil || kind != "object" && kind != "array" {
		return false
	}
	return !slices.Contains(s.Types.ToStrings(), kind)
}

func (m *meter) member(s *jsonschema.Schema, name string, value any) {
	m.visit(s.PropertyNames, name, nil)
	m.visit(s.UnevaluatedProperties, value, nil)
	for _, patterned := range s.PatternProperties {
		m.visit(patterned, value, nil)
	}
	declared, ok := s.Properties[name]
	if ok {
		m.visit(declared, value, nil)
	} else {
		m.visit(s.AdditionalProperties, value, nil)
	}
}

func (m *meter) item(s *jsonschema.Schema, i int, value any) {
	m.visit(s.Contains, value, nil)
	m.visit(s.UnevaluatedItems, value, nil)
	tuple, isOldTuple := s.Items.([]*jsonschema.Schema)
	if !isOldTuple {
		tuple = s.PrefixItems
	}
	if i < len(tuple) {
		m.visit(tuple[i], value, nil)
		return
	}
	for _, rest := range []any{s.Items, s.Items2020, s.AdditionalItems} {
		m.visit(rest, value, nil)
	}
}
