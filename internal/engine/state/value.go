package state

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/internal/text/words"
)

// maxItems is how many items of a list are compared.
const maxItems = 5000

// A Value is one string, number or boolean of a view.
type Value struct {
	View *View
	Path jsonval.Path
	Data any

	name       string // the last key of the path, without its generated parts
	comparable string // the data as it is compared
}

// Where writes the value's place for a person, as in list_notes[0].body.
func (v Value) Where() string { return v.View.Where(v.Path) }

// Where writes a place in the view for a person.
func (v *View) Where(path jsonval.Path) string {
	place := path.String()
	switch {
	case place == "":
		return v.Label()
	case v.Kind != Read && !v.InMemory:
		return v.Label() + " at " + place
	case place[0] == '[':
		return v.Name + place
	}
	return v.Name + "." + place
}

// These stand for a view that has no values of its own to compare.
const (
	aFile    = "a file"
	aFolder  = "a folder"
	anError  = "an error"
	existing = "(exists)"
)

// Data returns the view's text as [Parse] reads it.
func (v *View) Data() any {
	v.parse()
	return v.data
}

// Values lists what the view holds. Null counts as nothing.
func (v *View) Values() []Value {
	v.parse()
	return v.values
}

func (v *View) parse() {
	if v.parsed {
		return
	}
	v.parsed = true
	whole := func(what string) {
		v.values = append(v.values, Value{View: v, Data: what, name: existing, comparable: what})
	}
	switch {
	case v.Failed:
		whole(anError)
		return
	case v.Kind == Folder:
		whole(aFolder)
		return
	case v.Kind == Binary:
		whole(aFile)
		return
	case v.Kind == File && !v.InMemory:
		whole(aFile)
	}
	v.data = Parse(v.Text)
	jsonval.Walk(v.data, maxItems, func(path jsonval.Path, data any) {
		if jsonval.IsScalar(data) {
			name := maskGenerated(path.Name())
			v.values = append(v.values, Value{View: v, Path: path, Data: data, name: name, comparable: comparable(name, data)})
		}
	})
}

// Plain returns a scalar as text in which 5, 5.0 and "5" are the same, and so are
// "Open" and "open".
func Plain(data any) string {
	var text string
	switch data := data.(type) {
	case bool:
		return strconv.FormatBool(data)
	case json.Number:
		text = data.String()
	case string:
		text = strings.TrimSpace(data)
	}
	if number, ok := parseNumber(text); ok {
		return strconv.FormatFloat(number, 'g', 15, 64)
	}
	return strings.ToLower(text)
}

func parseNumber(text string) (float64, bool) {
	if text == "" || !unicode.IsDigit(rune(text[len(text)-1])) || !strings.ContainsAny(text[:1], "-0123456789") {
		return 0, false
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil
}

// counters names the numbers that a correct target moves for its own purposes.
const counters = "next seq sequence version revision rev calls requests hits views reads writes ops operations attempts errors failures " +
	"failed rejected access accesses accessed uptime elapsed took latency ms time timestamp mtime pid memory bytes"

const generated = "…"

func comparable(name string, data any) string {
	text, isText := data.(string)
	if isText {
		data = maskGenerated(text)
	}
	plain := Plain(data)
	number, isNumber := parseNumber(plain)
	if isNumber && (isEpoch(number) || words.OneOf(words.Split(name), counters)) {
		return generated
	}
	if !strings.ContainsAny(plain, `"'[]{}(),`) {
		return plain
	}
	// Quotes and brackets differ where a text repeats a list that was sent in two ways.
	return strings.Join(strings.FieldsFunc(plain, func(r rune) bool { return strings.ContainsRune(`"'[]{}(), \`, r) }), " ")
}

func isEpoch(number float64) bool {
	return number > 1.5e9 && number < 2e9 || number > 1.5e12 && number < 2e12
}

var (
	token  = lazy.Regexp(`[A-Za-z0-9][\w:+-]*(?:\.\d\w*)?`)
	moment = lazy.Regexp(`\d\d?:\d\d:\d\d|(?:^|\D)1[5-9]\d{8}|^\d+(?:\.\d+)?(?:ms|us|ns|s)$`)
)

// maskGenerated replaces the words that look like a time or a generated id.
func maskGenerated(text string) string {
	if len(text) > 4000 || !strings.ContainsAny(text, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") {
		return text
	}
	return token().ReplaceAllStringFunc(text, func(word string) string {
		if LooksGenerated(word) {
			return generated
		}
		return word
	})
}

// LooksGenerated reports whether a word looks like a time or a random id.
func LooksGenerated(word string) bool {
	var digits, letters, turns int
	var last rune
	for _, r := range word {
		switch {
		case unicode.IsDigit(r):
			digits++
			if unicode.IsLetter(last) {
				turns++
			}
		case unicode.IsLetter(r):
			letters++
			if unicode.IsDigit(last) || unicode.IsUpper(r) && unicode.IsLower(last) {
				turns++
			}
		}
		last = r
	}
	if letters >= 8 && turns*4 > letters {
		return true
	}
	if digits == 0 {
		return false
	}
	return letters+digits >= 7 && turns >= 2 || moment().MatchString(word)
}

// A Record is an object in a view.
type Record struct {
	View   *View
	Path   jsonval.Path
	Fields map[string]any
}

// Records lists the objects in the views that worked.
func (s State) Records() (records []Record) {
	for _, v := range s {
		jsonval.Walk(v.Data(), maxItems, func(path jsonval.Path, data any) {
			if fields, ok := data.(map[string]any); ok {
				records = append(records, Record{v, path, fields})
			}
		})
	}
	return records
}

// Holds reports whether the record has the value in a field, or is filed under it.
func (r Record) Holds(data any) bool {
	wanted := Plain(data)
	for _, field := range r.Fields {
		if jsonval.IsScalar(field) && Plain(field) == wanted {
			return true
		}
	}
	return len(r.Path) > 0 && Plain(r.Path.Name()) == wanted
}

// Field returns the field that an argument with this name would be stored in, such as
// "dueDate" for new_due_date.
func (r Record) Field(argument string) (key string, data any, ok bool) {
	wanted := words.Split(argument)
	if len(wanted) > 1 && wanted[0] == "new" {
		wanted = wanted[1:]
	}
	for _, key := range jsonval.Keys(r.Fields) {
		if slices.Equal(words.Split(key), wanted) {
			return key, r.Fields[key], true
		}
	}
	return "", nil, false
}
