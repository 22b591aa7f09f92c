package check

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/model"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// readOnlyChangesNothing checks the hint that a tool only reads.
var readOnlyChangesNothing = &Check{
	Name: report.WrongHint, Expect: "no-change", Applies: func(t *model.Tool) bool { return t.Declared },
	Needs: func(m *model.Model, t *model.Tool) string {
		if t.Capped || !m.Resets {
			return needsState(m, t)
		}
		return ""
	},
	Round: WhenRestless, Cases: ordinaryReads, Property: changedAgainstHint,
}

// WhenRestless is the round of the cases that are made only if the state has changed
// while nothing but reads were made.
const WhenRestless = -1

func ordinaryReads(s *Subject) iter.Seq[runner.Case] {
	const maxCalls = 12
	return func(yield func(runner.Case) bool) {
		others := slices.DeleteFunc(slices.Clone(s.Model.Observers), func(read tool.Call) bool { return read.Tool == s.Name })
		all := []any{s.Working}
		for _, in := range s.Accepted {
			if in.Tier == generate.Ordinary && len(all) < maxCalls {
				all = append(all, in.Args)
			}
		}
		for _, args := range all {
			c := s.Case(args)
			c.Stateful, c.Reads, c.Cause = true, others, "read-only"
			if !yield(c) {
				return
			}
		}
	}
}

// idempotentChangesNothing checks the hint that a repeated call changes nothing more.
var idempotentChangesNothing = &Check{
	Name: report.WrongHint, Expect: "no-change", Needs: needsState,
	Applies: func(t *model.Tool) bool { return t.Idempotent && mayWrite(t) },
	Cases:   repeatedCall, Property: changedAgainstHint,
}

const idempotent = "idempotent"

func repeatedCall(s *Subject) iter.Seq[runner.Case] {
	return func(yield func(runner.Case) bool) {
		for _, args := range []any{s.Working, s.Full()} {
			c := s.Case(s.Fresh(args))
			c.Cause = idempotent
			if !yield(After(c, c.Steps...)) {
				return
			}
		}
	}
}

func changedAgainstHint(c runner.Case, o runner.Observation) []Violation {
	changes := o.Changes()
	if !o.Looked || !o.Succeeded() || len(changes) == 0 {
		return nil
	}
	if state.OnlyInMemory(changes) {
		return nil // the hints are about the world, and a tool may take notes in its agent's context
	}
	if c.Cause == idempotent {
		// The first call may well change something, so the setup has to end with it.
		first := runner.Case{Steps: c.Setup}.Last()
		if first.Tool != c.Last().Tool || !bytes.Equal(first.Arguments, c.Last().Arguments) {
			return nil
		}
		return shownBy(violated(c, report.WrongHint, idempotent, "it is declared idempotent, but the same call changes the state again"), changes)
	}
	v := shownBy(violated(c, report.WrongHint, "read-only", "it is declared read-only, but it changes the state"), changes)
	// A file that nobody asked for and no read shows may be a cache.
	askedFor := strings.Contains(string(c.Last().Arguments), changes[0].View().Name)
	v[0].Warning = onlyAddsToFiles(changes) && !askedFor
	return v
}
