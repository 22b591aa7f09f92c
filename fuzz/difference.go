package fuzz

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentkit/agentkit/internal/engine/judge"
	"github.com/agentkit/agentkit/internal/json/jsonval"
)

// A difference is one way in which arguments depart from the seed.
type difference struct {
	path    jsonval.Path
	was, is any // may be absent
}

func differences(path jsonval.Path, was, is any) []difference {
	var found []difference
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
	return []difference{{path, was, is}}
}

func member(object map[string]any, key string) any {
	if v, ok := object[key]; ok {
		return v
	}
	return absent{}
}

// trait names the kind of the difference. Two calls with the same traits are
// likely to fail alike.
func (d difference) trait() string {
	kind := ""
	switch v := d.is.(type) {
	case absent:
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
		kind = jsonval.Brief(d.is)
	}
	return d.path.Field() + " " + kind
}

func (s *subject) traits(args any) []string {
	var traits []string
	for _, d := range differences(nil, s.seed, args) {
		traits = append(traits, d.trait())
	}
	return traits
}

func (d difference) String() string {
	name := cmp.Or(d.path.String(), "arguments")
	switch v := d.is.(type) {
	case absent:
		return name + " is left out"
	case string:
		if inner, err := jsonval.Decode([]byte(v)); err == nil && len(v) > 1 && jsonval.Type(d.was) != "string" && strings.ContainsAny(v[:1], "[{") {
			return fmt.Sprintf("%s is an %s sent as a JSON string", name, jsonval.Type(inner))
		} else if n := utf8.RuneCountInString(v); n > 80 {
			return fmt.Sprintf("%s is %d characters long", name, n)
		}
	case []any:
		if len(v) > 6 {
			return fmt.Sprintf("%s has %d items", name, len(v))
		}
	}
	return fmt.Sprintf("%s is %s", name, jsonval.Brief(d.is))
}

// when says what sets failing arguments apart from ones that work. A value that an
// earlier call gave is no part of that.
func (s *subject) when(args any, earlier []judge.Step) string {
	var parts []string
	violations := s.violations(args)
	for _, d := range differences(nil, s.seed, args) {
		given := func(g judge.Given) bool { v, _ := jsonval.Decode(g.Value); return jsonval.Equal(v, d.is) }
		if slices.ContainsFunc(earlier, func(step judge.Step) bool { return slices.ContainsFunc(step.Gave, given) }) {
			continue
		}
		// Shrinking drops whatever it can, so a missing field is news only if it is
		// all that differs, or breaks the schema.
		if _, gone := d.is.(absent); !gone || len(violations) > 0 || len(s.traits(args)) == 1 {
			parts = append(parts, d.String())
		}
	}
	if len(parts) > 3 {
		parts = append(parts[:3], "more")
	}
	switch what := strings.Join(parts, ", and "); {
	case what == "" && len(violations) == 0:
		return ""
	case len(violations) == 0:
		return what + " (the schema allows that)"
	default:
		return cmp.Or(what, "the call is malformed") + " (the schema forbids that, but nothing refused it)"
	}
}
