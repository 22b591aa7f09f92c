package fuzz

import (
	"fmt"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/glob"
	"github.com/agentkit/agentkit/replay"
	"github.com/agentkit/agentkit/tool"
)

// Vet refuses a failure that gives a tool which writes something that the fuzzer
// would not, such as a path outside the scratch folder. A file can come from anyone.
func (o Options) Vet(f *replay.Failure, tools []tool.Tool) error {
	for i, step := range f.Steps() {
		k := slices.IndexFunc(tools, func(t tool.Tool) bool { return t.Name == step.Tool })
		if k < 0 || tools[k].ReadOnly || glob.Any(o.ReadOnly, step.Tool) {
			continue
		}
		s := newSubject(tools[k], o.Examples[step.Tool], nil, &pool{})
		// Where the schema names no arguments, the call's own names tell the paths from the rest.
		if _, lists := jsonval.Get(s.doc, jsonval.Path{"properties"}); !lists {
			doc := s.doc
			jsonval.Walk(arguments(step), 1, func(path jsonval.Path, v any) {
				steps := anys(path)
				for i, name := range path {
					if name == "0" {
						steps[i] = 0
					}
				}
				doc = require(doc, steps, jsonval.Type(v))
			})
			s.setSchema(doc)
		}
		if s.guard.Offline = o.Offline; o.Isolated {
			s.guard.Relative = safety.NotIn(o.WorkDir)
		}
		if !s.guard.Allows(arguments(step)) {
			return fmt.Errorf("call %d could make %s reach outside ${scratch}; if you trust the file, replay it with --allow-writes", i+1, step.Tool)
		}
	}
	return nil
}
