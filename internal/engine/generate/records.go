package generate

import (
	"slices"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/words"
	"github.com/agentkit/agentkit/tool"
)

const (
	// recordsPerTable is how many records of each table in a target's state are kept.
	recordsPerTable = 40
	// maxRecordGuesses bounds the guesses that one search makes from records.
	maxRecordGuesses = 160
)

// A record is the values of one stored thing, and then those of the things that it refers
// to. Values often work only together, as an order's id does with its own items.
type record []entry

// LearnState keeps some of the records in an object that the target holds.
func (p *Pool) LearnState(held any) {
	tables := tablesIn(held, nil)
	byKey := map[string]record{}
	for _, t := range tables {
		for _, key := range t.sample() {
			p.records = append(p.records, t.record(key))
		}
	}
	for i, r := range p.records {
		for _, e := range r {
			key, _ := e.value.(string)
			for _, t := range tables {
				if _, has := t.rows[key]; has && byKey[key] == nil {
					byKey[key] = t.record(key)
				}
			}
			if linked := byKey[key]; linked != nil && e.value != r[0].value {
				p.records[i] = append(p.records[i], linked...)
			}
		}
	}
	outside := record{}
	outside.add(held, nil)
	for _, r := range append(slices.Clip(p.records), outside) {
		for _, e := range r[:min(len(r), 60)] {
			p.add(tool.Tool{}, "(held) "+jsonval.Path(e.context).String(), e)
		}
	}
}

// A table is a mapping or a list of records.
type table struct {
	path  jsonval.Path
	rows  map[string]any
	keyed bool // its keys are ids, and no positions
}

func tablesIn(v any, path jsonval.Path) (tables []table) {
	const maxDepth = 3
	switch v := v.(type) {
	case []any:
		t := table{path: path, rows: map[string]any{}}
		for i, row := range v {
			t.rows[jsonval.Int(i).String()] = row
		}
		if len(v) > 0 && jsonval.Type(v[0]) == "object" {
			return []table{t}
		}
	case map[string]any:
		if len(path) > 0 && holdsLikeObjects(v) {
			return []table{{path, v, true}}
		}
		for _, key := range jsonval.Keys(v) {
			if len(path) < maxDepth {
				tables = append(tables, tablesIn(v[key], path.Child(key))...)
			}
		}
	}
	return tables
}

// holdsLikeObjects reports whether the members of an object are objects with a field in common.
func holdsLikeObjects(object map[string]any) bool {
	counts := map[string]int{}
	for _, member := range object {
		fields, _ := member.(map[string]any)
		for name := range fields {
			counts[name]++
		}
	}
	for _, n := range counts {
		if n == len(object) {
			return true
		}
	}
	return false
}

// sample returns keys from all over the table.
func (t table) sample() (keys []string) {
	all := jsonval.Keys(t.rows)
	n := min(len(all), recordsPerTable)
	for i := range n {
		keys = append(keys, all[i*len(all)/n])
	}
	return keys
}

func (t table) record(key string) record {
	var r record
	if t.keyed {
		r = record{keyEntry(key, t.path)}
	}
	r.add(t.rows[key], t.path)
	return r
}

// keyEntry returns the entry of a key in the mapping at path. A key of "orders" is an order's id.
func keyEntry(key string, path jsonval.Path) entry {
	return entry{value: key, key: append(words.Stems(path.Name()), "id"), context: words.Stems(path.Name())}
}

// add appends the values in v, which stands at path.
func (r *record) add(v any, path jsonval.Path) {
	const maxValues, maxMembers = 200, 12
	switch v := v.(type) {
	case []any:
		for _, item := range v[:min(len(v), maxMembers)] {
			r.add(item, path)
		}
	case map[string]any:
		keys := jsonval.Keys(v)
		if len(path) == 0 || !holdsLikeObjects(v) {
			for _, key := range keys {
				r.add(v[key], path.Child(key))
			}
			return
		}
		for _, key := range keys[:min(len(keys), maxMembers)] {
			*r = append(*r, keyEntry(key, path))
			r.add(v[key], path)
		}
	default:
		if jsonval.IsScalar(v) && len(*r) < maxValues {
			*r = append(*r, entry{value: v, key: words.Stems(path.Name()), context: words.Stems(path.Field())})
		}
	}
}

// valuesFor lists the record's values for an argument: those of that name, and then those
// whose name is a part of it, as item_id is of new_item_ids.
func (r record) valuesFor(name string) (values []any) {
	wanted := words.Stems(name)
	isPart := func(e entry) bool {
		hasAll := func(a, b []string) bool {
			return !slices.ContainsFunc(b, func(word string) bool { return !slices.Contains(a, word) })
		}
		return len(e.key) > 0 && (hasAll(wanted, e.key) && hasAll(slices.Concat(e.key, e.context), wanted[len(wanted)-min(len(wanted), 2):]) || hasAll(e.key, wanted))
	}
	for _, suits := range []func(entry) bool{func(e entry) bool { return slices.Equal(e.key, wanted) }, isPart} {
		for _, e := range r {
			if len(wanted) > 0 && suits(e) && !slices.Contains(values, e.value) {
				values = append(values, e.value)
			}
		}
	}
	return values
}

// recordGuesses returns versions of args in which each value that a record has comes from that
// record. The records that supply the most arguments come first.
func (g *Generator) recordGuesses(args any) (guesses []any) {
	supplied := map[int][]any{}
	for _, r := range g.pool.records {
		first, n := g.filledFrom(r, args, 0)
		second, _ := g.filledFrom(r, args, 1)
		supplied[n] = append(supplied[n], first, second)
	}
	for n := len(Scalars(args)); n > 0; n-- {
		guesses = append(guesses, supplied[n]...)
	}
	return guesses[:min(len(guesses), maxRecordGuesses)]
}

// filledFrom gives each argument the record's first value for it. With a choice above 0, the last
// argument that has a choice gets that one.
func (g *Generator) filledFrom(r record, args any, choice int) (filled any, supplied int) {
	for _, path := range slices.Backward(Scalars(args)) {
		n := g.Node(args, path)
		values := slices.DeleteFunc(r.valuesFor(path.Name()), func(v any) bool {
			text, isText := v.(string)
			return !n.Fits(v) || isText && !borrowable(text)
		})
		if len(values) == 0 {
			continue
		}
		picked := min(choice, len(values)-1)
		args, choice, supplied = jsonval.With(args, path, values[picked]), choice-picked, supplied+1
	}
	return args, supplied
}
