package crash

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/internal/text/redact"
)

const memberPattern = `(?:reading|setting|attribute|property|variable|name) '[\w$]+'`

var (
	// A name that the code itself spelled out tells one cause from another.
	member = lazy.Regexp(memberPattern)
	// Values, and the types of values, do not.
	value = lazy.Regexp(memberPattern + `|\B'(?:[^'\\]|\\.)*(?:'|$)|"(?:[^"\\]|\\.)*(?:"|$)|` +
		redact.PlaceholderPattern + `|\[redacted\]|` +
		`(?:\$\{scratch\}|\B/[\w.-]+/)[^\s:,]*|\b[\w.-]*\d[\w.-]*|-\d[\w.]*|` +
		`\b(?:undefined|null|nil|None|NoneType|NaN|true|false|True|False|string|number|boolean|object|array|str|int|float|bool|list|dict)\b`)
	identifier = lazy.Regexp(`^[a-z_][a-z_]{1,30}$`)
	blanks     = lazy.Regexp(`_(?:[\s,-]*_)+`)
)

// Cause takes the values out of a message, so that one fault reads the same for
// every call that shows it. sent reports whether a word came from the arguments.
func Cause(message string, sent func(word string) bool) string {
	message, _, _ = strings.Cut(message, ". Received ")
	message, _, _ = strings.Cut(message, ". Did you mean")
	message = strings.Replace(message, "characters in position", "character _ in position", 1)
	keyed := strings.HasPrefix(message, "KeyError: ")
	cause := value().ReplaceAllStringFunc(message, func(match string) string {
		lead, word, quoted := strings.Cut(strings.TrimSuffix(match, "'"), "'")
		if quoted && (lead != "" && member().MatchString(match) || keyed && identifier().MatchString(word)) && !sent(word) && strings.Trim(word, "0123456789") != "" {
			return match
		}
		if quoted && member().MatchString(match) {
			return lead + "_"
		}
		return "_"
	})
	cause = blanks().ReplaceAllString(cause, "_")
	return cause[:min(len(cause), 200)]
}

// Sent returns a test of whether a word is among the values of a call's arguments.
func Sent(arguments []byte) func(word string) bool {
	return func(w string) bool {
		found := w == ""
		args, _ := jsonval.Decode(arguments)
		jsonval.Walk(args, 100, func(_ jsonval.Path, v any) {
			if s, ok := v.(string); ok && !found {
				s, w := strings.ToLower(s[:min(len(s), 4000)]), strings.ToLower(w)
				found = s == w || len(w) > 3 && strings.Contains(s, w)
			}
		})
		return found
	}
}

// Headline is the class and the message, on one line.
func (d Diagnosis) Headline() string {
	headline := d.Message
	if d.Class != "" && !strings.HasPrefix(headline, d.Class) {
		headline = strings.TrimSuffix(d.Class+": "+headline, ": ")
	}
	return fmt.Sprintf("%.500s", inert.Squeeze(headline))
}

// Cause names the fault that a call with these arguments showed. The class is not
// always known, so it counts only where the message says too little.
func (d Diagnosis) Cause(arguments []byte) string {
	if d.Class == "KeyError" || d.Message == "" {
		return Cause(d.Headline(), Sent(arguments))
	}
	return Cause(inert.Squeeze(d.Message), Sent(arguments))
}

// Location is file:line, from the working directory if the file lies below it.
func (d Diagnosis) Location() string {
	if d.File == "" {
		return ""
	}
	wd, _ := os.Getwd()
	if rel, err := filepath.Rel(wd, d.File); err == nil && filepath.IsLocal(rel) {
		d.File = rel
	}
	return fmt.Sprintf("%s:%d", filepath.ToSlash(d.File), d.Line)
}
