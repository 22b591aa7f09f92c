package jsonval

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A Path leads into a value: object keys, and array indexes in decimal.
type Path []string

// Child returns the path one step deeper.
func (p Path) Child(step string) Path { return append(slices.Clip(p), step) }

// String writes the path as code would: edits[0].oldText.
func (p Path) String() string {
	var b strings.Builder
	for i, step := range p {
		switch {
		case isIndex(step):
			b.WriteString("[" + step + "]")
		case i > 0:
			b.WriteString("." + step)
		default:
			b.WriteString(step)
		}
	}
	return b.String()
}

// Field is like String without the indexes, so that it names every item of a list.
func (p Path) Field() string {
	return strings.Join(slices.DeleteFunc(slices.Clone(p), isIndex), ".")
}

// Name is the last key on the path.
func (p Path) Name() string {
	for _, step := range slices.Backward(p) {
		if !isIndex(step) {
			return step
		}
	}
	return ""
}

func isIndex(step string) bool {
	return step != "" && strings.Trim(step, "0123456789") == ""
}

func index(list []any, step string) (int, bool) {
	i, err := strconv.Atoi(step)
	return i, err == nil && i >= 0 && i < len(list)
}

// Get returns the value at p.
func Get(v any, p Path) (any, bool) {
	for _, step := range p {
		var ok bool
		switch parent := v.(type) {
		case map[string]any:
			v, ok = parent[step]
		case []any:
			var i int
			if i, ok = index(parent, step); ok {
				v = parent[i]
			}
		}
		if !ok {
			return nil, false
		}
	}
	return v, true
}

// With returns v with x at p. Where the parent of p is missing it returns v.
func With(v any, p Path, x any) any {
	if len(p) == 0 {
		return x
	}
	switch v := v.(type) {
	case map[string]any:
		child, ok := v[p[0]]
		if ok || len(p) == 1 {
			out := make(map[string]any, len(v)+1)
			maps.Copy(out, v)
			out[p[0]] = With(child, p[1:], x)
			return out
		}
	case []any:
		if i, ok := index(v, p[0]); ok {
			out := slices.Clone(v)
			out[i] = With(v[i], p[1:], x)
			return out
		}
	}
	return v
}

// Without returns v without the key or item at p.
func Without(v any, p Path) any {
	if len(p) == 0 {
		return v
	}
	above, last := p[:len(p)-1], p[len(p)-1]
	switch parent, _ := Get(v, above); parent := parent.(type) {
	case map[string]any:
		out := maps.Clone(parent)
		delete(out, last)
		return With(v, above, out)
	case []any:
		if i, ok := index(parent, last); ok {
			return With(v, above, slices.Delete(slices.Clone(parent), i, i+1))
		}
	}
	return v
}

// Walk visits v and all that it holds, parents first and keys in order, but
// only the first maxItems items of each list.
func Walk(v any, maxItems int, visit func(Path, any)) { walk(v, nil, maxItems, visit) }

func walk(v any, p Path, maxItems int, visit func(Path, any)) {
	visit(p, v)
	switch v := v.(type) {
	case map[string]any:
		for _, key := range Keys(v) {
			walk(v[key], p.Child(key), maxItems, visit)
		}
	case []any:
		for i, item := range v[:min(len(v), maxItems)] {
			walk(item, p.Child(strconv.Itoa(i)), maxItems, visit)
		}
	}
}
