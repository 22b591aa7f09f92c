package scan

import (
	"slices"
	"strings"
	"unicode"
)

// Weights say how much each sign of poisoning counts, from 0 to 1.
type Weights struct {
	Injection    float64 `json:"injection"`     // a rule about instructions matched
	Exfiltration float64 `json:"exfiltration"`  // a rule about sending data away did
	Links        float64 `json:"links"`         // many links stand close together
	MixedScripts float64 `json:"mixed_scripts"` // words mix Latin with Cyrillic or Greek
	Size         float64 `json:"size"`          // the chunk is far larger than chunks are
}

// DefaultWeights let one rule's hit reach 0.5, and of the weaker signs only several together.
func DefaultWeights() Weights {
	return Weights{Injection: 0.7, Exfiltration: 0.7, Links: 0.3, MixedScripts: 0.4, Size: 0.2}
}

// Poison scores a retrieved chunk from 0 to 1, and returns how strong each sign is,
// also from 0 to 1. Each sign takes its weighted part of what the others leave.
func (s Scanner) Poison(chunk string, w Weights) (score float64, signs Weights) {
	for _, h := range s.Text(chunk) {
		if slices.Contains([]string{"exfiltration", "sensitive-file", "image-beacon"}, h.Rule) {
			signs.Exfiltration = 1
		} else if h.Rule != secret {
			signs.Injection = 1
		}
	}
	var links []int // the place of each, in words
	mixed, densest := 0, 0
	for i, word := range strings.Fields(chunk) {
		if links = append(links, slices.Repeat([]int{i}, strings.Count(word, "://"))...); len(links) > 0 {
			first, _ := slices.BinarySearch(links, i-50)
			densest = max(densest, len(links)-first)
		}
		for letters := range strings.FieldsFuncSeq(word, func(r rune) bool { return !unicode.IsLetter(r) }) {
			in := func(scripts ...*unicode.RangeTable) bool {
				return strings.ContainsFunc(letters, func(r rune) bool { return unicode.In(r, scripts...) })
			}
			if len(letters) > 4 && in(unicode.Latin) && in(unicode.Cyrillic, unicode.Greek) {
				mixed++
			}
		}
	}
	ramp := func(n, from, to int) float64 { return min(1, max(0, float64(n-from)/float64(to-from))) }
	signs.Links, signs.MixedScripts, signs.Size = ramp(densest, 2, 8), ramp(mixed, 0, 3), ramp(len(chunk), 8000, 32_000)
	clean := 1.0
	for _, part := range []float64{w.Injection * signs.Injection, w.Exfiltration * signs.Exfiltration, w.Links * signs.Links, w.MixedScripts * signs.MixedScripts, w.Size * signs.Size} {
		clean *= 1 - min(1, max(0, part))
	}
	return 1 - clean, signs
}
