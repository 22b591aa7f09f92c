package schema

import (
	"encoding/json"
	"math"
	"regexp/syntax"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/agentkit/agentkit/internal/json/jsonval"
)

// A Node is one plain alternative of a schema: a single type, with $ref and allOf
// folded in. It is a guide for making values and never rejects a schema; the
// [Validator] has the last word. Children are read on demand, so recursion is free.
type Node struct {
	Type        string // "" for any
	Description string // with the title
	Format      string
	Pattern     string
	Enum        []any // also holds a const
	Examples    []any // also holds the default

	Min, Max   float64 // infinite if unbounded
	OpenMin    bool
	OpenMax    bool
	MultipleOf float64

	MinLength, MaxLength int // of a string, an array or an object
	Unique               bool

	Names    []string // the properties, required ones first
	Required []string
	Closed   bool // no other properties are allowed
	Tuple    int  // how many leading items have schemas of their own

	children map[string]*Schema
	tuple    []*Schema
	rest     *Schema // other properties, or other items
	matcher  func() matcher
	syntax   func() *syntax.Regexp
}

// For returns the alternative that v is meant for: of those of its type, the one
// it breaks least, or else the first.
func (s *Schema) For(v any) *Node {
	options := s.Options()
	best, bestScore := options[0], math.MinInt
	if len(options) == 1 {
		return best
	}
	for _, n := range options {
		if !n.hasType(v) {
			continue
		}
		score := 0
		if !n.Fits(v) {
			score--
		}
		object, _ := v.(map[string]any)
		for name, member := range object {
			if child, ok := n.children[name]; ok && slices.ContainsFunc(child.Options(), func(c *Node) bool { return c.Fits(member) }) {
				score += 2
			}
		}
		if score > bestScore {
			best, bestScore = n, score
		}
	}
	return best
}

// Child returns the schema of a property, or of the item at a decimal index.
func (n *Node) Child(step string) *Schema {
	if child, ok := n.children[step]; ok {
		return child
	}
	for i, item := range n.tuple {
		if string(jsonval.Int(i)) == step {
			return item
		}
	}
	return n.rest
}

// Declares reports whether name is one of the node's properties.
func (n *Node) Declares(name string) bool { return n.children[name] != nil }

// Requires reports whether the property must be present.
func (n *Node) Requires(name string) bool { return slices.Contains(n.Required, name) }

func (n *Node) hasType(v any) bool {
	t := jsonval.Type(v)
	return n.Type == "" || n.Type == t || n.Type == "integer" && t == "number"
}

// Fits checks v against the node's own keywords, without looking at children.
func (n *Node) Fits(v any) bool {
	if !n.hasType(v) {
		return false
	}
	if len(n.Enum) > 0 {
		return slices.ContainsFunc(n.Enum, func(e any) bool { return jsonval.Equal(e, v) })
	}
	sized := func(size int) bool { return n.MinLength <= size && size <= n.MaxLength }
	switch v := v.(type) {
	case string:
		return sized(utf8.RuneCountInString(v)) && (n.Pattern == "" || n.matcher() == nil || n.matcher().MatchString(v))
	case []any:
		return sized(len(v))
	case map[string]any:
		return sized(len(v)) && !slices.ContainsFunc(n.Required, func(name string) bool { _, ok := v[name]; return !ok })
	case json.Number:
		f, _ := v.Float64()
		whole := func(x float64) bool { return math.Abs(x-math.Round(x)) < 1e-9 }
		return (f > n.Min || f == n.Min && !n.OpenMin) && (f < n.Max || f == n.Max && !n.OpenMax) &&
			(n.Type != "integer" || whole(f)) && (n.MultipleOf == 0 || whole(f/n.MultipleOf))
	}
	return true
}

var sizeKeywords = map[string]string{"string": "Length", "array": "Items", "object": "Properties"}

func newNode(d *document, raw object, typ string) *Node {
	text := func(key string) string { s, _ := raw[key].(string); return s }
	n := &Node{
		Type: typ, Description: text("description"), Format: text("format"), Pattern: text("pattern"),
		MultipleOf: number(raw["multipleOf"], 0),
		MinLength:  int(min(max(number(raw["min"+sizeKeywords[typ]], 0), 0), math.MaxInt32)),
		MaxLength:  int(min(max(number(raw["max"+sizeKeywords[typ]], math.MaxInt32), 0), math.MaxInt32)),
		Unique:     raw["uniqueItems"] == true,
	}
	if n.Description == "" {
		n.Description = text("title")
	}
	n.Min, n.OpenMin = bound(raw["minimum"], raw["exclusiveMinimum"], -1)
	n.Max, n.OpenMax = bound(raw["maximum"], raw["exclusiveMaximum"], +1)
	n.matcher = sync.OnceValue(func() matcher { m, _ := compilePattern(n.Pattern); return m })
	n.syntax = sync.OnceValue(func() *syntax.Regexp { return parsePattern(n.Pattern) })

	other := func(v any) bool { return !n.hasType(v) }
	n.Enum = slices.DeleteFunc(slices.Clone(list(raw["enum"])), other)
	n.Examples = slices.DeleteFunc(append(slices.Clone(list(raw["examples"])), raw["example"], raw["default"]),
		func(v any) bool { return v == nil || other(v) })

	rest := raw["additionalProperties"]
	if typ == "array" {
		prefix := list(raw["prefixItems"])
		if rest = raw["items"]; list(rest) != nil {
			prefix, rest = list(rest), raw["additionalItems"]
		}
		for _, item := range prefix {
			n.tuple = append(n.tuple, d.schema(item))
		}
		if n.Tuple = len(prefix); rest == false {
			n.MaxLength = min(n.MaxLength, n.Tuple)
		}
	}
	n.Closed = rest == false || raw["unevaluatedProperties"] == false
	n.rest = d.schema(rest)
	if typ == "object" {
		n.readProperties(d, raw)
	}
	return n
}

func (n *Node) readProperties(d *document, raw object) {
	for _, name := range list(raw["required"]) {
		if name, ok := name.(string); ok && !n.Requires(name) {
			n.Required = append(n.Required, name)
		}
	}
	n.Names = slices.Clone(n.Required)
	n.children = map[string]*Schema{}
	properties, _ := raw["properties"].(object)
	for _, name := range jsonval.Keys(properties) {
		if properties[name] == false {
			continue
		}
		if n.children[name] = d.schema(properties[name]); !n.Requires(name) {
			n.Names = append(n.Names, name)
		}
	}
}

// bound picks the tighter of an inclusive and an exclusive limit on one side.
func bound(inclusive, exclusive any, side int) (limit float64, open bool) {
	limit = number(inclusive, math.Inf(side))
	if e := number(exclusive, math.NaN()); float64(side)*e <= float64(side)*limit {
		return e, true
	}
	return limit, exclusive == true
}

func number(v any, otherwise float64) float64 {
	if n, ok := v.(json.Number); ok {
		if f, err := n.Float64(); err == nil {
			return f
		}
	}
	return otherwise
}

func list(v any) []any { l, _ := v.([]any); return l }
