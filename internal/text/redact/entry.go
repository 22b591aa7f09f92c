package redact

import (
	"strings"

	"github.com/agentkit/agentkit/internal/text/lazy"
)

// The members of an entry stand side by side: in JSON, which may itself be in a string,
// in a Python or JavaScript literal, or in YAML.
const (
	optionalQuote = `(?:\\*["'])?`
	nameMember    = `\b(?:name|key)` + optionalQuote + `\s*[:=]\s*` + optionalQuote + `([\w.-]+)` + optionalQuote
	betweenThem   = `(?:[,\s]|\\+n)+` + optionalQuote
)

var (
	nameThenValue = lazy.Regexp(`(?i)` + nameMember + betweenThem + `value` + optionalQuote + `\s*[:=]`)
	valueKey      = lazy.Regexp(`(?i)\bvalue` + optionalQuote + `\s*[:=]`)
	nameNext      = lazy.Regexp(`(?i)^` + optionalQuote + betweenThem + nameMember)
)

// findEntries finds the value in {"name": "API_KEY", "value": "…"}, whichever comes first.
func findEntries(s string) (spans []span) {
	hasValue := strings.Contains(s, "alue") || strings.Contains(s, "ALUE")
	if !hasValue || !namesSecret(s) {
		return nil
	}
	named := map[int]bool{} // by the end of a value's key: whether the name before it is a secret's
	for _, match := range nameThenValue().FindAllStringSubmatchIndex(s, -1) {
		named[match[1]] = SecretName(s[match[2]:match[3]])
	}
	unquotedEnd := 0
	for _, match := range valueKey().FindAllStringIndex(s, -1) {
		if match[1] < unquotedEnd {
			continue // reading each of "value=value=…" to the end would take quadratic time
		}
		value, revealing := valueAfter(s, match[1]-1)
		if !strings.ContainsAny(s[match[1]:value.start], `"'`) {
			unquotedEnd = value.end
		}
		isSecret, hasName := named[match[1]]
		if !hasName {
			name := nameNext().FindStringSubmatch(s[value.end:])
			isSecret = name != nil && SecretName(name[1])
		}
		if isSecret && revealing {
			spans = append(spans, value)
		}
	}
	return spans
}
