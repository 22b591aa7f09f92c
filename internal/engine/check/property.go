package check

import (
	"iter"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/report"
)

// userProperties checks the properties that the user has stated. The runner evaluates them
// after every call, so the cases here only add what the others lack: repetition.
var userProperties = &Check{
	Name: report.BrokenProperty, Everywhere: true, Round: 1,
	Cases: repeatedWrites, Property: onAnswer(report.BrokenProperty).Property,
}

// repeatedWrites makes accepted calls several times in a row. Many rules are about a total,
// a limit or a thing that may happen only once.
func repeatedWrites(s *Subject) iter.Seq[runner.Case] {
	const maxCalls, repeats = 30, 6
	return func(yield func(runner.Case) bool) {
		if !s.HasProperties || !mayWrite(s.Tool) {
			return
		}
		for _, in := range s.Accepted[:min(len(s.Accepted), maxCalls)] {
			if s.Valid(in.Args) && !yield(runner.Case{Setup: s.Setup, Steps: slices.Repeat(s.Steps(in.Args), repeats)}) {
				return
			}
		}
	}
}
