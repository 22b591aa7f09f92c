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

// findPairs finds the value in NAME=VALUE, NAME: VALUE and --NAME VALUE where NAME is a secret's.
func findPairs(s string) (spans []span) {
	hasFlags := strings.Contains(s, "--")
	hasSeparator := hasFlags || strings.Contains(s, "=") || strings.Contains(s, ":")
	if !hasSeparator || !namesSecret(s) {
		return nil
	}
	for i := 0; i < len(s); i++ {
		separates := s[i] == '=' || s[i] == ':' || hasFlags && endsFlag(s, i)
		if !separates || !SecretName(nameBefore(s, i)) {
			continue
		}
		value, secret := valueAfter(s, i)
		if secret {
			spans = append(spans, value)
		}
		i = max(i, value.end-1)
	}
	return spans
}

// endsFlag reports whether s[i] is the space between a long flag and its value.
func endsFlag(s string, i int) bool {
	return s[i] == ' ' && !strings.HasPrefix(s[i:], " -") && strings.HasPrefix(nameBefore(s, i), "--")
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
func valueAfter(s string, separator int) (value span, secret bool) {
	start := len(s) - len(strings.TrimLeft(s[separator+1:], " \t"))
	value, quoted := quotedAt(s, start)
	if quoted {
		text := s[value.start:value.end]
		// In "token=" + token, the quote ends a string.
		return value, !hidden(text) && !strings.HasPrefix(text, " + ")
	}
	name := nameBefore(s, separator)
	certain := s[separator] == '=' && start == separator+1 && !strings.HasPrefix(s[start:], "=")
	scheme := authScheme().FindString(s[start:])
	if scheme != "" {
		start += len(scheme)
		certain = certain || strings.HasSuffix(strings.ToLower(name), "authorization")
	}
	text := bareValue().FindString(s[start:])
	value = span{start: start, end: start + len(text)}
	empty := hidden(text) || among("none null nil undefined true false", strings.ToLower(text))
	if empty || isCode(name, text, s[value.end:]) {
		return value, false
	}
	// A number after a colon is left, so that JSON stays JSON.
	number := strings.Trim(text, "0123456789.-") == ""
	return value, certain || random(text) && !number
}

// quotedAt returns the inside of the string that starts at s[start], less a scheme such as Bearer.
func quotedAt(s string, start int) (value span, quoted bool) {
	match := quotedValue().FindStringSubmatchIndex(s[start:])
	for group := 2; group < len(match); group += 2 {
		if match[group] >= 0 {
			value = span{start: start + match[group], end: start + match[group+1]}
			value.start += len(authScheme().FindString(s[value.start:value.end]))
			return value, true
		}
	}
	return span{}, false
}

var (
	identifier = lazy.Regexp(`^[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*$`)
	// A variable of a shell, or a parameter of a query or a format.
	parameter = lazy.Regexp(`^(?:\$[A-Z_]+|\$\d|%[svr]|\?)$`)
	// The letters before the quote of a Python string.
	stringPrefix = lazy.Regexp(`^[fbr]{1,2}$`)
)

// isCode reports whether an unquoted value is an expression, as in token=token. rest is
// the text after it.
func isCode(name, value, rest string) bool {
	next := rest[:min(len(rest), 1)]
	switch {
	case parameter().MatchString(value):
		return true
	case !identifier().MatchString(value):
		return false
	case among(`" '`, next) && stringPrefix().MatchString(value):
		return true
	case next == "(" || next == "[":
		return !random(value) || strings.ContainsAny(value, "._")
	case strings.ContainsAny(value, "0123456789"):
		return false
	}
	isMember := strings.Contains(value, ".")
	isArgument := among(", )", next) && !random(value)
	return isMember || isArgument || lastWord(name) == lastWord(value)
}

func lastWord(name string) string {
	words := splitName(name)
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}
