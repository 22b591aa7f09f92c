package redact

import (
	"regexp"
	"strings"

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

// Credential reports whether s holds something shaped like a credential.
func Credential(s string) bool {
	return maskPairs(Shapes(s)) != s
}

// Shapes masks what looks like a credential whatever stands before it.
func Shapes(s string) string {
	if len(s) < len("://:x@") {
		return s
	}
	for _, shape := range shapes {
		if !strings.Contains(s, shape.prefix) {
			continue
		}
		edit := editor{text: s}
		for _, match := range shape.pattern().FindAllStringSubmatchIndex(s, -1) {
			start, end := match[len(match)-2], match[len(match)-1]
			if !midWord(s, match[0]) && !hidden(s[start:end]) && (!shape.random || random(s[start:end])) {
				edit.replace(start, end, mask)
			}
		}
		s = edit.result()
	}
	return s
}

// midWord tells the "sk-" of "task-" from one that follows an escape such as \n.
func midWord(s string, i int) bool {
	return i > 0 && isAlnum(s[i]) && isAlnum(s[i-1]) && (i < 2 || s[i-2] != '\\')
}

// random reports whether s looks generated, unlike the words of a message.
func random(s string) bool {
	if len(s) < shortestSecret {
		return false
	}
	return strings.ContainsAny(s, "0123456789") || len(s) >= 16 && !strings.Contains(s, "_")
}
