// Package generate makes arguments for a tool from its schema, its description and
// the values that the target has shown. It makes no calls.
package generate

import (
	"hash/fnv"
	"maps"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/json/schema"
	"github.com/agentkit/agentkit/internal/target/proc"
	"github.com/agentkit/agentkit/internal/text/words"
	"github.com/agentkit/agentkit/tool"
)

// An Intent is what a tool's name or description says that it does. It only puts
// tools and guesses in order.
type Intent int

// The intents, in the order in which tools are first tried.
const (
	Reads Intent = iota
	Creates
	Changes
	Destroys
)

const (
	readVerbs    = "get list read search find query fetch show describe view lookup count status info stats summary tree browse peek inspect recall retrieve return"
	createVerbs  = "create add new insert register write save store put post open start begin init make place book upload login mkdir remember"
	destroyVerbs = "delete remove drop clear reset purge cancel close archive destroy forget logout revoke kill stop end finish wipe move rename"
)

func intentOf(t tool.Tool) Intent {
	if t.ReadOnly {
		return Reads
	}
	opening := words.Stems(t.Description[:min(len(t.Description), 40)])
	for _, w := range append(words.Split(t.Name), opening[:min(len(opening), 1)]...) {
		switch w := []string{w}; {
		case words.OneOf(w, readVerbs):
			return Reads
		case words.OneOf(w, destroyVerbs):
			return Destroys
		case words.OneOf(w, createVerbs):
			return Creates
		}
	}
	return Changes
}

// changeVerbs say that a tool changes what it is given, and does not just send or show it.
const changeVerbs = "add adjust append archive assign attach cancel change charge clear close comment complete correct decrease delete " +
	"deposit edit end increase insert link lock mark modify move pay put record refund remove rename reopen replace reset restore save " +
	"set store tag take transfer unlock update withdraw"

// SaysItChanges reports whether the tool's name or the first word of its description is a verb of change.
func (g *Generator) SaysItChanges() bool {
	opening, _, _ := strings.Cut(g.Description, " ")
	return g.Intent != Reads && words.OneOf(words.Stems(g.Name+" "+opening), changeVerbs)
}

// Surroundings are what all the generators of one target share.
type Surroundings struct {
	Pool *Pool
	Vars map[string]string // the values of ${NAME} in the user's examples
	// WorkDir is where the target resolves relative paths.
	WorkDir string
	// Protected says that stray writes are blocked, and Exposed that the target could change real files.
	Protected, Exposed bool
	// ObjectsOnly leaves out the calls whose arguments are no object.
	ObjectsOnly bool
}

// A Generator makes arguments for one tool. One goroutine uses it at a time; see
// [Generator.Clone].
type Generator struct {
	tool.Tool
	Intent Intent
	// Working is the arguments of a call that succeeded, or else the best guess.
	Working any
	// Examples are the user's own arguments, and then the recorded ones.
	Examples []any

	pool   *Pool
	vars   map[string]string
	around Surroundings

	doc       any // the input schema
	input     *schema.Schema
	validator *schema.Validator
	guard     *safety.Guard

	exampleValues map[string][]any // by field
	hints         map[string][]any // by field: what the tool's refusals suggested
	known         map[candidateKey][]any
	ends          map[levelKey]bool

	optionDepth int // below it, values have only what is required
	omitted     *omissions
}

// New returns the generator for t.
func New(t tool.Tool, examples []map[string]any, around Surroundings) *Generator {
	g := &Generator{
		Tool: t, Intent: intentOf(t), pool: around.Pool, vars: around.Vars, around: around,
		exampleValues: map[string][]any{}, hints: map[string][]any{},
		optionDepth: optionDepth, omitted: &omissions{},
	}
	for _, example := range examples {
		g.addExample(example)
	}
	doc, _ := jsonval.Decode(t.InputSchema)
	g.setSchema(doc)
	return g
}

// Clone returns a copy for another goroutine.
func (g *Generator) Clone() *Generator {
	c := *g
	c.hints = maps.Clone(g.hints)
	c.forget()
	return &c
}

func (g *Generator) addExample(example any) {
	g.Examples = append(g.Examples, example)
	jsonval.Walk(example, 10, func(path jsonval.Path, v any) {
		const maxValues = 5 // or they would crowd out all other candidates
		known := g.exampleValues[path.Field()]
		isValue := v == nil || jsonval.IsScalar(v)
		if isValue && len(known) < maxValues && !slices.Contains(known, v) {
			g.exampleValues[path.Field()] = append(known, v)
		}
	})
}

