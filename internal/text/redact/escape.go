package redact

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// maxNesting is how many escapings may lie on top of each other, as in the repr of
	// a JSON text that holds a URL.
	maxNesting = 3
	// escapeLeads are the characters that an escape starts with.
	escapeLeads = `\%&+`
	// longestEscape is the most bytes that one character takes, escaped once.
	longestEscape = len(`\xf0\x9f\x98\x80`)
)

// namedEscapes are those that do not follow from a character's number.
var namedEscapes = map[rune][]string{
	'\n': {`\n`}, '\r': {`\r`}, '\t': {`\t`}, '\b': {`\b`}, '\f': {`\f`}, ' ': {"+"},
	'"': {"&quot;"}, '\'': {"&apos;", "&#039;"}, '&': {"&amp;"}, '<': {"&lt;"}, '>': {"&gt;"},
}

// isPlain reports whether no common format escapes c.
func isPlain(c rune) bool {
	return c < utf8.RuneSelf && (isAlnum(byte(c)) || strings.ContainsRune("-_.", c))
}

// escapes lists how JSON, string literals, URLs and HTML write c.
func escapes(c rune) []string {
	if c < utf8.RuneSelf {
		return asciiEscapes()[c]
	}
	both := slices.Concat(listEscapes(unicode.ToLower(c)), listEscapes(unicode.ToUpper(c)))
	slices.Sort(both)
	return slices.Compact(both)
}

var asciiEscapes = sync.OnceValue(func() (table [utf8.RuneSelf][]string) {
	for c := range table {
		table[c] = listEscapes(rune(c))
	}
	return table
})

func listEscapes(c rune) []string {
	var inJSON, inURL, inBytes []byte
	for _, unit := range utf16.AppendRune(nil, c) {
		inJSON = fmt.Appendf(inJSON, `\u%04x`, unit)
	}
	for _, b := range utf8.AppendRune(nil, c) {
		inURL = fmt.Appendf(inURL, `%%%02x`, b)
		inBytes = fmt.Appendf(inBytes, `\x%02x`, b)
	}
	all := []string{string(inJSON), string(inURL), string(inBytes), fmt.Sprintf("&#%d;", c), fmt.Sprintf("&#x%x;", c)}
	switch {
	case c < utf8.RuneSelf:
		all = append(all, `\`+string(c))
	case c <= unicode.MaxLatin1:
		all = append(all, fmt.Sprintf(`\x%02x`, c))
	case utf16.RuneLen(c) == 2:
		all = append(all, fmt.Sprintf(`\U%08x`, c))
	}
	return append(all, namedEscapes[c]...)
}

// follow reads want from text[start:], in any letter case and with up to nesting layers
// of escapes. It returns how many bytes of want it could read, and each place in text
// where they may end, in order.
func follow(text string, start int, want string, nesting int) (read int, ends []int) {
	return followFrom(text, []int{start}, want, nesting)
}

func followFrom(text string, starts []int, want string, nesting int) (read int, ends []int) {
	ends = starts
	for read < len(want) {
		c, size := utf8.DecodeRuneInString(want[read:])
		var next []int
		for _, at := range ends {
			next = appendEnds(next, text, at, c, nesting)
		}
		if next == nil {
			break
		}
		slices.Sort(next)
		read, ends = read+size, slices.Compact(next)
	}
	return read, ends
}

// appendEnds adds each place where c, as written at text[at:], ends.
func appendEnds(ends []int, text string, at int, c rune, nesting int) []int {
	found, size := utf8.DecodeRuneInString(text[at:])
	if size > 0 && unicode.ToLower(found) == unicode.ToLower(c) {
		ends = append(ends, at+size)
	}
	if nesting == 0 || isPlain(c) || !strings.ContainsRune(escapeLeads, found) {
		return ends
	}
	for _, lead := range escapeLeads {
		afterLead := appendEnds(nil, text, at, lead, nesting-1)
		if afterLead == nil {
			continue
		}
		for _, escape := range escapes(c) {
			if rune(escape[0]) != lead {
				continue
			}
			read, more := followFrom(text, afterLead, escape[1:], nesting-1)
			if read == len(escape)-1 {
				ends = append(ends, more...)
			}
		}
	}
	return ends
}
