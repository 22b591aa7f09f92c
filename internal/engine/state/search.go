package state

import (
	"html"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/internal/text/lazy"
)

var nothingFound = lazy.Regexp(`(?i)\b(?:no|not|null|none|0)\b|\[\]`)

// Count says how often a text stands in the view, in any letter case. A log, a refusal
// and an empty result only repeat what they were sent, so they count as none.
func (v *View) Count(text string) int {
	if v.Failed || IsLog(v) {
		return 0
	}
	n := strings.Count(strings.ToLower(v.Text), strings.ToLower(text))
	if v.Kind != Read {
		return n + strings.Count(v.Name, text)
	}
	if n == 1 && strings.Contains(v.Asked, text) && nothingFound().MatchString(v.Text) {
		return 0
	}
	return n
}

// Showing returns the views in which a user would find a text: the reads that have
// it or, if none does, the files.
func (s State) Showing(text string) State {
	showing := s.Where(func(v *View) bool { return v.Count(text) > 0 })
	if reads := showing.Reads(); len(reads) > 0 {
		return reads
	}
	return showing
}

// Find returns the first value that holds a text, in any letter case.
func (v *View) Find(text string) (Value, bool) {
	text = strings.ToLower(text)
	for _, value := range v.Values() {
		if s, ok := value.Data.(string); ok && strings.Contains(strings.ToLower(s), text) {
			return value, true
		}
	}
	return Value{View: v}, false
}

var (
	escape  = lazy.Regexp(`\\+(?:u[0-9a-fA-F]{4}|[nrt])`)
	quoting = lazy.Regexp(`[\s\\]+|>`)
)

// HasQuoted reports whether the view has a text in the quoting of some format: JSON at
// any depth, CSV, YAML, XML or a URL.
func (v *View) HasQuoted(text string) bool {
	forms := []string{v.Text}
	isMarkup := strings.Contains(v.Text, "</") || strings.Contains(v.Text, `,"`)
	if v.Kind == File || isMarkup {
		forms = append(forms, html.UnescapeString(v.Text), strings.ReplaceAll(v.Text, `""`, `"`))
	}
	if v.Kind == File {
		unescaped, _ := url.QueryUnescape(v.Text)
		forms = append(forms, unescaped, strings.ReplaceAll(v.Text, `''`, `'`))
	}
	hasSurrogates := strings.Contains(strings.ToLower(v.Text), `\ud83`)
	bare := func(text string) string {
		return strings.Map(func(r rune) rune {
			if r > 0xFFFF || r == 0xFFFD && hasSurrogates { // unescape does not join a pair
				return -1
			}
			return r
		}, quoting().ReplaceAllString(unescape(text), ""))
	}
	return slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(bare(form), bare(text)) })
}

// unescape undoes the escapes of JSON that hide a letter or a space.
func unescape(text string) string {
	return escape().ReplaceAllStringFunc(text, func(match string) string {
		code, err := strconv.ParseUint(strings.TrimLeft(match, `\`)[1:], 16, 16)
		if err != nil {
			return " "
		}
		return string(rune(code))
	})
}

// WithoutLogs leaves out the files that have a marker only because they record each call to a tool.
func (s State) WithoutLogs(tool, marker string) State {
	return s.Where(func(v *View) bool {
		if v.Kind != File || v.InMemory || strings.HasSuffix(v.Name, ".json") {
			return true
		}
		for line := range strings.Lines(v.Text) {
			if strings.Contains(line, marker) && !strings.Contains(line, tool) {
				return true
			}
		}
		return !strings.Contains(v.Text, marker)
	})
}