// IsExample reports whether arguments are among the examples.
func (g *Generator) IsExample(args any) bool {
	return slices.ContainsFunc(g.Examples, func(example any) bool { return jsonval.Equal(example, args) })
}

// setSchema takes a schema as far as it goes: a broken one still guides the cases.
func (g *Generator) setSchema(doc any) {
	object, _ := doc.(map[string]any)
	g.doc = jsonval.With(object, jsonval.Path{"type"}, "object")
	g.input = schema.Read(g.doc)
	g.validator, _ = schema.Compile(g.doc)
	g.guard = safety.New(g.Tool, g.input, g.Examples)
	g.guard.InScratch = strings.Contains(g.around.WorkDir, proc.Placeholder)
	g.guard.Exposed = g.around.Exposed
	g.forget()
}

// forget drops the candidates, so that they take in what has been learnt.
func (g *Generator) forget() { g.known, g.ends = map[candidateKey][]any{}, map[levelKey]bool{} }

func (g *Generator) root() slot { return slot{schema: g.input} }

func (g *Generator) builder() *builder { return &builder{Generator: g} }

// FirstGuess returns the first example, or else the likeliest arguments.
func (g *Generator) FirstGuess() any {
	if len(g.Examples) > 0 {
		return g.Examples[0]
	}
	return g.builder().value(g.root())
}

// Node returns the part of the schema that the value at path in args is meant for.
func (g *Generator) Node(args any, path jsonval.Path) *schema.Node {
	n := g.input.For(args)
	for i, step := range path {
		v, _ := jsonval.Get(args, path[:i+1])
		n = n.Child(step).For(v)
	}
	return n
}

// Role returns what the value at path in args stands for outside the tool.
func (g *Generator) Role(args any, path jsonval.Path) safety.Role { return g.slotAt(args, path).role }

func (g *Generator) slotAt(args any, path jsonval.Path) slot {
	sl := g.root()
	for i, step := range path {
		v, _ := jsonval.Get(args, path[:i])
		sl = g.child(sl, sl.schema.For(v), step)
	}
	return sl
}

// Absent is the value that leaves a field out, or the arguments altogether.
type Absent struct{}

// A Tier orders inputs, so that a small budget goes to the likeliest faults.
type Tier int

// The tiers.
const (
	Ordinary Tier = iota // what a careful model sends
	Edge                 // boundaries, and the slips that models really make
	Odd                  // unusual but plausible values
	Wrong                // other types, and values out of bounds
	Massive              // sent last, since they are slow and bloat the state
)

// An Input is one call that is safe to send.
type Input struct {
	tool.Call
	Args any // may be Absent
	Tier Tier
	// Meant, if not nil, is the arguments of which these are a near miss.
	Meant any
	// Renamed says that the near miss is a key in another case style.
	Renamed bool
}

// Input prepares a call. ok is false if it is not safe to send, or too costly to judge.
func (g *Generator) Input(args any, tier Tier) (in Input, ok bool) {
	in = Input{Call: tool.Call{Tool: g.Name}, Args: args, Tier: tier}
	if args != (Absent{}) {
		in.Arguments = jsonval.Encode(args)
	}
	return in, g.guard.Allows(args) && g.affords(args)
}

// ArgsOf returns the arguments of a call, decoded, or Absent.
func ArgsOf(call tool.Call) any {
	v, err := jsonval.Decode(call.Arguments)
	if err != nil {
		return Absent{}
	}
	return v
}

// Hash returns a number for telling inputs apart.
func Hash(data []byte) uint64 {
	h := fnv.New64a()
	_, _ = h.Write(data) // it never fails
	return h.Sum64()
}

// resolved returns v about as the tool will see it.
func (g *Generator) resolved(v any) any {
	if text, ok := v.(string); ok && !strings.Contains(text, "${") {
		return v
	}
	return jsonval.MapStrings(v, func(text string) any {
		text = strings.ReplaceAll(text, proc.Placeholder, "/scratch")
		for name, value := range g.vars {
			text = strings.ReplaceAll(text, "${"+name+"}", value)
		}
		return text
	})
}

// Violations lists how arguments break the tool's schema.
func (g *Generator) Violations(args any) []schema.Violation {
	switch args.(type) {
	case Absent:
		args = map[string]any{}
	case map[string]any:
	default:
		return []schema.Violation{{Keyword: "type"}}
	}
	return g.validator.Check(g.resolved(args))
}

// Valid reports whether the tool's schema allows the arguments.
func (g *Generator) Valid(args any) bool {
	if _, isObject := args.(map[string]any); !isObject {
		return len(g.Violations(args)) == 0
	}
	return g.validator.Valid(g.resolved(args))
}
