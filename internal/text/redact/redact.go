// Package redact keeps secrets out of reports and failure files. A secret is a
// value that its name or its shape gives away; everything else is left alone,
// since a failure with its arguments blanked out cannot be replayed.
package redact

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/lazy"
)

const (
	mask = "[redacted]"
	// Shorter values turn up in ordinary text by chance.
	shortestSecret = 6
)

var placeholder = lazy.Regexp(`\$\{[\w.-]+\}`)

// A Redactor removes known secrets, and anything shaped like a credential, from
// text. A nil Redactor knows only the shapes. It is safe for concurrent use.
type Redactor struct {
	spellings []spelling // longest first, as one secret may contain another
}

// A spelling is one way in which a secret can appear in text.
type spelling struct{ text, name string }

// New returns a Redactor for secrets, which maps names to values. Values under
// six characters are ignored.
func New(secrets map[string]string) *Redactor {
	r := &Redactor{}
	for name, value := range secrets {
		if len([]rune(value)) < shortestSecret {
			continue
		}
		for _, text := range encodings(value) {
			r.spellings = append(r.spellings, spelling{text, name})
		}
	}
	slices.SortFunc(r.spellings, func(a, b spelling) int {
		return cmp.Or(len(b.text)-len(a.text), cmp.Compare(a.text, b.text), cmp.Compare(a.name, b.name))
	})
	r.spellings = slices.CompactFunc(r.spellings, func(a, b spelling) bool { return a.text == b.text })
	return r
}

// encodings spells value as URLs do, and as Go, JavaScript and Python write JSON.
func encodings(value string) []string {
	inJSON := func(escapeHTML bool) string {
		var out strings.Builder
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(escapeHTML)
		_ = encoder.Encode(value) // a string always encodes
		return out.String()[1 : out.Len()-len("\"\n")]
	}
	plain := inJSON(false)
	var ascii []byte
	for _, unit := range utf16.Encode([]rune(plain)) {
		if unit < 0x80 {
			ascii = append(ascii, byte(unit))
		} else {
			ascii = fmt.Appendf(ascii, `\u%04x`, unit)
		}
	}
	query := url.QueryEscape(value)
	return []string{value, plain, inJSON(true), string(ascii), query, strings.ReplaceAll(query, "+", "%20"), url.PathEscape(value)}
}

// String replaces each known secret in s with ${NAME}, and anything else shaped
// like a credential with [redacted]. Placeholders already in s stay as they are.
func (r *Redactor) String(s string) string {
	if r != nil {
		for _, secret := range r.spellings {
			s = secret.replace(s)
		}
	}
	return maskPairs(Shapes(s))
}

// replace spares placeholders: the password "password" must not spoil
// ${example.login.password}.
func (sp spelling) replace(s string) string {
	if !strings.Contains(s, sp.text) {
		return s
	}
	spared := placeholder().FindAllStringIndex(s, -1)
	edit := editor{text: s}
	for from := 0; ; {
		i := strings.Index(s[from:], sp.text)
		if i < 0 {
			return edit.result()
		}
		start := from + i
		from = start + len(sp.text)
		for len(spared) > 0 && spared[0][1] < from {
			spared = spared[1:]
		}
		if len(spared) == 0 || start < spared[0][0] {
			edit.replace(start, from, "${"+sp.name+"}")
		}
	}
}

// Value returns a copy of a decoded JSON value with String applied to each
// string in it, keys included. It does not go by key name: a generated password
// is no secret, and has to replay.
func (r *Redactor) Value(v any) any {
	switch v := v.(type) {
	case string:
		return r.String(v)
	case []any:
		return mapItems(v, r.Value)
	case map[string]any:
		return mapMembers(v, func(key string, member any) (string, any) { return r.String(key), r.Value(member) })
	}
	return v
}

// JSON redacts recorded JSON, by name too. What needs no change is returned as it is.
func (r *Redactor) JSON(raw []byte) []byte {
	// Most payloads can be cleared without decoding them.
	if text := string(raw); !namesSecret(text) && !strings.Contains(text, `\u`) && !strings.Contains(text, `\/`) && r.String(text) == text {
		return raw
	}
	v, err := jsonval.Decode(raw)
	if hidden := r.Value(ByName(v)); err == nil && !jsonval.Equal(v, hidden) {
		return jsonval.Encode(hidden)
	}
	return raw
}

// ByName returns a copy of a decoded JSON value with [redacted] for each value
// under a secret's name. Nulls, booleans, "" and placeholders tell nothing, and stay.
func ByName(v any) any {
	switch v := v.(type) {
	case []any:
		return mapItems(v, ByName)
	case map[string]any:
		return mapMembers(v, func(key string, member any) (string, any) {
			if SecretName(key) && revealing(member) {
				return key, mask
			}
			return key, ByName(member)
		})
	}
	return v
}

func revealing(v any) bool {
	switch v := v.(type) {
	case nil, bool:
		return false
	case string:
		return !hidden(v)
	}
	return true
}

// hidden reports whether value has nothing left to hide.
func hidden(value string) bool {
	return value == "" || value == mask || strings.HasPrefix(value, "${") && placeholder().FindString(value) == value
}

func mapItems(items []any, f func(any) any) []any {
	out := slices.Clone(items)
	for i, item := range out {
		out[i] = f(item)
	}
	return out
}

func mapMembers(members map[string]any, f func(string, any) (string, any)) map[string]any {
	if members == nil {
		return nil
	}
	out := make(map[string]any, len(members))
	for key, member := range members {
		key, member = f(key, member)
		out[key] = member
	}
	return out
}

// An editor replaces spans of a text from left to right, and copies nothing if
// there are none.
type editor struct {
	text string
	done int
	out  []byte
}

func (e *editor) replace(start, end int, with string) {
	e.out = append(append(e.out, e.text[e.done:start]...), with...)
	e.done = end
}

func (e *editor) result() string {
	if e.done == 0 {
		return e.text
	}
	return string(append(e.out, e.text[e.done:]...))
}
