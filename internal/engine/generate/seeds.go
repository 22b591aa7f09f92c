package generate

import (
	"encoding/json"
	"iter"
	"slices"

	"github.com/agentkit/agentkit/internal/json/jsonval"
)

// Seeds yields the examples as they are. Each may reach other data, and so other code.
func (g *Generator) Seeds() iter.Seq[Input] {
	return func(yield func(Input) bool) {
		for _, example := range g.Examples {
			if in, safe := g.Input(example, Edge); safe && !yield(in) {
				return
			}
		}
	}
}

// ChangedSeeds yields the examples with one change each. There may be hundreds, so each place in
// each gets just one unusual value, and the values take turns.
func (v *Variations) ChangedSeeds() iter.Seq[Input] {
	unusual := map[string][]any{} // by field
	for _, c := range v.changes {
		was, _ := jsonval.Get(c.base, c.path)
		keepsType := jsonval.IsScalar(c.value) && jsonval.Type(c.value) == jsonval.Type(was)
		if keepsType && c.rename == "" && c.tier <= Odd {
			unusual[c.path.Field()] = append(unusual[c.path.Field()], c.value)
		}
	}
	var ofLists, ofScalars []any
	for turn, example := range v.Examples {
		jsonval.Walk(example, 1, func(path jsonval.Path, value any) {
			list, _ := value.([]any)
			for i := range min(len(list), 3) {
				for _, longer := range withRepeatedItem(list, i) {
					ofLists = append(ofLists, jsonval.With(example, path, longer))
				}
			}
			if values := unusual[path.Field()]; len(values) > 0 && jsonval.IsScalar(value) {
				ofScalars = append(ofScalars, jsonval.With(example, path, values[turn%len(values)]))
			}
		})
	}
	return func(yield func(Input) bool) {
		for i := range max(len(ofLists), len(ofScalars)) {
			for _, args := range slices.Concat(at(ofLists, i), at(ofScalars, i)) {
				if in, safe := v.Input(args, Odd); safe && !yield(in) {
					return
				}
			}
		}
	}
}

// at returns the item of a list as a list, which is empty past the end.
func at(list []any, i int) []any { return list[min(i, len(list)):min(i+1, len(list))] }

// withRepeatedItem returns a list with one of its items twice. If that is a record with numbers,
// it also returns the list with those as 0 in the repeat, so that their sum still fits.
func withRepeatedItem(list []any, i int) []any {
	versions := []any{append(slices.Clone(list), list[i])}
	record, _ := list[i].(map[string]any)
	zeroed := list[i]
	for name, member := range record {
		if jsonval.Type(member) == "number" && !Identifies(name) {
			zeroed = jsonval.With(zeroed, jsonval.Path{name}, json.Number("0"))
		}
	}
	if !jsonval.Equal(zeroed, list[i]) {
		versions = append(versions, append(slices.Clone(list), zeroed))
	}
	return versions
}
