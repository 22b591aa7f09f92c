// Package redact keeps secrets out of reports and failure files. A secret is a
// value that its name or its shape gives away; everything else is left alone,
// since a failure with its arguments blanked out cannot be replayed.
package redact

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentkit/agentkit/internal/text/lazy"
)

const mask = "[redacted]"

// PlaceholderPattern matches what stands for a secret, such as ${API_KEY} or
// ${command.token}, but not ${scratch}.
const PlaceholderPattern = `\$\{(?:[A-Z_][\w.-]*|\w+\.[\w.-]+)\}`

var (
	placeholder     = lazy.Regexp(`\$\{[\w.-]+\}`)
	onlyPlaceholder = lazy.Regexp(`^` + PlaceholderPattern + `$`)
)

// IsPlaceholder reports whether s stands for a secret and nothing else.
func IsPlaceholder(s string) bool {
	return strings.HasPrefix(s, "${") && onlyPlaceholder().MatchString(s)
}

// A Redactor removes known secrets, and anything shaped like a credential, from
// text. A nil Redactor knows only the shapes. It is safe for concurrent use.
type Redactor struct {
	index index
}

// New returns a Redactor for secrets, which maps names to values. Values under
// six characters are ignored.
func New(secrets map[string]string) *Redactor { return (*Redactor)(nil).With(secrets) }

// With returns a Redactor that also knows the given secrets.
func (r *Redactor) With(secrets map[string]string) *Redactor {
	more := r.clone()
	names := slices.Sorted(maps.Keys(secrets))
	for _, name := range names {
		more.add(name, secrets[name])
	}
	for _, name := range names {
		for i, part := range parts(secrets[name]) {
			more.add(fmt.Sprintf("%s.part%d", name, i+1), part)
		}
	}
	return more
}

func (r *Redactor) clone() *Redactor {
	if r == nil {
		return &Redactor{}
	}
	return &Redactor{index{slices.Clone(r.index.known), r.index.hashes, slices.Clone(r.index.brief)}}
}

// add makes a secret known. Without a name, it is written as [redacted].
func (r *Redactor) add(name, value string) {
	isKnown := slices.ContainsFunc(r.index.known, func(k known) bool { return k.text == value })
	if isKnown || utf8.RuneCountInString(value) < shortestSecret {
		return
	}
	r.index.add(newKnown(name, value, rarityOf(value)))
	for _, form := range base64Forms(value) {
		k := newKnown(name, form, rarityOf(value))
		k.encoded = true
		r.index.add(k)
	}
}

// String replaces each known secret in s with ${NAME}, and anything else shaped
// like a credential with [redacted]. Placeholders already in s stay as they are.
func (r *Redactor) String(s string) string {
	// Words go last: the password "password" must not hide the name in password=hunter22.
	return r.replace(r.Message(s), word)
}

// Message is [Redactor.String] for a text that something is named after, such as a
// finding's id. It leaves a secret that is a plain word, like the password "postgres",
// so that the name does not depend on who has that password.
func (r *Redactor) Message(s string) string { return maskAll(r.replace(s, short)) }

// Snapshot is [Redactor.String] for a text that is committed and compared. A plain word must
// match in letter case too, or "Postgres" in a description would differ between machines.
func (r *Redactor) Snapshot(s string) string {
	s = r.Message(s)
	inOtherCase := func(found span) bool { return !found.known.encoded && s[found.start:found.end] != found.known.text }
	return cover(s, slices.DeleteFunc(r.findOutsidePlaceholders(s, word), inOtherCase))
}

// Data replaces only the known secrets that cannot be anything else. The text keeps its
// meaning, so it can still be parsed and compared.
func (r *Redactor) Data(s string) string { return r.replace(s, unique) }

// Named returns the names of the known secrets whose placeholders are in s.
func (r *Redactor) Named(s string) (names []string) {
	if r == nil {
		return nil
	}
	for _, k := range r.index.known {
		if !k.encoded && strings.Contains(s, "${"+k.name+"}") {
			names = append(names, k.name)
		}
	}
	return names
}

