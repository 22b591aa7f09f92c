package redact

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/text/lazy"
)

// In a setting, unlike in running text, a URL's password reaches to the last @. What
// starts like a port and a path is none.
var (
	passwordInURL = lazy.Regexp(`^[\w+.:-]+://[^:/@]*:(.+)@[^@]*$`)
	portAndPath   = lazy.Regexp(`^\d+/`)
	cookieValue   = lazy.Regexp(`(?:^|; )[\w.-]+=([^;=][^;]*)`)
)

// parts returns the pieces of a secret that a program may show by themselves: the
// password of a URL or of Basic authentication, a cookie's value, the lines of a key.
func parts(value string) []string {
	var all []string
	for _, find := range finders {
		for _, s := range find(value) {
			all = append(all, value[s.start:s.end])
		}
	}
	all = append(all, passwordOf(value))
	for _, match := range cookieValue().FindAllStringSubmatch(value, -1) {
		if random(match[1]) && rarityOf(match[1]) == unique {
			all = append(all, match[1])
		}
	}
	all = append(all, value, value[len(authScheme().FindString(value)):])
	for _, part := range slices.Clone(all) {
		all = append(all, decodings(part)...)
		all = append(all, keyLines(part)...)
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(part string) bool { return part == value || part == "" })
}

// passwordOf returns the password in a setting that is a URL, or "".
func passwordOf(setting string) string {
	match := passwordInURL().FindStringSubmatch(setting)
	if match == nil || portAndPath().MatchString(match[1]) {
		return ""
	}
	return match[1]
}

// decodings returns what a secret may stand for, if it is itself encoded.
func decodings(secret string) (plain []string) {
	unescaped, err := url.PathUnescape(secret)
	if err == nil {
		plain = append(plain, unescaped)
	}
	login, err := base64.StdEncoding.DecodeString(secret)
	user, password, isLogin := strings.Cut(string(login), ":")
	if err == nil && isLogin {
		plain = append(plain, password)
		if isKeyAsUser(user) {
			plain = append(plain, user)
		}
	}
	return plain
}

// keyLines returns the lines of a secret that has several, but for those that only frame it.
func keyLines(secret string) []string {
	lines := strings.Split(strings.ReplaceAll(secret, `\n`, "\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return slices.DeleteFunc(lines, func(line string) bool { return rarityOf(line) != unique || strings.Contains(line, " ") })
}
