package crash

import (
	"regexp"
	"strings"
)

var (
	// A name that the code itself spelled out tells one cause from another.
	member = regexp.MustCompile(`(?:reading|setting|attribute|property|variable|name) '[\w$]+'`)
	// Values, and the types of values, do not.
	value = regexp.MustCompile(member.String() + `|\B'(?:[^'\\]|\\.)*(?:'|$)|"(?:[^"\\]|\\.)*(?:"|$)|` +
		`(?:\$\{scratch\}|\B/[\w.-]+/)[^\s:,]*|\b[\w.-]*\d[\w.-]*|-\d[\w.]*|` +
		`\b(?:undefined|null|nil|None|NoneType|NaN|true|false|True|False|string|number|boolean|object|array|str|int|float|bool|list|dict)\b`)
	identifier = regexp.MustCompile(`^[a-z_][a-z_]{1,30}$`)
	blanks     = regexp.MustCompile(`_(?:[\s,-]*_)+`)
)

// Cause takes the values out of a message, so that one fault reads the same for
// every call that shows it. sent reports whether a word came from the arguments.
func Cause(message string, sent func(word string) bool) string {
	message, _, _ = strings.Cut(message, ". Received ")
	message, _, _ = strings.Cut(message, ". Did you mean")
	message = strings.Replace(message, "characters in position", "character _ in position", 1)
	keyed := strings.HasPrefix(message, "KeyError: ")
	cause := value.ReplaceAllStringFunc(message, func(match string) string {
		lead, word, quoted := strings.Cut(strings.TrimSuffix(match, "'"), "'")
		if quoted && (lead != "" && member.MatchString(match) || keyed && identifier.MatchString(word)) && !sent(word) && strings.Trim(word, "0123456789") != "" {
			return match
		}
		if quoted && member.MatchString(match) {
			return lead + "_"
		}
		return "_"
	})
	cause = blanks.ReplaceAllString(cause, "_")
	return cause[:min(len(cause), 200)]
}
