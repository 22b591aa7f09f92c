package fuzz

import (
	"encoding/json"
	"hash/fnv"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/judge"
	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/json/schema"
)

const (
	defaultCases  = 200
	maxSystematic = 1500 // unless more cases are asked for
	minRandom     = 50
)

// A trial is one call to try.
type trial struct {
	*subject
	args       any // may be absent
	tier       tier
	systematic bool
	follows    bool // it only looks at what another tool has done
	retried    bool
	hasty      bool // it has been waited for in full once
	step       judge.Step
	slip       *slip // if it is a near miss
	garbled    bool  // its answer has garbage in it
}

// seeded returns a source for choices that are the same whatever the run's seed.
func seeded(n int) *rand.Rand { return rand.New(rand.NewPCG(1, uint64(n))) }

func hash(data []byte) uint64 {
	h := fnv.New64a()
	_, _ = h.Write(data)
	return h.Sum64()
}

// cases yields up to budget calls, or the default number if budget is negative:
// the single changes to the seed, then random combinations, then the massive ones.
// They follow from the run's seed and the tool alone.
func (s *subject) cases(seed int64, target string, budget int) iter.Seq[trial] {
	return func(yield func(trial) bool) {
		var changes []change
		for _, base := range s.bases() {
			changes = append(changes, s.variations(base)...)
		}
		slices.SortStableFunc(changes, func(a, b change) int { return int(a.tier - b.tier) })
		seen := map[uint64]bool{hash(jsonval.Encode(s.seed)): true}
		var small, large []trial
		for _, c := range changes {
			if len(small) >= max(budget, maxSystematic) && c.tier < massive || len(large) >= 12 {
				continue
			}
			t, ok := s.trial(c.apply(c.base), c.tier)
			if key := hash(t.step.Arguments); ok && !seen[key] {
				if c.meant != nil {
					t.slip = &slip{c.path, c.meant}
				}
				if seen[key], t.systematic = true, true; c.tier == massive {
					large = append(large, t)
				} else {
					small = append(small, t)
				}
			}
		}
		asked := budget >= 0
		if !asked {
			budget = max(defaultCases-s.spent, len(small)+len(large)+minRandom)
		}
		large = large[:min(len(large), max(budget/10, budget-len(small)))]
		small = small[:min(len(small), budget-len(large))]
		for _, t := range small {
			if !yield(t) {
				return
			}
		}

		changes = slices.DeleteFunc(changes, func(c change) bool { return c.tier == massive || len(c.path) == 0 })
		rng := rand.New(rand.NewPCG(uint64(seed), hash([]byte(target+"\x00"+s.Name))))
		for left, wasted := budget-len(small)-len(large), 0; left > 0 && wasted < 50; {
			t, ok := s.trial(s.random(rng, changes), odd)
			// A tool with few inputs gets some repeats, for the faults that come and go.
			if key := hash(t.step.Arguments); ok && (asked || !seen[key]) {
				wasted = 0
				if !asked {
					seen[key] = true
				}
			} else if wasted++; !ok || wasted > 20 {
				continue
			}
			if left--; !yield(t) {
				return
			}
		}
		for _, t := range large {
			if !yield(t) {
				return
			}
		}
	}
}

// bases are the calls to vary: the seed, and a few of the user's examples, which
// may each reach other code.
func (s *subject) bases() []any {
	others := slices.DeleteFunc(slices.Clone(s.examples), func(e any) bool { return jsonval.Equal(e, s.seed) })
	return append([]any{s.seed}, others[:min(len(others), 3)]...)
}

// random makes valid arguments, and now and then applies a few changes to them.
func (s *subject) random(rng *rand.Rand, changes []change) any {
	args := (&builder{subject: s, rng: rng}).value(s.root())
	if len(changes) > 0 && rng.IntN(4) == 0 {
		for range 1 + rng.IntN(2) {
			args = changes[rng.IntN(len(changes))].apply(args)
		}
	}
	return args
}

// randomScalar draws a value that fits n and is none of its usual ones.
func (s *subject) randomScalar(sl slot, n *schema.Node, rng *rand.Rand) (v any, ok bool) {
	switch {
	case sl.role != safety.Plain || len(n.Enum) > 0 || n.Format != "" && n.Type == "string":
		return nil, false
	case n.Type == "integer" || n.Type == "number":
		v = randomNumber(n, rng)
	case n.Pattern != "":
		return n.Matching(rng)
	case rng.IntN(2) == 0:
		v = oddText[rng.IntN(len(oddText))]
	default:
		parts := make([]string, rng.IntN(4))
		for i := range parts {
			if parts[i] = words[rng.IntN(len(words))]; rng.IntN(4) == 0 {
				parts[i] = oddText[rng.IntN(len(oddText)-2)]
			}
		}
		v = strings.Join(parts, []string{" ", "", "-", ", ", "\n"}[rng.IntN(5)])
	}
	return v, n.Fits(v)
}

func randomNumber(n *schema.Node, rng *rand.Rand) json.Number {
	if rng.IntN(3) == 0 {
		return oddIntegers[rng.IntN(7)]
	}
	span := math.Pow(10, float64(1+rng.IntN(3)))
	low := max(n.Min, min(n.Max-span, -span/4))
	f := low + rng.Float64()*(min(n.Max, low+span)-low)
	switch {
	case n.MultipleOf > 0:
		f = math.Round(f/n.MultipleOf) * n.MultipleOf
	case n.Type == "integer" || rng.IntN(2) == 0:
		f = math.Round(f)
	default:
		f = math.Round(f*100) / 100
	}
	return append(finite(f), "0")[0]
}
