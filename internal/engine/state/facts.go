package state

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/text/lazy"
)

// A fact is a word of a view. A number or a truth value has the word before it,
// which is mostly its name. Punctuation, quoting and case are left out, so that 5
// and "5" are the same fact.
type fact struct{ view, name, word string }

// Facts that stand for a file or a folder being there.
const (
	isFile   = "(a file)"
	isFolder = "(a folder)"
	varying  = "…"
)

func (f fact) String() string {
	if f.name == "" {
		return f.word
	}
	return f.name + " " + f.word
}

// bookkeeping names the numbers that move without anything having happened.
const bookkeeping = "next seq sequence version revision rev calls requests hits views reads writes ops operations attempts errors failures " +
	"failed rejected access accesses accessed uptime elapsed duration took latency ms time timestamp mtime pid memory size bytes"

var (
	escape = lazy.Regexp(`\\+(?:u[0-9a-fA-F]{4}|[nrt])`)
	moment = lazy.Regexp(`^(?:.*\d\d?:\d\d:\d\d.*|.*(?:^|\D)1[5-9]\d{8}.*|\d+(?:\.\d+)?(?:ms|µs|us|ns|s))$`)
)

// unescape undoes the escapes of JSON, at any depth of quoting, that hide a letter or a space.
func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return escape().ReplaceAllStringFunc(text, func(match string) string {
		if code, err := strconv.ParseUint(strings.TrimLeft(match, `\`)[1:], 16, 16); err == nil {
			return string(rune(code))
		}
		return " "
	})
}

func split(text string) []string {
	var words []string
	for field := range strings.FieldsFuncSeq(unescape(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.:", r)
	}) {
		if field = strings.TrimRight(strings.TrimLeft(field, ".:"), "-.:"); strings.Count(field, ":") == 1 {
			words = append(words, strings.Split(field, ":")...)
		} else if field != "" {
			words = append(words, field)
		}
	}
	return words
}

// random reports whether a word looks like a time or a generated id.
func random(word string) bool {
	var digits, letters, turns int
	var last rune
	for _, r := range word {
		switch {
		case unicode.IsDigit(r):
			digits++
		case r < unicode.MaxASCII && unicode.IsLetter(r):
			letters++
		}
		if unicode.IsDigit(r) && unicode.IsLetter(last) || unicode.IsLetter(r) && unicode.IsDigit(last) || unicode.IsUpper(r) && unicode.IsLower(last) {
			turns++
		}
		last = r
	}
	return digits > 0 && (letters+digits >= 7 && turns >= 2 || moment().MatchString(word)) || letters >= 8 && turns*4 > letters
}

func (v View) facts() []fact {
	view := v.Name
	if v.Kind != Read {
		for _, part := range split(v.Name) {
			if random(part) {
				view = strings.Replace(view, part, varying, 1)
			}
		}
		view = "the file " + view
	}
	var facts []fact
	switch {
	case v.incidental():
		return nil
	case v.Kind == Folder:
		return []fact{{view: view, word: isFolder}}
	case v.Kind == Binary:
		return []fact{{view: view, word: isFile}}
	case v.Kind == File:
		facts = append(facts, fact{view: view, word: isFile})
	}
	name := ""
	for _, word := range split(v.Text) {
		f := fact{view: view, word: strings.ToLower(word)}
		switch number, err := strconv.ParseFloat(word, 64); {
		case random(word), err != nil && len(word) > 5 && strings.HasSuffix(strings.ToLower(name), "id") && word != strings.ToLower(word):
			f.word = varying
		case err == nil && strings.ContainsAny(word, "0123456789"):
			if f.name, f.word = name, strconv.FormatFloat(number, 'g', 15, 64); safety.OneOf(safety.Words(name), bookkeeping) {
				f.word = varying
			}
		case f.word == "true" || f.word == "false":
			f.name = name
		default:
			name = word
		}
		facts = append(facts, f)
	}
	return facts
}

// A tally counts facts.
type tally map[fact]int

func (s State) facts() []fact {
	var all []fact
	for _, v := range s {
		all = append(all, v.facts()...)
	}
	return all
}

func (s State) tally() tally {
	t := tally{}
	for _, f := range s.facts() {
		t[f]++
	}
	return t
}

// unsettled returns copies of the states without the views that all of them have alike.
func unsettled(states ...State) []State {
	shared := map[View]int{}
	for _, s := range states {
		seen := map[View]bool{}
		for _, v := range s {
			if !seen[v] {
				seen[v] = true
				shared[v]++
			}
		}
	}
	// Two reads with one tool share a name, so they go or stay together.
	moving := map[string]bool{}
	for v, n := range shared {
		moving[v.Name] = moving[v.Name] || n < len(states)
	}
	out := make([]State, len(states))
	for i, s := range states {
		out[i] = slices.DeleteFunc(slices.Clone(s), func(v View) bool { return !moving[v.Name] })
	}
	return out
}
