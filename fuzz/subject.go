package fuzz

import (
	"strings"

	"github.com/agentkit/agentkit/internal/engine/judge"
	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/json/schema"
	"github.com/agentkit/agentkit/tool"
)

// A verb is what a tool's name says that it does. It only orders the work; what
// may be called is decided by what the tool declares.
type verb int

const (
	creates verb = iota
	changes
	reads
	destroys
)

const (
	readVerbs    = "get list read search find query fetch show describe view lookup count status info stats summary tree browse peek inspect recall retrieve"
	createVerbs  = "create add new insert register write save store put post open start begin init make place book upload login mkdir remember"
	destroyVerbs = "delete remove drop clear reset purge cancel close archive destroy forget logout revoke kill stop end finish wipe move rename"
)

func verbOf(t tool.Tool) verb {
	for _, w := range safety.Words(t.Name) {
		switch w := []string{w}; {
		case t.ReadOnly || safety.OneOf(w, readVerbs):
			return reads
		case safety.OneOf(w, destroyVerbs):
			return destroys
		case safety.OneOf(w, createVerbs):
			return creates
		}
	}
	if t.ReadOnly {
		return reads
	}
	return changes
}

// A subject is a tool under test, and what has been learnt about calling it. One
// episode at a time changes it.
type subject struct {
	tool.Tool
	declared bool // it is the tool that says it is read-only, and not the user
	verb     verb
	pool     *pool
	vars     map[string]string
	filler   string // the massive text, shared

	doc       any // the input schema
	input     *schema.Schema
	validator *schema.Validator
	guard     *safety.Guard

	examples      []any
	exampleValues map[string][]any // by field
	hints         map[string][]any // by field: what the tool's refusals suggested
	known         map[candidateKey][]any

	seed   any // arguments that succeeded, or else the best guess
	works  bool
	turns  int // in the survey
	listed int // how many writes there had been at its last turn
	spent  int // cases used so far
	limit  int // of cases; 0 for the default
}

func newSubject(t tool.Tool, examples []map[string]any, vars map[string]string, p *pool) *subject {
	s := &subject{
		Tool: t, verb: verbOf(t), pool: p, vars: vars, filler: sized("walnut harbor ", massiveText),
		examples: anys(examples), exampleValues: map[string][]any{}, hints: map[string][]any{},
	}
	for _, example := range s.examples {
		s.noteValues(example)
	}
	doc, _ := jsonval.Decode(t.InputSchema)
	s.setSchema(doc)
	return s
}

func (s *subject) noteValues(example any) {
	jsonval.Walk(example, 10, func(path jsonval.Path, v any) {
		if t := jsonval.Type(v); t != "object" && t != "array" {
			s.exampleValues[path.Field()] = append(s.exampleValues[path.Field()], v)
		}
	})
}

// setSchema takes a schema as far as it goes: a broken one still guides the cases.
func (s *subject) setSchema(doc any) {
	object, _ := doc.(map[string]any)
	s.doc = jsonval.With(object, jsonval.Path{"type"}, "object")
	s.input = schema.Read(s.doc)
	s.validator, _ = schema.Compile(s.doc)
	s.guard = safety.New(s.Tool, s.input, s.examples)
	s.forget()
}

// forget drops the candidates, so that they take in what has been learnt.
func (s *subject) forget() { s.known = map[candidateKey][]any{} }

func (s *subject) root() slot { return slot{schema: s.input} }

// node returns the part of the schema that the value at path in args is meant for.
func (s *subject) node(args any, path jsonval.Path) *schema.Node {
	n := s.input.For(args)
	for i, step := range path {
		v, _ := jsonval.Get(args, path[:i+1])
		n = n.Child(step).For(v)
	}
	return n
}

// trial prepares a call, if it is safe to send.
func (s *subject) trial(args any, t tier) (trial, bool) {
	out := trial{subject: s, args: args, tier: t, step: judge.Step{Call: tool.Call{Tool: s.Name}}}
	if _, none := args.(absent); !none {
		out.step.Arguments = jsonval.Encode(args)
	}
	return out, s.guard.Allows(args)
}

func arguments(step judge.Step) any {
	v, err := jsonval.Decode(step.Arguments)
	if err != nil {
		return absent{}
	}
	return v
}

// resolved returns v about as the tool will see it.
func (s *subject) resolved(v any) any {
	if text, ok := v.(string); ok && !strings.Contains(text, "${") {
		return v
	}
	return jsonval.MapStrings(v, func(text string) any {
		text = strings.ReplaceAll(text, "${scratch}", "/scratch")
		for name, value := range s.vars {
			text = strings.ReplaceAll(text, "${"+name+"}", value)
		}
		return text
	})
}

// violations lists how arguments break the tool's schema.
func (s *subject) violations(args any) []schema.Violation {
	if _, none := args.(absent); none {
		args = map[string]any{}
	}
	if _, ok := args.(map[string]any); !ok {
		return []schema.Violation{{Keyword: "type"}}
	}
	return s.validator.Check(s.resolved(args))
}
