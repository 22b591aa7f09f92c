package redact

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentkit/agentkit/internal/text/lazy"
)

const (
	// Shorter values turn up in ordinary text by chance.
	shortestSecret = 6
	// From this length on, a value is taken to be the secret wherever it stands.
	shortestUnique = 12
	// A line of this length may have been cut, though it has no ellipsis.
	shortestCutLine = 200
)

// A rarity says how unlikely a secret's text is to stand for anything else.
type rarity int

const (
	word   rarity = iota // such as "postgres" or "123456"
	short                // such as "hunter22"
	unique               // such as an API key
)

func rarityOf(value string) rarity {
	letters := strings.TrimFunc(value, unicode.IsLetter) == ""
	digits := strings.TrimFunc(value, unicode.IsDigit) == ""
	isLong := len(value) >= shortestUnique
	switch {
	case isLong && !digits && isVaried(value):
		return unique
	case !isLong && (letters || digits):
		return word
	}
	return short
}

// isVaried tells a secret from a stand-in such as "xxxxxxxxxxxx", which a fuzzer may send too.
func isVaried(value string) bool {
	const fewest = 4
	distinct := []byte(value)
	slices.Sort(distinct)
	return len(slices.Compact(distinct)) >= fewest
}

// A known is a text to look for: a secret, a part of one, or the base64 of either.
type known struct {
	text, name string
	rarity     rarity
	encoded    bool

	// anchor is the first few characters that no format escapes, and lead is how many
	// others come before them.
	anchor string
	lead   int
}

func newKnown(name, text string, r rarity) known {
	k := known{text: text, name: name, rarity: r}
	rest := strings.TrimLeftFunc(text, func(c rune) bool { return !isPlain(c) })
	if rest == "" {
		return k
	}
	k.lead = utf8.RuneCountInString(text[:len(text)-len(rest)])
	run := len(rest) - len(strings.TrimLeftFunc(rest, isPlain))
	k.anchor = rest[:min(run, shortestSecret)]
	return k
}

// placeholder is what stands for k, which may be nil.
func (k *known) placeholder() string {
	switch {
	case k == nil || k.name == "":
		return mask
	case k.encoded:
		return "${" + k.name + ".base64}"
	}
	return "${" + k.name + "}"
}

// base64Forms returns what the base64 of any text that holds value must contain. That
// depends on where in a group of three bytes the value starts.
func base64Forms(value string) (forms []string) {
	const bitsPerCharacter = 6
	for offset := range 3 {
		data := append(make([]byte, offset), value...)
		first := (offset*8 + bitsPerCharacter - 1) / bitsPerCharacter
		end := len(data) * 8 / bitsPerCharacter
		for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
			forms = append(forms, encoding.EncodeToString(data)[first:end])
		}
	}
	return slices.Compact(forms)
}

// endOf returns where k ends, if it starts at text[start:]. Its first characters count
// too where the text was cut after them.
func (k *known) endOf(text string, start int) (end int, found bool) {
	read, ends := follow(text, start, k.text, maxNesting)
	end = ends[len(ends)-1]
	if k.rarity == word && !k.encoded {
		return end, read == len(k.text) && !midWord(text, start) && !midWord(text, end)
	}
	if read == len(k.text) {
		return end, true
	}
	return end, read >= shortestSecret && isCut(text, end) && isTelling(k.text[:read])
}

// sharedStart matches how many secrets of one kind begin, and how a manual shows them:
// "sk-proj-…" or "https://…".
var sharedStart = lazy.Regexp(`^(?:[a-z][a-z\d_-]{0,14}[_-]|[a-z+]+://)$`)

// isTelling reports whether the start of a secret gives some of it away.
func isTelling(start string) bool { return isVaried(start) && !sharedStart().MatchString(start) }

// isCut reports whether a longer text seems to have been cut at end.
func isCut(text string, end int) bool {
	rest := text[end:]
	if rest != "" && strings.Contains(escapeLeads, rest[:1]) {
		// The cut fell inside an escape.
		rest = strings.TrimLeft(rest, escapeLeads+"#")
		rest = strings.TrimLeftFunc(rest, isPlain)
	}
	if strings.HasPrefix(rest, "…") || strings.HasPrefix(rest, "...") {
		return true
	}
	endsLine := rest == "" || rest[0] == '\n'
	return endsLine && len(text)-len(rest) >= shortestCutLine
}
