// Package contract tells whether a change to a tool's name or schemas can break a caller.
package contract

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/json/schema"
	"github.com/agentkit/agentkit/tool"
)

// A Tool is what a caller relies on.
type Tool struct {
	Description string          `json:"description,omitempty"`
	ReadOnly    bool            `json:"read_only,omitempty"`
	Input       json.RawMessage `json:"input"`
	Output      json.RawMessage `json:"output,omitempty"`
}

// Of returns t's contract, with sorted keys and redacted text. redact may be nil.
func Of(t tool.Tool, redact func(string) string) Tool {
	if redact == nil {
		redact = strings.Clone
	}
	canonical := func(raw []byte) []byte {
		return jsonval.Encode(jsonval.MapStrings(decode(raw), func(text string) any { return redact(text) }))
	}
	c := Tool{Description: redact(t.Description), ReadOnly: t.ReadOnly, Input: canonical(t.InputSchema)}
	if t.OutputSchema != nil {
		c.Output = canonical(t.OutputSchema)
	}
	return c
}

func decode(raw []byte) any {
	v, _ := jsonval.Decode(raw)
	return v
}

// A Change is one difference.
type Change struct {
	Text     string
	Breaking bool
}

// Compare lists the changes to the tool of that name, the breaking ones first.
func Compare(name string, before, after map[string]Tool) []Change {
	was, existed := before[name]
	is, exists := after[name]
	switch {
	case !existed:
		return []Change{{"the tool is new", false}}
	case !exists:
		for _, other := range jsonval.Keys(after) {
			if _, old := before[other]; !old && jsonval.Equal(decode(after[other].Input), decode(was.Input)) {
				return []Change{{"the tool is gone, perhaps renamed to " + other, true}}
			}
		}
		return []Change{{"the tool is gone", true}}
	}
	var c comparison
	c.add(was.ReadOnly && !is.ReadOnly, true, "it is not declared read-only any more")
	c.add(!was.ReadOnly && is.ReadOnly, false, "it is now declared read-only")
	c.schemas("input", was.Input, is.Input)
	if was.Output == nil || is.Output == nil {
		c.add(was.Output != nil, true, "its output schema is gone")
		c.add(is.Output != nil, false, "it now has an output schema")
	} else {
		c.output = true
		c.schemas("output", was.Output, is.Output)
	}
	c.add(was.Description != is.Description, false, "its description has changed")
	slices.SortStableFunc(c.changes, func(a, b Change) int { return strings.Compare(fmt.Sprint(b.Breaking), fmt.Sprint(a.Breaking)) })
	return c.changes
}

type comparison struct {
	changes []Change
	output  bool // what may come back must not widen; what may be sent must not narrow
	visits  int
}

func (c *comparison) add(happened, breaking bool, format string, args ...any) {
	if change := (Change{fmt.Sprintf(format, args...), breaking}); happened && !slices.Contains(c.changes, change) {
		c.changes = append(c.changes, change)
	}
}

func (c *comparison) narrows(happened bool, format string, args ...any) {
	c.add(happened, !c.output, format, args...)
}

func (c *comparison) widens(happened bool, format string, args ...any) {
	c.add(happened, c.output, format, args...)
}

func (c *comparison) schemas(name string, was, is []byte) {
	if jsonval.Equal(decode(was), decode(is)) {
		return
	}
	before := len(c.changes)
	c.visits = 0
	c.walk(jsonval.Path{name}, schema.Read(decode(was)), schema.Read(decode(is)))
	c.add(len(c.changes) == before, false, "its %s schema differs in descriptions, defaults or form", name)
}

// walk goes through a bounded part of the schemas, which may recurse.
func (c *comparison) walk(path jsonval.Path, was, is *schema.Schema) {
	if c.visits++; c.visits > 20_000 || len(path) > 8 {
		return
	}
	// The partner of an alternative is one of its type that has the most in common with it.
	partner := func(n *schema.Node, among *schema.Schema) (best *schema.Node) {
		most := -1
		for _, other := range among.Options() {
			shared := len(slices.DeleteFunc(slices.Clone(n.Names), func(name string) bool { return !other.Declares(name) }))
			for _, name := range n.Names {
				if mine := n.Child(name).Options()[0].Enum; len(mine) == 1 && jsonval.Equal(mine, other.Child(name).Options()[0].Enum) {
					shared += 100
				}
			}
			if jsonval.Equal(n.Enum, other.Enum) {
				shared++
			}
			if covers(other.Type, n.Type) && shared > most {
				best, most = other, shared
			}
		}
		return best
	}
	for _, n := range was.Options() {
		if other := partner(n, is); other == nil {
			c.narrows(true, "%s cannot be %s any more", path, describe(n))
		} else {
			c.node(path, n, other, len(is.Options()) > 1 && takesAll(is, n.Enum))
		}
	}
	for _, n := range is.Options() {
		c.widens(partner(n, was) == nil, "%s can now be %s", path, describe(n))
	}
}

func takesAll(s *schema.Schema, values []any) bool {
	return !slices.ContainsFunc(values, func(v any) bool {
		return !slices.ContainsFunc(s.Options(), func(n *schema.Node) bool { return n.Fits(v) })
	})
}

func covers(wide, narrow string) bool {
	return wide == narrow || wide == "" || wide == "number" && narrow == "integer"
}

func describe(n *schema.Node) string {
	if n.Type == "" {
		return "of any type"
	}
	return "of type " + n.Type
}

// node compares two alternatives. elsewhere says that other alternatives take the old one's values.
func (c *comparison) node(path jsonval.Path, was, is *schema.Node, elsewhere bool) {
	for _, v := range was.Enum {
		c.narrows(!is.Fits(v) && !elsewhere, "%s cannot be %s any more", path, jsonval.Brief(v))
	}
	for _, v := range is.Enum {
		c.widens(!was.Fits(v), "%s can now be %s", path, jsonval.Brief(v))
	}
	c.narrows(len(was.Enum) == 0 && len(is.Enum) > 0, "%s is now one of a list of values", path)
	c.widens(len(was.Enum) > 0 && len(is.Enum) == 0, "%s is not held to a list of values any more", path)
	tighter := func(a, b *schema.Node) bool {
		return b.Min > a.Min || b.Max < a.Max || b.Min == a.Min && b.OpenMin && !a.OpenMin || b.Max == a.Max && b.OpenMax && !a.OpenMax ||
			b.MinLength > a.MinLength || b.MaxLength < a.MaxLength || b.Unique && !a.Unique || b.Closed && !a.Closed && !c.output ||
			b.Pattern != "" && b.Pattern != a.Pattern || b.Format != "" && b.Format != a.Format || b.MultipleOf != 0 && b.MultipleOf != a.MultipleOf
	}
	c.narrows(tighter(was, is), "%s has tighter limits", path)
	c.widens(tighter(is, was), "%s has looser limits", path)
	for _, name := range was.Names {
		if at := path.Child(name); !is.Declares(name) {
			c.add(true, true, "%s is gone", at)
		} else {
			c.narrows(is.Requires(name) && !was.Requires(name), "%s is now required", at)
			c.widens(was.Requires(name) && !is.Requires(name), "%s is now optional", at)
			c.walk(at, was.Child(name), is.Child(name))
		}
	}
	for _, name := range is.Names {
		required := is.Requires(name) && !c.output
		c.add(!was.Declares(name), required, "%s is new%s", path.Child(name), map[bool]string{true: ", and required"}[required])
	}
	if was.Type == "array" && is.Type == "array" {
		c.walk(path.Child("0"), was.Child("0"), is.Child("0"))
	}
}
