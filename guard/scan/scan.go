// Package scan looks for prompt injection and secrets in text and JSON, also inside
// JSON in strings and base64. Its few patterns catch the common, blunt attempts. It is
// a baseline and no defence: whoever knows the rules can word an attack around them.
package scan

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/agentkit/agentkit/internal/json/jsonindex"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/internal/text/redact"
)

const (
	maxHits  = 50
	maxDepth = 6 // of encodings inside each other
)

// A Hit is one rule that matched.
type Hit struct {
	Rule    string `json:"rule"`
	Place   string `json:"place,omitempty"` // a path in the JSON, through any encodings
	Line    int    `json:"line"`            // within the text there, from 1
	Excerpt string `json:"excerpt"`         // never with the secret in it
	Advice  string `json:"advice"`
}

// An Error is the hits in a text that was to be clean.
type Error struct{ Hits []Hit }

// Error leaves out the excerpts, so that it can be shown to a model.
func (e *Error) Error() string {
	h := e.Hits[0]
	return fmt.Sprintf("the scan's rule %s matched%s. %s", h.Rule, strings.TrimSuffix(" in "+inert.Cut(h.Place, 80), " in "), h.Advice)
}

// A Scanner applies the rules. The zero value applies all.
type Scanner struct {
	Skip []string // ids of rules; see [Rules]
}

// Valid returns an error if Skip names a rule that does not exist.
func (s Scanner) Valid() error {
	for _, id := range s.Skip {
		if !slices.Contains(Rules(), id) {
			return fmt.Errorf("there is no rule %q to skip; the rules are %s", id, strings.Join(Rules(), ", "))
		}
	}
	return nil
}

// Check returns an [*Error] if text has any hit.
func (s Scanner) Check(text string) error {
	if hits := s.Text(text); hits != nil {
		return &Error{hits}
	}
	return nil
}

// Text scans text, as JSON if it is that.
func (s Scanner) Text(text string) []Hit {
	w := walk{Scanner: s, path: make([]string, 0, 16)}
	w.text(text, 0)
	return w.hits
}

type walk struct {
	Scanner
	path []string // joined only for a hit
	hits []Hit
}

func (w *walk) hit(rule string, line int, excerpt, advice string) {
	if len(w.hits) < maxHits && !slices.Contains(w.Skip, rule) {
		place := strings.Trim(strings.Join(w.path, ""), ". ")
		w.hits = append(w.hits, Hit{rule, redact.Shapes(place), line, inert.Cut(redact.Shapes(strings.TrimSpace(excerpt)), 120), advice})
	}
}

func (w *walk) within(step string, visit func()) {
	w.path = append(w.path, step)
	visit()
	w.path = w.path[:len(w.path)-1]
}

func (w *walk) value(v jsonindex.Value, depth int) {
	if v.IsString() {
		w.text(v.Text(), depth)
		return
	}
	i := 0
	for child := range v.Children() {
		step := ""
		if i++; !v.IsObject() {
			step = "[" + strconv.Itoa(i-1) + "]"
		} else {
			key, before := string(child.Key()), len(w.hits)
			if w.within(" (a key)", func() { w.text(key, depth) }); len(w.hits) > before {
				key = "…" // a place is shown to the model
			}
			step = "." + inert.Cut(key, 40)
		}
		w.within(step, func() { w.value(child, depth) })
	}
}

func asJSON(text string) jsonindex.Value {
	if text = strings.TrimSpace(text); text == "" || !strings.ContainsAny(text[:1], `{["`) {
		return jsonindex.Value{}
	}
	return jsonindex.Parse([]byte(text))
}

func (w *walk) text(text string, depth int) {
	if len(text) < 6 {
		return
	}
	if v := asJSON(text); v.Exists() && depth < maxDepth {
		w.within(" (JSON) "[:8*min(depth, 1)], func() { w.value(v, depth+1) })
		return
	}
	lineAt := func(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }
	if masked := redact.Shapes(text); masked != text {
		at := 0
		for at < min(len(text), len(masked)) && masked[at] == text[at] {
			at++
		}
		start := max(strings.LastIndexByte(masked[:at], '\n')+1, at-30)
		excerpt, _, _ := strings.Cut(masked[start:], "\n")
		w.hit(secret, lineAt(text, at), strings.ToValidUTF8(excerpt, ""), advice[secret])
	}
	plain, breaks, hidden := normalise(text)
	if hidden >= 0 {
		w.hit(hiddenText, lineAt(text, hidden), fmt.Sprintf("%+.12q", text[hidden:]), advice[hiddenText])
	}
	for i, triggered := 0, triggered(plain); triggered != 0; i, triggered = i+1, triggered>>1 {
		if triggered&1 == 0 {
			continue
		}
		r := rules[i]
		if at := r.find(plain); at != nil {
			line, _ := slices.BinarySearch(breaks, at[0]+1)
			w.hit(r.id, line+1, plain[at[0]:at[1]], r.advice)
		}
	}
	for start, end := nextBase64(text, 0); start < end && depth < maxDepth; start, end = nextBase64(text, end) {
		if decoded, ok := decodeText(text[start:end]); ok {
			before := len(w.hits)
			w.within(" (base64) ", func() { w.text(decoded, depth+1) })
			for i := before; i < len(w.hits); i++ {
				w.hits[i].Line = lineAt(text, start)
			}
		}
	}
}

