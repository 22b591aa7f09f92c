// Package shrink makes a failing case smaller while it still fails. It knows no check.
// It is bounded by counts, not by the clock, so that its result is the same on every machine.
package shrink

import (
	"slices"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/model"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/tool"
)

// maxTries bounds the cases that are tried for one.
const maxTries = 250

// A Shrinker holds what shrinking needs to know.
type Shrinker struct {
	// Fails reports whether a smaller case still shows the same fault.
	Fails func(runner.Case) bool
	// Generator returns the generator of a tool, which knows its working call and what is safe.
	Generator func(tool string) *generate.Generator
	// DropSteps allows the steps under test to be dropped too, all but one.
	DropSteps bool
	// KeepSizes leaves long texts, long lists and large numbers as they are.
	KeepSizes bool

	c     runner.Case
	tries int
}

// Shrink returns the smallest failing case that it finds: first with the fewest calls and
// reads, then with the least in each call.
func (s Shrinker) Shrink(c runner.Case) runner.Case {
	s.c = c
	s.dropCalls()
	s.c.Reads = drop(s.c.Reads, 0, func(reads []tool.Call) bool { return s.try(func(c *runner.Case) { c.Reads = reads }) })
	for i := range slices.Backward(s.c.Steps) {
		s.shrinkArguments(false, i)
	}
	for i := range slices.Backward(s.c.Setup) {
		s.shrinkArguments(true, i)
	}
	return s.c
}

// try takes an edit of the case if it still fails.
func (s *Shrinker) try(edit func(*runner.Case)) bool {
	smaller := s.c
	edit(&smaller)
	s.tries++
	if s.tries > maxTries || !s.Fails(smaller) {
		return false
	}
	s.c = smaller
	return true
}

func (s *Shrinker) dropCalls() {
	withSetup := func(setup []runner.Step) bool {
		return len(setup) < len(s.c.Setup) && s.try(func(c *runner.Case) { c.Setup = setup })
	}
	// The likeliest first: no setup, only the calls that give ids, only the first call.
	needed := model.Needed(s.c.Setup, s.c.Calls()[len(s.c.Setup):]...)
	if !withSetup(nil) && (len(needed) == 0 || !withSetup(needed)) && len(s.c.Setup) > 2 {
		withSetup(s.c.Setup[:1])
	}
	if s.DropSteps {
		drop(s.c.Steps, 1, func(steps []runner.Step) bool {
			steps[0].Parallel = false
			return s.try(func(c *runner.Case) { c.Steps = steps })
		})
	}
	drop(s.c.Setup, 1, withSetup)
}

// drop takes ever smaller parts out of a list while fails holds, and leaves at least keep items.
func drop[T any](list []T, keep int, fails func([]T) bool) []T {
	for size := (len(list) + 1) / 2; size > 0; size /= 2 {
		for from := 0; from < len(list); {
			shorter := slices.Concat(list[:from], list[min(from+size, len(list)):])
			if len(shorter) >= keep && fails(shorter) {
				list = shorter
			} else {
				from += size
			}
		}
		if size == 3 {
			size++ // so that pairs are tried too
		}
	}
	return list
}
