package generate

import (
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/tool"
)

// Fill makes the values with which a willing user would fill in a form: the likeliest
// for each field, and yes to each question. ok is false if no safe values fit the schema.
func Fill(schema []byte) (values any, ok bool) {
	g := New(tool.Tool{InputSchema: schema}, nil, Surroundings{Pool: &Pool{}, Exposed: true})
	for _, withOptional := range []bool{true, false} {
		b := builder{Generator: g, optional: func(string) bool { return withOptional }}
		values = g.agreeing(b.value(g.root()))
		_, safe := g.Input(values, Ordinary)
		if safe && g.Valid(values) {
			return values, true
		}
	}
	return nil, false
}

// agreeing sets each flag that may be true.
func (g *Generator) agreeing(values any) any {
	fields, _ := values.(map[string]any)
	for name, value := range fields {
		path := jsonval.Path{name}
		if value == false && g.Node(fields, path).Fits(true) {
			values = jsonval.With(values, path, true)
		}
	}
	return values
}
