package state

import (
	"cmp"
	"html"
	"net/url"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/internal/text/lazy"
)

var nothingFound = lazy.Regexp(`(?i)\b(?:no|not|null|none|0)\b|\[\]`)

// Count says how often a text stands in the state, in any letter case. Logs, refusals
// and empty results, which repeat what they were sent, do not count.
func (s State) Count(text string) (n int) {
	for _, v := range s {
		if !v.Failed && !v.incidental() && (!strings.Contains(v.Asked, text) || !nothingFound().MatchString(v.Text)) {
			n += strings.Count(strings.ToLower(v.Text), strings.ToLower(text))
			if v.Kind != Read && strings.Contains(v.Name, text) {
				n++
			}
		}
	}
	return n
}

// Most is the count in the read that has the text most often, or else in all the files.
func (s State) Most(text string) (n int) {
	for _, v := range s.Reads() {
		n = max(n, State{v}.Count(text))
	}
	return cmp.Or(n, s.Count(text))
}

// Showing returns the views that a user would find a marker in: the reads that have
// it or, if none does, the files.
func (s State) Showing(marker string) State {
	without := func(v View) bool { return State{v}.Count(marker) == 0 }
	if reads := slices.DeleteFunc(s.Reads(), without); len(reads) > 0 {
		return reads
	}
	return slices.DeleteFunc(s.Stored(), without)
}

// decode reads JSON or JSON Lines, and gives nil for anything else.
func decode(text string) any {
	v, err := jsonval.Decode([]byte(text))
	if err != nil && strings.Contains(text, "}\n{") {
		v, _ = jsonval.Decode([]byte("[" + strings.ReplaceAll(text, "}\n{", "},{") + "]"))
	}
	return v
}

// texts lists the strings in a text that is JSON, also inside JSON in a string.
func texts(text string, depth int) (found []string) {
	jsonval.Walk(decode(text), 10_000, func(_ jsonval.Path, v any) {
		if leaf, ok := v.(string); ok && depth > 0 {
			found = append(append(found, leaf), texts(leaf, depth-1)...)
		}
	})
	return found
}

// Mangled returns what a view has in place of value, unless some view has it whole.
// The value starts with head and ends with tail, which are plain.
func (s State) Mangled(value, head, tail string) (view View, got string, ok bool) {
	for _, v := range s.Showing(head) {
		// Where the value stands by itself it must be exact. In prose or a file it may be quoted in any way.
		own := slices.DeleteFunc(append(texts(v.Text, 3), v.Text), func(text string) bool { return !strings.HasPrefix(text, head) })
		if v.Kind == Binary || strings.Contains(v.Text, value) || slices.ContainsFunc(own, func(text string) bool { return strings.Contains(text, value) }) {
			return v, "", false
		}
		if len(own) == 0 {
			if own = []string{v.Text}; quoted(v, value) {
				return v, "", false
			}
		}
		_, rest, _ := strings.Cut(own[0], head)
		if middle, _, whole := strings.Cut(rest, tail); whole {
			view, got, ok = v, head+middle+tail, true
		} else if !ok && !strings.Contains(value, "\n") && !strings.Contains(rest, "…") && !strings.Contains(rest, "...") { // or it is a preview
			view, got, ok = v, head+inert.Cut(rest, 60), true
		}
	}
	return view, got, ok
}

var quoting = lazy.Regexp(`[\s\\]+|>`)

func quoted(v View, value string) bool {
	forms := []string{v.Text}
	if v.Kind == File { // CSV, YAML, XML, URLs
		unescaped, _ := url.QueryUnescape(v.Text)
		forms = append(forms, strings.NewReplacer(`""`, `"`, `''`, `'`).Replace(v.Text), unescaped, html.UnescapeString(v.Text))
	} else if strings.Contains(v.Text, "</") || strings.Contains(v.Text, `,"`) {
		forms = append(forms, html.UnescapeString(v.Text), strings.ReplaceAll(v.Text, `""`, `"`))
	}
	// An escaped pair of surrogates does not come back from unescape.
	plain := func(text string) string {
		return strings.Map(func(r rune) rune {
			if r > 0xFFFF || r == 0xFFFD && strings.Contains(strings.ToLower(v.Text), `\ud83`) {
				return -1
			}
			return r
		}, quoting().ReplaceAllString(unescape(text), ""))
	}
	return slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(plain(form), plain(value)) })
}

// Garbage is what a careless conversion makes of a value.
var Garbage = []string{"[object Object]", "\uFFFD"}

// Garbled returns a view that has gained garbage, which was not sent.
func Garbled(before, after State, sent string) (view View, garbage string, ok bool) {
	for _, garbage := range Garbage {
		has := func(v View) bool {
			return v.Kind != Binary && !v.Failed && !v.incidental() && strings.Contains(v.Text, garbage)
		}
		if i := slices.IndexFunc(after, has); i >= 0 && !slices.ContainsFunc(before, has) && !strings.Contains(sent, garbage) {
			return after[i], garbage, true
		}
	}
	return view, "", false
}

var (
	corruption = lazy.Regexp(`(?i)\b(?:json|pars(?:e|ing)|unexpected (?:token|end|non|char)|syntax|corrupt\w*|malformed|decode|unmarshal|invalid character|expecting value|extra data)`)
	// A write may well have this for its purpose.
	circumstance = lazy.Regexp(`(?i)\b(?:not found|no such|not exist|n't exist|unknown|no \w+|enoent|eisdir|enotdir|not an? |permission|denied|` +
		`forbidden|unauth\w+|log(?:ged)? ?in|sign(?:ed)? ?in|lock\w*|closed|disabled|archived|deleted|expired|inactive|empty|not (?:yet|connected|initiali|set|available)|` +
		`rate|too many|quota|first|ambiguous|multiple)`)
)

// Corrupt reports whether a read failed on what it found, and not on what it was asked.
func (v View) Corrupt() bool { return v.Fault || v.Failed && corruption().MatchString(v.Text) }

// Broken returns the index of a read that worked before and has stopped, for a
// reason that no write would have for its purpose; or -1.
func Broken(before, after State) int {
	was := before.Reads()
	for i, v := range after.Reads() {
		if i < len(was) && !was[i].Failed && v.Failed && (v.Corrupt() || !circumstance().MatchString(v.Text)) {
			return i
		}
	}
	return -1
}

// Siblings returns the names of the text fields of the stored JSON record that holds a marker.
func (s State) Siblings(marker string) (names []string) {
	for _, v := range s.Stored().Showing(marker) {
		jsonval.Walk(decode(v.Text), 10_000, func(_ jsonval.Path, v any) {
			record, _ := v.(map[string]any)
			var own []string
			holds := false
			for _, name := range jsonval.Keys(record) {
				if text, ok := record[name].(string); ok {
					own, holds = append(own, name), holds || strings.Contains(text, marker)
				}
			}
			if holds && names == nil {
				names = own
			}
		})
	}
	return names[:min(len(names), 8)]
}
