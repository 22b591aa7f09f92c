package generate

import (
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
)

// Trustworthy reports whether arguments that a model once sent somewhere else can
// be sent here. Nobody chose them for this machine.
func (g *Generator) Trustworthy(args any) bool {
	safe := g.guard.Allows(args)
	jsonval.Walk(args, 1000, func(_ jsonval.Path, v any) {
		if text, ok := v.(string); ok && !g.ReadOnly {
			leadsOutside := strings.HasPrefix(text, "/") || strings.HasPrefix(text, "~") || strings.Contains(text, "../")
			safe = safe && !leadsOutside && !harmful().MatchString(text)
		}
	})
	return safe
}

// Adopt takes recorded arguments as further examples.
func (g *Generator) Adopt(recorded []map[string]any) {
	for _, args := range recorded {
		if g.Trustworthy(args) {
			g.addExample(args)
		}
	}
}

// CouldHaveSent reports whether arguments from a failure file are as safe as generated
// ones. offline lets any remote address pass, and isolated any relative path that
// names nothing where the tool runs.
func (g *Generator) CouldHaveSent(args any, offline, isolated bool) bool {
	// Where the schema names no arguments, the call's own names tell the paths from the rest.
	if _, lists := jsonval.Get(g.doc, jsonval.Path{"properties"}); !lists {
		doc := g.doc
		jsonval.Walk(args, 1, func(path jsonval.Path, v any) {
			steps := anys(path)
			for i, name := range path {
				if name == "0" {
					steps[i] = 0
				}
			}
			doc = require(doc, steps, jsonval.Type(v))
		})
		g.setSchema(doc)
	}
	g.guard.Offline = offline
	if isolated || g.around.Protected {
		g.guard.Relative = g.mayBeRelative()
	}
	return g.guard.Allows(args)
}
