package snapshot

import (
	"slices"
	"strings"
)

// A kind is a set of JSON types: the items of a list can have several.
type kind uint8

const (
	object kind = 1 << iota
	array
	text
	number
	boolean
	null
)

var kindNames = []string{"object", "array", "string", "number", "boolean", "null"}

func (k kind) String() string {
	var names []string
	for i, name := range kindNames {
		if k&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " | ")
}

// A shape is a JSON value without its data. A nil shape was not recorded.
type shape struct {
	kind   kind
	fields []field // by name
	// items is all the items of a list in one, and values all that an object holds
	// under keys that are data. Each is nil if there were none, which fits anything.
	items, values *shape
}

type field struct {
	name  string
	shape *shape
}

func (s *shape) find(name string) (int, bool) {
	return slices.BinarySearchFunc(s.fields, name, func(f field, name string) int { return strings.Compare(f.name, name) })
}

// field returns the shape of the named field, which it adds if need be.
func (s *shape) field(name string) *shape {
	i, ok := s.find(name)
	if !ok {
		s.fields = slices.Insert(s.fields, i, field{name, &shape{}})
	}
	return s.fields[i].shape
}

// appendTo writes the shape, as in {id: string, tags: [string | null]}. Its
// outline leaves out items and values, so shapes that fit have the same outline.
func (s *shape) appendTo(b []byte, outline bool) []byte {
	if s == nil {
		return append(b, '?')
	}
	start := len(b)
	for i, name := range kindNames {
		k := kind(1 << i)
		if s.kind&k == 0 {
			continue
		}
		if len(b) > start {
			b = append(b, " | "...)
		}
		switch k {
		case object:
			b = s.appendObject(b, outline)
		case array:
			b = append(b, '[')
			if s.items != nil && !outline {
				b = s.items.appendTo(b, false)
			}
			b = append(b, ']')
		default:
			b = append(b, name...)
		}
	}
	return b
}

func (s *shape) appendObject(b []byte, outline bool) []byte {
	fields := s.fields
	if s.values != nil && !outline {
		fields = append(slices.Clip(fields), field{"*", s.values})
	}
	b = append(b, '{')
	for i, f := range fields {
		if i > 0 {
			b = append(b, ", "...)
		}
		b = f.shape.appendTo(append(append(b, f.name...), ": "...), outline)
	}
	return append(b, '}')
}

// fits reports whether the shapes show no change. It is not transitive: an empty
// list fits a list of strings and a list of numbers.
func (s *shape) fits(t *shape) bool {
	if s == nil || t == nil {
		return s == t
	}
	return s.kind == t.kind &&
		slices.EqualFunc(s.fields, t.fields, func(a, b field) bool { return a.name == b.name && a.shape.fits(b.shape) }) &&
		(s.items == nil || t.items == nil || s.items.fits(t.items)) &&
		(s.values == nil || t.values == nil || s.values.fits(t.values))
}

// drop removes the fields that ignore selects, so that an entry added to the
// config also applies to the snapshots written before it.
func (s *shape) drop(ignore selection) {
	if s == nil || len(ignore) == 0 {
		return
	}
	s.items.drop(ignore)
	s.fields = slices.DeleteFunc(s.fields, func(f field) bool {
		below := ignore.step(f.name)
		f.shape.drop(below)
		return below.here()
	})
	s.values.drop(ignore.step("*"))
}

// A scanner reads what appendTo writes. After an error, rest is where it was.
type scanner struct {
	rest  string
	depth int
}

// Deeper than the JSON decoder goes, so only a broken file gets there.
const maxDepth = 20_000

func (p *scanner) eat(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

func (p *scanner) shape() (*shape, bool) {
	if p.depth++; p.depth > maxDepth {
		return nil, false
	}
	s := &shape{}
	for more := true; more; more = p.eat(" | ") {
		if !p.alternative(s) {
			return nil, false
		}
	}
	p.depth--
	return s, true
}

func (p *scanner) alternative(s *shape) (ok bool) {
	switch {
	case p.eat("{"):
		s.kind |= object
		return p.eat("}") || p.fields(s) && p.eat("}")
	case p.eat("[]"):
		s.kind |= array
		return true
	case p.eat("["):
		s.kind |= array
		s.items, ok = p.shape()
		return ok && p.eat("]")
	}
	for i, name := range kindNames {
		if kind(1<<i) >= text && p.eat(name) {
			s.kind |= 1 << i
			return true
		}
	}
	return false
}

func (p *scanner) fields(s *shape) bool {
	for more := true; more; more = p.eat(", ") {
		name, rest, ok := strings.Cut(p.rest, ": ")
		if !ok || strings.ContainsAny(name, " {}[],") {
			return false
		}
		p.rest = rest
		value, ok := p.shape()
		if !ok {
			return false
		}
		if name == "*" {
			s.values = value
		} else {
			*s.field(name) = *value
		}
	}
	return true
}
