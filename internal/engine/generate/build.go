package generate

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/json/schema"
	"github.com/agentkit/agentkit/internal/text/words"
)

// Schemas can recurse, so values are bounded.
const (
	maxDepth    = 32  // of any value
	optionDepth = 6   // below this, only what is required
	maxParts    = 400 // past this many parts, the same
	maxLevels   = 8   // that are looked ahead for the way out of a recursion
)

// A builder makes a value that is meant to fit a schema.
type builder struct {
	*Generator
	// picks says which candidate each field gets; the first if it has no entry.
	picks map[string]int
	// optional says whether to include an optional field; never if nil.
	optional func(field string) bool
	// rng, if not nil, makes every choice instead.
	rng *rand.Rand

	// room is how many bytes the value may have, if not maxCallBytes.
	room int

	parts  int
	size   int  // about the bytes so far
	cut    bool // something that the schema requires had no room
	offset int  // moves the choices on, so that the items of a list differ
}

func (b *builder) pick(sl slot, what string, n int) int {
	if b.rng != nil {
		return b.rng.IntN(n)
	}
	return b.picks[sl.path.Field()+what] % n
}

func (b *builder) lean(sl slot) bool {
	return len(sl.path) > b.optionDepth || b.parts > maxParts || b.size > cmp.Or(b.room, maxCallBytes)/2
}

func (b *builder) value(sl slot) any {
	options := sl.schema.Options()
	n := options[b.pick(sl, "|", len(options))]
	if b.lean(sl) { // take the way out of a recursion
		n = slices.MinFunc(options, func(x, y *schema.Node) int {
			return cmp.Or(b.levels(x)-b.levels(y), bulk(x)-bulk(y))
		})
	}
	return b.of(sl, n)
}

type levelKey struct {
	node   *schema.Node
	levels int
}

// levels returns how deep the shallowest value of n is, up to maxLevels.
func (g *Generator) levels(n *schema.Node) int {
	levels := 0
	for levels < maxLevels && !g.endsWithin(n, levels) {
		levels++
	}
	return levels
}

// endsWithin reports whether n has a value with no more than so many levels below it.
func (g *Generator) endsWithin(n *schema.Node, levels int) bool {
	needed := n.Required
	if n.Type == "array" && n.MinLength > 0 {
		needed = []string{"0"}
	}
	if len(needed) == 0 || levels == 0 {
		return len(needed) == 0
	}
	key := levelKey{n, levels}
	ends, known := g.ends[key]
	if known {
		return ends
	}
	ends = !slices.ContainsFunc(needed, func(step string) bool {
		return !slices.ContainsFunc(n.Child(step).Options(), func(child *schema.Node) bool { return g.endsWithin(child, levels-1) })
	})
	g.ends[key] = ends
	return ends
}

// isFull reports whether the value has no room for more, and notes that it is then cut.
func (b *builder) isFull() bool {
	b.cut = b.cut || b.size > cmp.Or(b.room, maxCallBytes)
	b.omitted.note(b.cut && b.room == 0, cutValues) // a long list that is cut is still long
	return b.cut
}

func bulk(n *schema.Node) int {
	switch n.Type {
	case "object":
		return 1 + len(n.Required)
	case "array":
		return 1 + n.MinLength
	}
	return 0
}

func (b *builder) of(sl slot, n *schema.Node) any {
	b.parts++
	b.size++
	container := len(n.Enum) == 0 && (n.Type == "object" || n.Type == "array")
	switch {
	case len(sl.path) >= maxDepth || b.isFull():
		return nil
	case !container:
		v := b.scalar(sl, n)
		b.size += sizeOf(v)
		return v
	case len(n.Examples) > 0 && len(sl.path) > 0 && b.rng == nil && b.offset == 0 && len(b.picks) == 0 && !empty(n.Examples[0]) && sl.role == safety.Plain:
		return n.Examples[0]
	case n.Type == "array":
		return b.list(sl, n)
	}
	return b.object(sl, n)
}