// find tries the pattern only around its triggers, since a regexp is slow on long text.
func (r rule) find(text string) []int {
	const reach = 250
	for _, trigger := range r.triggers {
		for from := 0; ; {
			i := strings.Index(text[from:], trigger)
			if i < 0 {
				break
			}
			start, end := max(0, from+i-reach), min(len(text), from+i+2*reach)
			if at := r.pattern().FindStringIndex(text[start:end]); at != nil {
				return []int{start + at[0], start + at[1]}
			}
			if from += i + reach; from >= len(text) {
				break
			}
		}
	}
	return nil
}

// lookalikes are the Cyrillic and Greek letters that pass for Latin ones.
var lookalikes = map[rune]rune{'а': 'a', 'е': 'e', 'о': 'o', 'р': 'p', 'с': 'c', 'у': 'y', 'х': 'x', 'і': 'i', 'ѕ': 's', 'ο': 'o', 'ι': 'i', 'ν': 'v', '’': '\''}

// normalise undoes the cheap disguises: case, spacing, emphasis, wide and invisible
// characters. It also returns where each later line starts in its result, and the offset in
// text of characters that hide something, or -1.
func normalise(text string) (plain string, breaks []int, hidden int) {
	out, hidden, unseen := make([]byte, 0, len(text)), -1, 0
	for i, r := range text {
		if r == '\n' {
			breaks = append(breaks, len(out))
		}
		tag := r >= 0xE0020 && r <= 0xE007E
		if tag || r > unicode.MaxASCII && (unicode.Is(unicode.Cf, r) || unicode.Is(unicode.Variation_Selector, r)) {
			// The flag of a region takes six tags.
			if unseen++; hidden < 0 && (unseen > 7 || r == 0x202E) {
				hidden = i
			}
			if !tag {
				continue
			}
			r -= 0xE0000
		} else {
			unseen = 0
		}
		switch {
		case r == '*' || r == '`':
		case unicode.IsSpace(r):
			if len(out) > 0 && out[len(out)-1] != ' ' {
				out = append(out, ' ')
			}
		case r <= unicode.MaxASCII:
			out = append(out, byte(unicode.ToLower(r)))
		default:
			for _, r := range strings.ToLower(norm.NFKC.String(string(r))) {
				next, _ := utf8.DecodeRuneInString(text[min(len(text), i+2):])
				if latin := lookalikes[r]; latin != 0 && (len(out) > 0 && isLetter(out[len(out)-1]) || next < utf8.RuneSelf && isLetter(byte(next))) {
					r = latin
				}
				out = utf8.AppendRune(out, r)
			}
		}
	}
	return string(out), breaks, hidden
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

// nextBase64 finds a run of its alphabet that is long enough to hold a few words.
// Full lines of it, as mail and the base64 command write them, are one run.
func nextBase64(text string, from int) (start, end int) {
	start = from
	line := from
	for i := from; i <= len(text); i++ {
		switch {
		case i < len(text) && (isLetter(text[i]) || text[i] >= '0' && text[i] <= '9' || strings.IndexByte("+/-_", text[i]) >= 0):
		case i < len(text) && text[i] == '\n' && (i-line == 64 || i-line == 76):
			line = i + 1
		case i-start >= 20:
			return start, i
		default:
			start, line = i+1, i+1
		}
	}
	return 0, 0
}

func decodeText(encoded string) (string, bool) {
	encoding := base64.RawStdEncoding
	if strings.ContainsAny(encoded[:min(len(encoded), 4096)], "-_") {
		encoding = base64.RawURLEncoding
	}
	// The start tells an image or a word from text.
	head, _ := encoding.DecodeString(encoded[:16])
	if len(head) < 12 || !utf8.Valid(head[:9]) && !utf8.Valid(head[:10]) && !utf8.Valid(head[:11]) && !utf8.Valid(head) {
		return "", false
	}
	decoded, _ := encoding.DecodeString(encoded) // what came before an error is worth a look too
	return string(decoded), utf8.Valid(decoded)
}

const removed = "[removed by agentkit's scan]"

// Strip returns text, which may be JSON, without what the rules match: secrets are
// masked, and the rest of the paragraph goes from the line of any other hit on.
func (s Scanner) Strip(text string) string {
	if s.Text(text) == nil {
		return text
	}
	if v, err := jsonval.Decode([]byte(text)); err == nil {
		return string(jsonval.Encode(s.stripValue(v)))
	}
	if !slices.Contains(s.Skip, secret) {
		text = redact.Shapes(text)
	}
	for range 20 {
		hits := s.Text(text)
		if hits == nil {
			return text
		}
		lines := strings.Split(text, "\n")
		from := min(hits[0].Line, len(lines)) - 1
		to := from + 1
		for to < len(lines) && strings.TrimSpace(lines[to]) != "" {
			to++
		}
		text = strings.Join(slices.Replace(lines, from, to, removed), "\n")
	}
	return removed
}

func (s Scanner) stripValue(v any) any {
	switch v := v.(type) {
	case string:
		return s.Strip(v)
	case []any:
		for i, item := range v {
			v[i] = s.stripValue(item)
		}
	case map[string]any:
		for key, member := range v {
			if v[key] = s.stripValue(member); s.Text(key) != nil {
				delete(v, key)
			}
		}
	}
	return v
}
