package schema

import (
	"net/url"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/agentkit/agentkit/internal/json/jsonval"
)

// Parts gives validators for the schemas inside one document. One goroutine uses it at a time.
type Parts struct{ compiler *jsonschema.Compiler }

// CompileParts is [Compile] for a document whose parts are wanted.
func CompileParts(doc any) (*Parts, error) {
	var p Parts
	_, err := compileWith(doc, func(c *jsonschema.Compiler) { p.compiler = c })
	if err != nil {
		return nil, err
	}
	return &p, nil
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// At returns the validator of the schema at a path in the document, or nil if none is there.
func (p *Parts) At(path jsonval.Path) *Validator {
	location := base + "schema#"
	for _, step := range path {
		location += "/" + url.PathEscape(pointerEscapes.Replace(step))
	}
	compiled, err := p.compiler.Compile(location)
	if err != nil {
		return nil
	}
	return &Validator{compiled: compiled, branches: true}
}