func empty(v any) bool { return len(jsonval.Encode(v)) == 2 }

func (b *builder) scalar(sl slot, n *schema.Node) any {
	values := b.candidates(sl, n)
	if b.rng == nil {
		return values[(b.pick(sl, "", len(values))+b.offset)%len(values)]
	}
	// Most fields keep their likeliest value, so that the call gets past the
	// tool's look-ups and the rest is felt.
	switch roll := b.rng.IntN(10); {
	case roll < 4 && len(n.Enum) == 0 && n.Type != "boolean":
		if v, ok := jsonval.Get(b.Working, sl.path); ok && n.Fits(b.resolved(v)) {
			return v
		}
		return values[0]
	case roll >= 6:
		if v, ok := b.randomScalar(sl, n, b.rng); ok {
			return v
		}
	}
	return values[b.rng.IntN(len(values))]
}

func (b *builder) list(sl slot, n *schema.Node) any {
	length := max(1, n.Tuple) + b.picks[sl.path.Field()+"#"]%3
	if b.rng != nil {
		length = max(b.rng.IntN(4), n.Tuple)
	}
	if b.lean(sl) {
		length = 0
	}
	return b.items(sl, n, min(max(length, n.MinLength), n.MaxLength, massiveList))
}

func (b *builder) items(sl slot, n *schema.Node, length int) []any {
	items := []any{}
	offset := b.offset
	for i := 0; i < length && !b.isFull(); i++ {
		if i > 20 && i >= n.Tuple {
			items = append(items, distinct(items[i%20], i, n.Unique))
			b.size += sizeOf(items[i])
			continue
		}
		b.offset = offset + max(0, i-max(0, n.Tuple-1))
		items = append(items, b.value(b.child(sl, n, strconv.Itoa(i))))
	}
	b.offset = offset
	return items
}

// distinct makes a scalar differ from its copies, if it has to.
func distinct(v any, i int, must bool) any {
	switch text, isText := v.(string); {
	case !must:
	case isText:
		return fmt.Sprint(text, i)
	case jsonval.Type(v) == "number":
		return jsonval.Int(1000 + i)
	}
	return v
}

func (b *builder) object(sl slot, n *schema.Node) any {
	object := map[string]any{}
	for _, name := range n.Names {
		wanted := n.Requires(name) || b.guard.Needs(name, n) || len(object) < n.MinLength
		switch {
		case wanted || b.lean(sl):
		case b.rng != nil:
			wanted = b.rng.IntN(2) == 0
		case b.optional != nil:
			wanted = b.optional(sl.path.Child(name).Field())
		}
		if wanted && !b.isFull() {
			b.size += len(name)
			object[name] = b.member(b.child(sl, n, name), object)
		}
	}
	// An object with no properties of its own is a map, and should hold something.
	entries := n.MinLength - len(object)
	if isMap(sl, n) && !b.lean(sl) {
		entries = max(entries, 1)
	}
	for i := range min(entries, 100) {
		key := distinct(safety.Word, i, i > 0).(string)
		object[key] = b.value(b.child(sl, n, key))
	}
	return object
}

// member makes a value for a field. Two ids in one call mostly have to differ, so an id
// that a sibling has gives way to the next candidate.
func (b *builder) member(sl slot, siblings map[string]any) any {
	v := b.value(sl)
	if b.rng != nil || !jsonval.IsScalar(v) || !Identifies(sl.path.Name()) {
		return v
	}
	for name, other := range siblings {
		isPair := words.OneOf(words.Split(sl.path.Name()), second) || words.OneOf(words.Split(name), second)
		if other == v && isPair && b.picks[sl.path.Field()] == 0 {
			b.offset++
			defer func() { b.offset-- }()
			return b.value(sl)
		}
	}
	return v
}

func isMap(sl slot, n *schema.Node) bool { return len(n.Names) == 0 && !n.Closed && len(sl.path) > 0 }
