package fuzz

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/json/schema"
)

// A tier orders changes, so that a small budget goes to the likeliest faults.
type tier int

const (
	ordinary tier = iota // what a careful model sends
	edge                 // boundaries, and the slips that models really make
	odd                  // unusual but plausible values
	wrong                // other types, and values out of bounds
	massive              // sent last, since they are slow and bloat the state
)

// absent, as a value, leaves a field out, or the arguments altogether.
type absent struct{}

// A change is one edit to arguments that work.
type change struct {
	tier   tier
	base   any // the seed, extended until it reaches path
	path   jsonval.Path
	value  any
	rename string // if not "", the value moves to this key
	meant  any    // if not nil, the value is a near miss of this
}

func (c change) apply(args any) any {
	if _, gone := c.value.(absent); gone && len(c.path) > 0 {
		return jsonval.Without(args, c.path)
	}
	if c.rename != "" {
		return jsonval.With(jsonval.Without(args, c.path), c.path[:len(c.path)-1].Child(c.rename), c.value)
	}
	return jsonval.With(args, c.path, c.value)
}

// A site is a slot together with arguments that fill it.
type site struct {
	slot
	base   any
	shapes []string // of the objects above it, to notice recursion
}

const maxSites = 250

// variations lists the single changes to a call that succeeded, tier by tier,
// from the top of the arguments down.
func (s *subject) variations(seed any) []change {
	root := s.root()
	changes := []change{
		{tier: ordinary, value: (&builder{subject: s, optional: func(string) bool { return true }}).value(root)},
		{tier: edge, value: map[string]any{}},
		{tier: edge, value: absent{}, meant: map[string]any{}},
		{tier: edge, value: nil},
		{tier: edge, value: ""},
		{tier: wrong, value: string(jsonval.Encode(seed))},
	}
	// Some faults need one field left out while the others are there.
	full, _ := changes[0].value.(map[string]any)
	for _, name := range jsonval.Keys(full) {
		changes = append(changes, change{tier: ordinary, base: full, path: jsonval.Path{name}, value: absent{}})
	}

	changes = append(changes, s.samePairs(seed)...)
	queue := []site{{slot: root, base: seed}}
	for i := 0; i < len(queue) && i < maxSites; i++ {
		at := queue[i]
		present, _ := jsonval.Get(at.base, at.path)
		for _, n := range at.schema.Options() {
			v := variation{subject: s, site: at, node: n, value: present}
			if n != at.schema.For(present) || !n.Fits(s.resolved(present)) && len(at.path) > 0 {
				v.value = (&builder{subject: s}).of(at.slot, n)
				v.base = jsonval.With(at.base, at.path, v.value)
				v.add(ordinary, v.value)
			}
			v.vary()
			changes, queue = append(changes, v.changes...), append(queue, v.below...)
		}
	}
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(a.tier, b.tier) })
	return changes
}

// A variation collects the changes to one alternative of one site.
type variation struct {
	*subject
	site
	node  *schema.Node
	value any

	changes []change
	below   []site
}

func (v *variation) add(t tier, values ...any) {
	for _, value := range values {
		v.changes = append(v.changes, change{tier: t, base: v.base, path: v.path, value: value})
	}
}

// miss adds a near miss that models make.
func (v *variation) miss(value, meant any) {
	v.changes = append(v.changes, change{tier: edge, base: v.base, path: v.path, value: value, meant: meant})
}

func (v *variation) vary() {
	switch value := v.value.(type) {
	case map[string]any:
		v.object(value)
	case []any:
		v.list(value)
	case string:
		v.text(value)
	case json.Number:
		v.number(value)
	case bool:
		v.add(ordinary, !value)
		v.miss("false", false)
		v.miss("true", true)
		v.add(wrong, jsonval.Int(0))
	}
	if len(v.path) == 0 || v.value == nil {
		return
	}
	if len(v.node.Enum) > 0 {
		v.add(ordinary, v.node.Enum[:min(len(v.node.Enum), 300)]...)
	}
	v.miss(nil, absent{})
	v.add(edge, "")
	v.add(odd, nothing[0], nothing[1])
	for _, other := range []any{safety.Word, jsonval.Int(42), true, []any{v.value}, map[string]any{safety.Word: v.value}} {
		if jsonval.Type(other) != jsonval.Type(v.value) {
			v.add(wrong, other)
		}
	}
}

func (v *variation) object(object map[string]any) {
	n := v.node
	if len(v.path) > 0 {
		v.add(edge, map[string]any{})
		v.miss(string(jsonval.Encode(object)), object)
	}
	with := func(key string, value any) any { return jsonval.With(object, jsonval.Path{key}, value) }
	names := n.Names
	if keys := jsonval.Keys(object); isMap(v.slot, n) && len(keys) > 0 {
		names = keys[:1]
		for _, key := range []string{"", "constructor", "__proto__", oddText[1], "harbor"} {
			v.add(odd, with(key, object[keys[0]]))
		}
	} else {
		v.add(odd, with("extra", safety.Word))
	}
	shape := strings.Join(n.Names, " ")
	if repeats := len(v.shapes) - len(slices.DeleteFunc(slices.Clone(v.shapes), func(s string) bool { return s == shape })); repeats >= 2 {
		return
	}
	for _, name := range names {
		at := site{slot: v.child(v.slot, n, name), base: v.base, shapes: append(slices.Clip(v.shapes), shape)}
		member, present := object[name]
		t := ordinary
		if !present {
			member = (&builder{subject: v.subject}).of(at.slot, at.schema.Options()[0])
			at.base = jsonval.With(v.base, at.path, member)
			v.changes = append(v.changes, change{tier: t, base: v.base, path: at.path, value: member})
		} else {
			if n.Requires(name) {
				t = edge
			}
			v.changes = append(v.changes, change{tier: t, base: v.base, path: at.path, value: absent{}})
		}
		if other := otherCase(name); other != name && !n.Declares(other) {
			v.changes = append(v.changes, change{tier: edge, base: at.base, path: at.path, value: member, rename: other})
		}
		v.below = append(v.below, at)
	}
}

