package generate

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/json/schema"
)

// seeded returns a source for choices that are the same whatever the run's seed.
func seeded(n int) *rand.Rand { return rand.New(rand.NewPCG(1, uint64(n))) }

// randomScalar draws a value that fits n and is none of its usual ones.
func (g *Generator) randomScalar(sl slot, n *schema.Node, rng *rand.Rand) (v any, ok bool) {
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
			if parts[i] = plainWords[rng.IntN(len(plainWords))]; rng.IntN(4) == 0 {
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
