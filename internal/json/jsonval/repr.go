package jsonval

import (
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/internal/text/lazy"
)

var (
	reprToken = lazy.Regexp(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|True|False|None|,\s*\)|[()]`)
	reprWords = map[string]string{"True": "true", "False": "false", "None": "null", "(": "[", ")": "]"}
	// Go's escapes are Python's, but for the quotes, and \x being a byte.
	reprEscapes = strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `\"`, `"`, `\"`, `\x`, `\u00`)
)

// FromRepr turns Python's repr of plain data into JSON. Anything else comes out
// as text that is not JSON.
func FromRepr(repr string) []byte {
	return []byte(reprToken().ReplaceAllStringFunc(repr, func(token string) string {
		switch token[0] {
		case ',':
			return "]"
		case '\'', '"':
			text, err := strconv.Unquote(`"` + reprEscapes.Replace(token[1:len(token)-1]) + `"`)
			if err != nil {
				return token
			}
			return string(Encode(text))
		}
		return reprWords[token]
	}))
}
