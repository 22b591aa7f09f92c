package engine

import (
	"fmt"
	"iter"
	"math/rand/v2"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/report"
)

// The default numbers of cases for one tool.
const (
	maxSingles      = 1500 // in one round
	maxCombinations = 300
	maxSeeds        = 600
	minCases        = 200
	minRandom       = 50
)

// A Source gives trials, and may learn from what they show.
type Source interface {
	Next() (trial, bool)
	Observe(trial, runner.Observation)
	// Pipelines says that several of its trials may be in flight at once.
	Pipelines() bool
	Close()
}

// A sequence is a source whose trials follow from what is known when each is asked for.
type sequence struct {
	next      func() (trial, bool)
	stop      func()
	pipelines bool
}

func newSequence(trials iter.Seq[trial], pipelines bool) *sequence {
	next, stop := iter.Pull(trials)
	return &sequence{next, stop, pipelines}
}

func (s *sequence) Next() (trial, bool)               { return s.next() }
func (s *sequence) Observe(trial, runner.Observation) {}
func (s *sequence) Pipelines() bool                   { return s.pipelines }
func (s *sequence) Close()                            { s.stop() }

func (u *unit) variationsOf(t *toolRun) *generate.Variations {
	if u.variations == nil || u.variations.Generator != t.Generator {
		u.variations = t.Variations(t.RecordKeys)
	}
	if u.variations.Truncated {
		t.skip(singleChanges, "the schema has too many places for a value, and only the first were varied")
	}
	return u.variations
}

func (t *toolRun) trial(in generate.Input) trial {
	return trial{Case: t.CaseFor(in), tool: t.Tool, input: in}
}

// generated returns up to limit of the inputs that the tool has not had. It leaves reserve
// cases of the tool's own limit to the sources that come later.
func (u *unit) generated(t *toolRun, name report.Check, inputs func() iter.Seq[generate.Input], limit, reserve int) Source {
	return newSequence(func(yield func(trial) bool) {
		n := 0
		for in := range inputs() {
			key := generate.Hash(in.Arguments)
			if t.sent[key] {
				continue
			}
			if n >= limit || !u.hasRoom(t) || t.limit > 0 && t.cases >= t.limit-reserve {
				u.noteCut(t, name)
				return
			}
			t.sent[key] = true
			n++
			if !yield(t.trial(in)) {
				return
			}
		}
	}, true)
}

// noteCut says why a tool's single changes were not all sent. Combinations never end, so
// those are no news.
func (u *unit) noteCut(t *toolRun, name report.Check) {
	switch {
	case name != singleChanges || t.isBlocked():
	case !u.calls.hasRoom(t.Name):
		t.skip(name, "max_calls left no room for all of them")
	case t.limit > 0:
		t.skip(name, fmt.Sprintf("cases is %d, which leaves no room for all of them", t.limit))
	default:
		t.skip(name, fmt.Sprintf("only the first %d of a round were sent; raise cases for more", maxSingles))
	}
}

// massiveReserve is how many of a tool's cases are kept for its massive inputs.
func (u *unit) massiveReserve(t *toolRun) int {
	if t.limit == 0 {
		return 0
	}
	n := 0
	for range u.variationsOf(t).Singles(generate.Massive, generate.Massive) {
		n++
	}
	return min(n, t.limit/10)
}

// singles gives the inputs of some tiers that differ from the working call in one place.
func (u *unit) singles(t *toolRun, from, to generate.Tier) Source {
	inputs := func() iter.Seq[generate.Input] { return u.variationsOf(t).Singles(from, to) }
	reserve := 0
	if from != generate.Massive {
		reserve = min(t.limit/10, 2)
	}
	return u.generated(t, singleChanges, inputs, max(maxSingles, t.limit), reserve)
}

// seeds gives the user's examples and the recorded calls.
func (u *unit) seeds(t *toolRun) Source {
	return u.generated(t, seeds, t.Seeds, t.seedRoom(), 0)
}

// changedSeeds gives those with one change each.
func (u *unit) changedSeeds(t *toolRun) Source {
	inputs := func() iter.Seq[generate.Input] { return u.variationsOf(t).ChangedSeeds() }
	return u.generated(t, seeds, inputs, t.seedRoom(), 0)
}

// seedRoom is how many cases a source of seeds may take.
func (t *toolRun) seedRoom() int {
	if t.limit > 0 {
		return t.limit / 4
	}
	return maxSeeds
}

// combinations gives the inputs that differ from the working call in two or three places.
func (u *unit) combinations(t *toolRun) Source {
	limit := maxCombinations
	if t.limit > 0 {
		limit = (t.limit - t.cases) / 2
	}
	inputs := func() iter.Seq[generate.Input] { return u.variationsOf(t).Combinations(u.random(t, "combinations")) }
	return u.generated(t, combinations, inputs, limit, 0)
}

// random returns choices that follow from the run's seed and the tool alone.
func (r *run) random(t *toolRun, purpose string) *rand.Rand {
	return rand.New(rand.NewPCG(uint64(r.Seed), generate.Hash([]byte(r.target.Name+"\x00"+t.Name+"\x00"+purpose))))
}

// checkCases gives the cases that the checks make for a round.
func (u *unit) checkCases(t *toolRun, round int) Source {
	return newSequence(func(yield func(trial) bool) {
		for _, ch := range t.checks {
			if ch.Cases == nil || ch.Round != round || u.turnedOff(t.Name, ch.Name) || t.Capped || t.isBlocked() {
				continue
			}
			for c := range ch.Cases(t.Subject) {
				in := generate.Input{Call: c.Last().Call, Args: generate.ArgsOf(c.Last().Call), Tier: generate.Edge}
				if !yield(trial{c, t.Tool, in, ch}) {
					return
				}
			}
		}
	}, false)
}
