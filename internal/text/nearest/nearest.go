// Package nearest finds the name that a mistyped word was meant to be, for
// "did you mean" messages.
package nearest

import (
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// Name returns the known name nearest to word, or "" if none is near enough to
// be a likely slip. Case, underscores and hyphens do not count, and the first
// of two equally near names wins.
func Name(word string, known []string) string {
	typed := fold(word)
	best, least := "", 0
	for _, name := range known {
		meant := fold(name)
		allowed := min(max(len(typed), len(meant))/3, 3)
		if max(len(typed)-len(meant), len(meant)-len(typed)) > allowed {
			continue
		}
		if d := distance(typed, meant); d <= allowed && (best == "" || d < least) {
			best, least = name, d
		}
	}
	return best
}

// distance is the edit distance, except that one pair of swapped neighbours
// costs 1: at 2, the commonest slip would put a short word out of reach.
func distance(a, b []rune) int {
	for i := 0; i+1 < len(a); i++ {
		if len(a) == len(b) && a[i] != b[i] {
			if a[i] == b[i+1] && a[i+1] == b[i] && string(a[i+2:]) == string(b[i+2:]) {
				return 1
			}
			break
		}
	}
	return levenshtein.ComputeDistance(string(a), string(b))
}

func fold(name string) []rune {
	return []rune(strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return unicode.ToLower(r)
	}, name))
}
