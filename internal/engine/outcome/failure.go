package outcome

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/internal/text/words"
)

var (
	saysMissing = lazy.Regexp(`(?i)\bnot found|\bno such\b|\bnot exist|n't exist|\bunknown\b|\bno \w+(?: \w+)? (?:with|named|found|called)|could not (?:find|be found)|\bENOENT\b`)
	// negation is "no" or "error" in the languages that most tools answer in.
	negation = lazy.Regexp(`(?i)\b(?:no|not|nicht|keine?n?|fehler|unbekannte?r?|pas|aucune?|introuvable|erreur|não|non|nie|niet|geen|error|erro|errore)\b|не |ошибка|不|未|没有|无法|失败|错误|ません|エラー|없`)
)

// SaysMissing reports whether a refusal says that what it was asked for does not exist.
func SaysMissing(text string) bool { return saysMissing().MatchString(text[:min(len(text), 400)]) }

// Negates reports whether a text has a word for "no" or "error".
func Negates(text string) bool { return negation().MatchString(text[:min(len(text), 200)]) }

// envelopeMessage returns the sentence in an error that is JSON, or "".
func envelopeMessage(text string) (message string) {
	v, _ := jsonval.Decode([]byte(text))
	if _, isObject := v.(map[string]any); !isObject {
		return ""
	}
	jsonval.Walk(v, 1, func(path jsonval.Path, v any) {
		text, _ := v.(string)
		if len(text) > len(message) && words.OneOf(words.Stems(path.Name()), "error message detail reason") {
			message = text
		}
	})
	return message
}

// Form returns the start of the answer without its numbers and without what the call
// sent. Two answers with the same form say the same about different things.
func (o Outcome) Form() string {
	text := o.Answer()
	text = strings.ToLower(o.secrets.Without(text[:min(len(text), 2000)]))
	sent := map[string]bool{}
	jsonval.Walk(o.Arguments(), 20, func(_ jsonval.Path, v any) {
		if s, ok := v.(string); ok {
			for _, w := range splitWords(strings.ToLower(s[:min(len(s), 2000)])) {
				sent[w] = true
			}
		}
	})
	kept := slices.DeleteFunc(splitWords(text), func(w string) bool { return sent[w] || strings.ContainsAny(w, "0123456789") })
	return strings.Join(kept[:min(len(kept), 12)], " ")
}

func splitWords(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' })
}