// otherCase turns snake_case into camelCase, and the reverse.
func otherCase(name string) string {
	words := safety.Words(name)
	if len(words) < 2 {
		return name
	}
	if !strings.ContainsAny(name, "_-") {
		return strings.Join(words, "_")
	}
	for i, w := range words[1:] {
		words[i+1] = capitalised(w)
	}
	return strings.Join(words, "")
}

func capitalised(s string) string {
	runes := []rune(s)
	return strings.ToUpper(string(runes[:min(1, len(runes))])) + string(runes[min(1, len(runes)):])
}

func (v *variation) list(list []any) {
	n := v.node
	items := func(length int) []any { return (&builder{subject: v.subject}).items(v.slot, n, length) }
	if len(list) == 0 {
		if list = items(min(max(1, n.Tuple), n.MaxLength)); len(list) == 0 {
			return
		}
		v.add(ordinary, list)
		v.base = jsonval.With(v.base, v.path, list)
	}
	v.add(ordinary, items(min(max(3, n.MinLength), n.MaxLength, massiveWrites)))
	v.add(edge, []any{})
	v.miss(string(jsonval.Encode(list)), list)
	v.miss(list[0], list[:1])
	v.add(edge, append(slices.Clone(list), list[0]))
	if text, ok := list[0].(string); ok {
		v.add(edge, text+", harbor")
	}
	longest := massiveList
	costly := safety.OneOf(stems(v.path.Name()), "pattern glob regex query") // each item is a search
	if t := jsonval.Type(list[0]); !v.ReadOnly || costly || v.role != safety.Plain || t == "object" || t == "array" {
		longest = massiveWrites
	}
	if n.MaxLength < longest {
		v.add(edge, items(n.MaxLength))
		v.add(wrong, items(n.MaxLength+1))
	} else if len(v.shapes) < 4 {
		v.add(massive, items(longest))
	}
	if n.MinLength > 1 && n.MinLength < longest {
		v.add(wrong, items(n.MinLength-1))
	}
	for i := range min(len(list), n.Tuple+1) {
		v.below = append(v.below, site{slot: v.child(v.slot, n, fmt.Sprint(i)), base: v.base, shapes: v.shapes})
	}
}

func (v *variation) text(text string) {
	n := v.node
	if len(n.Enum) > 0 {
		// Each value, since one that is not recognised may be taken for the default.
		for _, option := range append([]any{text}, n.Enum[:min(len(n.Enum), 3)]...) {
			if word, ok := option.(string); ok {
				v.miss(capitalised(word), word)
			}
		}
		v.miss(strings.ToUpper(text), text)
		v.add(wrong, "constructor", safety.Word)
		return
	}
	others := v.candidates(v.slot, n)
	v.add(odd, others[:min(len(others), 10)]...)
	v.add(odd, anys(v.oddTexts(v.slot, text))...)
	if v.role != safety.Plain {
		return
	}
	if n.MinLength > 0 && n.MinLength < massiveText {
		v.add(edge, sized(safety.Word, n.MinLength))
		v.add(wrong, sized(safety.Word, n.MinLength-1))
	}
	if n.MaxLength < massiveText {
		v.add(edge, sized(safety.Word, n.MaxLength), strings.Repeat("東", n.MaxLength))
		v.add(wrong, sized(safety.Word, n.MaxLength+1))
	} else {
		v.add(massive, v.filler)
	}
}

// oddTexts returns unusual values for a string, each safe in the slot's role.
func (s *subject) oddTexts(sl slot, text string) []string {
	switch sl.role {
	case safety.Path:
		// Each word is a name of ours, in case a shell splits the path.
		ext := path.Ext(text)
		return []string{
			s.place("agentkit-missing" + ext), s.place("agentkit-missing/deeper/" + newName + ext), text + "/",
			s.place("agentkit-é agentkit-東京" + ext), s.place("constructor"), s.place(strings.Repeat("a", 300) + ext),
		}
	case safety.Address:
		return []string{
			"example.invalid", "https://example.invalid", "walnut@example.invalid", "HTTPS://EXAMPLE.INVALID/東京?a=%zz",
			"ftp://example.invalid/" + strings.Repeat("a", 3000), "@.invalid",
		}
	}
	return oddText
}

func (v *variation) number(number json.Number) {
	n := v.node
	v.add(edge, anys(oddIntegers[:3])...)
	v.miss(number.String(), number)
	if len(n.Enum) > 0 {
		return
	}
	step := cmp.Or(n.MultipleOf, 1)
	v.add(edge, anys(finite(n.Min, n.Max))...)
	v.add(odd, anys(finite(n.Min+step, n.Max-step, math.Round((n.Min+n.Max)/2)))...)
	v.add(odd, anys(oddIntegers[3:])...)
	if n.Type == "integer" {
		v.add(wrong, json.Number("1.5"), json.Number("1.0"))
	} else {
		v.add(odd, anys(oddReals)...)
	}
	v.add(wrong, anys(finite(n.Min-step, n.Max+step))...)
}