// Without returns s with a space in place of each known secret that is no plain word, and
// of each placeholder that stands for one.
func (r *Redactor) Without(s string) string {
	s = r.replace(s, short)
	if r == nil || !strings.Contains(s, "${") {
		return s
	}
	for _, k := range r.index.known {
		s = strings.ReplaceAll(s, k.placeholder(), " ")
	}
	return s
}

// Quoted returns the known secrets that s holds letter for letter, by name.
func (r *Redactor) Quoted(s string) map[string]string {
	var quoted map[string]string
	for _, found := range r.find(s, word) {
		k := found.known
		if k.encoded || !quotes(s[found.start:found.end], k.text) {
			continue
		}
		if quoted == nil {
			quoted = map[string]string{}
		}
		quoted[k.name] = k.text
	}
	return quoted
}

// quotes reports whether text is all of secret in the same letter case, perhaps escaped.
func quotes(text, secret string) bool {
	read, _ := follow(text, 0, secret, maxNesting)
	runs := strings.FieldsFunc(secret, func(c rune) bool { return !isPlain(c) })
	return read == len(secret) && !slices.ContainsFunc(runs, func(run string) bool { return !strings.Contains(text, run) })
}

// A span is the place of a secret in a text.
type span struct {
	start, end int
	known      *known // nil if its shape or its name gave it away
}

func (r *Redactor) find(s string, least rarity) []span {
	if r == nil || len(r.index.known) == 0 {
		return nil
	}
	return r.index.find(s, least)
}

func (r *Redactor) replace(s string, least rarity) string {
	return cover(s, r.findOutsidePlaceholders(s, least))
}

// findOutsidePlaceholders keeps the password "password" from spoiling ${example.login.password}.
func (r *Redactor) findOutsidePlaceholders(s string, least rarity) []span {
	spans := r.find(s, least)
	if spans == nil {
		return nil
	}
	spared := placeholder().FindAllStringIndex(s, -1)
	return slices.DeleteFunc(spans, func(found span) bool {
		i, _ := slices.BinarySearchFunc(spared, found.end, func(p []int, end int) int { return p[1] - end })
		return i < len(spared) && spared[i][0] <= found.start
	})
}

// cover writes a placeholder or the mask over each span that no other span contains.
func cover(s string, spans []span) string {
	if len(spans) == 0 {
		return s
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var out strings.Builder
	done := 0
	for _, found := range spans {
		if found.end <= done {
			continue
		}
		out.WriteString(s[done:max(done, found.start)])
		out.WriteString(found.known.placeholder())
		done = found.end
	}
	return out.String() + s[done:]
}

// finders find the secrets that are not known beforehand.
var finders = []func(string) []span{findShapes, findKeysAsUsers, findPairs, findEntries}

func maskAll(s string) string {
	for _, find := range finders {
		s = cover(s, find(s))
	}
	return s
}

// Credential reports whether s holds something shaped like a credential.
func Credential(s string) bool { return maskAll(s) != s }

// Matches reports whether redacted could have been made of text: they differ only where
// redacted has a placeholder or the mask.
func Matches(redacted, text string) bool {
	if !strings.Contains(redacted, "${") && !strings.Contains(redacted, mask) {
		return redacted == text
	}
	pieces := strings.Split(placeholder().ReplaceAllLiteralString(redacted, mask), mask)
	for i, piece := range pieces {
		pieces[i] = regexp.QuoteMeta(piece)
	}
	matches, _ := regexp.MatchString(`^`+strings.Join(pieces, `\S+`)+`$`, text)
	return matches || redacted == text
}

// hidden reports whether value has nothing left to hide.
func hidden(value string) bool {
	return value == "" || value == mask || strings.HasPrefix(value, "${") && placeholder().FindString(value) == value
}
