// Package words splits identifiers into words, and looks words up in short lists.
package words

import (
	"slices"
	"strings"
	"unicode"
)

// Split splits an identifier of any case style into lower-case words.
func Split(name string) []string {
	var b strings.Builder
	var last rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			b.WriteByte(' ')
		}
		b.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.FieldsFunc(b.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Stems is [Split] with English plurals made singular.
func Stems(name string) []string {
	stems := Split(name)
	for i, w := range stems {
		if stem, ok := strings.CutSuffix(w, "ies"); ok {
			stems[i] = stem + "y"
		} else if len(w) > 2 && !strings.HasSuffix(w, "ss") {
			stems[i] = strings.TrimSuffix(w, "s")
		}
	}
	return stems
}

// Last returns a list of the last word alone, which says what a name stands for:
// order_id is an id.
func Last(words []string) []string { return words[max(0, len(words)-1):] }

// OneOf reports whether any of words is in the space-separated set.
func OneOf(words []string, set string) bool {
	return slices.ContainsFunc(words, func(w string) bool {
		for from := 0; w != ""; {
			i := strings.Index(set[from:], w)
			if i < 0 {
				break
			}
			start, end := from+i, from+i+len(w)
			startsWord := start == 0 || set[start-1] == ' '
			endsWord := end == len(set) || set[end] == ' '
			if startsWord && endsWord {
				return true
			}
			from = end
		}
		return false
	})
}
