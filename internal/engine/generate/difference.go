package generate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentkit/agentkit/internal/json/jsonval"
)

// A Difference is one way in which arguments depart from others.
type Difference struct {
	Path    jsonval.Path
	Was, Is any // may be absent
}

// Differences lists how the arguments is depart from was.
func Differences(was, is any) []Difference { return differences(nil, was, is) }

func differences(path jsonval.Path, was, is any) []Difference {
	var found []Difference
	switch is := is.(type) {
	case map[string]any:
		if was, ok := was.(map[string]any); ok {
			keys := slices.Concat(jsonval.Keys(was), jsonval.Keys(is))
			slices.Sort(keys)
			for _, key := range slices.Compact(keys) {
				found = append(found, differences(path.Child(key), member(was, key), member(is, key))...)
			}
			return found
		}
	case []any:
		if was, ok := was.([]any); ok && len(was) == len(is) {
			for i := range is {
				found = append(found, differences(path.Child(fmt.Sprint(i)), was[i], is[i])...)
			}
			return found
		}
	}
	if jsonval.Equal(was, is) {
		return nil
	}
	return []Difference{{path, was, is}}
}

func member(object map[string]any, key string) any {
	if v, ok := object[key]; ok {
		return v
	}
	return Absent{}
}

// trait names the kind of the difference. Two calls with the same traits are
// likely to fail alike.
func (d Difference) trait() string {
	kind := ""
	switch v := d.Is.(type) {
	case Absent:
		kind = "absent"
	case json.Number:
		if f, _ := v.Float64(); f < 0 {
			kind = "negative"
		} else if math.Abs(f) >= 1000 {
			kind = "huge"
		}
	case string:
		if len(v) > 500 {
			kind = "long"
		} else if strings.ContainsFunc(v, func(r rune) bool { return r > unicode.MaxASCII }) {
			kind = "unicode"
		}
	}
	if kind == "" {
		kind = jsonval.Brief(d.Is)
	}
	return d.Path.Field() + " " + kind
}

// Traits names the kinds of difference between args and the working call.
func (g *Generator) Traits(args any) []string {
	var traits []string
	for _, d := range differences(nil, g.Working, args) {
		traits = append(traits, d.trait())
	}
	return traits
}

func (d Difference) String() string {
	name := cmp.Or(d.Path.String(), "arguments")
	switch v := d.Is.(type) {
	case Absent:
		return name + " is left out"
	case string:
		if inner, err := jsonval.Decode([]byte(v)); err == nil && len(v) > 1 && jsonval.Type(d.Was) != "string" && strings.ContainsAny(v[:1], "[{") {
			return fmt.Sprintf("%s is an %s sent as a JSON string", name, jsonval.Type(inner))
		} else if n := utf8.RuneCountInString(v); n > 80 {
			return fmt.Sprintf("%s is %d characters long", name, n)
		}
	case []any:
		if len(v) > 6 {
			return fmt.Sprintf("%s has %d items", name, len(v))
		}
	}
	return fmt.Sprintf("%s is %s", name, jsonval.Brief(d.Is))
}

// Departures lists how args depart from the working call, apart from the fresh names
// and the markers that a case gets only to be told from others.
func (g *Generator) Departures(args any) []Difference {
	return withoutMarks(Differences(g.Working, args))
}

// byItem names the items that stand out in a short list, in place of the whole list.
func byItem(all []Difference) (finer []Difference) {
	for _, d := range all {
		was, _ := d.Was.([]any)
		is, _ := d.Is.([]any)
		var inItems []Difference
		if len(was) == 1 && len(is) <= 3 {
			inItems = withoutMarks(differences(d.Path, slices.Repeat(was, len(is)), is))
		}
		if len(inItems) == 0 {
			inItems = []Difference{d}
		}
		finer = append(finer, inItems...)
	}
	return finer
}

func withoutMarks(all []Difference) []Difference {
	withoutDigits := func(text string) string { return strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "") }
	return slices.DeleteFunc(all, func(d Difference) bool {
		was, _ := d.Was.(string)
		is, isText := d.Is.(string)
		isFresh := withoutDigits(was) != "" && withoutDigits(is) == withoutDigits(was)
		return isText && (isFresh || HasMarker(is) && len(is) < len(was)+25)
	})
}

// When says what sets failing arguments apart from ones that work, or "" if nothing
// does. isBound reports whether a value comes from an earlier result.
func (g *Generator) When(args any, isBound func(value any) bool) string {
	var parts []string
	valid, departures := g.Valid(args), byItem(g.Departures(args))
	for _, d := range departures {
		// Shrinking drops whatever it can, so a missing field is news only if it is
		// all that differs, or breaks the schema.
		isNews := d.Is != (Absent{}) || !valid || len(departures) == 1
		if isNews && !isBound(d.Is) {
			parts = append(parts, d.String())
		}
	}
	if len(parts) > 3 {
		parts = append(parts[:3], "more")
	}
	what := strings.Join(parts, ", and ")
	switch {
	case !valid:
		return cmp.Or(what, "the call is malformed") + " (the schema forbids that, but nothing refused it)"
	case what != "":
		return what + " (the schema allows that)"
	}
	return ""
}

// Extreme reports whether args hold a value that no model would send: a number of a
// million or more, a list of over 1,000 items or a text of over 100,000 bytes.
func (g *Generator) Extreme(args any) (extreme bool) {
	for _, d := range g.Departures(args) {
		jsonval.Walk(d.Is, 1, func(_ jsonval.Path, v any) {
			switch v := v.(type) {
			case json.Number:
				f, _ := v.Float64()
				extreme = extreme || math.Abs(f) >= 1e6
			case string:
				extreme = extreme || len(v) > 100_000
			case []any:
				extreme = extreme || len(v) > 1000
			}
		})
	}
	return extreme
}
