// Package expr evaluates CEL assertions about a call.
package expr

import (
	"encoding/json"
	"fmt"
	"strings"

	"cel.dev/cel-go/cel"

	"github.com/agentkit/agentkit/internal/json/jsonval"
)

// maxCost stops an expression that loops over a huge argument.
const maxCost = 1_000_000

// An Assertion is a compiled CEL expression.
type Assertion struct {
	program cel.Program
	Uses    map[string]bool // its variables
}

// Compile checks source, whose variables are args, tool, result and outcome.
func Compile(source string) (*Assertion, error) {
	env, err := cel.NewEnv(
		cel.Variable("args", cel.MapType(cel.StringType, cel.DynType)), cel.Variable("result", cel.DynType),
		cel.Variable("tool", cel.StringType), cel.Variable("outcome", cel.StringType),
		cel.CrossTypeNumericComparisons(true), cel.OptionalTypes(),
	)
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(source)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("assert, column %d: %s; it is CEL over args, tool, result and outcome, such as args.amount <= 500",
			first.Location.Column()+1, strings.TrimSuffix(first.Message, " (in container '')"))
	}
	if t := ast.OutputType(); t != cel.BoolType && t != cel.DynType {
		return nil, fmt.Errorf("assert gives a %s, not true or false; compare it with something", t)
	}
	a := &Assertion{Uses: map[string]bool{}}
	for _, reference := range ast.NativeRep().ReferenceMap() {
		a.Uses[reference.Name] = true
	}
	a.program, err = env.Program(ast, cel.CostLimit(maxCost))
	return a, err
}

// Eval returns why the assertion does not hold for a call, or "". One that cannot be
// evaluated does not hold.
func (a *Assertion) Eval(tool string, args any, outcome string, result []byte) string {
	vars := map[string]any{"tool": tool, "outcome": outcome}
	if a.Uses["args"] {
		if _, ok := args.(map[string]any); !ok {
			return "cannot be evaluated: the arguments are no JSON object"
		}
		vars["args"] = native(args)
	}
	if a.Uses["result"] {
		vars["result"] = native(Content(result))
	}
	value, _, err := a.program.Eval(vars)
	switch {
	case err != nil:
		return "cannot be evaluated: " + err.Error()
	case value.Value() != true:
		return "is false"
	}
	return ""
}

// Content decodes a result or an output. Text that holds a JSON object or array,
// perhaps in a code fence, counts as that.
func Content(raw []byte) any {
	v, _ := jsonval.Decode(raw)
	if text, ok := v.(string); ok {
		text = strings.TrimPrefix(strings.Trim(strings.TrimSpace(text), "`"), "json")
		if inner, err := jsonval.Decode([]byte(text)); err == nil && strings.ContainsAny(text, "{[") {
			return inner
		}
	}
	return v
}

// native gives numbers the types that CEL knows.
func native(v any) any {
	switch v := v.(type) {
	case json.Number:
		if n, err := v.Int64(); err == nil {
			return n
		}
		f, _ := v.Float64()
		return f
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = native(item)
		}
		return out
	case map[string]any:
		out := make(map[string]any, len(v))
		for key, member := range v {
			out[key] = native(member)
		}
		return out
	}
	return v
}

// NeedsEnd reports whether the assertion can be evaluated only once the call has ended.
func (a *Assertion) NeedsEnd() bool { return a.Uses["result"] || a.Uses["outcome"] }
