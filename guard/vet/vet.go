// Package vet checks a tool call's arguments against their JSON Schema, and words
// the refusal so that a model can correct the call.
package vet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/json/schema"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/internal/text/nearest"
)

// A Schema is ready to check values. It is safe for concurrent use.
type Schema struct {
	validator *schema.Validator
	view      *schema.Schema
}

// New compiles a JSON Schema. It never fetches another document.
func New(source []byte) (*Schema, error) {
	doc, err := jsonval.Decode(source)
	if err != nil {
		return nil, fmt.Errorf("the schema is not valid JSON: %w", err)
	}
	if t := jsonval.Type(doc); t != "object" && t != "boolean" {
		return nil, errors.New("the schema is invalid: it must be a JSON object")
	}
	validator, err := schema.Compile(doc)
	if err != nil {
		return nil, fmt.Errorf("the schema is invalid: %w", err)
	}
	return &Schema{validator, schema.Read(doc)}, nil
}

// A Problem is one thing that is wrong with a value.
type Problem struct {
	Path    string `json:"path"` // as in items[0].sku; "" for the whole value
	Message string `json:"message"`
	Send    string `json:"send,omitempty"` // what would be right there
}

func (p Problem) String() string {
	text := strings.TrimPrefix(p.Path+": "+p.Message, ": ")
	if p.Send != "" {
		text += ". Send " + p.Send
	}
	return text + "."
}

// An Error lists what is wrong with arguments.
type Error struct {
	Problems []Problem `json:"problems"`
}

func (e *Error) Error() string { return "the arguments are not valid: " + e.Problems[0].String() }

// List has a line for each of the first ten problems.
func (e *Error) List() string {
	const most = 10
	var b strings.Builder
	for _, p := range e.Problems[:min(len(e.Problems), most)] {
		b.WriteString("- " + p.String() + "\n")
	}
	if len(e.Problems) > most {
		fmt.Fprintf(&b, "- and %d more.\n", len(e.Problems)-most)
	}
	return b.String()
}

// Hint is the text to give the model as the tool's result.
func (e *Error) Hint() string {
	return "The arguments are not valid:\n" + e.List() + "Correct them, and call the tool again."
}

// Check returns an [*Error] if the arguments, which are JSON, do not fit. No arguments mean {}.
func (s *Schema) Check(arguments []byte) error {
	if len(bytes.TrimSpace(arguments)) == 0 {
		arguments = []byte("{}")
	}
	value, err := jsonval.Decode(arguments)
	if err != nil {
		return &Error{[]Problem{{Message: fmt.Sprintf("this is not valid JSON (%.200s)", err), Send: "one complete JSON value"}}}
	}
	var e Error
	seen := map[string]bool{}
	for _, v := range s.validator.Check(value) {
		if path := inert.Cut(v.Path.String(), 200); !seen[path] && len(e.Problems) < 100 {
			seen[path], e.Problems = true, append(e.Problems, s.explain(value, v, path))
		}
	}
	if e.Problems == nil {
		return nil
	}
	return &e
}

func (s *Schema) explain(value any, v schema.Violation, path string) Problem {
	p := Problem{Path: path, Message: inert.Cut(v.Message, 300)}
	at, parent := s.view, s.view.For(value)
	for i, step := range v.Path {
		above, _ := jsonval.Get(value, v.Path[:i])
		parent = at.For(above)
		at = parent.Child(step)
	}
	if v.Keyword == "additionalProperties" {
		p.Send = "only " + inert.Cut(cmp.Or(strings.Join(parent.Names, ", "), "{}"), 300)
		if near := nearest.Name(v.Path.Name(), parent.Names); near != "" {
			p.Send = near + " in its place"
		}
		return p
	}
	var options []string
	for _, n := range at.Options() {
		if text := describe(n); text != "" && !slices.Contains(options, text) {
			options = append(options, text)
		}
	}
	p.Send = inert.Cut(strings.Join(options, ", or "), 400)
	if sent, _ := jsonval.Get(value, v.Path); v.Keyword == "type" && len(v.Path) > 0 && p.Send != "" {
		text, isText := sent.(string)
		if inner, err := jsonval.Decode([]byte(text)); isText && err == nil && at.For(inner).Fits(inner) {
			p.Send += ", and not as a string"
		} else if sent == nil && parent.Type == "object" && !parent.Requires(v.Path.Name()) {
			p.Send += ", or leave it out"
		}
	}
	return p
}

// describe says in words what fits n.
func describe(n *schema.Node) string {
	if len(n.Enum) > 0 {
		var values []string
		for _, v := range n.Enum[:min(len(n.Enum), 20)] {
			values = append(values, jsonval.Brief(v))
		}
		return strings.TrimPrefix("one of "+strings.Join(values, ", "), map[bool]string{true: "one of "}[len(values) == 1])
	}
	text := map[string]string{"string": "a string", "number": "a number", "integer": "a whole number", "boolean": "true or false", "array": "an array", "object": "an object", "null": "null"}[n.Type]
	add := func(applies bool, format string, args ...any) {
		if applies {
			text += fmt.Sprintf(format, args...)
		}
	}
	unit := map[string]string{"string": "character", "array": "item"}[n.Type]
	numeric := n.Type == "number" || n.Type == "integer"
	add(numeric && math.Abs(n.Min) < 1<<53-1, ", %s %g", map[bool]string{false: "at least", true: "above"}[n.OpenMin], n.Min)
	add(numeric && math.Abs(n.Max) < 1<<53-1, ", %s %g", map[bool]string{false: "at most", true: "under"}[n.OpenMax], n.Max)
	add(unit != "" && n.MinLength > 0, ", of at least %s", inert.Count(n.MinLength, unit))
	add(unit != "" && n.MaxLength < math.MaxInt32, ", of at most %s", inert.Count(n.MaxLength, unit))
	add(n.Type == "string" && n.Format != "", " in the format %s", n.Format)
	add(n.Type == "string" && n.Pattern != "", " that matches %s", n.Pattern)
	add(n.Type == "object" && len(n.Required) > 0, " with %s", strings.Join(n.Required, ", "))
	return text
}
