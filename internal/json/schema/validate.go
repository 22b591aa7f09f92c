// Package schema validates values against JSON Schema, and offers a flattened
// view of a schema from which values can be made.
package schema

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/agentkit/agentkit/internal/json/jsonval"
)

// MaxDepth is how deeply a schema's own JSON may nest.
const MaxDepth = 200

// ErrRemote marks a schema that refers to another document. It may be valid,
// but nothing is ever fetched.
var ErrRemote = errors.New("it refers to another document, which a client cannot be expected to fetch")

// A Validator checks values. The nil Validator accepts all.
type Validator struct {
	compiled *jsonschema.Schema
	branches bool // one value can meet several schemas
}

// A Violation is one way in which a value breaks a schema.
type Violation struct {
	Path    jsonval.Path // of the offending value, or of the missing one
	Keyword string
	Message string
}

func (v Violation) String() string {
	if len(v.Path) == 0 {
		return v.Message
	}
	return v.Path.String() + ": " + v.Message
}

type noLoader struct{}

func (noLoader) Load(string) (any, error) { return nil, ErrRemote }

// Compile reads a schema. One that names no dialect is taken as draft 2020-12
// or, if it is valid only there, as draft-07.
func Compile(doc any) (*Validator, error) { return compileWith(doc, func(*jsonschema.Compiler) {}) }

// CompileOutput is [Compile] for the output schema of an MCP tool. It asserts formats
// as the official clients do.
func CompileOutput(doc any) (*Validator, error) { return compileWith(doc, assertFormats) }

func compileWith(doc any, setUp func(*jsonschema.Compiler)) (*Validator, error) {
	if depth(doc) > MaxDepth {
		return nil, fmt.Errorf("it nests more than %d levels deep", MaxDepth)
	}
	v, err := compile(doc, jsonschema.Draft2020, setUp)
	if err == nil {
		return v, nil
	}
	if v, err := compile(doc, jsonschema.Draft7, setUp); err == nil {
		return v, nil
	}
	var invalid *jsonschema.SchemaValidationError
	var broken *jsonschema.ValidationError
	var remote *jsonschema.LoadURLError
	switch {
	case errors.As(err, &invalid) && errors.As(invalid.Err, &broken):
		return nil, errors.New(violations(broken)[0].String())
	case errors.As(err, &remote):
		return nil, fmt.Errorf("%w: %s", ErrRemote, strings.TrimPrefix(remote.URL, base))
	}
	return nil, errors.New(strings.ReplaceAll(err.Error(), base+"schema", ""))
}

const base = "agentkit:///"

func compile(doc any, draft *jsonschema.Draft, setUp func(*jsonschema.Compiler)) (*Validator, error) {
	c := jsonschema.NewCompiler()
	setUp(c)
	c.DefaultDraft(draft)
	c.UseLoader(noLoader{})
	c.UseRegexpEngine(func(expr string) (jsonschema.Regexp, error) { return compilePattern(expr) })
	if err := c.AddResource(base+"schema", doc); err != nil {
		return nil, err
	}
	compiled, err := c.Compile(base + "schema")
	if err != nil {
		return nil, err
	}
	return &Validator{compiled, branches(doc)}, nil
}

func depth(v any) int {
	deepest := 0
	switch v := v.(type) {
	case map[string]any:
		for _, child := range v {
			deepest = max(deepest, depth(child))
		}
	case []any:
		for _, child := range v {
			deepest = max(deepest, depth(child))
		}
	}
	return deepest + 1
}

// Valid reports whether value fits the schema.
func (v *Validator) Valid(value any) bool {
	return v == nil || v.Affords(value) && v.compiled.Validate(value) == nil
}

// Check lists how value breaks the schema, in a stable order.
func (v *Validator) Check(value any) []Violation {
	if !v.Affords(value) {
		return []Violation{{Keyword: TooCostly, Message: "cannot be checked: the schema's unions take too many steps on it"}}
	}
	var broken *jsonschema.ValidationError
	if v == nil || !errors.As(v.compiled.Validate(value), &broken) {
		return nil
	}
	return violations(broken)
}

func violations(root *jsonschema.ValidationError) []Violation {
	english := message.NewPrinter(language.English)
	var all []Violation
	var visit func(*jsonschema.ValidationError)
	visit = func(e *jsonschema.ValidationError) {
		for _, cause := range telling(e) {
			visit(cause)
		}
		if len(e.Causes) > 0 {
			return
		}
		path := jsonval.Path(e.InstanceLocation)
		switch k := e.ErrorKind.(type) {
		case *kind.Required:
			for _, name := range k.Missing {
				all = append(all, Violation{path.Child(name), "required", "is required, but missing"})
			}
		case *kind.AdditionalProperties:
			for _, name := range k.Properties {
				all = append(all, Violation{path.Child(name), "additionalProperties", "is not among the allowed properties"})
			}
		default:
			all = append(all, Violation{path, strings.Join(k.KeywordPath(), "/"), k.LocalizedString(english)})
		}
	}
	visit(root)
	slices.SortStableFunc(all, func(a, b Violation) int {
		return cmp.Or(slices.Compare(a.Path, b.Path), cmp.Compare(a.Keyword, b.Keyword))
	})
	return all
}

// telling returns the causes of an error that say what is wrong. Of a union's branches, those
// are the ones that the value comes nearest to.
func telling(e *jsonschema.ValidationError) []*jsonschema.ValidationError {
	_, isAnyOf := e.ErrorKind.(*kind.AnyOf)
	_, isOneOf := e.ErrorKind.(*kind.OneOf)
	if !isAnyOf && !isOneOf {
		return e.Causes
	}
	var nearest []*jsonschema.ValidationError
	least := math.MaxInt
	for _, branch := range e.Causes {
		d := distance(branch, len(e.InstanceLocation))
		if d < least {
			nearest, least = nil, d
		}
		if d == least {
			nearest = append(nearest, branch)
		}
	}
	return nearest
}

// distance counts how many things keep the value at some depth from fitting a branch. Another
// type, or another constant as in a tag, means that the branch was not meant at all.
func distance(e *jsonschema.ValidationError, depth int) (n int) {
	const notMeant = 1000
	switch k := e.ErrorKind.(type) {
	case *kind.Required:
		return len(k.Missing)
	case *kind.Type:
		if len(e.InstanceLocation) == depth {
			return 2 * notMeant
		}
	case *kind.Const:
		return notMeant
	}
	for _, cause := range e.Causes {
		n += distance(cause, depth)
	}
	return max(n, 1)
}
