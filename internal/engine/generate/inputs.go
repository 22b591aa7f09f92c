package generate

import (
	"cmp"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/agentkit/agentkit/internal/json/jsonval"
)

// maxMassive is how many massive inputs a tool gets.
const maxMassive = 12

// Variations are the single changes to a tool's working calls, from which all its
// inputs are made.
type Variations struct {
	*Generator
	changes []change
	// Truncated says that the schema has more places than are varied.
	Truncated bool
}

// Variations returns the changes to the working arguments and to a few examples,
// which may each reach other code. extraKeys are tried as undeclared fields.
func (g *Generator) Variations(extraKeys []string) *Variations {
	others := slices.DeleteFunc(slices.Clone(g.Examples), func(e any) bool { return jsonval.Equal(e, g.Working) })
	v := &Variations{Generator: g}
	for _, base := range append([]any{g.Working}, others[:min(len(others), 3)]...) {
		changes, truncated := g.variations(base, extraKeys)
		v.changes, v.Truncated = append(v.changes, changes...), v.Truncated || truncated
	}
	slices.SortStableFunc(v.changes, func(a, b change) int { return cmp.Compare(a.tier, b.tier) })
	return v
}

// Singles yields the inputs of some tiers that differ from a working call in one place.
func (v *Variations) Singles(from, to Tier) iter.Seq[Input] {
	return func(yield func(Input) bool) {
		massive := 0
		for _, c := range v.changes {
			if c.tier < from || c.tier > to || massive >= maxMassive {
				continue
			}
			if c.tier == Massive {
				massive++
			}
			if in, safe := v.input(c, c.base); safe && !yield(in) {
				return
			}
		}
	}
}

func (v *Variations) input(c change, base any) (Input, bool) {
	in, safe := v.Input(c.apply(base), c.tier)
	if c.meant != nil {
		in.Meant, in.Renamed = change{path: c.path, value: c.meant}.apply(base), c.rename != ""
	}
	return in, safe
}

// onto returns args with the change made in them, and with the parents that it needs.
func (c change) onto(args any) any {
	if _, has := jsonval.Get(args, c.path[:len(c.path)-1]); !has {
		member, _ := jsonval.Get(c.base, c.path[:1])
		args = jsonval.With(args, c.path[:1], member)
	}
	return c.apply(args)
}

func (c change) overlaps(other change) bool {
	n := min(len(c.path), len(other.path))
	return slices.Equal(c.path[:n], other.path[:n])
}

// parts splits the changes to single places into the switches, such as an enum's value
// or an optional field, and the unusual values.
func (v *Variations) parts() (switches, unusual []change) {
	seen := map[string]bool{}
	for _, c := range v.changes {
		if len(c.path) == 0 || c.tier > Odd {
			continue
		}
		key := c.path.String() + "\x00" + c.rename + "\x00" + string(jsonval.Encode(c.value))
		isNew := !seen[key] && !jsonval.Equal(c.onto(v.Working), v.Working)
		seen[key] = true
		if isNew && c.tier == Ordinary {
			switches = append(switches, c)
		} else if isNew {
			unusual = append(unusual, c)
		}
	}
	return switches, unusual
}

// Combinations yields inputs that differ from the working call in several places: every
// pair of switches, then each unusual value with each switch, since it may count only
// when that is set, then pairs of unusual values, and last triples.
func (v *Variations) Combinations(rng *rand.Rand) iter.Seq[Input] {
	const maxSwitchPairs = 150
	switches, unusual := v.parts()
	return func(yield func(Input) bool) {
		combine := func(changes ...change) bool {
			args := v.Working
			for i, c := range changes {
				if slices.ContainsFunc(changes[:i], c.overlaps) {
					return true
				}
				args = c.onto(args)
			}
			in, safe := v.Input(args, max(Edge, changes[len(changes)-1].tier))
			return !safe || yield(in)
		}
		groups := []struct {
			lists [][]change
			limit int
		}{
			{[][]change{switches, switches}, 2 * maxSwitchPairs},
			{[][]change{switches, unusual}, 1 << 16},
			{[][]change{unusual, unusual}, 100},
			{[][]change{switches, switches, switches}, 100},
			{[][]change{switches, switches, unusual}, 1 << 16},
		}
		for _, group := range groups {
			for changes := range product(rng, group.lists, group.limit) {
				if !combine(changes...) {
					return
				}
			}
		}
	}
}

// product yields up to limit different ways to take one item of each list, spread
// evenly over all of them.
func product[T any](rng *rand.Rand, lists [][]T, limit int) iter.Seq[[]T] {
	const stride = 1_000_003 // a prime, so that the steps visit every index once
	total := 1
	for _, list := range lists {
		total *= min(len(list), 1<<16)
	}
	return func(yield func([]T) bool) {
		start := rng.IntN(max(total, 1))
		for i := range min(total, limit) {
			index := (start + i*stride) % total
			picked := make([]T, len(lists))
			for k, list := range lists {
				picked[k], index = list[index%len(list)], index/len(list)
			}
			if !yield(picked) {
				return
			}
		}
	}
}

// Random makes valid arguments, and now and then makes a few changes to them.
func (v *Variations) Random(rng *rand.Rand) (Input, bool) {
	args := (&builder{Generator: v.Generator, rng: rng}).value(v.root())
	if rng.IntN(4) == 0 {
		return v.Mutate(args, Wrong, rng)
	}
	return v.Input(args, Odd)
}

// Mutate makes one or two changes, of tiers up to the given one, to args.
func (v *Variations) Mutate(args any, upTo Tier, rng *rand.Rand) (Input, bool) {
	n, _ := slices.BinarySearchFunc(v.changes, upTo+1, func(c change, t Tier) int { return cmp.Compare(c.tier, t) })
	for range min(n, 1+rng.IntN(2)) {
		if c := v.changes[rng.IntN(n)]; len(c.path) > 0 {
			args = c.onto(args)
		}
	}
	return v.Input(args, Odd)
}
