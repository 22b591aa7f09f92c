package generate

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
	"github.com/agentkit/agentkit/internal/text/words"
)

// A change is one edit to arguments that work.
type change struct {
	tier   Tier
	base   any // the working call, extended until it reaches path
	path   jsonval.Path
	value  any
	rename string // if not "", the value moves to this key
	meant  any    // if not nil, the value is a near miss of this
}

func (c change) apply(args any) any {
	if _, gone := c.value.(Absent); gone && len(c.path) > 0 {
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

const (
	maxSites = 250
	// maxChangeBytes bounds the changes to one call, each counted as changeBytes and its value.
	maxChangeBytes = 8 << 20
	changeBytes    = 256
)

// variations lists the single changes to a call that succeeded, tier by tier,
// from the top of the arguments down.
func (g *Generator) variations(working any, extraKeys []string) (_ []change, truncated bool) {
	root := g.root()
	changes := []change{
		{tier: Ordinary, value: (&builder{Generator: g, optional: func(string) bool { return true }}).value(root)},
		{tier: Edge, value: map[string]any{}},
	}
	if !g.around.ObjectsOnly {
		changes = append(changes,
			change{tier: Edge, value: Absent{}, meant: map[string]any{}},
			change{tier: Edge, value: nil},
			change{tier: Edge, value: ""},
			change{tier: Wrong, value: string(jsonval.Encode(working))},
		)
	}
	// Some faults need one field left out while the others are there.
	full, _ := changes[0].value.(map[string]any)
	for _, name := range jsonval.Keys(full) {
		changes = append(changes, change{tier: Ordinary, base: full, path: jsonval.Path{name}, value: Absent{}})
	}

	changes = append(changes, g.samePairs(working)...)
	queue := []site{{slot: root, base: working}}
	size, massive := 0, 0
	for i := 0; i < len(queue) && i < maxSites; i++ {
		at := queue[i]
		present, _ := jsonval.Get(at.base, at.path)
		meant := at.schema.For(present)
		for _, n := range at.schema.Options() {
			if size > maxChangeBytes {
				return changes, true
			}
			v := variation{Generator: g, site: at, node: n, value: present, extraKeys: extraKeys, massive: &massive}
			if n != meant || !n.Fits(g.resolved(present)) && len(at.path) > 0 {
				v.value = g.builder().of(at.slot, n)
				v.base = jsonval.With(at.base, at.path, v.value)
				v.add(Ordinary, v.value)
			}
			v.vary()
			size += v.size()
			changes, queue = append(changes, v.changes...), append(queue, v.below...)
		}
	}
	return changes, len(queue) > maxSites
}

// samePairs gives an argument the value of another of its kind, as when a file is
// moved onto itself.
func (g *Generator) samePairs(args any) (changes []change) {
	for _, pair := range g.Pairs(args) {
		value, _ := jsonval.Get(args, pair[0])
		changes = append(changes, change{tier: Edge, base: args, path: pair[1], value: value})
	}
	return changes
}

// Pairs lists the arguments that are a source and its destination, and have different values.
func (g *Generator) Pairs(args any) (pairs [][2]jsonval.Path) {
	object, _ := args.(map[string]any)
	for _, from := range jsonval.Keys(object) {
		for _, to := range jsonval.Keys(object) {
			arePair := !words.OneOf(words.Split(from), second) && words.OneOf(words.Split(to), second)
			alike := jsonval.Type(object[from]) == jsonval.Type(object[to]) && g.Role(args, jsonval.Path{from}) == g.Role(args, jsonval.Path{to})
			if arePair && alike && !jsonval.Equal(object[from], object[to]) {
				pairs = append(pairs, [2]jsonval.Path{{from}, {to}})
			}
		}
	}
	return pairs
}

// A variation collects the changes to one alternative of one site.
type variation struct {
	*Generator
	site
	node      *schema.Node
	value     any
	extraKeys []string
	massive   *int // how many massive values all the sites have made

	changes []change
	below   []site
}

func (v *variation) add(t Tier, values ...any) {
	for _, value := range values {
		v.changes = append(v.changes, change{tier: t, base: v.base, path: v.path, value: value})
	}
}

// addMassive adds a massive value, unless there are as many as will be sent.
func (v *variation) addMassive(build func() any) {
	if *v.massive < maxMassive {
		*v.massive++
		v.add(Massive, build())
	}
}

// size returns about the bytes of the changes. The massive ones have a limit of their own.
func (v *variation) size() (size int) {
	for _, c := range v.changes {
		if c.tier != Massive {
			size += changeBytes + sizeOf(c.value)
		}
	}
	return size
}

// miss adds a near miss that models make.
func (v *variation) miss(value, meant any) {
	v.changes = append(v.changes, change{tier: Edge, base: v.base, path: v.path, value: value, meant: meant})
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
		v.add(Ordinary, !value)
		v.miss("false", false)
		v.miss("true", true)
		v.add(Wrong, jsonval.Int(0))
	}
	if len(v.path) == 0 || v.value == nil {
		return
	}
	if len(v.node.Enum) > 0 {
		v.add(Ordinary, v.node.Enum[:min(len(v.node.Enum), maxEnumValues)]...)
		v.omitted.note(len(v.node.Enum) > maxEnumValues, longEnum)
	}
	if parent, _ := jsonval.Get(v.base, v.path[:len(v.path)-1]); jsonval.Type(parent) == "array" {
		v.add(Edge, nil)
	} else {
		v.miss(nil, Absent{})
	}
	v.add(Edge, "")
	v.add(Odd, nothing[0], nothing[1])
	for _, other := range []any{safety.Word, jsonval.Int(42), true, []any{v.value}, map[string]any{safety.Word: v.value}} {
		if jsonval.Type(other) != jsonval.Type(v.value) {
			v.add(Wrong, other)
		}
	}
}

func (v *variation) object(object map[string]any) {
	n := v.node
	if len(v.path) > 0 {
		v.add(Edge, map[string]any{})
		v.miss(string(jsonval.Encode(object)), object)
	}
	with := func(key string, value any) any { return jsonval.With(object, jsonval.Path{key}, value) }
	names := n.Names
	if keys := jsonval.Keys(object); isMap(v.slot, n) && len(keys) > 0 {
		names = keys[:1]
		for _, key := range []string{"", "constructor", "__proto__", oddText[1], "harbor"} {
			v.add(Odd, with(key, object[keys[0]]))
		}
	} else {
		for _, key := range append([]string{"extra"}, v.extraKeys...) {
			if !n.Declares(key) && (key == "extra" || !n.Closed) {
				v.add(Odd, with(key, safety.Word))
			}
		}
	}
	shape := strings.Join(n.Names, " ")
	if repeats := len(v.shapes) - len(slices.DeleteFunc(slices.Clone(v.shapes), func(s string) bool { return s == shape })); repeats >= 2 {
		return
	}
	for _, name := range names {
		at := site{slot: v.child(v.slot, n, name), base: v.base, shapes: append(slices.Clip(v.shapes), shape)}
		member, present := object[name]
		t := Ordinary
		if !present {
			member = v.builder().of(at.slot, at.schema.Options()[0])
			at.base = jsonval.With(v.base, at.path, member)
			v.changes = append(v.changes, change{tier: t, base: v.base, path: at.path, value: member})
		} else {
			if n.Requires(name) {
				t = Edge
			}
			v.changes = append(v.changes, change{tier: t, base: v.base, path: at.path, value: Absent{}})
		}
		if other := otherCase(name); other != name && !n.Declares(other) {
			v.changes = append(v.changes, change{tier: Edge, base: at.base, path: at.path, value: member, rename: other, meant: member})
		}
		v.below = append(v.below, at)
	}
}

// otherCase turns snake_case into camelCase, and the reverse.
func otherCase(name string) string {
	parts := words.Split(name)
	if len(parts) < 2 {
		return name
	}
	if !strings.ContainsAny(name, "_-") {
		return strings.Join(parts, "_")
	}
	for i, w := range parts[1:] {
		parts[i+1] = capitalised(w)
	}
	return strings.Join(parts, "")
}

func capitalised(s string) string {
	runes := []rune(s)
	return strings.ToUpper(string(runes[:min(1, len(runes))])) + string(runes[min(1, len(runes)):])
}

func (v *variation) list(list []any) {
	n := v.node
	items := func(length int) []any { return v.builder().items(v.slot, n, length) }
	many := func(length int) []any {
		b := builder{Generator: v.Generator, room: maxListBytes}
		return b.items(v.slot, n, length)
	}
	if len(list) == 0 {
		if list = items(min(max(1, n.Tuple), n.MaxLength)); len(list) == 0 {
			return
		}
		v.add(Ordinary, list)
		v.base = jsonval.With(v.base, v.path, list)
	}
	v.add(Ordinary, items(min(max(3, n.MinLength), n.MaxLength, massiveWrites)))
	v.add(Edge, []any{})
	v.miss(string(jsonval.Encode(list)), list)
	v.miss(list[0], list[:1])
	v.add(Edge, withRepeatedItem(list, 0)...)
	if text, ok := list[0].(string); ok {
		v.add(Edge, text+", harbor")
	}
	longest := massiveList
	costly := words.OneOf(words.Stems(v.path.Name()), "pattern glob regex query") // each item is a search
	if t := jsonval.Type(list[0]); !v.ReadOnly || costly || v.role != safety.Plain || t == "object" || t == "array" {
		longest = massiveWrites
	}
	if n.MaxLength < longest {
		v.add(Edge, many(n.MaxLength))
		v.add(Wrong, many(n.MaxLength+1))
	} else if len(v.shapes) < 4 {
		v.addMassive(func() any { return many(longest) })
	}
	if n.MinLength > 1 && n.MinLength < longest {
		v.add(Wrong, items(n.MinLength-1))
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
		v.add(Wrong, "constructor", safety.Word)
		return
	}
	others := v.candidates(v.slot, n)
	v.add(Odd, others[:min(len(others), 10)]...)
	v.add(Odd, anys(v.oddTexts(v.slot, text))...)
	if v.role != safety.Plain {
		return
	}
	if n.MinLength > 0 && n.MinLength < massiveText {
		v.add(Edge, sized(safety.Word, n.MinLength))
		v.add(Wrong, sized(safety.Word, n.MinLength-1))
	}
	if n.MaxLength < massiveText {
		v.add(Edge, sized(safety.Word, n.MaxLength), strings.Repeat("東", n.MaxLength))
		v.add(Wrong, sized(safety.Word, n.MaxLength+1))
	} else {
		v.addMassive(func() any { return massiveFiller() })
	}
}

// oddTexts returns unusual values for a string, each safe in the slot's role.
func (g *Generator) oddTexts(sl slot, text string) []string {
	switch sl.role {
	case safety.Path:
		// Each word is a name of ours, in case a shell splits the path.
		ext := path.Ext(text)
		texts := []string{
			g.place("agentkit-missing" + ext), g.place("agentkit-missing/deeper/" + newName + ext), text + "/",
			g.place("agentkit-é agentkit-東京" + ext), g.place("constructor"), g.place(strings.Repeat("a", 300) + ext),
		}
		for _, name := range safety.AwkwardSamples(cmp.Or(ext, ".txt")) {
			texts = append(texts, g.place(name))
		}
		return texts
	case safety.Address:
		return []string{
			"example.invalid", "https://example.invalid", "walnut@example.invalid", "HTTPS://EXAMPLE.INVALID/東京?a=%zz",
			"ftp://example.invalid/" + strings.Repeat("a", 3000), "@.invalid", "WALNUT@AGENTKIT.EXAMPLE",
		}
	}
	return oddText
}

func (v *variation) number(number json.Number) {
	n := v.node
	v.add(Edge, anys(oddIntegers[:3])...)
	v.miss(number.String(), number)
	if len(n.Enum) > 0 {
		return
	}
	step := cmp.Or(n.MultipleOf, 1)
	v.add(Edge, anys(finite(n.Min, n.Max))...)
	v.add(Odd, anys(finite(n.Min+step, n.Max-step, math.Round((n.Min+n.Max)/2)))...)
	v.add(Odd, anys(oddIntegers[3:])...)
	if n.Type == "integer" {
		v.add(Wrong, json.Number("1.5"), json.Number("1.0"))
	} else {
		v.add(Odd, anys(oddReals)...)
	}
	v.add(Wrong, anys(finite(n.Min-step, n.Max+step))...)
}
