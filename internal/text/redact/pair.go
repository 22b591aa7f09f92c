package redact

import (
	"strings"

	"github.com/agentkit/agentkit/internal/text/lazy"
)

const longestName = 64

var (
	// Quotes are escaped where JSON is nested in a JSON string.
	quotedValue = lazy.Regexp(`^(?:"((?:[^"\\\n]|\\.)*)|'((?:[^'\\\n]|\\.)*)|\\"((?:[^"\\\n]|\\[^"\n])*))`)
	bareValue   = lazy.Regexp(`^(?:\$\{[\w.-]+\}|\[redacted\]|[^\s"'\\&,;<>(){}\[\]])*`)
	authScheme  = lazy.Regexp(`^(?i:bearer|basic|token|bot) +`)
)

// maskPairs masks the value in NAME=VALUE and NAME: VALUE where NAME is a secret's.
func maskPairs(s string) string {
	if !strings.ContainsAny(s, "=:") || !namesSecret(s) {
		return s
	}
	edit := editor{text: s}
	for i := 0; i < len(s); i++ {
		if s[i] != '=' && s[i] != ':' || !SecretName(nameBefore(s, i)) {
			continue
		}
		start, end, secret := valueAfter(s, i)
		if secret {
			edit.replace(start, end, mask)
		}
		i = max(i, end-1)
	}
	return edit.result()
}

func nameBefore(s string, separator int) string {
	s = strings.TrimRight(s[max(0, separator-longestName):separator], `"'\ `)
	start := len(s)
	for start > 0 && (isAlnum(s[start-1]) || s[start-1] == '_' || s[start-1] == '-') {
		start--
	}
	if strings.HasSuffix(s[:start], "${") { // ${TOKEN:-default} is a placeholder
		return ""
	}
	if strings.HasSuffix(s[:start], "nexpected ") { // a parser's token, not a login's
		return ""
	}
	return s[start:]
}

// valueAfter finds the value that follows a separator. Error messages are full
// of "password: Field required", so after a colon or a space an unquoted value
// counts as a secret only if it looks like one.
func valueAfter(s string, separator int) (start, end int, secret bool) {
	start = len(s) - len(strings.TrimLeft(s[separator+1:], " \t"))
	certain := s[separator] == '=' && start == separator+1 && !strings.HasPrefix(s[start:], "=")

	match := quotedValue().FindStringSubmatchIndex(s[start:])
	for group := 2; group < len(match); group += 2 {
		if match[group] >= 0 {
			start, end = start+match[group], start+match[group+1]
			start += len(authScheme().FindString(s[start:end]))
			return start, end, !hidden(s[start:end])
		}
	}
	if scheme := authScheme().FindString(s[start:]); scheme != "" {
		start += len(scheme)
		certain = certain || strings.HasSuffix(strings.ToLower(nameBefore(s, separator)), "authorization")
	}
	value := bareValue().FindString(s[start:])
	empty := hidden(value) || among("none null nil undefined true false", strings.ToLower(value))
	// A number after a colon is left, so that JSON stays JSON.
	number := strings.Trim(value, "0123456789.-") == ""
	return start, start + len(value), !empty && (certain || random(value) && !number)
}
