package redact

import (
	"regexp"
	"strings"
	"sync"

	"github.com/agentkit/agentkit/internal/text/lazy"
)

// A shape is the look of one kind of credential.
type shape struct {
	// The pattern starts with this literal, which lets both us and the regexp
	// engine skip through ordinary text at the speed of a substring search.
	prefix string
	// The first group is the secret, or the whole match if there is none.
	pattern func() *regexp.Regexp
	// random asks for a secret that could not be a word, as in "Bearer scheme".
	random bool
}

func newShape(prefix, rest string, random bool) shape {
	return shape{prefix, lazy.Regexp(regexp.QuoteMeta(prefix) + rest), random}
}

var shapes = []shape{
	// A key that was cut short has no END line.
	newShape("-----BEGIN ", `[A-Z ]*PRIVATE KEY[A-Z ]*-----(?:(?s:.*?)-----END [A-Z ]*-----|[\w+/=\s\\]*)`, false),
	newShape("sk-", `[\w-]{16,}`, true),
	newShape("sk_", `(?:live|test)_\w{10,}`, false),
	newShape("rk_", `(?:live|test)_\w{10,}`, false),
	newShape("gh", `[pousr]_[A-Za-z0-9]{20,}`, false),
	newShape("github_pat_", `\w{20,}`, false),
	newShape("glpat-", `[\w-]{20,}`, false),
	newShape("npm_", `[A-Za-z0-9]{36}`, false),
	newShape("hf_", `[A-Za-z0-9]{30,}`, false),
	newShape("AKIA", `[A-Z0-9]{16}\b`, false),
	newShape("ASIA", `[A-Z0-9]{16}\b`, false),
	newShape("AIza", `[\w-]{35}`, false),
	newShape("xox", `[a-z]-[\w-]{10,}`, false),
	newShape("eyJ", `[\w-]{8,}\.[\w-]{2,}\.[\w-]*`, false),
	newShape("Bearer ", `([\w.~+/-]*[\w~+/-]=*)`, true),
	newShape("bearer ", `([\w.~+/-]*[\w~+/-]=*)`, true),
	newShape("://", `[^\s:/?#@"']*:([^\s/?#"']+)@`, false),
}

// Shapes masks what looks like a credential whatever stands before it.
func Shapes(s string) string { return cover(s, findShapes(s)) }

func findShapes(s string) (spans []span) {
	if len(s) < len("://:x@") {
		return nil
	}
	possible := possibleShapes(s)
	for i, shape := range shapes {
		if possible&(1<<i) == 0 || !strings.Contains(s, shape.prefix) {
			continue
		}
		for _, match := range shape.pattern().FindAllStringSubmatchIndex(s, -1) {
			start, end := match[len(match)-2], match[len(match)-1]
			isWord := shape.random && !random(s[start:end])
			if !midWord(s, match[0]) && !hidden(s[start:end]) && !isWord {
				spans = append(spans, span{start: start, end: end})
			}
		}
	}
	return spans
}

// shapesByByte has, for the first and the second byte of a prefix, a bit for each shape with that byte there.
var shapesByByte = sync.OnceValue(func() *[2][256]uint64 {
	var table [2][256]uint64
	for i, shape := range shapes {
		table[0][shape.prefix[0]] |= 1 << i
		table[1][shape.prefix[1]] |= 1 << i
	}
	return &table
})

// possibleShapes has a bit for each shape whose first two bytes are in s. One pass spares
// most texts a search for each prefix.
func possibleShapes(s string) (possible uint64) {
	table := shapesByByte()
	for i := 1; i < len(s); i++ {
		possible |= table[0][s[i-1]] & table[1][s[i]]
	}
	return possible
}

var userInURL = lazy.Regexp(`://([\w%.~+=-]+)(?::[^\s/?#"']*)?@`)

// findKeysAsUsers finds the keys that stand in a URL in place of a user's name, as in a
// Sentry DSN. It is no shape, since it is too unsure for the scan to report.
func findKeysAsUsers(s string) (spans []span) {
	if !strings.Contains(s, "@") {
		return nil
	}
	for _, match := range userInURL().FindAllStringSubmatchIndex(s, -1) {
		if isKeyAsUser(s[match[2]:match[3]]) {
			spans = append(spans, span{start: match[2], end: match[3]})
		}
	}
	return spans
}

func isKeyAsUser(user string) bool { return len(user) >= shortestUnique && random(user) }

// midWord reports whether i lies between two characters of a word. It tells the "sk-" of
// "task-" from one that follows an escape such as \n or %20.
func midWord(s string, i int) bool {
	if i == 0 || i == len(s) {
		return false
	}
	afterEscape := i >= 2 && s[i-2] == '\\' || i >= 3 && s[i-3] == '%'
	return isAlnum(s[i]) && isAlnum(s[i-1]) && !afterEscape
}

// random reports whether s looks generated, unlike the words of a message.
func random(s string) bool {
	if len(s) < shortestSecret {
		return false
	}
	return strings.ContainsAny(s, "0123456789") || len(s) >= 16 && !strings.Contains(s, "_")
}
