package jsonval

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Brief writes v on one line for a person, with long strings and lists cut
// short. The result is still JSON.
func Brief(v any) string {
	const maxRunes, maxItems = 80, 6
	var parts []string
	switch v := v.(type) {
	case string:
		if n := utf8.RuneCountInString(v); n > maxRunes {
			return string(Encode(fmt.Sprintf("%.24s… (%d characters)", v, n)))
		}
	case []any:
		shown := v
		if len(v) > maxItems {
			shown = v[:2]
		}
		for _, item := range shown {
			parts = append(parts, Brief(item))
		}
		if len(shown) < len(v) {
			parts = append(parts, fmt.Sprintf(`"… (%d items)"`, len(v)))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, key := range Keys(v) {
			parts = append(parts, Brief(key)+": "+Brief(v[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return string(Encode(v))
}

// BriefArguments is [Brief] for a call's encoded arguments, which may be absent.
func BriefArguments(raw []byte) string {
	v, err := Decode(raw)
	if err != nil {
		return "(no arguments)"
	}
	return Brief(v)
}
